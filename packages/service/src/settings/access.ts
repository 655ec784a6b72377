// The settings that say who may call the API. They are the only ones that are read again while it runs.
import { join } from "node:path";
import type { z } from "zod";
import { applyEnvironment, isTable, type Table, valueAt } from "./keys.ts";
import { ACCESS_FILE, type Layer, SECRETS_FILE, SettingsError } from "./layers.ts";
import { tableOf, wording } from "./load.ts";
import { accessRules } from "./schema.ts";

export type AccessRules = z.infer<typeof accessRules>;

export const RULE_TABLES = accessRules.keyof().options;

export function accessFiles(config: string[], secretsFolder?: string): string[] {
  return [...config, ...(secretsFolder ? [SECRETS_FILE, ACCESS_FILE].map((name) => join(secretsFolder, name)) : [])];
}

/** Throws a SettingsError that names the last of the layers. */
export function rulesIn(layers: Layer[], environment: NodeJS.ProcessEnv = {}): AccessRules {
  const table = tableOf(layers);
  applyEnvironment(table, environment);
  const { data, error } = accessRules.safeParse(valueAt(table, "signalbox.access") ?? {}, { error: wording });
  if (data) return data;
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  throw new SettingsError(`${layers.at(-1)?.origin}: ${["signalbox.access", ...path].join(".")}: ${message}`);
}

export function withoutRules(table: Table): Table {
  const copy = structuredClone(table);
  const access = valueAt(copy, "signalbox.access");
  if (isTable(access)) for (const name of RULE_TABLES) delete access[name];
  return copy;
}
