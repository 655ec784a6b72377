import "reflect-metadata";
import { createPrivateKey, createPublicKey, generateKeyPairSync } from "node:crypto";
import { isIP } from "node:net";
import type { Extension, PublicKey } from "@peculiar/x509";

// It needs the polyfill to have run, and a split bundle does not keep static imports in order.
const x509 = await import("@peculiar/x509");

/** A CA's certificate and key, both as PEM. */
export interface Authority {
  cert: string;
  key: string;
}

/** A server has the host names and addresses that clients use for it. A client has none. */
export interface Holder {
  name: string;
  hosts?: string[];
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 3600_000;
const AUTHORITY_DAYS = 3650;
const CERTIFICATE_DAYS = 730;

export function newKey(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: ALGORITHM.namedCurve });
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

async function certify(name: string, key: string, extensions: Extension[], ca?: Authority): Promise<string> {
  const subject = new x509.Name([{ CN: [name] }]);
  const publicKeyOf = (pem: string): PublicKey =>
    new x509.PublicKey(createPublicKey(pem).export({ type: "spki", format: "der" }));
  const signer = ca?.key ?? key;
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: ca ? new x509.X509Certificate(ca.cert).subjectName : subject,
    // The certificate is backdated, so that a host whose clock is behind accepts it.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + (ca ? CERTIFICATE_DAYS : AUTHORITY_DAYS) * DAY_MS),
    signingAlgorithm: ALGORITHM,
    publicKey: publicKeyOf(key),
    signingKey: createPrivateKey(signer).toCryptoKey(ALGORITHM, false, ["sign"]),
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(publicKeyOf(key)),
      await x509.AuthorityKeyIdentifierExtension.create(publicKeyOf(signer)),
    ],
  });
  return `${certificate.toString("pem")}\n`;
}

export const AUTHORITY_NAME = "Signalbox site CA";

export function certifyAuthority(key: string, name = AUTHORITY_NAME): Promise<string> {
  return certify(name, key, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
}

/** A server's certificate cannot be used as a client's, nor the other way round. */
export function issue(ca: Authority, { name, hosts }: Holder, key: string): Promise<string> {
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const names = [...new Set(hosts)].map((value) => ({ type: isIP(value) ? "ip" : "dns", value }) as const);
  const extensions = [
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([hosts ? serverAuth : clientAuth]),
    ...(hosts ? [new x509.SubjectAlternativeNameExtension(names)] : []),
  ];
  return certify(name, key, extensions, ca);
}

export function hostsIn(cert: string): string[] {
  const names = new x509.X509Certificate(cert).getExtension(x509.SubjectAlternativeNameExtension)?.names;
  return names?.items.map(({ value }) => value) ?? [];
}
