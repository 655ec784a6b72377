// A backup is one file: a line that names the format, a line of JSON, pg_dump's archive, and the SHA-256 of all that.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { link, open, rm, stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

const FORMAT = 1;
const FIRST_LINE = /^signalbox-backup (\d+)\n/;
const FIRST_LINE_LIMIT = 32;
const DIGEST_BYTES = 32;

export interface Contents {
  takenMicros: number;
  /** The time of the database's newest migration. */
  schema: number;
  /** The ids of the keys that its secrets are under. */
  neededKeys: string[];
  /** The text of the vault's key file. */
  keyFile?: string;
  consoleLogins?: string;
}

export interface Archive extends Contents {
  dump(): Readable;
}

/** The file appears whole or not at all, and never in place of another. */
export async function writeArchive(path: string, contents: Contents, dump: AsyncIterable<Buffer>): Promise<void> {
  async function* parts(): AsyncGenerator<Buffer> {
    const head = Buffer.from(`signalbox-backup ${FORMAT}\n${JSON.stringify(contents)}\n`);
    const digest = createHash("sha256").update(head);
    yield head;
    for await (const chunk of dump) {
      digest.update(chunk);
      yield chunk;
    }
    yield digest.digest();
  }

  const draft = `${path}.${process.pid}.partial`;
  await using file = await open(draft, "wx", 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot write ${path} (${code})`);
  });
  try {
    for await (const part of parts()) await file.appendFile(part);
    await file.sync();
    await link(draft, path);
  } finally {
    await rm(draft);
  }
}

async function lineAt(path: string, start: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const chunk of createReadStream(path, { start })) {
    const end = chunk.indexOf("\n");
    parts.push(end < 0 ? chunk : chunk.subarray(0, end + 1));
    if (end >= 0) break;
  }
  return Buffer.concat(parts);
}

async function isWhole(path: string, digestAt: number): Promise<boolean> {
  if (digestAt < 1) return false;
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(path, { end: digestAt - 1 })) digest.update(chunk);
  return digest.digest().equals(await buffer(createReadStream(path, { start: digestAt })));
}

/** Verifies the checksum of the whole file before anything in it is used. */
export async function readArchive(path: string): Promise<Archive> {
  const start = await buffer(createReadStream(path, { end: FIRST_LINE_LIMIT })).catch(
    ({ code }: NodeJS.ErrnoException) => {
      throw new Error(`cannot read ${path} (${code})`);
    },
  );
  const [firstLine, format] = FIRST_LINE.exec(start.toString()) ?? [];
  if (!firstLine) throw new Error(`${path} is not a Signalbox backup`);
  if (Number(format) !== FORMAT)
    throw new Error(
      `${path} has backup format ${format}, and this Signalbox reads ${FORMAT}; use the version that made it`,
    );
  const digestAt = (await stat(path)).size - DIGEST_BYTES;
  if (!(await isWhole(path, digestAt))) throw new Error(`${path} is cut short or damaged: its checksum does not match`);

  const json = await lineAt(path, firstLine.length);
  const dumpAt = firstLine.length + json.length;
  return { ...JSON.parse(json.toString()), dump: () => createReadStream(path, { start: dumpAt, end: digestAt - 1 }) };
}
