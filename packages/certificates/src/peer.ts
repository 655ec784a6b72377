import { X509Certificate } from "node:crypto";
import type { TLSSocket } from "node:tls";

/** Node's own `getPeerX509Certificate` takes the certificate out of a client's socket, and the next reader finds none. */
export function peerCertificate(socket: TLSSocket): X509Certificate | undefined {
  const raw = socket.getPeerCertificate()?.raw;
  return raw && new X509Certificate(raw);
}
