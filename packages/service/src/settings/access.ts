// The settings that say who may call the API or use the console. They are read again while those run.
import { join } from "node:path";
import type { z } from "zod";
import { applyEnvironment, isTable, type Table, valueAt } from "./keys.ts";
import { ACCESS_FILE, type Layer, SECRETS_FILE, SettingsError } from "./layers.ts";
import { tableOf, wording } from "./load.ts";
import { groupRoles } from "./oidc.ts";
import { accessRules } from "./schema.ts";

export type AccessRules = z.infer<typeof accessRules>;

export type Rules = Record<string, Record<string, string>>;

/** The tables under `key` that one service follows. */
export interface RuleSet<Tables extends Rules = Rules> {
  /** Names them in the log. */
  title: string;
  key: string;
  schema: z.ZodType<Tables>;
}

export const API_RULES = { title: "rules of access", key: "signalbox.access", schema: accessRules };
export const CONSOLE_RULES = { title: "roles of groups", key: "signalbox.console.oidc", schema: groupRoles };

export function accessFiles(config: string[], secretsFolder?: string): string[] {
  return [...config, ...(secretsFolder ? [SECRETS_FILE, ACCESS_FILE].map((name) => join(secretsFolder, name)) : [])];
}

/** Throws a SettingsError that names the last of the layers. */
export function rulesIn<Tables extends Rules>(
  { key, schema }: RuleSet<Tables>,
  layers: Layer[],
  environment: NodeJS.ProcessEnv = {},
): Tables {
  const table = tableOf(layers);
  applyEnvironment(table, environment);
  const { data, error } = schema.safeParse(valueAt(table, key) ?? {}, { error: wording });
  if (!error) return data;
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  throw new SettingsError(`${layers.at(-1)?.origin}: ${[key, ...path].join(".")}: ${message}`);
}

export function withoutRules(table: Table): Table {
  const copy = structuredClone(table);
  for (const { key, schema } of [API_RULES, CONSOLE_RULES]) {
    const parent = valueAt(copy, key);
    if (isTable(parent)) for (const name of schema.keyof().options) delete parent[name];
  }
  return copy;
}
