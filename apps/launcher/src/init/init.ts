// A folder for each container, holding only what that container needs. docs/security.md lists the files.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { CliError } from "@signalbox/cli/kit/errors";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { note, printJson } from "@signalbox/cli/kit/output";
import { count } from "@signalbox/cli/kit/text";
import { saveLogin } from "@signalbox/console/logins";
import { newKeyLine } from "@signalbox/credential-vault/keys";
import { shellWord } from "@signalbox/model";
import { natsLogins, newPassword, roleOfUser } from "@signalbox/servers";
import { type Address, formatAddress, parseAddress } from "@signalbox/service/settings";
import { stringify } from "smol-toml";
import { addContextLine } from "../context-line.ts";
import { keepAccessFile } from "./access-file.ts";
import { keepAuthority } from "./authority.ts";
import { type Holder, hostsIn, issue, newKey } from "./certificates.ts";
import { finishPair } from "./identities.ts";
import { ADMIN_CERTS, SERVICE_CLIENTS, VAULT_KEY } from "./layout.ts";
import {
  DATABASE,
  DATABASE_SCRIPT,
  databaseScript,
  keepSubscriberFolders,
  NATS_ACCOUNTS,
  natsConfig,
  SUPERUSER_PASSWORD,
} from "./login-files.ts";
import { NATS_SERVER_CONFIG } from "./nats-server.ts";
import { byUser, OWNER, Passwords, SERVICES } from "./passwords.ts";
import { SecretsFolder } from "./secrets-folder.ts";

export interface InitOptions {
  /** HOST:PORT, as the services reach each server. PostgreSQL may have several, separated by commas. */
  postgres: string;
  nats: string;
  apiHost?: string[];
  client?: string[];
  renew?: boolean;
}

const API_PORT = 1079;
const LOCAL_HOSTS = ["localhost", "127.0.0.1", "::1"];
const HOST = /^(\*\.)?[a-z\d_]([\w.-]{0,251}[a-z\d])?$|^[\da-f:]{2,39}$/i;
const CLIENT = /^\w[\w.@-]{0,63}$/;

const PG_HBA = "local all all peer\nhostssl all all all scram-sha-256\n";

const API_SETTINGS = {
  tls: { identity_pemfile_path: "tls.crt", identity_keyfile_path: "tls.key", root_cafile_path: "ca.crt" },
};
const OWN_SETTINGS: Record<string, object> = {
  "component-manager": {
    access: { clients: { admin: "admin", "dhcp-adapter": "dhcp" }, proxies: { console: "admin" } },
  },
  "credential-vault": { vault: { key_file: "vault.key" } },
};

const CONSOLE_LOGINS = "console/logins.json";
const CONSOLE_PASSWORD = "clients/admin/console-password";
const CONSOLE_SETTINGS = {
  logins_file: "logins.json",
  api: { ca_file: "ca.crt", cert_file: "tls.crt", key_file: "tls.key", server_name: "component-manager" },
};

const passwordFile = (): string => `${newPassword()}\n`;

function readAddress(option: string, text: string): Address {
  const address = parseAddress(text);
  if (!address || !HOST.test(address.host)) throw new CliError(`${option} takes HOST:PORT`);
  return address;
}

function checkNames({ apiHost = [], client = [] }: InitOptions): void {
  if (!apiHost.every((host) => HOST.test(host))) throw new CliError("--api-host takes host names or IP addresses");
  if (!client.every((name) => CLIENT.test(name))) {
    throw new CliError("--client takes names of up to 64 letters, digits and . _ - @");
  }
  // Roles go by a certificate's name, so a client named like a service would get that service's role.
  const taken = client.find((name) => SERVICE_CLIENTS.includes(name));
  if (taken) throw new CliError(`--client: ${taken} is the name of a service`);
}

/** Refuses a folder that has lost a key, because a new key in its place would not fit the existing site. */
function checkNothingIsLost(dir: string): void {
  const has = (name: string): boolean => existsSync(join(dir, name));
  if (has("component-manager/ca.crt") && !has("authority/ca.key")) {
    throw new CliError(`${dir} holds a site's secrets, but not the CA that they came from; put authority/ back first`);
  }
  if (has("credential-vault/secrets.toml") && !has(VAULT_KEY)) {
    throw new CliError(
      `${join(dir, VAULT_KEY)} is missing, and a new key would open no stored password; put it back first`,
    );
  }
}

/** The first login is made only with the file, so that one that was removed stays away. */
async function keepConsoleLogin(folder: SecretsFolder, dir: string): Promise<void> {
  await folder.keep("console/secrets.toml", `${stringify({ signalbox: { console: CONSOLE_SETTINGS } })}\n`);
  if ((await folder.read(CONSOLE_LOGINS)) !== undefined) return;
  const password = await folder.keep(CONSOLE_PASSWORD, passwordFile);
  await saveLogin(join(dir, CONSOLE_LOGINS), "admin", "admin", password.trim());
  folder.written.push(CONSOLE_LOGINS);
}

