import { existsSync } from "node:fs";
import { join } from "node:path";
import { note } from "@signalbox/cli/kit/output";
import { NoSiteError, readSite } from "@signalbox/client";
import { neededKeys } from "@signalbox/credential-vault/keys";
import { readIfPresent } from "@signalbox/servers";
import { databaseUrlOf, loadSettings, type Settings } from "@signalbox/service/settings";
import { nowMicros, schemaOf } from "@signalbox/store";
import { openAsOwner } from "../migrate.ts";
import { claimDataFolder, consoleLoginsIn, isInUse, kindOf, secretsPathIn } from "../supervisor/data-folder.ts";
import { loadSiteFiles } from "../supervisor/site-files.ts";
import { ownKeyFile } from "../supervisor/vault-key.ts";
import { writeArchive } from "./archive.ts";
import { databaseOf, dumpDatabase } from "./database.ts";
import { checkKeys, readKeyFile } from "./keys.ts";

export interface BackupOptions {
  data: string;
  withoutKey?: boolean;
}

async function runningDatabase(data: string, settings: Settings): Promise<string> {
  const { database } = await readSite(data).catch((error: unknown) => {
    throw error instanceof NoSiteError ? new Error(`the site in ${data} is starting or stopping; try again`) : error;
  });
  return databaseUrlOf({ ...settings, database_url: database });
}

/** The passwords may have been rotated since the site stopped, so its secrets go before the copy that it ran with. */
async function withNewestLogin(data: string, siteFile: string, settings: Settings): Promise<Settings> {
  const secrets = await readIfPresent(secretsPathIn(data));
  if (!settings.database_url || !secrets || !existsSync(secrets)) return settings;
  return loadSiteFiles({ config: [siteFile], secrets }).settings;
}

export async function backup(file: string, { data, withoutKey }: BackupOptions): Promise<void> {
  const siteFile = join(data, "running.toml");
  if ((await kindOf(data)) !== "up" || !existsSync(siteFile))
    throw new Error(`${data} holds no site that \`up\` has run`);
  if (existsSync(file)) throw new Error(`${file} exists, and a backup never replaces a file`);
  const { settings } = loadSettings(siteFile);
  const { vault, console } = settings.signalbox;

  await using cleanUp = new AsyncDisposableStack();
  const url = isInUse(data)
    ? await runningDatabase(data, settings)
    : await databaseOf(
        cleanUp.use(await claimDataFolder(data, "up")),
        await withNewestLogin(data, siteFile, settings),
        cleanUp,
      );
  const db = cleanUp.adopt(openAsOwner(url, settings), ({ $client }) => $client.end());

  // The check of the keys and the dump share one snapshot, so the keys that are checked are those that the dump needs.
  await db.transaction(
    async (tx) => {
      await tx.execute("set local idle_in_transaction_session_timeout = 0");
      const { rows } = await tx.execute<{ id: string }>("select pg_export_snapshot() as id");
      const needed = vault.backend === "built-in" ? (await neededKeys(tx)).map(({ id }) => id) : [];
      const key = withoutKey || needed.length === 0 ? undefined : await readKeyFile(vault.key_file ?? ownKeyFile(data));
      if (key) checkKeys(key, needed);
      const contents = {
        takenMicros: await nowMicros(tx),
        schema: await schemaOf(tx),
        neededKeys: needed,
        keyFile: key?.text,
        consoleLogins: console.logins_file ? undefined : await readIfPresent(consoleLoginsIn(data)),
      };
      await writeArchive(file, contents, dumpDatabase(url, rows[0]?.id as string));
    },
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );

  if (vault.backend === "hashicorp") note(`Wrote ${file}. The passwords are not in it: back up HashiCorp Vault too.`);
  else if (withoutKey) note(`Wrote ${file}. Its passwords open only with the vault key, which is not in it.`);
  else note(`Wrote ${file}. It holds the vault key, so whoever reads it has every password.`);
}
