// A firmware manifest goes to RMS as it was given. It is read here so that a bad one takes no switch out of service.
import { hash } from "node:crypto";
import { foreignText, whyJsonTooLarge } from "@signalbox/model";
import { BadManifest } from "./bad-manifest.ts";
import { type Package, readContents } from "./contents.ts";

export const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
/** RMS takes requests of 4 MiB, and the nodes need some of that. */
const MAX_RMS_BYTES = 4_000_000;
const JSON_LIMITS = { depth: 128, values: 1_000_000 };
const MAX_LABEL = 200;

export interface ManifestIdentity {
  /** Its product and milestone, joined as RMS does, such as DGXGB200_1.3.6. */
  name: string;
  /** The SHA-256 of its text, without the space around that. */
  digest: string;
}

export interface Manifest extends ManifestIdentity {
  text: string;
  /** What NICo calls it in a `target_version`. */
  label: string;
  /** Those of its switch boards. */
  packages: Package[];
}

export function tooLarge(): BadManifest {
  return new BadManifest(`the manifest is larger than ${MAX_MANIFEST_BYTES / 1024 / 1024} MiB`);
}

export function whyRmsRefuses(text: string): string | undefined {
  return Buffer.byteLength(text) > MAX_RMS_BYTES
    ? `RMS takes no manifest of more than ${MAX_RMS_BYTES} bytes`
    : undefined;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const place = /\(line \d+ column \d+\)$/.exec((error as Error).message)?.[0];
    throw new BadManifest(`the manifest is not JSON${place ? ` ${place}` : ""}`);
  }
}

export function parseManifest(given: string): Manifest {
  if (Buffer.byteLength(given) > MAX_MANIFEST_BYTES) throw tooLarge();
  // This also takes off a byte-order mark.
  const text = given.trim();
  if (text === "") throw new BadManifest("the manifest is blank");
  if (text.includes("\0")) throw new BadManifest("the manifest is not UTF-8 text; save it as UTF-8");
  const excess = whyJsonTooLarge(text, JSON_LIMITS);
  if (excess) throw new BadManifest(`the manifest ${excess}`);
  const json = parseJson(text);
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw new BadManifest("the manifest is not a JSON object");
  }
  const { Id, object_id } = json as Record<string, unknown>;
  const id = [Id, object_id].find((value) => typeof value === "string" || typeof value === "number");
  const { product, milestone, packages } = readContents(json as Record<string, unknown>);
  return {
    text,
    name: foreignText(`${product}_${milestone}`.slice(0, MAX_LABEL)),
    digest: hash("sha256", text),
    packages,
    label: `firmware_object_json${id === undefined ? "" : `:${foreignText(String(id).slice(0, MAX_LABEL))}`}`,
  };
}

/** Undefined for text that is no manifest. */
export function identifyManifest(text: string): ManifestIdentity | undefined {
  try {
    const { name, digest } = parseManifest(text);
    return { name, digest };
  } catch (error) {
    if (error instanceof BadManifest) return undefined;
    throw error;
  }
}
