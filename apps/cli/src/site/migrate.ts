import { createLogger } from "@signalbox/service";
import { databaseUrlOf, loadSettings, type Settings } from "@signalbox/service/settings";
import { migrate, openDatabase } from "@signalbox/store";
import { note } from "../kit/output.ts";

export async function migrateDatabase(settings: Settings): Promise<void> {
  const log = createLogger("migrate", settings.signalbox.log_level);
  const db = openDatabase({ url: databaseUrlOf(settings), poolSize: 1, name: "migrate", log });
  await migrate(db).finally(() => db.$client.end());
}

export async function migrateCommand({ config, secrets }: { config?: string; secrets?: string }): Promise<void> {
  await migrateDatabase(loadSettings(config, process.env, secrets).settings);
  note("The database is up to date.");
}