/** Returns the files that it wrote, and those that `renew` would change. */
export async function initSite(dir: string, options: InitOptions): Promise<{ written: string[]; outdated: string[] }> {
  const postgres = options.postgres.split(",").map((address) => readAddress("--postgres", address));
  const nats = readAddress("--nats", options.nats);
  checkNames(options);
  checkNothingIsLost(dir);

  const folder = new SecretsFolder(dir);
  using _lock = await folder.lock();
  const derive = (options.renew ? folder.write : folder.keep).bind(folder);
  const ca = await keepAuthority(folder);
  const databasePasswords = await Passwords.keep(folder, "postgres");
  const natsPasswords = await Passwords.keep(folder, "nats");
  const outdated: string[] = [];

  /** A renewal keeps the key, so that it replaces one file and no reader meets a mismatched pair. */
  async function identity(at: string, { name, hosts }: Holder): Promise<void> {
    await finishPair(folder, at);
    const isKeyNew = (await folder.read(`${at}/tls.key`)) === undefined;
    const old = await folder.read(`${at}/tls.crt`);
    if (old && isKeyNew) throw new CliError(`${join(dir, at)} has tls.crt but not tls.key; restore it, or remove both`);
    const key = await folder.keep(`${at}/tls.key`, newKey);
    const holder = { name, hosts: hosts && [...hosts, ...LOCAL_HOSTS, ...(old ? hostsIn(old) : [])] };
    await derive(`${at}/tls.crt`, () => issue(ca.issuer, holder, key));
    await folder.keep(`${at}/ca.crt`, ca.trusted);
  }

  async function settings(at: string, login: string, signalbox: object = {}, rest: object = {}): Promise<void> {
    const { user, password } = databasePasswords.userOf(login);
    const database_url = `postgres://${roleOfUser(user)}:${password}@${postgres.map(formatAddress).join(",")}/${DATABASE}`;
    const table = { database_url, ...rest, signalbox: { database: { ca_file: "ca.crt" }, ...signalbox } };
    await folder.keep(`${at}/secrets.toml`, `${stringify(table)}\n`);
    await folder.keep(`${at}/ca.crt`, ca.trusted);
  }

  await identity("component-manager", { name: "api", hosts: ["component-manager", ...(options.apiHost ?? [])] });
  await keepAccessFile(folder);
  await folder.keep(VAULT_KEY, newKeyLine);
  for (const service of SERVICES) {
    const bus = {
      url: `tls://${formatAddress(nats)}`,
      ca_file: "ca.crt",
      ...natsLogins(service, byUser(natsPasswords.inUse)),
    };
    const rest = service === "component-manager" ? API_SETTINGS : {};
    await settings(service, service, { nats: bus, ...OWN_SETTINGS[service] }, rest);
  }
  await settings("migrate", OWNER);

  await identity("postgres", { name: "postgres", hosts: postgres.map(({ host }) => host) });
  await folder.keep(SUPERUSER_PASSWORD, passwordFile);
  await folder.keep("postgres/pg_hba.conf", PG_HBA);
  await derive(DATABASE_SCRIPT, () => databaseScript(databasePasswords));

  await identity("nats", { name: "nats", hosts: [nats.host] });
  const accounts = natsConfig(natsPasswords);
  if ((await derive(NATS_ACCOUNTS, accounts)) !== accounts) outdated.push(NATS_ACCOUNTS);
  await folder.keep("nats/server.conf", NATS_SERVER_CONFIG);
  await keepSubscriberFolders(natsPasswords, ca.trusted);

  for (const name of SERVICE_CLIENTS) await identity(name, { name });
  await identity(ADMIN_CERTS, { name: "admin" });
  await keepConsoleLogin(folder, dir);
  const present = (await readdir(join(dir, "clients"), { withFileTypes: true })).filter((entry) => entry.isDirectory());
  for (const name of new Set([...present.map(({ name }) => name), ...(options.client ?? [])])) {
    if (name !== "admin") await identity(`clients/${name}`, { name });
  }
  return { written: folder.written, outdated };
}

function noteNextSteps(dir: string, { apiHost = [] }: InitOptions): void {
  const host = apiHost.find((name) => !name.startsWith("*")) ?? "localhost";
  const api = formatAddress({ host, port: API_PORT });
  note([
    "To run the site on this machine:",
    `  ${PROGRAM} up --config site.toml --secrets ${shellWord(dir)}`,
    `To reach its API on port ${API_PORT}, as in Compose, on Kubernetes, or with that port in \`listen\`:`,
    `  ${addContextLine(host, { api, certs: resolve(dir, ADMIN_CERTS) })}`,
  ]);
}

export async function init(dir: string, options: InitOptions & { json?: boolean }): Promise<void> {
  const { written, outdated } = await initSite(dir, options);
  if (options.json) return printJson({ written, outdated });
  if (written.length === 0) note(`${dir} is complete. Files that exist are kept, whatever the options say.`);
  else note(`Wrote ${count(written.length, "file")} in ${dir}.`);
  if (written.includes(VAULT_KEY)) {
    note("Back up credential-vault/vault.key: without it, no stored password can be read.");
  }
  if (written.includes(CONSOLE_LOGINS)) note(`The console's login is admin, with the password in ${CONSOLE_PASSWORD}.`);
  if (written.includes(`${ADMIN_CERTS}/tls.key`)) noteNextSteps(dir, options);
  for (const name of options.client ?? [])
    note(
      `${name} needs a role under [signalbox.access.clients], or from: ${PROGRAM} secrets grant ${shellWord(dir)} ${name} ROLE`,
    );
  for (const name of outdated) note(`warning: ${name} is not what this version needs; --renew writes it again`);
}
