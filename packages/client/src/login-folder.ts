// A subscriber's folder of those that `signalbox init` wrote, which is read again while the subscription lasts.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { NatsConnection } from "@nats-io/transport-node";
import type { EventsLogin } from "./site.ts";

const POLL_MS = 1_000;

export type FolderLogin = Required<Omit<EventsLogin, "url">>;

export async function readLoginFolder(dir: string): Promise<FolderLogin> {
  const read = (name: string): Promise<string> => readFile(join(dir, name), "utf8");
  const [user, password, ca] = await Promise.all([read("user"), read("password"), read("ca.crt")]);
  return { user: user.trim(), password: password.trim(), ca };
}

/** Keeps `login` up to date, and connects again when its password has changed. Ends with the connection. */
export async function followLoginFolder(
  dir: string,
  login: Partial<FolderLogin>,
  connection: NatsConnection,
): Promise<void> {
  let previous: FolderLogin | undefined;
  while (!connection.isClosed()) {
    const read = await readLoginFolder(dir).catch(() => undefined);
    // The files are taken once they read the same twice, since a writer may be between two of them.
    if (read && JSON.stringify(read) === JSON.stringify(previous)) {
      const isNew = read.user !== login.user || read.password !== login.password;
      Object.assign(login, read);
      if (isNew) await connection.reconnect().catch(() => {});
    }
    previous = read;
    await sleep(POLL_MS, undefined, { ref: false });
  }
}
