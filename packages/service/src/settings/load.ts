import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, TomlError } from "smol-toml";
import type { z } from "zod";
import { inconsistencies } from "./checks.ts";
import { applyEnvironment, normaliseKeys, type Table } from "./keys.ts";
import { type Settings, settingsSchema } from "./schema.ts";
import { SECRETS_FILE, withSecrets } from "./secrets.ts";

/** A fault in the site file or the environment. Its message is complete, and is shown without a stack. */
export class SettingsError extends Error {}

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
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

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small") return issue.origin === "string" ? "is empty" : `must be at least ${issue.minimum}`;
  if (issue.code === "too_big") return `must be at most ${issue.maximum}`;
  if (issue.code !== "invalid_type") return undefined;
  return issue.input === undefined ? "is required" : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
}

/** Checks a parsed site file. `origin` names it in messages. */
export function settingsFrom(file: Table, origin: string, environment: NodeJS.ProcessEnv = {}): LoadedSettings {
  const { table, unknown, repeated } = normaliseKeys(file);
  const { sources, misspelt } = applyEnvironment(table, environment);
  const refuse = (key: string, cause: string): never => {
    throw new SettingsError(`${sources.get(key) ?? origin}: ${key}: ${cause}`);
  };

  for (const key of repeated) refuse(key, "is set twice, in different spellings");
  const { data: settings, error } = settingsSchema.safeParse(table, { error: wording });
  if (!settings) {
    const { path, message } = error.issues[0] as z.core.$ZodIssue;
    // A fault in a list is reported under the list's key.
    return refuse(path.filter((part) => typeof part === "string").join("."), message);
  }
  for (const [key, cause] of inconsistencies(settings)) refuse(key, cause);
  if (settings.deny_unknown_fields) for (const key of unknown) refuse(key, "is unknown, and deny_unknown_fields is on");

  const warnings = unknown.map((key) => `${origin}: ignoring the unknown key ${key}`);
  warnings.push(...misspelt.map((variable) => `ignoring the unknown variable ${variable}`));
  if (settings.rack_management_enabled !== undefined) {
    warnings.push(`${origin}: rack_management_enabled is deprecated, and has no effect`);
  }
  return { settings, warnings };
}

function readTable(path: string): Table {
  try {
    // The file may hold 64-bit settings for other parts of NICo, which must not fail the parse.
    return parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)), {
      integersAsBigInt: "asNeeded",
    });
  } catch (error) {
    // Only the first line is shown, because the rest quotes the file, which can hold a password.
    const [cause] = (error as Error).message.split("\n");
    throw new SettingsError(`${path}: ${error instanceof TomlError ? `line ${error.line}: ` : ""}${cause}`);
  }
}

/** The environment overrides the folder of secrets, and that the site file. */
export function loadSettings(
  path: string | undefined,
  environment: NodeJS.ProcessEnv = process.env,
  secretsFolder?: string,
): LoadedSettings {
  const site = path === undefined ? {} : readTable(path);
  if (!secretsFolder) return settingsFrom(site, path ?? "the environment", environment);
  const secretsPath = join(secretsFolder, SECRETS_FILE);
  const origin = path === undefined ? secretsPath : `${path} with ${secretsPath}`;
  return settingsFrom(withSecrets(site, readTable(secretsPath), secretsFolder), origin, environment);
}

/** For a setting that `up` supplies, but that a lone service must be given. */
export function required<Value>(value: Value | undefined, key: string): Value {
  if (value === undefined) throw new SettingsError(`${key} is required to run a service by itself`);
  return value;
}
