// Everything that can be found wrong with a site file before anything is created.
import { access, constants } from "node:fs/promises";
import { connect } from "@nats-io/transport-node";
import { type BusOptions, serverOptions } from "@signalbox/bus";
import { errorMessage } from "@signalbox/model";
import { createLogger } from "@signalbox/service";
import {
  type Address,
  componentManagerProblems,
  componentManagerWarnings,
  consoleProblems,
  databaseUrlOf,
  formatAddress,
  poolerUrlOf,
  type Settings,
  SettingsError,
} from "@signalbox/service/settings";
import { checkRoutes, type Database, openDatabase } from "@signalbox/store";
import { openProxy, type TcpProxy } from "./proxy.ts";
import { loadSiteFiles, type SiteFileOptions, type SiteFiles } from "./site-files.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const ANY_PORT: Address = { host: "127.0.0.1", port: 0 };

/** A site file that passed its checks, with its addresses already taken. */
export interface SitePlan extends SiteFiles, AsyncDisposable {
  api: TcpProxy;
  metrics: TcpProxy;
  console: TcpProxy;
}

/** What keeps `up` from starting, whatever the servers say. */
export function* siteProblems(settings: Settings): Generator<[key: string, cause: string]> {
  yield* componentManagerProblems(settings);
  yield* consoleProblems(settings);
  if (settings.signalbox.database.direct_url && !settings.database_url)
    yield ["signalbox.database.direct_url", "goes with a database_url that names the pooler"];
}

/** The caller ends it. */
export async function reachPostgres(settings: Settings): Promise<Database> {
  const poolerUrl = poolerUrlOf(settings);
  const urls = { url: databaseUrlOf(settings), pooler: poolerUrl ? { url: poolerUrl } : undefined };
  const db = openDatabase({ ...urls, poolSize: 1, name: "check", log: createLogger("check", "silent") });
  await checkRoutes(db).catch(async (error: unknown) => {
    await db.$client.end();
    throw error;
  });
  return db;
}

async function reachNats(server: BusOptions, { user, password }: { user?: string; password?: string }): Promise<void> {
  await (await connect({ ...serverOptions(server), user, pass: password, timeout: CONNECT_TIMEOUT_MS })).close();
}

export async function planSite(options: SiteFileOptions): Promise<SitePlan> {
  const files = loadSiteFiles(options);
  const { settings, originOf } = files;
  const warnings = [...files.warnings, ...componentManagerWarnings(settings, originOf)];
  const refuse = (key: string, cause: string): never => {
    throw new SettingsError(`${originOf(key)}: ${key}: ${cause}`);
  };
  for (const [key, cause] of siteProblems(settings)) refuse(key, cause);

  const { nats, vault, bmc } = settings.signalbox;
  for (const [key, path] of Object.entries({ "vault.key_file": vault.key_file, "bmc.ca_file": bmc.ca_file })) {
    if (path === undefined) continue;
    await access(path, constants.R_OK).catch(({ code }) => refuse(`signalbox.${key}`, `cannot read ${path} (${code})`));
  }

  await using proxies = new AsyncDisposableStack();
  const listen = (key: string, address: Address = ANY_PORT): Promise<TcpProxy> =>
    openProxy(address).catch(({ code }) =>
      refuse(key, `cannot listen on ${formatAddress(address)} (${code === "EADDRINUSE" ? "it is in use" : code})`),
    );
  const api = proxies.use(await listen("listen", settings.listen));
  const metrics = proxies.use(await listen("metrics_endpoint", settings.metrics_endpoint));
  const console = proxies.use(await listen("signalbox.console.listen", settings.signalbox.console.listen));

  const unreachable = (key: string) => (error: unknown) => refuse(key, `cannot connect: ${errorMessage(error)}`);
  if (settings.database_url) await reachPostgres(settings).then((db) => db.$client.end(), unreachable("database_url"));
  if (nats.url) {
    const server = { ...nats, url: nats.url };
    await reachNats(server, nats).catch(unreachable("signalbox.nats.url"));
    if (nats.events?.user) await reachNats(server, nats.events).catch(unreachable("signalbox.nats.events"));
  }

  const held = proxies.move();
  return { ...files, warnings, api, metrics, console, [Symbol.asyncDispose]: () => held.disposeAsync() };
}
