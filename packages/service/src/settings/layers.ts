// The files that settings come from. Each is read by itself, and later ones are laid over earlier ones as NICo does it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { isTable, type KeyReport, normaliseKeys, type Table } from "./keys.ts";

/** A fault in the site file or the environment. Its message is complete, and is shown without a stack. */
export class SettingsError extends Error {}

/** A service's own part of the settings, in a folder that `signalbox init` wrote. */
export const SECRETS_FILE = "secrets.toml";

/** Lies over the component manager's `secrets.toml`, once `signalbox secrets` has had a rule of access to write. */
export const ACCESS_FILE = "access.toml";

export interface Layer extends KeyReport {
  /** Names it in messages. */
  origin: string;
  /** The file as it was written, with the keys that belong to other parts of NICo. */
  written: Table;
  warnings: string[];
}

const NAMES_A_FILE = /_(file|path|dir)$|^client_(cert|key)$/;
/** The keys of these tables are names that the site chooses. */
const FREE_TABLES = ["attributes", "clients", "proxies", "denied", "revoked", "roles"];

export function layerOf(written: Table, origin: string): Layer {
  return { ...normaliseKeys(written), origin, written, warnings: [] };
}

export function readTable(path: string, content?: Buffer): Table {
  try {
    // The file may hold 64-bit settings for other parts of NICo, which must not fail the parse.
    return parse(new TextDecoder("utf-8", { fatal: true }).decode(content ?? readFileSync(path)), {
      integersAsBigInt: "asNeeded",
    });
  } catch (error) {
    // Only the first line is shown, because the rest quotes the file, which can hold a password.
    const [cause] = (error as Error).message.split("\n");
    throw new SettingsError(`${path}: ${error instanceof TomlError ? `line ${error.line}: ` : ""}${cause}`);
  }
}

function withPaths(table: Table, locate: (path: string, key: string) => string, prefix = ""): Table {
  const entries = Object.entries(table).map(([key, value]) => {
    if (isTable(value) && !FREE_TABLES.includes(key)) return [key, withPaths(value, locate, `${prefix}${key}.`)];
    return [key, typeof value === "string" && value && NAMES_A_FILE.test(key) ? locate(value, prefix + key) : value];
  });
  return Object.fromEntries(entries);
}

/**
 * A relative path starts at the file's folder. Version 0.1.0 read one site file and started at the working folder, so
 * for a site file that `isAlone`, what exists there still wins.
 */
export function readLayer(file: string, isAlone = false): Layer {
  const layer = layerOf(readTable(file), file);
  layer.table = withPaths(layer.table, (path, key) => {
    const [beside, here] = [resolve(dirname(file), path), resolve(path)];
    if (!isAlone || here === beside || !existsSync(here)) return beside;
    layer.warnings.push(`${file}: ${key}: using ${here} from the working folder, not ${beside}; write the whole path`);
    return here;
  });
  return layer;
}

/**
 * Tables are merged key by key, and any other value replaces the one under it. TOML has no null, so an empty text takes
 * that one away, and means unset also where there is none, except as a free table's value. The result shares no table
 * with either.
 */
export function merged(under: Table, over: Table, isFree = false): Table {
  const entries = Object.entries({ ...under, ...over }).flatMap(([key, value]) => {
    const lower = Object.hasOwn(under, key) && Object.hasOwn(over, key) ? under[key] : undefined;
    if (value === "" && (lower !== undefined || !isFree)) return [];
    return [[key, isTable(value) ? merged(isTable(lower) ? lower : {}, value, FREE_TABLES.includes(key)) : value]];
  });
  return Object.fromEntries(entries);
}
