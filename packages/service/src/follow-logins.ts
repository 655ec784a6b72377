// A service takes up new logins to PostgreSQL and NATS from its files while it runs. It tries each before it leaves the
// old one, so a file may arrive before the server knows what is in it.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type BusLogins, checkPermissions } from "@signalbox/bus";
import { readLater } from "@signalbox/certificates";
import { errorMessage } from "@signalbox/model";
import type { DatabaseLogins } from "@signalbox/store";
import { readDatabaseUrl } from "@signalbox/store/url";
import { repeat } from "./repeat.ts";
import type { ServiceContext } from "./service.ts";
import { databaseUrlOf, loadSettings, poolerUrlOf, SECRETS_FILE, type Settings } from "./settings/index.ts";

const POLL_MS = 1_000;
/** A refused login is a line in the server's log each time. */
const RETRY_MS = 3_000;
/** A service that is idle would otherwise have no session, and so not show which login it has. */
export const SHOW_LOGIN_MS = 5_000;

export interface SettingsFiles {
  config: string[];
  /** The service's own folder. */
  secrets?: string;
}

function databaseLogins(settings: Settings): DatabaseLogins {
  const loginIn = (text: string): DatabaseLogins["direct"] => {
    const { username, password } = readDatabaseUrl(text).url;
    return { username, password };
  };
  const poolerUrl = poolerUrlOf(settings);
  return { direct: loginIn(databaseUrlOf(settings)), pooler: poolerUrl ? loginIn(poolerUrl) : undefined };
}

const busLogins = ({ signalbox: { nats } }: Settings): BusLogins => ({
  user: nats.user,
  password: nats.password,
  events: nats.events,
});

/** Returns a function that gives the settings of the last files that read the same twice and could be used. */
function settingsReader(
  { settings, log }: ServiceContext,
  { config, secrets }: SettingsFiles,
): () => Promise<Settings> {
  const paths = [...config, ...(secrets ? [join(secrets, SECRETS_FILE)] : [])];
  let [newest, previous, judged]: [Settings, unknown?, unknown?] = [settings];
  return async () => {
    const readings = await Promise.all(paths.map(readLater));
    if (isDeepStrictEqual(readings, previous) && !isDeepStrictEqual(readings, judged)) {
      judged = readings;
      try {
        const loaded = loadSettings(config, process.env, secrets).settings;
        databaseLogins(loaded);
        newest = loaded;
      } catch (error) {
        log.warn(`${errorMessage(error)}; keeping the logins in use`);
      }
    }
    previous = readings;
    return newest;
  };
}

/** The environment overrides the files, as it does at the start. */
export function followLogins(name: string, context: ServiceContext, files: SettingsFiles): void {
  const { db, bus, log, settings } = context;

  function follow<Logins>(
    server: string,
    loginsIn: (from: Settings) => Logins,
    logIn: (logins: Logins) => Promise<void>,
  ): void {
    const read = settingsReader({ ...context, log: log.child({ server }) }, files);
    let inUse = loginsIn(settings);
    let refused: { cause: string; at: number } | undefined;
    repeat(context, `follow the login to ${server}`, POLL_MS, async () => {
      const wanted = loginsIn(await read());
      if (isDeepStrictEqual(wanted, inUse) || (refused && performance.now() < refused.at + RETRY_MS)) return;
      try {
        await logIn(wanted);
        [inUse, refused] = [wanted, undefined];
        log.info({ server }, `took up a new login to ${server}`);
      } catch (error) {
        const cause = errorMessage(error);
        if (cause !== refused?.cause)
          log.warn({ server }, `the new login to ${server} does not work yet (${cause}); keeping the old one`);
        refused = { cause, at: performance.now() };
      }
    });
  }

  follow("PostgreSQL", databaseLogins, (logins) => db.$client.logIn(logins));
  follow("NATS", busLogins, (logins) => bus.logIn(logins, (link) => checkPermissions(link, name)));
  // The probes report an outage.
  repeat(context, "show its login", SHOW_LOGIN_MS, async () => void (await db.$client.query("select").catch(() => {})));
}
