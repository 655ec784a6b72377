// When certificates hold, and the words for one that does not.
import type { X509Certificate } from "node:crypto";
import type { TLSSocket } from "node:tls";
import { peerCertificate } from "./peer.ts";

export interface Validity {
  from: Date;
  to: Date;
}

export const validityOf = ({ validFromDate, validToDate }: X509Certificate): Validity => ({
  from: validFromDate,
  to: validToDate,
});

/** The rest of a sentence about a certificate that does not hold at this time. */
export function lapseOf({ from, to }: Validity, now = Date.now()): string | undefined {
  if (to.getTime() < now) return `expired at ${to.toISOString()}`;
  if (from.getTime() > now) return `is not valid until ${from.toISOString()}`;
  return undefined;
}

const byEnd = (a: Validity, b: Validity): number => a.to.getTime() - b.to.getTime();

/** A chain holds only while all of it does. */
export function chainValidity(chain: X509Certificate[], now = Date.now()): Validity {
  const links = chain.map(validityOf).sort(byEnd);
  return links.find((link) => lapseOf(link, now)) ?? (links[0] as Validity);
}

/**
 * A file of CAs holds while one of them does, and this is the next of those to run out. A CA that has been certified
 * again under the same name counts by its later end.
 */
export function bundleValidity(bundle: X509Certificate[], now = Date.now()): Validity {
  const latest = (some: X509Certificate[]): Validity => some.map(validityOf).sort(byEnd).at(-1) as Validity;
  const valid = bundle.filter((ca) => !lapseOf(validityOf(ca), now));
  return [...Map.groupBy(valid, ({ subject }) => subject).values()].map(latest).sort(byEnd)[0] ?? latest(bundle);
}

/** Why the handshake did not verify the peer. OpenSSL has one code for the peer's own expiry and for that of its CA. */
export function whyUnverified(socket: TLSSocket): string {
  const code = String(socket.authorizationError);
  const peer = peerCertificate(socket);
  const lapse = peer && lapseOf(validityOf(peer));
  if (lapse) return `${code}: it ${lapse}`;
  return code === "CERT_HAS_EXPIRED" ? `${code}: a CA above it has expired` : code;
}
