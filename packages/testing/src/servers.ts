import { randomBytes } from "node:crypto";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Bus, connectBus } from "@signalbox/bus";
import { NATS_ADMIN, type NatsLogin, type PostgresServer, startNats, startWatchdog } from "@signalbox/servers";
import { createLogger, type RunningService, type ServiceMain, startService } from "@signalbox/service";
import { type Settings, settingsFrom } from "@signalbox/service/settings";
import { type Database, migrate, openDatabase } from "@signalbox/store";
import { merge, type SiteTable } from "./tables.ts";

export interface TestServers {
  /** Settings that point at these servers. Overrides are merged table by table. */
  settings(...overrides: SiteTable[]): Settings;
  /** The overrides that leave a service only its own rights. `start` applies them. */
  loginsOf(service: string): SiteTable;
  /** Migrated, and used by no other test. */
  db: Database;
  bus: Bus;
  /** The login of an outside reader of the lifecycle stream. */
  subscriber: NatsLogin & { url: string };
  /** A folder that is removed at the end. */
  dir: string;
  /** Resolves once the server is back. Clients reconnect a moment later. */
  restartNats(whileDown?: () => Promise<unknown>): Promise<void>;
  /** Runs a service in this process. It stops with the rest, unless the test stops it sooner. */
  start(name: string, main: ServiceMain, ...overrides: SiteTable[]): Promise<RunningService>;
  stop(): Promise<void>;
}

const LOG_LEVEL = process.env.SIGNALBOX_LOG_LEVEL ?? "silent";
const log = createLogger("test", LOG_LEVEL);

const TEMPLATE = "migrated";

/** Copying a database costs less than migrating one. The first caller of a run makes the original, and the others wait. */
async function ensureTemplate(admin: Database["$client"], url: string): Promise<void> {
  await admin.query("select pg_advisory_lock(0)");
  try {
    if ((await admin.query("select from pg_database where datname = $1", [TEMPLATE])).rowCount) return;
    await admin.query("create database draft");
    const draft = openDatabase({ url: new URL("draft", url).href, poolSize: 1, name: "test", log });
    try {
      await migrate(draft).finally(() => draft.$client.end());
      await admin.query(`alter database draft rename to ${TEMPLATE}`);
    } finally {
      await admin.query("drop database if exists draft with (force)");
    }
  } finally {
    await admin.query("select pg_advisory_unlock(0)");
  }
}

/** A migrated database on the run's PostgreSQL, which global-setup.ts starts on request. */
async function createDatabase(cleanUp: AsyncDisposableStack): Promise<Pick<PostgresServer, "url" | "serviceUrls">> {
  const response = await fetch(process.env.TEST_POSTGRES_PROVIDER as string);
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);

  const { url, serviceUrls }: PostgresServer = JSON.parse(answer);
  const admin = openDatabase({ url, poolSize: 1, name: "test", log }).$client;
  cleanUp.defer(() => admin.end());
  const name = `test_${randomBytes(8).toString("hex")}`;
  await ensureTemplate(admin, url);
  await admin.query(`create database ${name} template ${TEMPLATE} strategy file_copy`);
  cleanUp.defer(async () => void (await admin.query(`drop database ${name} with (force)`)));
  const urls = Object.entries(serviceUrls).map(([service, address]) => [service, new URL(name, address).href]);
  return { url: new URL(name, url).href, serviceUrls: Object.fromEntries(urls) };
}

/** A fresh database and a private NATS. With `logTo`, services write their debug log there. */
export async function startServers(logTo?: { write(line: string): void }): Promise<TestServers> {
  await using cleanUp = new AsyncDisposableStack();
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-test-")));
  const keyFile = join(dir, "vault.key");
  await writeFile(keyFile, randomBytes(32).toString("base64"), { mode: 0o600 });

  const { url, serviceUrls } = await createDatabase(cleanUp);
  const db = cleanUp.adopt(openDatabase({ url, poolSize: 4, name: "test", log }), ({ $client }) => $client.end());

  const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
  const server = cleanUp.adopt(await startNats(watchdog), ({ stop }) => stop());
  const nats = { url: server.url, ...server.loginsOf(NATS_ADMIN) };
  const bus = cleanUp.adopt(await connectBus(nats, "test", log), ({ close }) => close());

  const base = {
    listen: "127.0.0.1:0",
    listen_mode: "plaintext_http2",
    database_url: url,
    signalbox: { log_level: LOG_LEVEL, nats, vault: { key_file: keyFile } },
  };
  const settings = (...overrides: SiteTable[]): Settings =>
    settingsFrom(overrides.reduce(merge, base), "test").settings;
  const loginsOf = (name: string): SiteTable =>
    name in serviceUrls
      ? { database_url: serviceUrls[name], signalbox: { nats: { events: undefined, ...server.loginsOf(name) } } }
      : {};
  const running = cleanUp.move();
  return {
    settings,
    loginsOf,
    db,
    bus,
    subscriber: { url: server.url, ...server.subscriber },
    dir,
    restartNats: (whileDown) => server.stop().then(whileDown).then(server.restart),
    async start(name, main, ...overrides) {
      const log = logTo && createLogger(name, "debug", logTo);
      const service = await startService(name, settings(loginsOf(name), ...overrides), main, log);
      return running.adopt(service, ({ stop }) => stop());
    },
    stop: () => running.disposeAsync(),
  };
}
