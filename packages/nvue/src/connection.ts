// TLS connections to a switch's NVUE port. A proxy only tunnels them, so the certificate is always the switch's own.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect as connectTcp, isIP, type Socket } from "node:net";
import {
  checkServerIdentity,
  connect as connectTls,
  createSecureContext,
  type SecureContext,
  type TLSSocket,
} from "node:tls";
import { peerCertificate, servedFacts, watchTls, whyUnverified } from "@signalbox/certificates";
import { type CertificateFacts, errorMessage, foreignText } from "@signalbox/model";
import { type Address, formatAddress, type Settings } from "@signalbox/service/settings";
import { NoConnection, SwitchFault } from "./fault.ts";

const NVUE_PORT = 443;

export interface Host {
  ip: string;
  name: string;
  /** Any switch of the site will do, whatever its certificate names. Only for asking which one it is (X34). */
  mayBeAnother?: boolean;
  /** Is told what each handshake shows, trusted or not. */
  onServed?(certificate: CertificateFacts | undefined): void;
}

export interface Certificate {
  fingerprint: string;
  notBefore: Date;
  notAfter: Date;
  /** As the factory's is. */
  isSelfSigned: boolean;
}

export function servedCertificate(socket: TLSSocket): Certificate {
  const served = peerCertificate(socket);
  if (!served) throw new SwitchFault("Untrusted", "the switch serves no certificate");
  const isSelfSigned = served.issuer === served.subject && served.verify(served.publicKey);
  return {
    fingerprint: served.fingerprint256,
    notBefore: served.validFromDate,
    notAfter: served.validToDate,
    isSelfSigned,
  };
}

export interface Connector {
  timeoutMs: number;
  addressOf(host: Host): string;
  /** A connection that may be sent a login. */
  trusted(host: Host): Promise<TLSSocket>;
  /** Sends nothing, and so reads even a certificate that has expired or is not trusted. */
  certificate(host: Host): Promise<Certificate>;
  /** A connection that shows no client certificate and checks none. It must not be sent a login. */
  anonymous(host: Host): Promise<TLSSocket>;
  /** Adds to the words of a failure which of our own certificates have expired. */
  explain(failure: string): string;
  /** Stops watching the certificate files. */
  close(): void;
}

async function tunnel(proxy: Address, to: string, signal: AbortSignal): Promise<Socket> {
  const asking = request({ ...proxy, method: "CONNECT", path: to, headers: { host: to }, agent: false, signal }).end();
  const [{ statusCode }, socket] = (await once(asking, "connect")) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}

export function nvuePort({ signalbox: { backend } }: Settings): number {
  return backend.nvue_port || NVUE_PORT;
}

export async function createConnector(settings: Settings): Promise<Connector> {
  const { nvue } = settings.signalbox;
  const tls = watchTls("nvue", { ca: nvue.ca_file, cert: nvue.client_cert, key: nvue.client_key });
  const port = nvuePort(settings);
  const addressOf = ({ ip }: Host): string => formatAddress({ host: ip, port });

  const withoutIdentity = createSecureContext();

  async function connect(host: Host, secureContext?: SecureContext): Promise<TLSSocket> {
    const signal = AbortSignal.timeout(nvue.timeout);
    let secure: TLSSocket | undefined;
    try {
      const socket = nvue.proxy ? await tunnel(nvue.proxy, addressOf(host), signal) : connectTcp(port, host.ip);
      secure = connectTls({
        socket: socket.setNoDelay(),
        secureContext: secureContext ?? tls.context(),
        servername: nvue.server_name && !isIP(nvue.server_name) ? nvue.server_name : undefined,
        // `objection` checks the certificate afterwards. Node must not, since an expired or untrusted one has to be
        // readable too.
        rejectUnauthorized: false,
        checkServerIdentity: () => undefined,
      });
      await once(secure, "secureConnect", { signal });
      host.onServed?.(servedFacts(secure.getPeerCertificate()));
      return secure;
    } catch (error) {
      secure?.destroy();
      const cause = signal.aborted ? `no connection within ${nvue.timeout / 1000} s` : errorMessage(error);
      throw new NoConnection(tls.explain(foreignText(`cannot connect to NVUE at ${addressOf(host)}: ${cause}`)));
    }
  }

  function objection(socket: TLSSocket, { ip, name, mayBeAnother }: Host): string | undefined {
    if (nvue.tls === "unverified") return undefined;
    if (!socket.authorized)
      return tls.explain(`it does not verify against signalbox.nvue.ca_file (${whyUnverified(socket)})`);
    // The system's own CAs sign certificates for anybody, so without the site's the name is all that there is.
    if (mayBeAnother && nvue.ca_file) return undefined;
    const names = nvue.server_name ? [nvue.server_name] : [ip, name];
    const certificate = socket.getPeerCertificate();
    if (names.some((one) => checkServerIdentity(one, certificate) === undefined)) return undefined;
    return `it does not name ${names.join(" or ")}; see signalbox.nvue.server_name`;
  }

  return {
    timeoutMs: nvue.timeout,
    addressOf,
    explain: tls.explain,
    close: tls[Symbol.dispose],
    anonymous: (host) => connect(host, withoutIdentity),
    async trusted(host) {
      const socket = await connect(host);
      const why = objection(socket, host);
      if (!why) return socket;
      socket.destroy();
      throw new SwitchFault("Untrusted", `the switch's certificate is not trusted: ${why}`);
    },
    async certificate(host) {
      const socket = await connect(host);
      try {
        return servedCertificate(socket);
      } finally {
        socket.destroy();
      }
    },
  };
}
