// A service's own part of the settings, as `signalbox init` writes it, in a folder that may be mounted anywhere.
import { resolve } from "node:path";
import { isTable, type Table } from "./keys.ts";

export const SECRETS_FILE = "secrets.toml";

const NAMES_A_FILE = /_(file|path)$/;

/** Lays `secrets` over `site`, table by table. A file that it names is looked for in `folder`. */
export function withSecrets(site: Table, secrets: Table, folder: string): Table {
  const entries = Object.entries(secrets).map(([key, value]) => {
    const under = site[key];
    if (isTable(value)) return [key, withSecrets(isTable(under) ? under : {}, value, folder)];
    return [key, typeof value === "string" && NAMES_A_FILE.test(key) ? resolve(folder, value) : value];
  });
  return { ...site, ...Object.fromEntries(entries) };
}
