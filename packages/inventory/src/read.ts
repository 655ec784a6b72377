import { readCsv } from "./csv.ts";
import type { Inventory } from "./entries.ts";
import { readJson } from "./json.ts";
import { refuse } from "./problem.ts";

/** 50,000 switches take about 33 MiB as indented JSON, and twice that in UTF-16. */
const MAX_FILE_BYTES = 128 * 2 ** 20;

/** Supplies a file's text, and the name that messages give it. The caller decides what a path such as `-` means. */
export type ReadFile = (path: string, maxBytes: number) => Promise<{ name: string; text: string }>;

const WORKBOOK = /\.(xls[xmb]?|ods|numbers)$/i;
/** A table's title may begin with a bracket too, but not with one that opens a list of objects. */
const JSON_START = /^\s*(\{|\[\s*[{[\]]|\/[/*])/;

export function parseInventory(file: string, text: string): Inventory {
  if (text.trim() === "") refuse(`${file}: the file is empty`);
  const inventory = /\.json$/i.test(file) || JSON_START.test(text) ? readJson(file, text) : readCsv(file, text);
  if (inventory.switches.length + inventory.racks.length === 0) inventory.warnings.add(`${file}: there are no entries`);
  return inventory;
}

export async function readInventory(paths: readonly string[], readFile: ReadFile): Promise<Inventory> {
  const parts: Inventory[] = [];
  for (const path of paths) {
    if (WORKBOOK.test(path)) refuse(`${path}: a workbook cannot be read; save the sheet as "CSV UTF-8"`);
    const { name, text } = await readFile(path, MAX_FILE_BYTES);
    parts.push(parseInventory(name, text));
  }
  return {
    switches: parts.flatMap(({ switches }) => switches),
    racks: parts.flatMap(({ racks }) => racks),
    warnings: new Set(parts.flatMap(({ warnings }) => [...warnings])),
  };
}
