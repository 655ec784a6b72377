// One HTTPS exchange. This uses node:https because it hands over the socket before a byte is written: the certificate
// is judged first, and a failure is known to have come either before the request left or after.
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { isIP } from "node:net";
import type { SecureContext, TLSSocket } from "node:tls";
import { SpanKind } from "@opentelemetry/api";
import { errorMessage } from "@signalbox/model";
import { type Address, formatAddress } from "@signalbox/service/settings";
import { annotate, inSpan } from "@signalbox/telemetry";
import { BmcError, badAnswer, NoReply } from "../failure.ts";
import type { Trust } from "./trust.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** An idle connection lasts long enough to span the requests of one call, yet a large site holds few sockets. */
const IDLE_TIMEOUT_MS = 2_000;
const MAX_BODY_MIB = 2;

export interface Request {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  url: URL;
  headers?: Record<string, string>;
  body?: object;
  /** The answer is a file of at most this size, and comes as `bytes`. */
  downloadMib?: number;
  /** Use a new connection, which the BMC cannot have closed in the meantime. */
  fresh?: boolean;
  signal: AbortSignal;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** An error when the status arrived and the body did not, or was too large. */
  text: string | BmcError;
  bytes?: Buffer;
}

export interface Transport {
  send(request: Request, trust: Trust): Promise<Reply>;
  close(): void;
}

export interface TransportOptions {
  connectTo?: Address;
  /** Has the CAs for a new connection. */
  secureContext?(): SecureContext;
}

async function readBody(
  response: IncomingMessage,
  what: string,
  cut: (error: unknown) => BmcError,
  maxMib: number = MAX_BODY_MIB,
): Promise<Buffer | BmcError> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response) {
      size += chunk.length;
      if (size > maxMib * 2 ** 20) return badAnswer(`the BMC's answer to ${what} is larger than ${maxMib} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    return cut(error);
  }
  return Buffer.concat(chunks);
}

function whenSecure(outgoing: ClientRequest, proceed: (socket: TLSSocket) => void): void {
  outgoing.once("socket", (socket) => {
    if (outgoing.reusedSocket) return proceed(socket as TLSSocket);
    const giveUp = (): void => void outgoing.destroy(new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    outgoing.once("close", () => clearTimeout(timer));
    socket.once("secureConnect", () => {
      clearTimeout(timer);
      proceed(socket as TLSSocket);
    });
  });
}

export function createTransport({ connectTo, secureContext }: TransportOptions): Transport {
  // `Trust` checks certificates, and a resumed TLS session presents none. So sessions are not resumed.
  const tls = {
    rejectUnauthorized: false,
    checkServerIdentity: () => undefined,
    maxCachedSessions: 0,
  };
  const kept = new Agent({ ...tls, keepAlive: true, timeout: IDLE_TIMEOUT_MS });
  const single = new Agent(tls);

  function send({ method, url, headers, body, fresh, downloadMib, signal }: Request, trust: Trust): Promise<Reply> {
    const peer = connectTo ?? { host: url.hostname.replace(/^\[|]$/g, ""), port: Number(url.port || 443) };
    const what = `${method} ${url.pathname}`;
    const cause = (error: unknown): string => errorMessage(signal.aborted ? signal.reason : error);
    const cut = (error: unknown): NoReply =>
      new NoReply(`the BMC at ${url.host} did not answer ${what}: ${cause(error)}`);
    const unreachable = (error: unknown): BmcError =>
      new BmcError("UNREACHABLE", `cannot connect to the BMC at ${formatAddress(peer)}: ${cause(error)}`);
    // Node would open a connection all the same, and lend it to the next request before its handshake is over.
    if (signal.aborted) return Promise.reject(unreachable(signal.reason));
    const { promise, resolve, reject } = Promise.withResolvers<Reply>();
    let stage: "connecting" | "sent" | "answered" = "connecting";

    const outgoing = request({
      ...peer,
      ...(secureContext && { secureContext: secureContext() }),
      servername: isIP(peer.host) ? "" : peer.host,
      agent: fresh ? single : kept,
      method,
      path: url.pathname + url.search,
      headers: {
        Host: url.host,
        Accept: "application/json",
        "OData-Version": "4.0",
        ...(body && { "Content-Type": "application/json" }),
        ...headers,
      },
      signal,
    });
    whenSecure(outgoing, (socket) => {
      const objection = trust.objection(socket);
      if (objection) return void outgoing.destroy(objection);
      stage = "sent";
      outgoing.end(body && JSON.stringify(body));
    });
    outgoing.on("response", async (response) => {
      stage = "answered";
      const { statusCode: status = 0, headers } = response;
      const bytes = await readBody(response, what, cut, downloadMib);
      if (bytes instanceof BmcError) resolve({ status, headers, text: bytes });
      else if (downloadMib && status === 200) resolve({ status, headers, text: "", bytes });
      else resolve({ status, headers, text: new TextDecoder().decode(bytes) });
    });
    function fail(error: Error): void {
      if (stage === "answered") return;
      if (stage === "sent") reject(cut(error));
      else if (error instanceof BmcError) reject(error);
      else reject(unreachable(error));
    }
    outgoing.on("error", fail);
    // An answer that switches protocols closes the request with neither a response nor an error.
    outgoing.on("close", () => fail(new Error("the connection was closed")));
    return promise;
  }

  function traced(outgoing: Request, trust: Trust): Promise<Reply> {
    const { method, url } = outgoing;
    const attributes = { "http.request.method": method, "server.address": url.hostname, "url.path": url.pathname };
    return inSpan(`redfish ${method}`, { kind: SpanKind.CLIENT, attributes }, async () => {
      const reply = await send(outgoing, trust);
      annotate({ "http.response.status_code": reply.status });
      return reply;
    });
  }

  return { send: traced, close: () => kept.destroy() };
}
