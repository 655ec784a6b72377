// One HTTPS exchange. It uses undici's lowest level, which costs half as much CPU as node:https, and a large site makes a
// thousand requests a second at rest.
import type { SecureContext } from "node:tls";
import { SpanKind } from "@opentelemetry/api";
import { errorMessage } from "@signalbox/model";
import { type Address, formatAddress } from "@signalbox/service/settings";
import { annotate, inSpan } from "@signalbox/telemetry";
import { errors } from "undici";
import { BmcError, badAnswer, NoReply } from "../failure.ts";
import { type Connection, createConnections } from "./connections.ts";
import type { Trust } from "./trust.ts";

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
  /** By names in lower case. */
  headers: Record<string, string | undefined>;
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
  return error instanceof errors.HTTPParserError
    ? new NoReply("BAD_ANSWER", `the BMC's answer to ${what} is not HTTP`)
    : new NoReply("UNREACHABLE", `the BMC at ${url.host} did not answer ${what}: ${errorMessage(error)}`);
}

function joinRepeated(headers: Record<string, string | string[] | undefined>): Reply["headers"] {
  for (const name in headers) if (Array.isArray(headers[name])) headers[name] = headers[name].join(", ");
  return headers as Reply["headers"];
}

/** `whyEnded` gives our own reason, if it was we who cut the connection. */
function exchange({ client }: Connection, asked: Request, whyEnded: () => unknown): Promise<Reply> {
  const { method, url, body, fresh, downloadMib } = asked;
  const maxMib = downloadMib ?? MAX_BODY_MIB;
  const answer = (): string => `the BMC's answer to ${method} ${url.pathname}`;
  const headers = {
    Host: url.host,
    Accept: "application/json",
    "OData-Version": "4.0",
    ...(body && { "Content-Type": "application/json" }),
    ...asked.headers,
  };
  const options = {
    method,
    path: url.pathname + url.search,
    headers,
    body: body && JSON.stringify(body),
    reset: fresh,
  };
  const chunks: Buffer[] = [];
  let size = 0;
  let hasLeft = false;
  let head: Pick<Reply, "status" | "headers"> | undefined;

  return new Promise((resolve, reject) => {
    client.dispatch(options, {
      onRequestStart() {
        hasLeft = true;
      },
      onResponseStart(_, status, given) {
        if (status >= 200) head = { status, headers: joinRepeated(given) };
      },
      onResponseData(controller, chunk) {
        size += chunk.length;
        if (size <= maxMib * 2 ** 20) chunks.push(chunk);
        else controller.abort(badAnswer(`${answer()} is larger than ${maxMib} MiB`));
      },
      onResponseEnd() {
        const { status, headers } = head as NonNullable<typeof head>;
        const bytes = Buffer.concat(chunks);
        resolve(
          downloadMib && status === 200
            ? { status, headers, text: "", bytes }
            : { status, headers, text: UTF8.decode(bytes) },
        );
      },
      onResponseError(_, error) {
        const cause = whyEnded() ?? error;
        if (!head) return reject(hasLeft ? notAnswered(asked, cause) : cause);
        const cut = new NoReply("SERVER_ERROR", `${answer()} broke off: ${errorMessage(cause)}`);
        resolve({ ...head, text: error instanceof BmcError ? error : cut });
      },
    });
  });
}

export function createTransport({ connectTo, secureContext }: TransportOptions): Transport {
  const connections = createConnections(secureContext);

  async function send(asked: Request, trust: Trust): Promise<Reply> {
    const { url, fresh, timeoutMs, signal } = asked;
    const peer = connectTo ?? { host: url.hostname.replace(/^\[|]$/g, ""), port: Number(url.port || 443) };
    if (signal.aborted) throw notConnected(peer, signal.reason);
    const connection = connections.take(peer, fresh);
    const { socket } = connection;
    let whyEnded: Error | undefined;
    function end(why: Error): void {
      whyEnded = why;
      socket.destroy(why);
    }
    const abort = (): void => end(signal.reason);
    signal.addEventListener("abort", abort);
    const timer = timeoutMs && setTimeout(() => end(new Error(`timed out after ${timeoutMs / 1000} s`)), timeoutMs);
    try {
      await connection.secured;
      const objection = trust.objection(socket);
      if (objection) throw objection;
      const reply = await exchange(connection, asked, () => whyEnded);
      if (fresh) socket.destroy();
      else connection.release();
      return reply;
    } catch (error) {
      socket.destroy();
      throw error instanceof BmcError ? error : notConnected(peer, error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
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

  return { send: traced, close: connections.close };
}
