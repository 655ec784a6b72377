import "reflect-metadata";
import { createPrivateKey, KeyObject, type webcrypto } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { TlsOptions } from "node:tls";
import type { Extension } from "@peculiar/x509";
import type { ServedCertificate } from "./nvue/config.ts";

// It needs the polyfill to have run, and a split bundle does not keep static imports in order.
const x509 = await import("@peculiar/x509");

export interface Identity {
  cert: string;
  key: string;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 3600_000;

/** Signed by `issuer`, or by itself. */
async function createIdentity(
  name: string,
  extensions: Extension[],
  issuer?: Identity,
  validity?: ServedCertificate,
): Promise<Identity> {
  const keys = (await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"])) as webcrypto.CryptoKeyPair;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subject : `CN=${name}`,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 3650 * DAY_MS),
    ...validity,
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: issuer ? createPrivateKey(issuer.key).toCryptoKey(ALGORITHM, false, ["sign"]) : keys.privateKey,
    extensions,
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { cert: `${certificate.toString("pem")}\n`, key };
}

/** Reads `<name>.crt` and `<name>.key`, creating them when neither is there. */
async function stored(directory: string, name: string, create: () => Promise<Identity>): Promise<Identity> {
  const certPath = join(directory, `${name}.crt`);
  const keyPath = join(directory, `${name}.key`);
  if (!existsSync(certPath) && !existsSync(keyPath)) {
    const { cert, key } = await create();
    await mkdir(directory, { recursive: true });
    await writeFile(keyPath, key, { mode: 0o600 });
    await writeFile(certPath, cert);
  }
  return { cert: await readFile(certPath, "utf8"), key: await readFile(keyPath, "utf8") };
}

export function authority(directory: string): Promise<Identity> {
  return stored(directory, "ca", () =>
    createIdentity("Signalbox simulator CA", [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
  );
}

/** The server side of RMS and NSM. Leaves the CA and a client's identity in `directory`. */
export async function mutualTls(directory: string): Promise<TlsOptions> {
  const ca = await authority(directory);
  await stored(directory, "tls", () =>
    createIdentity("signalbox", [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])], ca),
  );
  const names = new x509.SubjectAlternativeNameExtension([
    { type: "dns", value: "localhost" },
    { type: "ip", value: "127.0.0.1" },
  ]);
  const server = await createIdentity("localhost", [names], ca);
  return { ...server, ca: ca.cert, requestCert: true, rejectUnauthorized: true, minVersion: "TLSv1.3" };
}

export function nvueIdentity(ip: string, validity?: ServedCertificate, issuer?: Identity): Promise<Identity> {
  const names = validity?.dnsNames?.map((value) => ({ type: "dns" as const, value })) ?? [];
  return createIdentity(
    "nvos",
    [new x509.SubjectAlternativeNameExtension(names.length > 0 ? names : [{ type: "ip", value: ip }])],
    issuer,
    validity,
  );
}

/** Kept in `directory` when there is one, so that a pin on it outlives the simulator's process. */
export function bmcIdentity(directory: string | undefined): Promise<Identity> {
  const create = (): Promise<Identity> =>
    createIdentity("testhost", [new x509.SubjectAlternativeNameExtension([{ type: "dns", value: "testhost" }])]);
  return directory === undefined ? create() : stored(directory, "bmc", create);
}
