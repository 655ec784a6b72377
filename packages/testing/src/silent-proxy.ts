import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** Stands before a server on loopback, and can behave like a network that drops every packet. */
export interface SilentProxy extends AsyncDisposable {
  /** The server's URL, with the proxy's port. */
  url: string;
  /** From now on nothing passes and nothing is closed, on the connections that are open and on new ones. */
  silence(): void;
  /** New connections pass again. The silenced ones stay silent, as after a failover. */
  restore(): void;
}

export async function silentProxy(serverUrl: string): Promise<SilentProxy> {
  const url = new URL(serverUrl);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let isSilent = false;

  function hold(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on("close", () => sockets.delete(socket)).on("error", () => {});
  }

  const passing = new Set<Socket>();
  function forward(from: Socket, to: Socket): void {
    passing.add(from);
    from.pipe(to);
    from.on("close", () => passing.delete(from) && to.end());
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    hold(client);
    if (isSilent) return;
    const upstream = hold(connect({ host: "127.0.0.1", port, noDelay: true }));
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    silence(): void {
      isSilent = true;
      for (const socket of passing) socket.unpipe();
      passing.clear();
    },
    restore(): void {
      isSilent = false;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      for (const socket of sockets) socket.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}
