import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeSync } from "node:fs";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { type Child, type Watchdog, watchChild } from "@signalbox/servers";
import type { ServingMessage } from "@signalbox/service";
import { OWN_ENTRY } from "./own-build.ts";

export interface ServiceLaunch {
  name: string;
  /** What follows `serve <name>`. */
  args: string[];
  /** These variables are added to this process's environment. */
  environment: Record<string, string>;
  /** The file descriptor that takes its log. */
  output: number;
  watchdog: Watchdog;
  /** Ends a start that is under way. */
  signal: AbortSignal;
}

/** These make garbage all day and keep little. On a machine with much memory, V8 would let each grow past 300 MiB. */
const POLLERS = ["bmc-gateway", "component-manager", "site-explorer"];
const SMALL_HEAP = ["--max-semi-space-size=16", "--heap-growing-percent=50"];

/** Resolves once the service is serving, and rejects with its own message if it ends before that. */
export async function startServiceProcess(launch: ServiceLaunch): Promise<Child & ServingMessage> {
  const { name, args, environment, output, watchdog, signal } = launch;
  const spawned = spawn(
    process.execPath,
    [...(POLLERS.includes(name) ? SMALL_HEAP : []), OWN_ENTRY, "serve", name, ...args],
    {
      env: { ...process.env, ...environment },
      // A Ctrl-C then reaches only the supervisor, which stops its children in order.
      detached: true,
      stdio: ["ignore", output, "pipe", "ipc", watchdog.lifeline],
    },
  );
  const child = await watchChild(spawned, "SIGTERM");
  const stderr = (spawned.stderr as Readable).setEncoding("utf8");
  let complaint = "";
  let serving = false;
  stderr.on("data", (text: string) => {
    if (serving) writeSync(output, text);
    else complaint += text;
  });

  const failed = async (): Promise<never> => {
    const [ending] = await Promise.all([child.exited, finished(stderr)]);
    throw new Error(`${name} did not start: ${complaint.replace(/^error: /im, "").trim() || ending}`);
  };
  try {
    const [{ addresses }] = (await Promise.race([once(spawned, "message", { signal }), failed()])) as [ServingMessage];
    serving = true;
    writeSync(output, complaint);
    return { ...child, addresses };
  } catch (error) {
    await child.stop();
    throw error;
  }
}
