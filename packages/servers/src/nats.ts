import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFileAtomically } from "./files.ts";
import {
  NATS_SUBSCRIBER,
  NATS_USERS,
  type NatsLogin,
  type NatsLogins,
  natsAccounts,
  natsLogins,
} from "./nats-accounts.ts";
import { locate, waitForEarlierProcess } from "./processes.ts";
import { keepAccess, launch, restartable, type Server, STOP_SIGNAL } from "./server.ts";
import type { Watchdog } from "./watchdog.ts";

/** A server whose stream hangs never ends by itself. A kill loses nothing, since the relay sends recent events again. */
const STOP_MS = 5_000;
/** Two signals that come together count as one. */
const RELOAD_MS = 500;

/**
 * Left to itself, the server takes its limit from the space that is free when it starts. Started on a full disk, it
 * would open no stream, even after the disk has been freed. So the limit is one that no site reaches.
 */
export const NATS_MAX_FILE_STORE = 2 ** 40;

export interface NatsServer extends Server {
  url: string;
  /** The folder of its streams. */
  data: string;
  /** Returns the logins of a service, or of `NATS_ADMIN`. */
  loginsOf(name: string): NatsLogins;
  /** To the account of the lifecycle stream, for reading only. */
  subscriber: NatsLogin;
  /** Replaces the subscribers that have logins of their own. `passwords` is by user. */
  admit(passwords: Record<string, string>): Promise<void>;
}

/** A NATS server with JetStream on loopback, with its data and logins in the watchdog's folder. */
export async function startNats(watchdog: Watchdog, subscribers: Record<string, string> = {}): Promise<NatsServer> {
  const program = await locate("nats-server");
  const data = join(watchdog.dir, "nats");
  const pidFile = join(data, "nats.pid");
  await waitForEarlierProcess(pidFile, data, STOP_SIGNAL);
  await mkdir(data, { recursive: true, mode: 0o700 });
  const { port, passwords } = await keepAccess(`${data}.json`, NATS_USERS);
  const loginsOf = (name: string): NatsLogins => natsLogins(name, passwords);
  const logins = { loginsOf, subscriber: loginsOf(NATS_SUBSCRIBER) };

  const config = join(data, "nats.conf");
  const configure = (named: Record<string, string>): Promise<void> => {
    const jetstream = { store_dir: data, max_file_store: NATS_MAX_FILE_STORE };
    const accounts = natsAccounts({ ...named, ...passwords });
    return writeFileAtomically(
      config,
      JSON.stringify({ listen: `127.0.0.1:${port}`, pid_file: pidFile, jetstream, accounts }, null, 2),
    );
  };
  async function admit(named: Record<string, string>): Promise<void> {
    await configure(named);
    // The imports of an account that a reload adds work only from the next reload on.
    for (const _ of ["adds the accounts", "makes their imports work"]) {
      process.kill(server.process.pid, "SIGHUP");
      await sleep(RELOAD_MS);
    }
  }
  await configure(subscribers);
  const server = await restartable({ url: `nats://127.0.0.1:${port}`, data, ...logins, admit }, async () => {
    const child = await launch("nats", { program, args: ["--config", config] }, "Server is ready", watchdog);
    return { ...child, stop: () => child.stop(STOP_MS) };
  });
  return server;
}
