import { note, print, printJson } from "@signalbox/cli/kit/output";
import { type HeldWork, markRestored } from "@signalbox/recovery";
import { createLogger } from "@signalbox/service";
import { databaseUrlOf, loadSettings, type Settings } from "@signalbox/service/settings";
import { type Database, migrate, openDatabase } from "@signalbox/store";

export interface MigrateOptions {
  config?: string[];
  secrets?: string;
  restored?: boolean;
  nothingRanSince?: boolean;
  json?: boolean;
}

export function openAsOwner(url: string, settings: Settings): Database {
  return openDatabase({
    url,
    poolSize: 1,
    name: "migrate",
    hasNoTimeLimit: true,
    log: createLogger("migrate", settings.signalbox.log_level),
  });
}

export async function migrateDatabase(settings: Settings): Promise<void> {
  const db = openAsOwner(databaseUrlOf(settings), settings);
  await migrate(db).finally(() => db.$client.end());
}

export function reportHeldWork(held: HeldWork, json = false): void {
  const lines = [
    ...held.pausedSwitches.map((name) => `paused the switch ${name}`),
    ...held.pausedRacks.map((id) => `paused the rack ${id}`),
    ...held.cancelledRollouts.map((id) => `cancelled the rollout ${id}`),
    ...held.stoppedUpdates.map((id) => `stopped the direct operation ${id}`),
  ];
  if (json) printJson(held);
  else if (lines.length > 0) {
    note("This work may have gone further after the backup. Check the hardware before you let it go on:");
    print(lines);
  }
}

export async function migrateCommand(options: MigrateOptions): Promise<void> {
  const { config, secrets, restored, nothingRanSince = false } = options;
  if (nothingRanSince && !restored) throw new Error("--nothing-ran-since goes with --restored");
  const { settings } = loadSettings(config, process.env, secrets);
  await migrateDatabase(settings);
  if (restored) {
    await using cleanUp = new AsyncDisposableStack();
    const db = cleanUp.adopt(openAsOwner(databaseUrlOf(settings), settings), ({ $client }) => $client.end());
    reportHeldWork(await markRestored(db, { nothingRanSince }), options.json);
  }
  note("The database is up to date.");
}
