import { type Bus, checkPermissions, connectBus } from "@signalbox/bus";
import { reportLoaded } from "@signalbox/certificates";
import { Outage } from "@signalbox/model";
import {
  cannotConnect,
  checkRoutes,
  type Database,
  ensureMigrated,
  openDatabase,
  saveLoadedCertificates,
} from "@signalbox/store";
import type { Logger } from "pino";
import { createLogger } from "./log.ts";
import { type ServerChecks, serverChecks } from "./server-checks.ts";
import { watchNatsTls, watchPostgresTls } from "./server-tls.ts";
import { databaseUrlOf, poolerUrlOf, required, type Settings } from "./settings/index.ts";

/** Statements are batched, so more connections than this would only contend. */
const MAX_POOL_SIZE = 8;

export interface ServiceContext {
  settings: Settings;
  log: Logger;
  db: Database;
  bus: Bus;
  checks: ServerChecks;
  /** Registers a step of shutdown. Steps run last first, each after the one before it has ended. */
  onStop(step: () => Promise<void> | void): void;
  /** Reports an address that the service listens on. */
  listensOn(name: string, address: string): void;
}

/** An app's entry point. It resolves once the service is serving. */
export type ServiceMain = (context: ServiceContext) => Promise<void>;

/** The services that act on hardware without a call from an operator. */
const ACT_UNASKED = ["switch-controller", "rack-controller", "config-controller", "site-explorer"];
const doNothing: ServiceMain = async () => {};

export interface RunningService {
  addresses: Record<string, string>;
  /** Rejects, with the cause, while a server that it needs does not do its work. It answers within five seconds. */
  checkReady(): Promise<void>;
  stop(): Promise<void>;
}

export async function startService(
  name: string,
  settings: Settings,
  main: ServiceMain,
  log: Logger = createLogger(name, settings.signalbox.log_level),
  /** Runs before `main`, and also where listen_only leaves that out. */
  prepare?: (context: ServiceContext) => void,
): Promise<RunningService> {
  const databaseUrl = databaseUrlOf(settings);
  const { nats, retention } = settings.signalbox;
  const natsUrl = required(nats.url, "signalbox.nats.url");
  const steps = new AsyncDisposableStack();
  const addresses: Record<string, string> = {};
  try {
    const poolSize = Math.min(settings.max_database_connections, MAX_POOL_SIZE);
    const at = (server: "postgres" | "pooler", url: string) => ({ url, tls: watchPostgresTls(server, url, steps).pem });
    const poolerUrl = poolerUrlOf(settings);
    const pooler = poolerUrl ? at("pooler", poolerUrl) : undefined;
    const db = openDatabase({ ...at("postgres", databaseUrl), pooler, poolSize, name, log });
    steps.defer(() => db.$client.end());
    // Before a migration can go to the wrong database.
    if (db.$client.hasPooler) await checkRoutes(db).catch(cannotConnect);
    await ensureMigrated(db);
    const { pem } = watchNatsTls(nats, steps);
    const bus = await connectBus(
      { ...nats, pem, url: natsUrl, eventsPerSubject: retention.events_per_subject },
      name,
      log,
    );
    steps.defer(() => bus.close());
    await checkPermissions(bus, name);
    const checks = serverChecks(name, db, bus, log);

    steps.use(
      reportLoaded(
        (replica, certificates) => saveLoadedCertificates(db, { service: name, replica, certificates }),
        log,
      ),
    );

    const isPassive = settings.listen_only && ACT_UNASKED.includes(name);
    if (isPassive) log.warn("doing nothing, because listen_only is true");
    const context: ServiceContext = {
      settings,
      log,
      db,
      bus,
      checks,
      onStop: (step) => steps.defer(step),
      listensOn: (listener, address) => Object.assign(addresses, { [listener]: address }),
    };
    prepare?.(context);
    await (isPassive ? doNothing : main)(context);
    return {
      addresses,
      async checkReady(): Promise<void> {
        const code = (await Promise.all([checks.nats(), checks.postgres(), checks.jetstream()])).find(Boolean);
        if (code) throw new Outage(code);
      },
      stop: () => steps.disposeAsync(),
    };
  } catch (error) {
    await steps.disposeAsync();
    throw error;
  }
}
