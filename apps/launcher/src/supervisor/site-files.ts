// The settings of a site of `up`: its site files, and the folder that `init` wrote if it has one.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { EventsLogin } from "@signalbox/client";
import { NATS_SUBSCRIBER } from "@signalbox/servers";
import {
  accessFiles,
  type Layer,
  type LoadedSettings,
  layerOf,
  readAccessFile,
  readSecrets,
  readSiteFiles,
  SECRETS_FILE,
  SettingsError,
  settingsOf,
  tableOf,
  withoutRules,
} from "@signalbox/service/settings";
import { stringify } from "smol-toml";
import { ADMIN_CERTS, DEFAULT_NATS, DEFAULT_POSTGRES, VAULT_KEY } from "../init/layout.ts";
import { SERVICE_NAMES } from "../services.ts";

export interface SiteFileOptions {
  config: string[];
  /** The whole folder that `init` wrote. */
  secrets?: string;
}

/**
 * With secrets, `settings` are those of the whole site: the API's and the console's certificates, the vault's key, the
 * component manager's login to NATS, and the login of the database's owner.
 */
export interface SiteFiles extends LoadedSettings {
  /** One site file with the same meaning: for the whole site, or for a service, with only its secrets and no rules of access. */
  textFor(service?: string): string;
  /** The files that a service's rules of access come from. */
  accessFilesOf(service: string): string[];
  /** One service's folder in SIGNALBOX_SECRETS. As in version 0.1.0, it reaches the services and not `up` itself. */
  serviceSecrets?: string;
  secrets?: {
    /** The certificates with which an admin calls the API. */
    adminCerts: string;
    /** The key that the site would have without the secrets, if its settings name one. */
    otherKeyFile?: string;
    keyFile: string;
    /** The whole folder. */
    dir: string;
    /** Reads the logins to PostgreSQL and NATS again, and nothing else, for `textFor`. Returns the owner's URL. */
    rereadLogins(): string | undefined;
    /** Reads the subscriber's login, if the secrets name the NATS that is used. */
    subscriber?(): Omit<EventsLogin, "url">;
  };
}

/** Later ones win where two have a login. */
const WHOLE_SITE = ["credential-vault", "console", "component-manager", "migrate"];

/** What `init` writes when it is told of no server are the names of Compose's containers, which `up` has not. */
function withoutUnnamedServers(layer: Layer): Layer {
  const table = layer.table as { database_url?: string; signalbox?: { database?: object; nats?: { url?: string } } };
  if (table.database_url?.includes(`@${DEFAULT_POSTGRES}/`)) {
    delete table.database_url;
    delete table.signalbox?.database;
  }
  if (table.signalbox?.nats?.url === `tls://${DEFAULT_NATS}`) delete table.signalbox.nats;
  return layer;
}

interface Logins {
  database_url?: string;
  signalbox?: { nats?: { user?: string; password?: string; events?: object } };
}

/** A file that lacks a login, as one that is being written may, leaves the old one. */
function takeLogins(into: Logins, { database_url, signalbox }: Logins): void {
  if (into.database_url && database_url) into.database_url = database_url;
  const { user, password, events } = signalbox?.nats ?? {};
  if (user && password) Object.assign(into.signalbox?.nats ?? {}, { user, password }, events && { events });
}

const isServiceFolder = (dir: string): boolean => existsSync(join(dir, SECRETS_FILE));

function readEachService(dir: string): Map<string, Layer> {
  if (isServiceFolder(dir))
    throw new SettingsError(`--secrets: ${dir} is one service's folder; name the whole folder that init wrote`);
  const names = [...SERVICE_NAMES, "console", "migrate"];
  const missing = names.map((name) => join(dir, name, SECRETS_FILE)).find((path) => !existsSync(path));
  if (missing) throw new SettingsError(`--secrets: cannot find ${missing}; \`init ${dir}\` writes it`);
  return new Map(names.map((name) => [name, withoutUnnamedServers(readSecrets(join(dir, name)))]));
}

function subscriberIn(dir: string): Omit<EventsLogin, "url"> {
  const read = (name: string): string => readFileSync(join(dir, "subscriber", name), "utf8");
  const user = existsSync(join(dir, "subscriber", "user")) ? read("user").trim() : NATS_SUBSCRIBER;
  return { user, password: read("password").trim(), ca: read("ca.crt") };
}

/** Reads, and changes nothing. Throws a SettingsError that names the file at fault. */
export function loadSiteFiles({ config, secrets: dir }: SiteFileOptions): SiteFiles {
  if (dir && dir === process.env.SIGNALBOX_SECRETS && isServiceFolder(dir)) {
    const plain = loadSiteFiles({ config });
    plain.warnings.push("SIGNALBOX_SECRETS names one service's folder, and not the whole folder that init wrote");
    return { ...plain, serviceSecrets: dir };
  }
  const files = readSiteFiles(config);
  // As in Compose and the chart, secrets bring mutual TLS whatever the site file says.
  const shared = dir ? [...files, layerOf({ listen_mode: "tls" }, "--secrets")] : files;
  const own = dir ? readEachService(dir) : new Map<string, Layer>();
  const layersFor = (names: string[]): Layer[] => [...shared, ...names.flatMap((name) => own.get(name) ?? [])];
  const apiSecrets = dir && join(dir, "component-manager");
  const whole = [...layersFor(WHOLE_SITE), ...(apiSecrets ? readAccessFile(apiSecrets) : [])];
  const textFor = (service?: string): string =>
    stringify(service ? withoutRules(tableOf(layersFor([service]))) : tableOf(whole));
  const accessFilesOf = (service: string): string[] => accessFiles(config, dir && join(dir, service));
  const loaded = { ...settingsOf(whole), accessFilesOf };
  if (!dir) return { ...loaded, textFor };

  const without = settingsOf(files);
  if (without.settings.listen_mode !== loaded.settings.listen_mode)
    loaded.warnings.push(
      `${without.originOf("listen_mode")}: listen_mode is ignored: with --secrets the API takes mutual TLS`,
    );
  const secrets = {
    dir,
    rereadLogins(): string | undefined {
      const fresh = readEachService(dir);
      for (const layer of fresh.values()) settingsOf([...shared, layer]);
      for (const [name, { table }] of own) takeLogins(table, fresh.get(name)?.table ?? {});
      return settingsOf(whole).settings.database_url;
    },
    adminCerts: resolve(dir, ADMIN_CERTS),
    otherKeyFile: without.settings.signalbox.vault.key_file,
    keyFile: resolve(dir, VAULT_KEY),
    subscriber:
      loaded.settings.signalbox.nats.url &&
      loaded.originOf("signalbox.nats.url") === own.get("component-manager")?.origin
        ? () => subscriberIn(dir)
        : undefined,
  };
  return { ...loaded, textFor, secrets };
}
