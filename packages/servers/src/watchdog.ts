// A process that is killed cannot stop its servers. So a shell waits on a pipe from it, and stops them when the pipe closes.
import { spawn } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Writable } from "node:stream";
import { type Child, waitForEarlierProcess, watchChild } from "./processes.ts";

/** Each line lists the servers that are running. */
const SCRIPT = 'while read -r line; do pids=$line; done; [ -z "$pids" ] || kill -INT $pids';

export interface Watchdog {
  /** The data folder, as an absolute path. */
  dir: string;
  /** A process that inherits this keeps the servers up until it too has ended, and so can drain. */
  lifeline: Writable;
  /** Adds a server to those that are stopped if this process dies. */
  watch(server: Child): void;
  close(): Promise<void>;
}

/** First waits for whatever an earlier run on this folder left draining. */
export async function startWatchdog(folder: string): Promise<Watchdog> {
  const dir = resolve(folder);
  // Existing data folders have the file under this name.
  const pidFile = join(dir, "tether.pid");
  await waitForEarlierProcess(pidFile, pidFile);
  const shell = spawn("sh", ["-c", SCRIPT, pidFile], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  const child = await watchChild(shell, "SIGTERM");
  // Should someone kill the shell, the next start on this folder ends the servers instead.
  shell.stdin.on("error", () => {});
  await writeFile(pidFile, String(child.pid));

  const watched = new Set<number>();
  const report = (): void => void shell.stdin.write(`${[...watched].join(" ")}\n`);
  return {
    dir,
    lifeline: shell.stdin,
    watch({ pid, exited }: Child): void {
      watched.add(pid);
      report();
      void exited.then(() => watched.delete(pid)).then(report);
    },
    async close(): Promise<void> {
      await child.stop();
      await rm(pidFile, { force: true });
    },
  };
}
