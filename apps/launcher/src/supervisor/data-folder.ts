import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { readIfPresent, writeFileAtomically } from "@signalbox/servers";
import { tryLock } from "../file-lock.ts";

/** Simulated switches must not get into a real site, nor real ones into the demo. A folder is a `restore` until it is whole. */
export type SiteKind = "up" | "demo" | "restore";

export interface DataFolder extends Disposable {
  /** The absolute path. */
  path: string;
}

class FolderInUse extends Error {}

function lock(dir: string): Disposable {
  const held = tryLock(join(dir, "lock"));
  if (held) return held;
  throw new FolderInUse(`${dir} is in use by a running site; stop that one, or name another folder with --data`);
}

export function isInUse(dir: string): boolean {
  try {
    using _lock = lock(dir);
    return false;
  } catch (error) {
    if (error instanceof FolderInUse) return true;
    throw error;
  }
}

export async function kindOf(dir: string): Promise<string | undefined> {
  return (await readIfPresent(join(dir, "kind")))?.trim();
}

export function setKind(dir: string, kind: SiteKind): Promise<void> {
  return writeFileAtomically(join(dir, "kind"), `${kind}\n`);
}

/** Throws if the folder is in use, or belongs to another kind of site. It changes nothing. */
export async function checkDataFolder(dir: string, kind: SiteKind): Promise<void> {
  if (!existsSync(join(dir, "kind"))) return;
  using _lock = lock(dir);
  const found = await kindOf(dir);
  if (found === kind) return;
  if (found === "restore") throw new Error(`${dir} holds a restore that did not finish; remove it, and restore again`);
  throw new Error(
    kind === "demo"
      ? `${dir} holds a real site, which the demo must not touch; name another folder with --data`
      : `${dir} holds a demo; remove that folder, or name another with --data`,
  );
}

export async function claimDataFolder(dir: string, kind: SiteKind): Promise<DataFolder> {
  await checkDataFolder(dir, kind);
  await mkdir(join(dir, "logs"), { recursive: true }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot use ${dir} as the data folder (${code})`);
  });
  const held = lock(dir);
  await setKind(dir, kind);
  return { path: resolve(dir), [Symbol.dispose]: () => held[Symbol.dispose]() };
}

/** Holds the path of the folder of `init` with which the site last ran, or nothing. */
export const secretsPathIn = (dir: string): string => join(dir, "running", "secrets-folder");

export const consoleLoginsIn = (dir: string): string => join(dir, "console-logins.json");
