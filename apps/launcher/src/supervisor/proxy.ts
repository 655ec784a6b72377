import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "@signalbox/service/settings";

const RETRY_MS = 50;
const HOLD_MS = 30_000;

/** An address that stays while the processes behind it come and go. It passes bytes, so TLS goes straight through. */
export interface TcpProxy extends AsyncDisposable {
  /** Where a client on this machine connects. */
  address: Address;
  /** This is called for each new connection. */
  targets: () => Address[];
}

export async function openProxy(listen: Address): Promise<TcpProxy> {
  const clients = new Set<Socket>();
  let turn = 0;

  async function reachTarget(): Promise<Socket | undefined> {
    const targets = proxy.targets();
    const target = targets[turn++ % targets.length];
    if (!target) return undefined;
    const socket = connect({ ...target, noDelay: true, allowHalfOpen: true });
    return once(socket, "connect").then(
      () => socket,
      () => undefined,
    );
  }

  /** While no target answers, the client waits: a restart then looks like a slow call, not a failed one. */
  async function forward(client: Socket): Promise<void> {
    clients.add(client);
    client.on("close", () => clients.delete(client)).on("error", () => {});
    for (const deadline = Date.now() + HOLD_MS; !client.destroyed && Date.now() < deadline; await sleep(RETRY_MS)) {
      const target = await reachTarget();
      if (!target) continue;
      pipeline(client, target, (error) => error && target.destroy());
      pipeline(target, client, (error) => error && client.destroy());
      return;
    }
    client.destroy();
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true, keepAlive: true }, forward);
  await once(server.listen(listen), "listening");
  const { address: host, port } = server.address() as AddressInfo;
  const proxy: TcpProxy = {
    address: { host: host === "::" || host === "0.0.0.0" ? "127.0.0.1" : host, port },
    targets: () => [],
    async [Symbol.asyncDispose](): Promise<void> {
      for (const client of clients) client.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
  return proxy;
}
