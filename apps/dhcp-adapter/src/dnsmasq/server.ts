// dnsmasq as a child process: only its parent can read its log as it is written, and be sure whom it signals.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { errorMessage } from "@signalbox/model";
import { waitForEarlierProcess, watchChild, writeFileAtomically } from "@signalbox/servers";
import type { DhcpServer, Listener } from "../server.ts";
import { hostsText, readingOf, refusedMac } from "./formats.ts";
import { leaseFileReader } from "./lease-file.ts";

const READ_LIMIT_MS = 30_000;
/** These options are refused, because each would take away a file or a log line that the adapter depends on. */
const RESERVED = /^(--(quiet-dhcp|log-facility|dhcp-leasefile|leasefile-ro|pid-file)(=|$)|-[89lx])/;

export interface DnsmasqOptions {
  program: string;
  /** The site's own options, such as interfaces and ranges. */
  args: string[];
  /** The folder of the hosts file and the lease file. */
  dir: string;
}

/**
 * dnsmasq starts with the suppression list of the last run. If there is none, it starts only once the first list has
 * come, so that it never serves a suppressed MAC.
 */
export async function openDnsmasq(
  { program, args, dir }: DnsmasqOptions,
  { log, onRefusal }: Listener,
): Promise<DhcpServer> {
  const reserved = args.find((arg) => RESERVED.test(arg));
  if (reserved)
    throw new Error(`the dnsmasq option ${reserved} cannot be used: the adapter needs dnsmasq's log and leases`);
  await mkdir(dir, { recursive: true });
  const [hostsFile, leaseFile, pidFile] = ["suppressed.hosts", "dnsmasq.leases", "dnsmasq.pid"].map((name) =>
    join(resolve(dir), name),
  ) as [string, string, string];
  // A dnsmasq that a killed adapter left behind would go on answering from an old list, so it is stopped first.
  await waitForEarlierProcess(pidFile, hostsFile, "SIGTERM");

  const failure = Promise.withResolvers<never>();
  failure.promise.catch(() => {});
  let reading: PromiseWithResolvers<void> | undefined;
  let child: Awaited<ReturnType<typeof watchChild>> | undefined;
  let lastLine = "";

  function hear(line: string): void {
    lastLine = line.trim() || lastLine;
    log.info({ dnsmasq: line }, "dnsmasq says");
    const mac = refusedMac(line);
    if (mac) onRefusal(mac);
    const outcome = readingOf(line, hostsFile);
    if (outcome === "read") reading?.resolve();
    else if (outcome) failure.reject(outcome);
  }

  async function start(): Promise<void> {
    const own = ["--keep-in-foreground", "--conf-file=/dev/null", "--port=0", "--log-facility=-", "--pid-file="];
    const files = [`--dhcp-hostsfile=${hostsFile}`, `--dhcp-leasefile=${leaseFile}`];
    const spawned = spawn(program, [...own, ...files, ...args], {
      stdio: ["ignore", "ignore", "pipe"],
      // The adapter matches lines of dnsmasq's log, so they must not be translated.
      env: { ...process.env, LC_ALL: "C" },
    });
    createInterface({ input: spawned.stderr }).on("line", hear);
    child = await watchChild(spawned, "SIGTERM").catch((error: unknown) => {
      throw new Error(`cannot run ${program}: ${errorMessage(error)}`);
    });
    spawned.once("close", (status, signal) =>
      failure.reject(new Error(`dnsmasq ended with ${signal ?? `status ${status}`}; its last words: ${lastLine}`)),
    );
    await writeFile(pidFile, String(child.pid));
  }

  async function reload(): Promise<void> {
    reading = Promise.withResolvers();
    const limit = setTimeout(
      () => failure.reject(new Error(`dnsmasq did not read ${hostsFile} within ${READ_LIMIT_MS / 1000} s`)),
      READ_LIMIT_MS,
    );
    try {
      if (child) process.kill(child.pid, "SIGHUP");
      else await start();
      await Promise.race([reading.promise, failure.promise]);
    } finally {
      clearTimeout(limit);
    }
  }

  // dnsmasq reads this file after it has given up root, so everyone must be able to read it.
  const writeHosts = (macs: Iterable<string>): Promise<void> => writeFileAtomically(hostsFile, hostsText(macs), 0o644);

  let steering = existsSync(hostsFile) ? reload() : Promise.resolve();
  steering.catch(failure.reject);
  return {
    leases: leaseFileReader(leaseFile),
    suppress(macs) {
      steering = steering.then(() => writeHosts(macs)).then(reload);
      steering.catch(failure.reject);
      return steering;
    },
    failed: failure.promise,
    async stop() {
      failure.reject(new Error("the adapter is stopping"));
      await steering.catch(() => {});
      await child?.stop();
    },
  };
}
