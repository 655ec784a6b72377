import { existsSync } from "node:fs";
import { chown, mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { databaseRole, PRIVILEGES } from "@signalbox/model";
import pg from "pg";
import { writeFileAtomically } from "./files.ts";
import { passwordSql, rolesSql } from "./postgres-roles.ts";
import { locate, waitForEarlierProcess } from "./processes.ts";
import { type Access, keepAccess, launch, newPassword, restartable, type Server, STOP_SIGNAL } from "./server.ts";
import { type Launcher, launcherFor, NOBODY, runToEnd } from "./unprivileged.ts";
import type { Watchdog } from "./watchdog.ts";

const LOGIN = "signalbox";

export interface PostgresServer extends Server {
  /** The owner's, with the password. */
  url: string;
  /** By service, each with only that service's rights. */
  serviceUrls: Record<string, string>;
}

export interface PostgresOptions {
  /** Turn this off only for data that will be thrown away. */
  fsync: boolean;
}

const isRoot = (): boolean => process.getuid?.() === 0;

async function launcherOf(program: string, data: string): Promise<Launcher> {
  if (!isRoot()) return (name, args) => ({ program: name, args });
  const { uid, gid } = await stat(data);
  return launcherFor({ uid, gid }, program, data);
}

/** Works beside the final folder, so that an interrupted first start leaves no half-made database. */
async function initialise(initdb: string, data: string, password: string, { fsync }: PostgresOptions): Promise<void> {
  const draft = `${data}.new`;
  const passwordFile = `${data}.password`;
  await Promise.all([draft, passwordFile].map((path) => rm(path, { recursive: true, force: true })));
  await mkdir(draft, { mode: 0o700 });
  await writeFile(passwordFile, password, { mode: 0o600 });
  try {
    if (isRoot()) for (const path of [draft, passwordFile]) await chown(path, NOBODY.uid, NOBODY.gid);
    const login = ["--username", LOGIN, "--pwfile", passwordFile, "--auth", "scram-sha-256"];
    const args = ["--pgdata", draft, ...login, "--encoding", "UTF8", "--no-locale", ...(fsync ? [] : ["--no-sync"])];
    await runToEnd((await launcherOf(initdb, draft))(initdb, args));
  } finally {
    await rm(passwordFile);
  }
  await rename(draft, data);
}

/** Single-user mode needs no login. The password is recorded only once the database has it, so this may be cut short. */
async function resetOwner(program: string, data: string): Promise<void> {
  const password = newPassword();
  const args = ["--single", "-D", data, "-c", "exit_on_error=on", "postgres"];
  await rm(join(data, "postmaster.pid"), { force: true });
  await runToEnd((await launcherOf(program, data))(program, args), `${passwordSql(LOGIN, password)}\n`);
  await writeFileAtomically(`${data}.json`, JSON.stringify({ passwords: { [LOGIN]: password } }));
}

/** A PostgreSQL on loopback, with its data and login in the watchdog's folder. Without that file of logins, it gets new passwords. */
export async function startPostgres(watchdog: Watchdog, options: PostgresOptions): Promise<PostgresServer> {
  const program = await locate("postgres");
  const data = join(watchdog.dir, "postgres");
  const pidFile = join(data, "postmaster.pid");
  await waitForEarlierProcess(pidFile, data, STOP_SIGNAL);
  const services = Object.keys(PRIVILEGES);
  const access = (): Promise<Access<string>> => keepAccess(`${data}.json`, [LOGIN, ...services]);
  if (existsSync(data) && !existsSync(`${data}.json`)) await resetOwner(program, data);
  if (!existsSync(data))
    await initialise(join(dirname(program), "initdb"), data, (await access()).passwords[LOGIN] as string, options);
  // Initialising takes seconds, in which another program may have taken the port.
  const { port, passwords } = await access();

  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    max_connections: 500,
    log_checkpoints: false,
    fsync: options.fsync,
  };
  const args = ["-D", data, ...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${value}`])];
  const command = (await launcherOf(program, data))(program, args);
  const urlOf = (role: string, login: string): string =>
    `postgres://${role}:${passwords[login]}@127.0.0.1:${port}/postgres`;
  const serviceUrls = Object.fromEntries(services.map((name) => [name, urlOf(databaseRole(name), name)]));
  const server = await restartable({ url: urlOf(LOGIN, LOGIN), serviceUrls }, async () => {
    // Its process has ended, but PostgreSQL would take a zombie or a reused id for a live server. It still
    // refuses to start while any backend of the old one has the shared memory open.
    await rm(pidFile, { force: true });
    return launch("postgres", command, "database system is ready to accept connections", watchdog);
  });

  const owner = new pg.Client(server.url);
  await owner.connect();
  await owner.query(rolesSql(passwords)).finally(() => owner.end());
  return server;
}
