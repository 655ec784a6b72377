import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { startPostgres, startWatchdog } from "@signalbox/servers";
import pg from "pg";

/** Each file's bytes as Latin-1 text, by its path in the folder. */
export type PackedFolder = Record<string, string>;

export async function packFolder(dir: string, leftOut?: RegExp): Promise<PackedFolder> {
  const files: PackedFolder = {};
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    const name = relative(dir, join(entry.parentPath, entry.name));
    if (entry.isFile() && !leftOut?.test(name)) files[name] = await readFile(join(dir, name), "latin1");
  }
  return files;
}

export async function unpackFolder(dir: string, files: PackedFolder): Promise<void> {
  for (const [name, bytes] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true, mode: 0o700 });
    await writeFile(join(dir, name), bytes, { encoding: "latin1", mode: 0o600 });
  }
}

/** Runs the private PostgreSQL of a stopped site for as long as `work` takes, and connects as its owner. */
export async function withDatabaseOf<Result>(
  data: string,
  work: (owner: pg.Client, url: string) => Promise<Result>,
): Promise<Result> {
  await using cleanUp = new AsyncDisposableStack();
  const watchdog = cleanUp.adopt(await startWatchdog(data), ({ close }) => close());
  const { url } = cleanUp.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
  const owner = cleanUp.adopt(new pg.Client(url), (client) => client.end());
  await owner.connect();
  return await work(owner, url);
}
