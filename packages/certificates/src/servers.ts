// The certificates of the servers that a process depends on. A connection can last for years and never sees a renewal or
// an expiry, so each server is asked for its certificate on a connection that carries nothing else.
import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect as connectTcp, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { every } from "./every.ts";
import type { WatchedTls } from "./files.ts";
import { peerCertificate } from "./peer.ts";
import { reportCertificate, say } from "./report.ts";
import { lapseOf, validityOf } from "./validity.ts";

const ASK_EVERY_MS = 60_000;
const TIMEOUT_MS = 5_000;
/** PostgreSQL's SSLRequest: a length of 8, and the code 80877103. */
const SSL_REQUEST = Buffer.from("0000000804d2162f", "hex");

export interface Server {
  protocol: "https" | "nats" | "postgres";
  /** HOST or HOST:PORT, with an IPv6 address in brackets. */
  address: string;
  /** The name to ask for, if not the host. */
  name?: string;
}

interface Protocol {
  port: number;
  /** Does what comes before the handshake, and says whether the server offers one. */
  offersTls(socket: Socket, signal: AbortSignal): Promise<boolean>;
  alpn?: string[];
}

const PROTOCOLS: Record<Server["protocol"], Protocol> = {
  https: { port: 443, offersTls: async () => true, alpn: ["h2", "http/1.1"] },
  nats: {
    port: 4222,
    async offersTls(socket, signal) {
      let info = "";
      while (!info.includes("\n")) info += (await once(socket, "data", { signal }))[0];
      return /"tls_(required|available)":true/.test(info);
    },
  },
  postgres: {
    port: 5432,
    async offersTls(socket, signal) {
      socket.write(SSL_REQUEST);
      return String((await once(socket, "data", { signal }))[0]) === "S";
    },
  },
};

export async function askServer(
  { protocol, address, name }: Server,
  tls: WatchedTls,
  closed?: AbortSignal,
): Promise<X509Certificate | undefined> {
  const { port, offersTls, alpn } = PROTOCOLS[protocol];
  const url = new URL(`tcp://${address}`);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(closed ? [closed] : [])]);
  // The signal destroys the socket, however far it has come.
  const socket = connectTcp({ host, port: Number(url.port) || port, signal }).on("error", () => {});
  await once(socket, "connect", { signal });
  if (!(await offersTls(socket, signal))) return void socket.destroy();
  const secure = connectTls({
    socket,
    secureContext: tls.context(),
    servername: isIP(name ?? host) ? undefined : (name ?? host),
    ALPNProtocols: alpn,
    // Nothing is sent, and an expired certificate has to be readable.
    rejectUnauthorized: false,
  }).on("error", () => {});
  await once(secure, "secureConnect", { signal });
  const served = peerCertificate(secure);
  secure.resume().end();
  return served;
}

/** A server that does not answer keeps its last certificate. Its clients already say that it is away. */
export function watchServers(use: string, servers: Server[], tls: WatchedTls, everyMs = ASK_EVERY_MS): Disposable {
  const closed = new AbortController();
  for (const server of servers) {
    const origin = { use, source: server.address };
    let withdraw: (() => void) | undefined;
    let toldLapse: string | undefined;
    closed.signal.addEventListener("abort", () => withdraw?.());

    const look = async (): Promise<void> => {
      const served = await askServer(server, tls, closed.signal).catch(() => undefined);
      if (!served || closed.signal.aborted) return;
      const validity = validityOf(served);
      const inUse = { origin, kind: "server", certificate: served, observedAt: new Date() } as const;
      withdraw?.();
      withdraw = reportCertificate({ origin, validity: () => validity, inUse: () => [inUse] });
      const lapse = lapseOf(validity);
      if (lapse && lapse !== toldLapse) {
        say("error", origin, `the certificate of ${use} at ${server.address} ${lapse}, so new connections to it fail`);
      }
      toldLapse = lapse;
    };
    void look().then(() => every(everyMs, closed.signal, look));
  }
  return { [Symbol.dispose]: () => closed.abort() };
}
