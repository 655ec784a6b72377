import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { CliError } from "../kit/errors.ts";
import { fileProblem, STANDARD_INPUT } from "../kit/files.ts";

const MAX_ENTRIES = 20_000;
const RESOURCE_FILE = /\.(ya?ml|json)$/i;

/**
 * The path itself, or for a folder its resource files at any depth, in order of name. Hidden entries are passed over,
 * which leaves out `.git`, and the second copy of each file in a mounted ConfigMap.
 */
export async function filesAt(root: string): Promise<string[]> {
  const isFolder = async (path: string): Promise<boolean> => (await stat(path).catch(fileProblem(path))).isDirectory();
  if (root === STANDARD_INPUT || !(await isFolder(root))) return [root];

  const files: string[] = [];
  const visited = new Set<string>();
  let entries = 0;
  async function visit(folder: string): Promise<void> {
    const real = await realpath(folder).catch(fileProblem(folder));
    if (visited.has(real)) return;
    visited.add(real);
    for (const name of (await readdir(folder).catch(fileProblem(folder))).sort()) {
      if (name.startsWith(".")) continue;
      if (++entries > MAX_ENTRIES) throw new CliError(`${root}: holds more than ${MAX_ENTRIES} files and folders`);
      const path = join(folder, name);
      if (await isFolder(path)) await visit(path);
      else if (RESOURCE_FILE.test(name)) files.push(path);
    }
  }
  await visit(root);
  if (files.length === 0) throw new CliError(`${root}: holds no .yaml, .yml or .json file`);
  return files;
}
