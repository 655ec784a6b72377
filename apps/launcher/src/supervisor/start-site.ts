import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Site } from "@signalbox/client";
import { PRIVILEGES } from "@signalbox/model";
import { type NatsServer, startNats, startPostgres, writeFileAtomically } from "@signalbox/servers";
import { type Address, API_RULES, formatAddress, parseAddress } from "@signalbox/service/settings";
import { migrateDatabase } from "../migrate.ts";
import { SERVICE_NAMES, serviceTiers } from "../services.ts";
import { secretsPathIn } from "./data-folder.ts";
import { follow } from "./follow.ts";
import { namedSubscribersIn } from "./named-subscribers.ts";
import { passAccessOn } from "./pass-access-on.ts";
import { reviveJetStream } from "./revive-jetstream.ts";
import type { SitePlan } from "./site-plan.ts";
import { startConsole } from "./start-console.ts";
import type { Supervisor } from "./supervisor.ts";
import { settleVaultKey } from "./vault-key.ts";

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

/**
 * Services read copies of the settings, so that one that restarts does not pick up an edit that the others lack.
 * Returns the arguments that give a service its copy.
 */
async function writeRunningFiles(dir: string, plan: SitePlan): Promise<(service: string) => string[]> {
  const fileOf = (service: string): string => join(dir, "running", `${service}.toml`);
  await mkdir(join(dir, "running"), { recursive: true, mode: 0o700 });
  await writeFileAtomically(join(dir, "running.toml"), plan.textFor());
  await writeFileAtomically(secretsPathIn(dir), plan.secrets ? resolve(plan.secrets.dir) : "");
  for (const service of [...SERVICE_NAMES, "console"])
    await writeFileAtomically(fileOf(service), plan.textFor(service));
  // The copy has the service's secrets, so it must not also take the whole folder from SIGNALBOX_SECRETS.
  return (service) => ["--config", fileOf(service), "--secrets", plan.serviceSecrets ?? ""];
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
  const keyFile = await settleVaultKey(folder, plan, (message) => supervisor.log.warn(message));
  if (database_url && existsSync(join(folder.path, "postgres")))
    supervisor.log.warn(`${plan.originOf("database_url")} names a database, so the one in ${folder.path} is not used`);
  const postgres = database_url
    ? undefined
    : supervisor.addServer("postgres", await startPostgres(watchdog, { fsync: true }));
  let database = postgres?.url ?? (database_url as string);
  await migrateDatabase({ ...plan.settings, database_url: database });
  const readNamed = (): Promise<Record<string, string>> => namedSubscribersIn(plan.secrets?.dir);
  const named = signalbox.nats.url ? {} : await readNamed();
  const nats = signalbox.nats.url ? undefined : supervisor.addServer("nats", await startNats(watchdog, named));
  if (nats && plan.secrets) follow(supervisor, "the subscribers", readNamed, named, nats.admit);
  if (nats) supervisor.onStop(await reviveJetStream(nats, supervisor.log));

  const addressesOf = (service: string, listener: string): string[] =>
    (supervisor.running()[service] ?? []).flatMap(({ addresses }) => addresses?.[listener] ?? []);
  const parsed = (addresses: string[]): Address[] => addresses.flatMap((text) => parseAddress(text) ?? []);
  plan.api.targets = () => parsed(addressesOf("component-manager", "api"));
  plan.console.targets = () => parsed(addressesOf("console", "console"));
  // Metrics always come from the same replica, because a scraper would otherwise see counters jump.
  plan.metrics.targets = () => parsed(addressesOf("switch-controller", "metrics").slice(0, 1));

  const copyFor = await writeRunningFiles(folder.path, plan);
  const rules = await passAccessOn(supervisor, API_RULES, plan.accessFilesOf("component-manager"));
  const argsOf = (service: string): string[] => [
    ...copyFor(service),
    ...(service === "component-manager" ? rules : []),
  ];
  const environment = (service: string): Record<string, string> => ({
    CARBIDE_API_LISTEN: "127.0.0.1:0",
    CARBIDE_API_METRICS_ENDPOINT: "127.0.0.1:0",
    SIGNALBOX_VAULT__KEY_FILE: keyFile,
    ...(service in PRIVILEGES && {
      ...((postgres || !plan.secrets) && { CARBIDE_API_DATABASE_URL: postgres?.serviceUrls[service] ?? database }),
      ...(nats && natsEnvironment(nats, service)),
    }),
  });
  for (const tier of serviceTiers()) {
    const names = tier.flatMap((name) => Array<string>(replicas).fill(name));
    await supervisor.addServices(names, argsOf, environment);
  }
  const console = await startConsole(supervisor, plan, argsOf);

  let subscriber = plan.secrets?.subscriber?.();
  const describe = (): SiteJson => ({
    api: formatAddress(plan.api.address),
    ...(plan.secrets && plan.settings.listen_mode === "tls" && { certs: plan.secrets.adminCerts }),
    database,
    ...(console && { console: console.url + consoleSuffix, console_logins: console.loginsFile }),
    events: nats ? { url: nats.url, ...nats.subscriber } : { url: signalbox.nats.url as string, ...subscriber },
    metrics: Object.fromEntries(SERVICE_NAMES.map((name) => [name, addressesOf(name, "metrics")])),
    simulator: addressesOf("simulator", "control")[0],
    pids: { supervisor: [process.pid], ...supervisor.pids() },
  });
  await supervisor.publish(describe);
  if (plan.secrets?.subscriber)
    follow(supervisor, "the subscriber's login", plan.secrets.subscriber, subscriber, (changed) => {
      subscriber = changed;
      return supervisor.publish(describe);
    });
  const { secrets } = plan;
  if (secrets && !(postgres && nats)) {
    const read = (): { owner?: string; texts: string[] } => ({
      owner: secrets.rereadLogins(),
      texts: SERVICE_NAMES.map((name) => plan.textFor(name)),
    });
    // Each service follows the logins in its copy. Backups take the owner's from site.json.
    follow(supervisor, "the services' logins", read, undefined, async ({ owner }) => {
      await writeRunningFiles(folder.path, plan);
      database = postgres?.url ?? owner ?? database;
      await supervisor.publish(describe);
    });
  }
  return describe();
}
