// A firmware manifest is RMS's to read. Here it is only checked to be one, and given a name that can be shown.
import { foreignText, whyJsonTooLarge } from "@signalbox/model";

export const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
/** RMS takes requests of 4 MiB, and the nodes need some of that. */
const MAX_RMS_BYTES = 4_000_000;
const JSON_LIMITS = { depth: 128, values: 1_000_000 };
const MAX_LABEL = 200;

/** Its message never quotes the manifest, whose addresses can hold tokens. */
export class BadManifest extends Error {}

export interface Manifest {
  text: string;
  /** What is shown in its place. */
  label: string;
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
  const excess = whyJsonTooLarge(text, JSON_LIMITS);
  if (excess) throw new BadManifest(`the manifest ${excess}`);
  const json = parseJson(text);
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw new BadManifest("the manifest is not a JSON object");
  }
  const { Id, object_id } = json as Record<string, unknown>;
  const id = [Id, object_id].find((value) => typeof value === "string" || typeof value === "number");
  return {
    text,
    label: `firmware_object_json${id === undefined ? "" : `:${foreignText(String(id).slice(0, MAX_LABEL))}`}`,
  };
}
