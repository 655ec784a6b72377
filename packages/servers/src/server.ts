import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent, writeFileAtomically } from "./files.ts";
import { freePort } from "./ports.ts";
import { type Child, POLL_MS, watchChild } from "./processes.ts";
import type { Watchdog } from "./watchdog.ts";

/** On this signal both PostgreSQL and NATS disconnect their clients and shut down cleanly. */
export const STOP_SIGNAL = "SIGINT";

export interface Server {
  /** The newest process. */
  readonly process: Child;
  /** Stops the process if it is running, and starts another on the same port and data. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

export interface Command {
  program: string;
  args: string[];
  uid?: number;
  gid?: number;
}

export interface Access<Login extends string> {
  port: number;
  passwords: Record<Login, string>;
}

export const newPassword = (): string => randomBytes(24).toString("hex");

/** Passwords are made once. The port stays too while it is free, so that clients find the server again. */
export async function keepAccess<Login extends string>(path: string, logins: Login[]): Promise<Access<Login>> {
  const kept: Partial<Access<Login>> = JSON.parse((await readIfPresent(path)) ?? "{}");
  const fresh = Object.fromEntries(logins.map((login) => [login, newPassword()]));
  const access = { port: await freePort(kept.port), passwords: { ...fresh, ...kept.passwords } } as Access<Login>;
  await writeFileAtomically(path, JSON.stringify(access));
  return access;
}

/** Starts a server in a session of its own, where a Ctrl-C meant for its owner does not reach it. */
export async function launch(name: string, command: Command, readyLine: string, watchdog: Watchdog): Promise<Child> {
  await mkdir(join(watchdog.dir, "logs"), { recursive: true });
  await using log = await open(join(watchdog.dir, "logs", `${name}.log`), "a+", 0o600);
  const { size: start } = await log.stat();
  const output = async (): Promise<string> => {
    const buffer = Buffer.alloc((await log.stat()).size - start);
    await log.read(buffer, 0, buffer.length, start);
    return buffer.toString();
  };

  const { program, args, ...user } = command;
  const child = await watchChild(
    spawn(program, args, { ...user, cwd: "/", detached: true, stdio: ["ignore", log.fd, log.fd] }),
    STOP_SIGNAL,
  );
  watchdog.watch(child);
  while (!(await output()).includes(readyLine)) {
    const ending = await Promise.race([child.exited, sleep(POLL_MS)]);
    if (ending) {
      const lastLines = (await output()).trim().split("\n").slice(-4);
      throw new Error(`${name} did not start (${ending}):\n${lastLines.join("\n")}`);
    }
  }
  return child;
}

export async function restartable<Details>(details: Details, start: () => Promise<Child>): Promise<Server & Details> {
  const server = {
    ...details,
    process: await start(),
    async restart(): Promise<void> {
      await server.process.stop();
      server.process = await start();
    },
    stop: (): Promise<void> => server.process.stop(),
  };
  return server;
}
