// Matches what people wrote, in a file or in the environment, to the keys that the schema knows.
import { closest, distance } from "fastest-levenshtein";
import { parse } from "smol-toml";
import { z } from "zod";
import { settingsSchema } from "./schema.ts";

export type Table = Record<string, unknown>;

interface Shape {
  type?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
}

const ROOT = z.toJSONSchema(settingsSchema, { io: "input", unrepresentable: "any" }) as Shape;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** What is left of a key when letter case and the marks between its words are set aside. */
function bare(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}

/** The value at a dotted path, however its keys are spelt. */
export function valueAt(table: Table, path: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    isTable(value) ? Object.entries(value).find(([written]) => bare(written) === bare(key))?.[1] : undefined;
  return path.split(".").reduce(step, table);
}

/** The known key that `written` stands for, with the shape of its value. Names that the site chooses stay as they are. */
function child({ properties, additionalProperties }: Shape, written: string): [key: string, shape: Shape] | undefined {
  if (properties) return Object.entries(properties).find(([key]) => bare(key) === bare(written));
  return typeof additionalProperties === "object" ? [written, additionalProperties] : undefined;
}

function lookalike(shape: Shape, written: string): string | undefined {
  if (!shape.properties || written.length <= 5) return undefined;
  const known = closest(written.toLowerCase(), Object.keys(shape.properties));
  return distance(written.toLowerCase(), known) <= 2 ? known : undefined;
}

/** A shared table also holds keys for other parts of NICo, so an unknown key in it need not be a mistake. */
function isShared(shape: Shape): boolean {
  return shape === ROOT || Boolean(shape.additionalProperties);
}

export interface KeyReport {
  table: Table;
  unknown: string[];
  repeated: string[];
}

/** Spells known keys the standard way. Unknown keys of a shared table are NICo's, unless they look like a slip of the pen. */
export function normaliseKeys(file: Table): KeyReport {
  const unknown: string[] = [];
  const repeated: string[] = [];

  function visit(value: unknown, shape: Shape, prefix: string): unknown {
    if (!isTable(value) || shape.type !== "object") return value;
    const entries = new Map<string, unknown>();
    for (const [written, inner] of Object.entries(value)) {
      const [key, innerShape] = child(shape, written) ?? [];
      if (key !== undefined && innerShape) {
        if (entries.has(key)) repeated.push(prefix + key);
        entries.set(key, visit(inner, innerShape, `${prefix}${key}.`));
        continue;
      }
      const meant = lookalike(shape, written);
      if (meant) unknown.push(`${prefix}${written} (did you mean ${meant}?)`);
      else if (!isShared(shape)) unknown.push(prefix + written);
    }
    return Object.fromEntries(entries);
  }

  return { table: visit(file, ROOT, "") as Table, unknown, repeated };
}

const PREFIXES: [prefix: string, path: string[]][] = [
  ["CARBIDE_API_", []],
  ["SIGNALBOX_", ["signalbox"]],
];

export function variableOf(key: string): string {
  return `CARBIDE_API_${key.replaceAll(".", "__").toUpperCase()}`;
}

function typed(text: string, { type }: Shape): unknown {
  if (type === "array") return text.match(/[^\s,"'[\]]+/g) ?? [];
  if (type !== "boolean" && type !== "integer") return text;
  try {
    return parse(`value = ${text.toLowerCase()}`).value;
  } catch {
    // Text that does not parse is passed on unchanged, so that the schema's error says what was expected.
    return text;
  }
}

/** Where a variable's words lead, or else the key that the first unknown word resembles. */
function resolve(table: Table, words: string[]): { path: string[]; shape: Shape } | { meant?: string } {
  const path: string[] = [];
  let shape = ROOT;
  let existing: unknown = table;
  for (const written of words) {
    const siblings = isTable(existing) ? existing : {};
    // Variables are in upper case, whatever the case of a profile's name.
    const named = Object.keys(siblings).find((key) => key.toUpperCase() === written.toUpperCase());
    const found = child(shape, Object.hasOwn(siblings, written) ? written : (named ?? written));
    if (!found) return { meant: lookalike(shape, written) };
    path.push(found[0]);
    shape = found[1];
    existing = siblings[found[0]];
  }
  return { path, shape };
}

export interface EnvironmentReport {
  /** The variable behind each key that was set. */
  sources: Map<string, string>;
  /** Other programs share the prefixes, so only variables that resemble a key are listed. */
  misspelt: string[];
}

/** Writes the environment's overrides into the table. */
export function applyEnvironment(table: Table, environment: NodeJS.ProcessEnv): EnvironmentReport {
  const sources = new Map<string, string>();
  const misspelt: string[] = [];
  for (const [variable, text] of Object.entries(environment)) {
    const [prefix, base] = PREFIXES.find(([start]) => variable.startsWith(start)) ?? [];
    if (prefix === undefined || !base || text === undefined) continue;

    const target = resolve(table, [...base, ...variable.slice(prefix.length).split("__")]);
    if (!("path" in target)) {
      if (target.meant) misspelt.push(`${variable} (did you mean ${target.meant.toUpperCase()}?)`);
      continue;
    }
    const { path, shape } = target;
    if (shape.type === "object") continue;

    let parent = table;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, key) || !isTable(parent[key])) parent[key] = {};
      parent = parent[key] as Table;
    }
    parent[path.at(-1) as string] = typed(text, shape);
    sources.set(path.join("."), variable);
  }
  return { sources, misspelt };
}
