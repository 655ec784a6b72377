// JSON.parse would do, but its errors quote the text, which holds passwords, and it drops a repeated key in silence.
import { printParseErrorCode, visit } from "jsonc-parser";
import { MAX_ENTRIES } from "./entries.ts";
import { quoted } from "./names.ts";
import { refuse } from "./problem.ts";

const MAX_DEPTH = 32;
const MAX_KEYS = 1000;
/** A switch with every label has some 70. */
const MAX_VALUES = 80 * MAX_ENTRIES;
/** In one switch or rack, which is what lies in a list in the outermost object. */
const MAX_ENTRY_VALUES = 10_000;
const ENTRY_DEPTH = 3;

export type JsonObject = Map<string, unknown>;

/** Objects come as maps. Comments and trailing commas are allowed. */
export function parseJson(text: string): unknown {
  const root: unknown[] = [];
  const open: (unknown[] | JsonObject)[] = [root];
  let key = "";
  let values = 0;
  let entryStart = 0;

  function add(value: unknown, line: number): void {
    if (open.length <= ENTRY_DEPTH) entryStart = values;
    if (++values > MAX_VALUES) refuse(`line ${line + 1}: the file has more than ${MAX_VALUES} values`);
    if (values - entryStart > MAX_ENTRY_VALUES)
      refuse(`line ${line + 1}: an entry has more than ${MAX_ENTRY_VALUES} values`);
    const parent = open.at(-1) ?? root;
    if (parent instanceof Map) parent.set(key, value);
    else if (parent.push(value) > MAX_ENTRIES) refuse(`line ${line + 1}: a list has more than ${MAX_ENTRIES} entries`);
  }
  function begin(container: unknown[] | JsonObject, line: number): void {
    add(container, line);
    if (open.push(container) > MAX_DEPTH) refuse(`line ${line + 1}: nested more than ${MAX_DEPTH} levels deep`);
  }

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin(new Map(), line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onLiteralValue: (value, _offset, _length, line) => add(value, line),
      onObjectProperty(name, _offset, _length, line): void {
        const parent = open.at(-1) as JsonObject;
        if (parent.has(name)) refuse(`line ${line + 1}: the key ${quoted(name)} is there twice`);
        if (parent.size === MAX_KEYS) refuse(`line ${line + 1}: an object has more than ${MAX_KEYS} keys`);
        key = name;
      },
      onError(code, _offset, _length, line, column): void {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        refuse(`line ${line + 1}, column ${column + 1}: not valid JSON (${cause.toLowerCase()})`);
      },
    },
    { allowTrailingComma: true },
  );
  return root[0];
}
