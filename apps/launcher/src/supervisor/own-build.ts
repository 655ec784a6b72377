import { realpathSync } from "node:fs";
import { utimes } from "node:fs/promises";

const TOUCH_EVERY_MS = 60_000;

/** The path that started this process is a link, which a rebuild points elsewhere. */
export const OWN_ENTRY = realpathSync(process.argv[1] as string);

/** Keeps scripts/bundle.ts from removing this build. One that is read-only needs no such care. */
export function holdOwnBuild(): Disposable {
  return setInterval(() => utimes(OWN_ENTRY, new Date(), new Date()).catch(() => {}), TOUCH_EVERY_MS).unref();
}
