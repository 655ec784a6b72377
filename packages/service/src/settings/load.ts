import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { inconsistencies } from "./checks.ts";
import { applyEnvironment, type Table, valueAt, variableOf } from "./keys.ts";
import { ACCESS_FILE, type Layer, layerOf, merged, readLayer, SECRETS_FILE, SettingsError } from "./layers.ts";
import { NICO_KEYS, warningOf } from "./nico-keys.ts";
import { type Settings, settingsSchema } from "./schema.ts";

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
  /** The variable or file that sets a key. For a key that none sets, the files that have the nearest table above it. */
  originOf(key: string): string;
}

const TYPE_NAMES: Record<string, string> = {
  boolean: "true or false",
  int: "a whole number",
  number: "a whole number",
  string: "text in quotes",
  array: "a list",
  object: "a table",
  record: "a table",
};

export function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small") return issue.origin === "string" ? "is empty" : `must be at least ${issue.minimum}`;
  if (issue.code === "too_big") return `must be at most ${issue.maximum}`;
  if (issue.code !== "invalid_type") return undefined;
  return issue.input === undefined ? "is required" : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
}

function filesWith(layers: Layer[], key: string): string {
  const having = (path: string): Layer[] => layers.filter(({ table }) => valueAt(table, path) !== undefined);
  const above = (path: string): Layer[] => {
    const parent = path.split(".").slice(0, -1).join(".");
    if (!parent) return layers;
    return having(parent).length > 0 ? having(parent) : above(parent);
  };
  const found = having(key).length > 0 ? having(key).slice(-1) : above(key);
  return found.map(({ origin }) => origin).join(" with ") || "the environment";
}

function nicoWarnings(layers: Layer[], environment: NodeJS.ProcessEnv): string[] {
  return NICO_KEYS.flatMap((nicoKey) => {
    const variable = variableOf(nicoKey.key);
    const values = layers.map(({ origin, written }) => ({ origin, value: valueAt(written, nicoKey.key) }));
    const last = [...values, { origin: variable, value: environment[variable] }].findLast(
      ({ value }) => value !== undefined,
    );
    const warning = warningOf(nicoKey, last?.value);
    return warning ? [`${last?.origin}: ${warning}`] : [];
  });
}

/** The known keys of the files, merged, with whole paths. */
export function tableOf(layers: Layer[]): Table {
  return layers.reduce((under, { table }) => merged(under, table), {});
}

/** Each layer overrides those before it, and the environment overrides them all. */
export function settingsOf(layers: Layer[], environment: NodeJS.ProcessEnv = process.env): LoadedSettings {
  const table = tableOf(layers);
  const { sources, misspelt } = applyEnvironment(table, environment);
  const originOf = (key: string): string => sources.get(key) ?? filesWith(layers, key);
  const refuse = (key: string, cause: string, origin = originOf(key)): never => {
    throw new SettingsError(`${origin}: ${key}: ${cause}`);
  };

  for (const { origin, repeated } of layers)
    for (const key of repeated) refuse(key, "is set twice, in different spellings", origin);
  const { data: settings, error } = settingsSchema.safeParse(table, { error: wording });
  if (!settings) {
    const { path, message } = error.issues[0] as z.core.$ZodIssue;
    // A fault in a list is reported under the list's key.
    return refuse(path.filter((part) => typeof part === "string").join("."), message);
  }
  for (const [key, cause] of inconsistencies(settings)) refuse(key, cause);

  const warnings = layers.flatMap((layer) => layer.warnings);
  for (const { origin, unknown } of layers) {
    for (const key of unknown) {
      if (settings.deny_unknown_fields) refuse(key, "is unknown, and deny_unknown_fields is on", origin);
      warnings.push(`${origin}: ignoring the unknown key ${key}`);
    }
  }
  warnings.push(...misspelt.map((variable) => `ignoring the unknown variable ${variable}`));
  if (settings.rack_management_enabled !== undefined) {
    warnings.push(`${originOf("rack_management_enabled")}: rack_management_enabled is deprecated, and has no effect`);
  }
  return { settings, warnings: [...warnings, ...nicoWarnings(layers, environment)], originOf };
}

/** Checks a parsed site file. `origin` names it in messages. */
export function settingsFrom(file: Table, origin: string, environment: NodeJS.ProcessEnv = {}): LoadedSettings {
  return settingsOf([layerOf(file, origin)], environment);
}

export function readSiteFiles(paths: string[]): Layer[] {
  return paths.map((path) => readLayer(path, paths.length === 1));
}

export function readSecrets(folder: string): Layer {
  return readLayer(join(folder, SECRETS_FILE));
}

export function readAccessFile(folder: string): Layer[] {
  const file = join(folder, ACCESS_FILE);
  return existsSync(file) ? [readLayer(file)] : [];
}

/** The environment overrides one service's folder of secrets, that the last site file, and that the ones before it. */
export function loadSettings(
  paths: string | string[] | undefined,
  environment: NodeJS.ProcessEnv = process.env,
  secretsFolder?: string,
): LoadedSettings {
  const secrets = secretsFolder ? [readSecrets(secretsFolder), ...readAccessFile(secretsFolder)] : [];
  return settingsOf([...readSiteFiles([paths ?? []].flat()), ...secrets], environment);
}

/** For a setting that `up` supplies, but that a lone service must be given. */
export function required<Value>(value: Value | undefined, key: string): Value {
  if (value === undefined) throw new SettingsError(`${key} is required to run a service by itself`);
  return value;
}
