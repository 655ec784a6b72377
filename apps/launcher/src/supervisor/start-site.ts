import { join } from "node:path";
import type { Site } from "@signalbox/client";
import { PRIVILEGES } from "@signalbox/model";
import { type NatsServer, startNats, startPostgres, writeFileAtomically } from "@signalbox/servers";
import { type Address, formatAddress, parseAddress } from "@signalbox/service/settings";
import { migrateDatabase } from "../migrate.ts";
import { SERVICE_NAMES, serviceTiers } from "../services.ts";
import { vaultKeyIn } from "./data-folder.ts";
import { reviveJetStream } from "./revive-jetstream.ts";
import type { SitePlan } from "./site-plan.ts";
import { startConsole } from "./start-console.ts";
import type { Supervisor } from "./supervisor.ts";

export interface SiteJson extends Site {
  /** The probe and metrics address of each replica of each service. */
  metrics: Record<string, string[]>;
  /** The simulator's control address, in a demo. */
  simulator?: string;
}

function natsEnvironment({ url, loginsOf }: NatsServer, service: string): Record<string, string> {
  const { user, password, events } = loginsOf(service);
  return {
    SIGNALBOX_NATS__URL: url,
    SIGNALBOX_NATS__USER: user,
    SIGNALBOX_NATS__PASSWORD: password,
    SIGNALBOX_NATS__EVENTS__USER: events?.user ?? "",
    SIGNALBOX_NATS__EVENTS__PASSWORD: events?.password ?? "",
  };
}

/** Starts the servers that the site file does not name, and then the services. Resolves once all are serving. */
export async function startSite(
  supervisor: Supervisor,
  plan: SitePlan,
  replicas: number,
  consoleSuffix = "",
): Promise<SiteJson> {
  const { folder, watchdog } = supervisor;
  const { database_url, signalbox } = plan.settings;
  const keyFile = signalbox.vault.key_file ?? (await vaultKeyIn(folder));
  const postgres = database_url
    ? undefined
    : supervisor.addServer("postgres", await startPostgres(watchdog, { fsync: true }));
  const database = postgres?.url ?? (database_url as string);
  await migrateDatabase({ ...plan.settings, database_url: database });
  const nats = signalbox.nats.url ? undefined : supervisor.addServer("nats", await startNats(watchdog));
  if (nats) supervisor.onStop(await reviveJetStream(nats, supervisor.log));

  const addressesOf = (service: string, listener: string): string[] =>
    (supervisor.running()[service] ?? []).flatMap(({ addresses }) => addresses?.[listener] ?? []);
  const parsed = (addresses: string[]): Address[] => addresses.flatMap((text) => parseAddress(text) ?? []);
  plan.api.targets = () => parsed(addressesOf("component-manager", "api"));
  plan.console.targets = () => parsed(addressesOf("console", "console"));
  // Metrics always come from the same replica, because a scraper would otherwise see counters jump.
  plan.metrics.targets = () => parsed(addressesOf("switch-controller", "metrics").slice(0, 1));

  // Services read a copy of the site file, so that one that restarts does not pick up an edit that the others lack.
  const config = join(folder.path, "running.toml");
  await writeFileAtomically(config, plan.text);
  const environment = (service: string): Record<string, string> => ({
    CARBIDE_API_LISTEN: "127.0.0.1:0",
    CARBIDE_API_METRICS_ENDPOINT: "127.0.0.1:0",
    SIGNALBOX_VAULT__KEY_FILE: keyFile,
    ...(service in PRIVILEGES && {
      CARBIDE_API_DATABASE_URL: postgres?.serviceUrls[service] ?? database,
      ...(nats && natsEnvironment(nats, service)),
    }),
  });
  for (const tier of serviceTiers()) {
    const names = tier.flatMap((name) => Array<string>(replicas).fill(name));
    await supervisor.addServices(names, ["--config", config], environment);
  }
  const console = await startConsole(supervisor, plan, config);

  const describe = (): SiteJson => ({
    api: formatAddress(plan.api.address),
    database,
    ...(console && { console: console.url + consoleSuffix, console_logins: console.loginsFile }),
    events: nats ? { url: nats.url, ...nats.subscriber } : { url: signalbox.nats.url as string },
    metrics: Object.fromEntries(SERVICE_NAMES.map((name) => [name, addressesOf(name, "metrics")])),
    simulator: addressesOf("simulator", "control")[0],
    pids: { supervisor: [process.pid], ...supervisor.pids() },
  });
  await supervisor.publish(describe);
  return describe();
}
