import { unescape as percentDecode } from "node:querystring";
import { errorMessage, foreignText } from "@signalbox/model";
import { BadManifest } from "./bad-manifest.ts";
import { MAX_MANIFEST_BYTES, type Manifest, parseManifest, tooLarge } from "./manifest.ts";

export class ManifestUnavailable extends Error {}

/** A rack profile's `firmware_object`. */
export interface ManifestSource {
  url: string;
  fetch_timeout: number;
}

const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

async function download(url: URL, signal: AbortSignal): Promise<string> {
  // `fetch` refuses a login in the address.
  const login = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
  const headers: Record<string, string> = url.username || url.password ? { authorization: `Basic ${login}` } : {};
  const response = await fetch(`${url.origin}${url.pathname}${url.search}`, { signal, headers });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`it answered ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_MANIFEST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return new TextDecoder(BYTE_ORDER_MARKS[bytes.toString("hex", 0, 2)] ?? "utf-8").decode(bytes);
}

export async function fetchManifest({ url, fetch_timeout: timeoutMs }: ManifestSource): Promise<Manifest> {
  const address = new URL(url);
  // Without the login and the query, either of which can be a secret.
  const shown = `${address.origin}${address.pathname}`;
  const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
  try {
    return parseManifest(await download(address, signal));
  } catch (error) {
    if (error instanceof BadManifest) throw new BadManifest(`${shown}: ${error.message}`);
    const cause = signal.aborted ? `it did not answer within ${timeoutMs / 1000} s` : errorMessage(error);
    const secrets = [address.href, address.search, address.password];
    throw new ManifestUnavailable(`cannot fetch the manifest from ${shown}: ${foreignText(cause, secrets)}`);
  }
}
