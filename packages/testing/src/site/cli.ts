// The built CLI as a child process, as a user would run it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ROOT = join(import.meta.dirname, "../../../..");
const POLL_MS = 25;

export interface CliResult {
  /** Null when a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface CliProcess {
  pid: number;
  /** What it has printed so far. */
  output: Omit<CliResult, "status">;
  /** Resolves once it has ended, and so has every process that shares its output. */
  ended: Promise<CliResult>;
  stop(signal?: NodeJS.Signals): Promise<CliResult>;
}

let entry: string | undefined;

/** Builds if need be, for a run that did not come through ./run. Later commands keep to that build. */
export function builtCli(): string {
  if (entry) return entry;
  execFileSync(join(ROOT, "run"), ["--version"], { stdio: "pipe" });
  entry = realpathSync(join(ROOT, "dist/bin/signalbox.js"));
  return entry;
}

/** A site or simulator started here stops by itself when this process is gone. */
export function launchCli(args: string[], environment: NodeJS.ProcessEnv = {}): CliProcess {
  const child = spawn(process.execPath, [builtCli(), ...args], {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  return {
    pid: child.pid as number,
    output,
    ended,
    stop(signal = "SIGTERM"): Promise<CliResult> {
      child.kill(signal);
      return ended;
    },
  };
}

export function runCli(args: string[], environment?: NodeJS.ProcessEnv): Promise<CliResult> {
  return launchCli(args, environment).ended;
}

/** Looks until `find` has something, and fails with the process's own words if it ends first. */
export async function awaitFrom<Found>(cli: CliProcess, find: () => Promise<Found | undefined>): Promise<Found> {
  for (;;) {
    const found = await find();
    if (found !== undefined) return found;
    const result = await Promise.race([cli.ended, sleep(POLL_MS)]);
    if (result) throw new Error(`signalbox ended with status ${result.status}: ${result.stderr}`);
  }
}
