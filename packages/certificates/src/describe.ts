import { createHash, type X509Certificate } from "node:crypto";
import type { PeerCertificate } from "node:tls";
import { type CertificateFacts, foreignText } from "@signalbox/model";

const MAX_NAME_LENGTH = 256;

/**
 * The start of the SHA-256 digest of its public key. A renewal keeps the key, so this names every certificate that one
 * leaked key can use. It only ever shuts a holder out, so nobody gains by forging one.
 */
export function keyIdOf({ publicKey }: X509Certificate): string {
  return createHash("sha256")
    .update(publicKey.export({ type: "spki", format: "der" }))
    .digest("hex")
    .slice(0, 16);
}

/** A peer chooses these, and a certificate that goes by a URI alone has no subject. */
function nameIn(name: PeerCertificate["subject"] | undefined): string {
  const whole = (): string[] => Object.entries(name ?? {}).map(([part, value]) => `${part}=${value}`);
  return foreignText([name?.CN ?? whole()].flat().join(", ").slice(0, MAX_NAME_LENGTH));
}

/** Without the key's id, which is slow to work out. Undefined for none, and if its dates cannot be read. */
export function servedFacts(certificate: PeerCertificate): CertificateFacts | undefined {
  const { fingerprint256: fingerprint, subject, issuer, valid_from, valid_to } = certificate;
  const [notBefore, notAfter] = [new Date(valid_from), new Date(valid_to)];
  if (![notBefore, notAfter].every((time) => time.getUTCFullYear() >= 1000)) return undefined;
  return { fingerprint, subject: nameIn(subject), issuer: nameIn(issuer), notBefore, notAfter, keyId: "" };
}

export function factsOf(certificate: X509Certificate): CertificateFacts | undefined {
  const facts = servedFacts(certificate.toLegacyObject());
  return facts && { ...facts, keyId: keyIdOf(certificate) };
}
