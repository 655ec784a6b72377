// Whether PEM files are whole and belong together. Every error names its file.
import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { errorMessage } from "@signalbox/model";

const BLOCK = /-----BEGIN ([A-Z\d ]+)-----.*?-----END \1-----/gs;
const UNFINISHED_BLOCK = /-----BEGIN|(^|\n)-+[A-Z]*$/;

export interface PemFile {
  path: string;
  content: Buffer;
}

export function certificatesIn({ path, content }: PemFile): X509Certificate[] {
  const text = content.toString();
  // OpenSSL would take the certificates before the cut, and silently drop the rest.
  if (UNFINISHED_BLOCK.test(text.replace(BLOCK, ""))) throw new Error(`${path} is cut short`);
  const blocks = [...text.matchAll(BLOCK)].filter(([, label]) => label?.endsWith("CERTIFICATE"));
  if (blocks.length === 0) throw new Error(`${path} holds no PEM certificate`);
  try {
    return blocks.map(([block]) => new X509Certificate(block));
  } catch {
    throw new Error(`${path} holds a damaged certificate`);
  }
}

function keyIn({ path, content }: PemFile): KeyObject {
  try {
    return createPrivateKey(content);
  } catch {
    throw new Error(`${path} holds no whole PEM key that opens without a passphrase`);
  }
}

export function chainIn(cert: PemFile, key: PemFile): X509Certificate[] {
  const chain = certificatesIn(cert);
  if (!chain[0]?.checkPrivateKey(keyIn(key))) throw new Error(`${key.path} is not the key of ${cert.path}`);
  try {
    createSecureContext({ cert: cert.content, key: key.content });
  } catch (error) {
    throw new Error(`${cert.path} is unfit for TLS: ${errorMessage(error)}`);
  }
  return chain;
}
