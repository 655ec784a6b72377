// The certificates and keys in a site's secrets, and how a pair is replaced.
import type { X509Certificate } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { glob, rm } from "node:fs/promises";
import { certificatesIn } from "@signalbox/certificates";
import { type Authority, type Holder, hostsIn } from "./certificates.ts";
import { API_FOLDER, SERVER_FOLDERS, SERVICE_CLIENTS } from "./layout.ts";
import type { SecretsFolder } from "./secrets-folder.ts";

export interface Identity {
  /** Its folder. */
  at: string;
  holder: Holder;
  certificate: X509Certificate;
}

export const parseCertificates = (path: string, text: string): [X509Certificate, ...X509Certificate[]] =>
  certificatesIn({ path, content: Buffer.from(text) }) as [X509Certificate];

/** It asks for no key, and for no `clients/`, since those may have gone to their holders. */
export async function readIdentities(folder: SecretsFolder): Promise<Identity[]> {
  const clients = await Array.fromAsync(glob("clients/*/", { cwd: folder.pathOf("") }));
  const found: Identity[] = [];
  for (const at of [...SERVER_FOLDERS, ...SERVICE_CLIENTS, ...clients.sort()]) {
    // A staged certificate is as good as in place, since nothing undoes it.
    const cert = (await folder.read(`${at}/tls.crt.next`)) ?? (await folder.read(`${at}/tls.crt`));
    if (cert === undefined) continue;
    const [certificate] = parseCertificates(folder.pathOf(`${at}/tls.crt`), cert);
    const name = at === API_FOLDER ? "api" : at.replace("clients/", "");
    found.push({ at, certificate, holder: { name, hosts: SERVER_FOLDERS.includes(at) ? hostsIn(cert) : undefined } });
  }
  return found;
}

/** Completes a replacement whose two files were staged, and forgets one that had only its key. */
export async function finishPair(folder: SecretsFolder, at: string): Promise<void> {
  const [key, cert] = [`${at}/tls.key`, `${at}/tls.crt`];
  const staged = (name: string): string => folder.pathOf(`${name}.next`);
  if (!existsSync(staged(cert))) return rm(staged(key), { force: true });
  // No turn of the event loop comes between the two, so neither does a signal's handler.
  for (const name of [key, cert]) if (existsSync(staged(name))) renameSync(staged(name), folder.pathOf(name));
  folder.written.push(key, cert);
}

/**
 * Two files cannot be replaced in one step. Both are staged first, so that `init` or a repeat completes the pair after a
 * crash. Until then a running service refuses the mismatch, and keeps the pair that it has.
 */
export async function replacePair(folder: SecretsFolder, at: string, key: string, cert: string): Promise<void> {
  await finishPair(folder, at);
  await folder.write(`${at}/tls.key.next`, key);
  await folder.write(`${at}/tls.crt.next`, cert);
  await finishPair(folder, at);
}

export function isIssuedBy(certificate: X509Certificate, ca: Authority): boolean {
  return certificate.verify(parseCertificates("the CA's ca.crt", ca.cert)[0].publicKey);
}
