import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { createServer as createTlsServer, type TlsOptions } from "node:tls";
import { type ChannelOptions, Server as GrpcServer, ServerCredentials } from "@grpc/grpc-js";

/** A port, on loopback by default, that can be closed, cutting its connections, and opened again at the same number. */
export class Listener {
  readonly #server: Server;
  readonly #acceptors: Server[];
  readonly #sockets = new Set<Socket>();
  #host = "127.0.0.1";
  #port: number;

  /**
   * Node accepts one connection on a socket in each turn of its loop. A port that stands for thousands of devices would
   * fall behind, and they would all seem dead. With `sockets`, that many share the port, which only Linux can do.
   */
  constructor(server: Server, port = 0, sockets = 1) {
    this.#server = server;
    const handOver = (socket: Socket): void => void server.emit("connection", socket);
    const others = Array.from({ length: sockets - 1 }, () => createServer({ noDelay: true }, handOver));
    this.#acceptors = [server, ...others];
    this.#port = port;
    server.on("connection", (socket) => {
      this.#sockets.add(socket);
      socket.once("close", () => this.#sockets.delete(socket));
    });
  }

  get port(): number {
    return this.#port;
  }

  get address(): string {
    return `${this.#host}:${this.#port}`;
  }

  async open(host = this.#host): Promise<void> {
    if (this.#server.listening) return;
    this.#host = host;
    const reusePort = this.#acceptors.length > 1;
    for (const acceptor of this.#acceptors) {
      await once(acceptor.listen({ host, port: this.#port, backlog: 4096, reusePort }), "listening");
      this.#port = (acceptor.address() as AddressInfo).port;
    }
  }

  async close(): Promise<void> {
    if (!this.#server.listening) return;
    const closed = Promise.all(this.#acceptors.map((acceptor) => once(acceptor.close(), "close")));
    for (const socket of this.#sockets) socket.destroy();
    await closed;
  }
}

/** The listener owns the sockets because grpc-js can neither demand TLS 1.3 nor cut connections and carry on. */
export function grpcListener(
  addServices: (server: GrpcServer) => void,
  { port, tls, options }: { port?: number; tls?: TlsOptions; options?: ChannelOptions },
): Listener {
  const server = new GrpcServer({ "grpc.enable_channelz": 0, ...options });
  addServices(server);
  const { injectConnection } = server.createConnectionInjector(ServerCredentials.createInsecure());
  return new Listener(
    tls
      ? createTlsServer({ ...tls, ALPNProtocols: ["h2"], noDelay: true }, injectConnection)
      : createServer({ noDelay: true }, injectConnection),
    port,
  );
}
