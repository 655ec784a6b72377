import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { readIfPresent } from "./files.ts";

export const POLL_MS = 20;
/** Longer than the longest call to a device with the default settings, so that a stop leaves no unknown outcome. */
export const STOP_LIMIT_MS = 300_000;

export interface Child {
  pid: number;
  /** Resolves with how it ended, such as `status 1` or `SIGKILL`. */
  exited: Promise<string>;
  /** Asks it to end and waits. One that ignores the request for `limitMs` is killed. */
  stop(limitMs?: number): Promise<void>;
}

export async function watchChild(child: ChildProcess, stopSignal: NodeJS.Signals): Promise<Child> {
  const exited = new Promise<string>((resolve) => {
    child.once("exit", (status, signal) => resolve(signal ?? `status ${status}`));
  });
  await new Promise((resolve, reject) => child.once("spawn", resolve).on("error", reject));
  return {
    pid: child.pid as number,
    exited,
    async stop(limitMs = STOP_LIMIT_MS): Promise<void> {
      child.kill(stopSignal);
      const limit = setTimeout(() => child.kill("SIGKILL"), limitMs);
      await exited;
      clearTimeout(limit);
    },
  };
}

/** Prints its progress, or what to install, on standard error. */
async function provide(program: string, script: string, tools: string): Promise<string> {
  const [status] = await once(spawn("sh", [script, tools, program], { stdio: ["ignore", 2, 2] }), "exit");
  if (status !== 0) throw new Error(`could not provide ${program}`);
  return realpath(join(tools, "bin", program));
}

/** Where a server's program really lies. ./run has put it on PATH; the installed command provides it on first need. */
export async function locate(program: string): Promise<string> {
  const { SIGNALBOX_TOOLCHAIN: script, SIGNALBOX_TOOLS: tools } = process.env;
  if (script && tools) return provide(program, script, tools);
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
  const found = candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`${program} is not on PATH`);
  return realpath(found);
}

/** Empty for a process that has ended, even if nobody has collected it. */
function commandLine(pid: number): Promise<string> {
  const line =
    process.platform === "linux"
      ? readFile(`/proc/${pid}/cmdline`, "utf8")
      : promisify(execFile)("ps", ["-ww", "-o", "args=", "-p", String(pid)]).then(({ stdout }) => stdout);
  return line.catch(() => "");
}

/**
 * Waits for a process of an earlier run to end, after sending it `signal` if there is one.
 * Ids are reused, so it counts as ours only while its command line holds `mark`.
 */
export async function waitForEarlierProcess(pidFile: string, mark: string, signal?: NodeJS.Signals): Promise<void> {
  const pid = Number.parseInt((await readIfPresent(pidFile)) ?? "", 10);
  const isOurs = async (): Promise<boolean> => pid > 0 && (await commandLine(pid)).includes(mark);
  if (signal && (await isOurs())) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
  const deadline = Date.now() + STOP_LIMIT_MS;
  while (await isOurs()) {
    if (Date.now() > deadline) throw new Error(`process ${pid} of an earlier run still uses ${mark}`);
    await sleep(POLL_MS);
  }
}
