// A ZIP file that is written piece by piece, so that a large site's bundle is never in memory whole.
import { open, rename, rm, writeFile } from "node:fs/promises";
import { Zip, ZipDeflate } from "fflate";
import { fileProblem } from "../kit/files.ts";

export type AddFile = (name: string, content: AsyncIterable<string> | Iterable<string | Uint8Array>) => Promise<void>;

/** The file appears whole or not at all, and never in place of another. `fill` adds one file at a time. */
export async function writeArchive(path: string, fill: (add: AddFile) => Promise<void>): Promise<void> {
  const draft = `${path}.${process.pid}.partial`;
  await using file = await open(draft, "wx", 0o600).catch(fileProblem(path));
  const pending: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    pending.push(chunk);
  });
  const flush = (): Promise<void> => file.appendFile(Buffer.concat(pending.splice(0))).catch(fileProblem(path));
  try {
    await fill(async (name, content) => {
      const entry = new ZipDeflate(name);
      zip.add(entry);
      for await (const piece of content) {
        entry.push(Buffer.from(piece));
        if (pending.length > 0) await flush();
      }
      entry.push(new Uint8Array(), true);
    });
    zip.end();
    await flush();
    // A hard link would do both steps in one, but memory sticks and many shared folders have none.
    await writeFile(path, "", { flag: "wx", mode: 0o600 }).catch(fileProblem(path));
    await rename(draft, path).catch(fileProblem(path));
  } finally {
    await rm(draft, { force: true });
  }
}
