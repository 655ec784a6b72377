// Whatever can be refused is refused before anything is written. A restore only ever fills what is empty.
import { existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { note } from "@signalbox/cli/kit/output";
import { errorMessage, formatMicros } from "@signalbox/model";
import { type HeldWork, markRestored } from "@signalbox/recovery";
import { writeFileAtomically } from "@signalbox/servers";
import { databaseUrlOf, type Settings } from "@signalbox/service/settings";
import { migrate, newestSchema } from "@signalbox/store";
import { openAsOwner, reportHeldWork } from "../migrate.ts";
import { claimDataFolder, consoleLoginsIn, type DataFolder, setKind } from "../supervisor/data-folder.ts";
import { loadSiteFiles, type SiteFileOptions, type SiteFiles } from "../supervisor/site-files.ts";
import { checkOneKey, ownKeyFile, settleVaultKey } from "../supervisor/vault-key.ts";
import { type Archive, readArchive } from "./archive.ts";
import { databaseOf, loadDump, OWN_SCHEMAS } from "./database.ts";
import { checkKeys, type KeyFile, missingKeys, readKeyFile } from "./keys.ts";

export interface RestoreOptions extends SiteFileOptions {
  data: string;
  key?: string;
  nothingRanSince?: boolean;
  json?: boolean;
}

/**
 * The key that has to be written, if any. A key file that the settings name is never replaced, so it must be the right
 * one. That of the secrets may be new, and then gains the backup's key.
 */
async function keyToWrite(
  file: string,
  archive: Archive,
  { settings, secrets }: SiteFiles,
  given?: string,
): Promise<KeyFile | undefined> {
  if (archive.neededKeys.length === 0) return undefined;
  const named = settings.signalbox.vault.key_file;
  if (secrets && missingKeys(await readKeyFile(secrets.keyFile), archive.neededKeys).length === 0) return undefined;
  if (!secrets && named && existsSync(named)) return void checkKeys(await readKeyFile(named), archive.neededKeys);
  const key = given ? await readKeyFile(given) : archive.keyFile && { path: file, text: archive.keyFile };
  if (!key)
    throw new Error(`${file} was made without the vault key; give key ${archive.neededKeys.join(", ")} with --key`);
  checkKeys(key, archive.neededKeys);
  return key;
}

async function checkEmpty(data: string, settings: Settings): Promise<void> {
  const entries = existsSync(data) ? await readdir(data) : [];
  // A volume's root has `lost+found` even when it is empty.
  if (entries.some((name) => name !== "lost+found"))
    throw new Error(`${data} is not empty, and a restore replaces nothing; name a new folder with --data`);
  if (!settings.database_url) return;
  const { $client } = openAsOwner(databaseUrlOf(settings), settings);
  const { rows } = await $client
    .query("select nspname from pg_namespace where nspname = any($1)", [OWN_SCHEMAS])
    .catch((error: unknown) => Promise.reject(new Error(`database_url: cannot connect: ${errorMessage(error)}`)))
    .finally(() => $client.end());
  if (rows.length > 0)
    throw new Error(
      `the database already has the schema ${rows[0].nspname}, and a restore replaces nothing; name an empty one in database_url`,
    );
}

async function fillDatabase(
  folder: DataFolder,
  settings: Settings,
  archive: Archive,
  nothingRanSince: boolean,
): Promise<HeldWork> {
  await using cleanUp = new AsyncDisposableStack();
  const url = await databaseOf(folder, settings, cleanUp);
  const db = cleanUp.adopt(openAsOwner(url, settings), ({ $client }) => $client.end());
  await loadDump(url, archive.dump());
  try {
    await migrate(db);
    const held = await markRestored(db, { nothingRanSince, takenMicros: archive.takenMicros });
    // pg_restore does not restore the planner's statistics, so they are collected here.
    await db.$client.query("set statement_timeout = 0; analyze");
    return held;
  } catch (error) {
    // Services could repeat old work on data that is not marked as restored, so the schemas just loaded are dropped
    // again.
    await db.$client.query(`drop schema ${OWN_SCHEMAS.join(", ")} cascade`);
    throw error;
  }
}

export async function restore(file: string, options: RestoreOptions): Promise<void> {
  const { data, nothingRanSince = false } = options;
  const files = loadSiteFiles(options);
  const { settings } = files;
  const archive = await readArchive(file);
  if (archive.schema > newestSchema())
    throw new Error(
      `${file} is from a newer Signalbox, whose database this one cannot run; use that version or a later one`,
    );
  const key = await keyToWrite(file, archive, files, options.key);
  await checkOneKey(data, files);
  await checkEmpty(data, settings);

  // The folder is marked as a restore until the last step, so that `up` refuses one that is half filled.
  using folder = await claimDataFolder(data, "restore");
  let held: HeldWork;
  try {
    const named = files.secrets ? undefined : settings.signalbox.vault.key_file;
    if (key) await writeFile(named ?? ownKeyFile(data), key.text, { flag: "wx", mode: 0o600, flush: true });
    await settleVaultKey(folder, files, note);
    if (archive.consoleLogins) await writeFileAtomically(consoleLoginsIn(data), archive.consoleLogins);
    held = await fillDatabase(folder, settings, archive, nothingRanSince);
  } catch (error) {
    for (const name of await readdir(data)) if (name !== "lost+found") await rm(join(data, name), { recursive: true });
    throw new Error(`nothing was restored: ${errorMessage(error)}`);
  }
  await setKind(data, "up");

  note(`Restored the site as it was at ${formatMicros(archive.takenMicros)}. Start it with \`up\`.`);
  reportHeldWork(held, options.json);
}
