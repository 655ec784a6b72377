import { once } from "node:events";
import { connect, createServer, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo, Socket } from "node:net";

/** Stands before a plaintext gRPC server on loopback, and loses replies after the server has sent them. */
export interface CuttingProxy extends AsyncDisposable {
  address: string;
  /** Lets `after` calls of the method through, and then cuts the client's connection in place of `times` replies. */
  cut(method: string, how?: { times?: number; after?: number }): void;
  /** How many replies it has cut in all. */
  cuts(): number;
}

export async function cuttingProxy(serverAddress: string): Promise<CuttingProxy> {
  const sockets = new Set<Socket>();
  let rule = { method: "", times: 0, after: 0 };
  let cuts = 0;

  function pass(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    const isCut = headers[":path"]?.endsWith(`/${rule.method}`) && rule.after-- <= 0 && rule.times-- > 0;
    const session = connect(`http://${serverAddress}`).on("error", () => stream.session?.destroy());
    const upstream = session.request(headers).on("error", () => {});
    let trailers: IncomingHttpHeaders = {};
    stream.on("error", () => {}).on("close", () => session.destroy());
    stream.on("wantTrailers", () => stream.sendTrailers(trailers));
    stream.pipe(upstream);
    upstream.on("trailers", (given) => {
      trailers = given;
    });
    upstream.on("response", (answer) => {
      if (isCut) cuts++;
      if (isCut) for (const socket of sockets) socket.resetAndDestroy();
      if (isCut || stream.destroyed) return;
      const isWhole = "grpc-status" in answer;
      stream.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) upstream.pipe(stream);
    });
  }

  const server = createServer().on("stream", pass);
  server.on("connection", (socket: Socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut(method, { times = 1, after = 0 } = {}): void {
      rule = { method, times, after };
    },
    cuts: () => cuts,
    async [Symbol.asyncDispose](): Promise<void> {
      for (const socket of sockets) socket.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}
