import { chmod, readFile, rename, writeFile } from "node:fs/promises";

/** Readers, and a start after a power cut, see the old content or the new. By default only the owner may read it. */
export async function writeFileAtomically(path: string, content: string, mode = 0o600): Promise<void> {
  await writeFile(`${path}.new`, content, { mode, flush: true });
  // The umask may have narrowed the mode.
  await chmod(`${path}.new`, mode);
  await rename(`${path}.new`, path);
}

export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
