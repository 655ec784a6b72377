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

export function checkKeys({ path, text }: KeyFile, needed: string[]): void {
  const held = keyIdsOf(text, path);
  const missing = needed.filter((id) => !held.includes(id));
  if (missing.length === 0) return;
  throw new Error(
    `${path} holds the wrong key: the passwords need key ${missing.join(", ")}, and it holds ${held.join(", ")}`,
  );
}
