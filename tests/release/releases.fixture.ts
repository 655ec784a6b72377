import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Each release has a folder here, which record.ts wrote. */
export const RELEASES = readdirSync(import.meta.dirname).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

export const BUF = join(import.meta.dirname, "../../node_modules/.bin/buf");

export const pathIn = (release: string, name: string): string => join(import.meta.dirname, release, name);

export function readRecorded(release: string, name: string) {
  const bytes = readFileSync(pathIn(release, name));
  return JSON.parse((name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString());
}
