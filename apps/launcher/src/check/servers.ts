// PostgreSQL, NATS and the vault of a site: those that its settings name, or else what `up` keeps in its data folder.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { readSite } from "@signalbox/client";
import { type CheckedVault, checkBuiltInVault, checkHashiCorpVault } from "@signalbox/credential-vault/check";
import { type Checked, errorMessage } from "@signalbox/model";
import { type Settings, settingsFrom } from "@signalbox/service/settings";
import { parse } from "smol-toml";
import { SERVICE_NAMES } from "../services.ts";
import type { SiteFiles } from "../supervisor/site-files.ts";
import { checkOneKey, checkSecretsAreNotForgotten, ownKeyFile } from "../supervisor/vault-key.ts";
import { checkNats } from "./nats.ts";
import { type CheckedPostgres, checkPostgres } from "./postgres.ts";

const PRIVATE: Checked = { summary: "private, started by up", findings: [] };

const hasPrivateDatabase = (data: string): boolean => existsSync(join(data, "postgres"));

/** It can be read only while its site runs, since starting it would write. */
async function checkPrivatePostgres(
  settings: Settings,
  data: string,
  cleanUp: AsyncDisposableStack,
): Promise<CheckedPostgres> {
  if (!hasPrivateDatabase(data)) return PRIVATE;
  const database_url = (await readSite(data).catch(() => undefined))?.database;
  const db = database_url && (await checkPostgres({ ...settings, database_url }, [], cleanUp)).db;
  if (db) return { summary: "private, running", findings: [], db };
  const message = `the site in ${data} is stopped or of another version, so its inventory and logins were not read`;
  return { ...PRIVATE, findings: [{ code: "siteNotRead", message }] };
}

async function checkKey(files: SiteFiles, data: string, { db }: CheckedPostgres): Promise<CheckedVault> {
  const own = ownKeyFile(data);
  const ownFile = lstatSync(own, { throwIfNoEntry: false });
  // Until `up` has handed the folder's own key over to the secrets, that one opens the vault.
  const named = files.secrets && ownFile?.isFile() ? own : files.settings.signalbox.vault.key_file;
  if (!named && !ownFile && !hasPrivateDatabase(data) && !db)
    return { summary: "built in, with a key that up makes", findings: [] };
  const vault = await checkBuiltInVault(named ?? own, db);
  try {
    checkSecretsAreNotForgotten(data, files);
    if (vault.findings.length === 0) await checkOneKey(data, files);
    return vault;
  } catch (error) {
    return { ...vault, findings: [{ code: "vaultKeyUnusable", message: errorMessage(error) }] };
  }
}

export async function checkServers(
  files: SiteFiles,
  data: string,
  cleanUp: AsyncDisposableStack,
): Promise<{ postgres: CheckedPostgres; nats: Checked; vault: CheckedVault }> {
  const { settings } = files;
  const settingsOf = (service: string): Settings =>
    settingsFrom(parse(files.textFor(service)), service, process.env).settings;
  const services = Object.fromEntries(SERVICE_NAMES.map((name) => [name, settingsOf(name)]));
  const [postgres, nats, hashiCorp] = await Promise.all([
    settings.database_url
      ? checkPostgres(settings, Object.values(services), cleanUp)
      : checkPrivatePostgres(settings, data, cleanUp),
    settings.signalbox.nats.url ? checkNats(services) : PRIVATE,
    settings.signalbox.vault.backend === "hashicorp" ? checkHashiCorpVault(settings, cleanUp) : undefined,
  ]);
  return { postgres, nats, vault: hashiCorp ?? (await checkKey(files, data, postgres)) };
}
