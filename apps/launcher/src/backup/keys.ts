import { readFile } from "node:fs/promises";
import { keyIdsOf } from "@signalbox/credential-vault/keys";

export interface KeyFile {
  path: string;
  text: string;
}

export async function readKeyFile(path: string): Promise<KeyFile> {
  const text = await readFile(path, "utf8").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot read the vault key ${path} (${code})`);
  });
  return { path, text };
}

export function missingKeys({ path, text }: KeyFile, needed: string[]): string[] {
  const held = keyIdsOf(text, path);
  return needed.filter((id) => !held.includes(id));
}

export function checkKeys({ path, text }: KeyFile, needed: string[]): void {
  const missing = missingKeys({ path, text }, needed);
  if (missing.length === 0) return;
  const held = keyIdsOf(text, path);
  throw new Error(
    `${path} holds the wrong key: the passwords need key ${missing.join(", ")}, and it holds ${held.join(", ")}`,
  );
}
