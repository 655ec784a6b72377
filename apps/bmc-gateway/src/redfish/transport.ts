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
const UTF8 = new TextDecoder();
/** This machine has run out of something, or cannot resolve the name in `connect_to`. */
const OUR_ERRORS = ["EMFILE", "ENFILE", "ENOBUFS", "ENOMEM", "EADDRNOTAVAIL", "ENOTFOUND", "EAI_AGAIN"];

export interface Request {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  url: URL;
  headers?: Record<string, string>;
  body?: object;
  /** The answer is a file of at most this size, and comes as `bytes`. */
  downloadMib?: number;
  /** Use a new connection, which the BMC cannot have closed in the meantime. */
  fresh?: boolean;
  /** A limit of its own, for the whole exchange. */
  timeoutMs?: number;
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

const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException | undefined)?.code);

/** For an error before the request has left. */
function notConnected(peer: Address, error: unknown): BmcError {
  const [address, code] = [formatAddress(peer), codeOf(error)];
  if (code === "EPROTO" || code.startsWith("ERR_SSL_"))
    return badAnswer(`what answers at ${address} does not speak TLS as a BMC does (${code})`);
  const kind = OUR_ERRORS.includes(code) ? "NOT_ASKED" : "UNREACHABLE";
  return new BmcError(kind, `cannot connect to the BMC at ${address}: ${errorMessage(error)}`);
}

/** For an error after the request has left, and before a status has come back. */
function notAnswered({ method, url }: Request, error: unknown): NoReply {
  const what = `${method} ${url.pathname}`;
  return codeOf(error).startsWith("HPE_")
    ? new NoReply("BAD_ANSWER", `the BMC's answer to ${what} is not HTTP (${codeOf(error)})`)
    : new NoReply("UNREACHABLE", `the BMC at ${url.host} did not answer ${what}: ${errorMessage(error)}`);
}

function readBody(
  response: IncomingMessage,
  { method, url, downloadMib }: Request,
  whyCut: () => unknown,
  done: (text: Reply["text"], bytes?: Buffer) => void,
): void {
  const answer = (): string => `the BMC's answer to ${method} ${url.pathname}`;
  const maxMib = downloadMib ?? MAX_BODY_MIB;
  const isFile = downloadMib !== undefined && response.statusCode === 200;
  const chunks: Buffer[] = [];
  let size = 0;
  response.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxMib * 2 ** 20) return void chunks.push(chunk);
    done(badAnswer(`${answer()} is larger than ${maxMib} MiB`));
    response.destroy();
  });
  response.on("end", () => (isFile ? done("", Buffer.concat(chunks)) : done(UTF8.decode(Buffer.concat(chunks)))));
  response.on("error", (error) =>
    done(new NoReply("SERVER_ERROR", `${answer()} broke off: ${errorMessage(whyCut() ?? error)}`)),
  );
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

  function send(asked: Request, trust: Trust): Promise<Reply> {
    const { method, url, headers, body, fresh, timeoutMs, signal } = asked;
    const peer = connectTo ?? { host: url.hostname.replace(/^\[|]$/g, ""), port: Number(url.port || 443) };
    // Node would open a connection all the same, and lend it to the next request before its handshake is over.
    if (signal.aborted) return Promise.reject(notConnected(peer, signal.reason));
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
    });
    let whyEnded: Error | undefined;
    function end(why: Error): void {
      whyEnded = why;
      outgoing.destroy(why);
    }
    const abort = (): void => end(signal.reason);
    signal.addEventListener("abort", abort);
    const timer = timeoutMs && setTimeout(() => end(new Error(`timed out after ${timeoutMs / 1000} s`)), timeoutMs);
    whenSecure(outgoing, (socket) => {
      const objection = trust.objection(socket);
      if (objection) return void outgoing.destroy(objection);
      stage = "sent";
      outgoing.end(body && JSON.stringify(body));
    });
    outgoing.on("response", (response) => {
      stage = "answered";
      const done = (text: Reply["text"], bytes?: Buffer): void =>
        resolve({ status: response.statusCode ?? 0, headers: response.headers, text, bytes });
      readBody(response, asked, () => whyEnded, done);
    });
    function fail(error: Error): void {
      if (stage === "answered") return;
      if (stage === "sent") reject(notAnswered(asked, error));
      else reject(error instanceof BmcError ? error : notConnected(peer, error));
    }
    outgoing.on("error", fail);
    outgoing.on("close", () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      // An answer that switches protocols closes the request with neither a response nor an error.
      if (stage !== "answered") fail(new Error("the connection was closed"));
    });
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
