// Which site a command talks to, and how.
import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { userInfo } from "node:os";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { type ConnectOptions, NoSiteError, readSite, type Site, type TlsOptions } from "@signalbox/client";
import { CliError } from "./errors.ts";
import { fileProblem } from "./files.ts";
import type { GlobalOptions } from "./options.ts";
import { note } from "./output.ts";

const ADDRESS = /^(?:(https?):\/\/)?(\[[\da-f:.]+\]|[\w.-]+):(\d{1,5})\/?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/i;

/** Passwords travel to the API, so plaintext to another host has to be asked for, with `http://`. */
export function parseApi(text: string, wantsTls: boolean): { address: string; secure: boolean } {
  const [, scheme, host, port] = ADDRESS.exec(text.trim()) ?? [];
  if (!host || Number(port) > 65_535) throw new CliError("--api takes HOST:PORT, or that after https:// or http://");
  const secure = scheme ? scheme.toLowerCase() === "https" : wantsTls || !LOOPBACK.test(host);
  if (wantsTls && !secure) throw new CliError("--api asks for plaintext with http://, but TLS options are set");
  return { address: `${host}:${port}`, secure };
}

export async function localSite(data: string): Promise<Site> {
  return readSite(data).catch((error: unknown) => {
    if (!(error instanceof NoSiteError)) throw error;
    throw new CliError(`${error.message}: name a running site's folder with --data, or an API with --api`);
  });
}

export function hasTlsOptions({ certs, caCert, clientCert, clientKey, serverName }: Partial<GlobalOptions>): boolean {
  return Boolean(certs || caCert || clientCert || clientKey || serverName);
}

export function tlsPaths(options: Partial<GlobalOptions>): { ca?: string; cert?: string; key?: string } {
  const { certs } = options;
  const inFolder = (name: string): string | undefined => certs && join(certs, name);
  const { caCert = inFolder("ca.crt"), clientCert = inFolder("tls.crt"), clientKey = inFolder("tls.key") } = options;
  if (!clientCert !== !clientKey) throw new CliError("--client-cert and --client-key go together");
  return { ca: caCert, cert: clientCert, key: clientKey };
}

export async function readTls(options: Partial<GlobalOptions>): Promise<TlsOptions> {
  const { ca: caCert, cert: clientCert, key: clientKey } = tlsPaths(options);
  const readPem = async (path: string | undefined): Promise<Buffer | undefined> => {
    if (!path) return undefined;
    const pem = await readFile(path).catch(fileProblem(path));
    if (!pem.includes("-----BEGIN ")) throw new CliError(`${path} is not a PEM file`);
    return pem;
  };
  const tls = { ca: await readPem(caCert), cert: await readPem(clientCert), key: await readPem(clientKey) };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw new CliError(`cannot use the key ${clientKey} with ${clientCert}: ${(error as { reason?: string }).reason}`);
  }
  // The API's answer would only be that it wants a valid certificate.
  const end = tls.cert && new X509Certificate(tls.cert).validToDate;
  if (end && end < new Date()) note(`warning: the certificate in ${clientCert} expired at ${end.toISOString()}`);
  return { ...tls, serverName: options.serverName };
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no name.
    return `uid ${process.getuid?.()}`;
  }
}

export async function connectOptions(options: GlobalOptions): Promise<ConnectOptions> {
  const requester = options.requester || loginName();
  if (options.api) {
    const { address, secure } = parseApi(options.api, hasTlsOptions(options));
    return { address, tls: secure ? await readTls(options) : undefined, requester };
  }
  const { api: address, certs } = await localSite(options.data);
  // The API's certificate from `init` always names localhost, whichever address it listens on.
  const own = { certs, serverName: certs && "localhost" };
  const tls = hasTlsOptions(options) ? { ...options, serverName: options.serverName ?? own.serverName } : own;
  return { address, tls: hasTlsOptions(tls) ? await readTls(tls) : undefined, requester };
}
