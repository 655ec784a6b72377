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

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** The known key that `written` stands for, with the shape of its value. */
function child(shape: Shape, written: string): [key: string, shape: Shape] | undefined {
  const key = written.toLowerCase().replaceAll("-", "_");
  if (shape.properties && Object.hasOwn(shape.properties, key)) return [key, shape.properties[key] as Shape];
  return typeof shape.additionalProperties === "object" ? [written, shape.additionalProperties] : undefined;
}

function lookalike(shape: Shape, written: string): string | undefined {
  const known = closest(written.toLowerCase(), Object.keys(shape.properties ?? {}));
  return written.length > 5 && distance(written.toLowerCase(), known) <= 2 ? known : undefined;
}

export interface KeyReport {
  table: Table;
  unknown: string[];
  repeated: string[];
}

/** Spells known keys the standard way. Unknown keys at the top are NICo's, unless they look like a slip of the pen. */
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
      else if (shape !== ROOT) unknown.push(prefix + written);
    }
    return Object.fromEntries(entries);
  }

  return { table: visit(file, ROOT, "") as Table, unknown, repeated };
}

const PREFIXES: [prefix: string, path: string[]][] = [
  ["CARBIDE_API_", []],
  ["SIGNALBOX_", ["signalbox"]],
];

function typed(text: string, shape: Shape): unknown {
  if (shape.type === undefined || shape.type === "string") return text;
  try {
    return parse(`value = ${text}`).value;
  } catch {
    // The schema then says what it expected.
    return text;
  }
}

/** Writes the environment's overrides into the table, and returns the variable behind each key that it set. */
export function applyEnvironment(table: Table, environment: NodeJS.ProcessEnv): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [variable, text] of Object.entries(environment)) {
    const [prefix, base] = PREFIXES.find(([start]) => variable.startsWith(start)) ?? [];
    if (prefix === undefined || !base || text === undefined) continue;

    const path: string[] = [];
    let shape: Shape | undefined = ROOT;
    for (const written of [...base, ...variable.slice(prefix.length).split("__")]) {
      const found: [string, Shape] | undefined = shape && child(shape, written);
      path.push(found?.[0] ?? written);
      shape = found?.[1];
    }
    if (!shape || shape.type === "object") continue;

    let parent = table;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, key) || !isTable(parent[key])) parent[key] = {};
      parent = parent[key] as Table;
    }
    parent[path.at(-1) as string] = typed(text, shape);
    sources.set(path.join("."), variable);
  }
  return sources;
}
