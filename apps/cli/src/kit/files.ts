import { createReadStream } from "node:fs";
import { getSystemErrorMessage } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { CliError } from "./errors.ts";

export const MIB = 2 ** 20;
export const STANDARD_INPUT = "-";

export const fileName = (path: string): string => (path === STANDARD_INPUT ? "standard input" : path);

/** Returns a `catch` handler that turns an error of the file system into a message that names the file. */
export function fileProblem(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw error.errno ? new CliError(`${fileName(path)}: ${getSystemErrorMessage(error.errno)}`) : error;
  };
}

/** UTF-8, or UTF-16 with a byte-order mark. Other bytes are refused, since a guess could change a password. */
export function decodeText(name: string, bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, "utf-8");
  const at = text.search(/[\0\uFFFD]/);
  if (at < 0) return text;
  const line = text.slice(0, at).split(/\r\n?|\n/).length;
  throw new CliError(`${name}: line ${line}: not UTF-8 text; save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")`);
}

async function readBytes(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path, { highWaterMark: MIB })) {
    size += chunk.length;
    if (size > maxBytes) throw new CliError(`${fileName(path)}: larger than the limit of ${maxBytes / MIB} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `-` is standard input. */
export async function readText(path: string, maxBytes: number): Promise<string> {
  return decodeText(fileName(path), await readBytes(path, maxBytes).catch(fileProblem(path)));
}
