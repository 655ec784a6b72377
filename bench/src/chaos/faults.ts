// What a fault run does to a site. Every process that it signals is one that the run's own site.json names.
import { setTimeout as sleep } from "node:timers/promises";
import { FaultKind, JobKind, type SimulatorClient } from "@signalbox/simulator";
import type { RunningSite } from "@signalbox/testing/site";
import pg from "pg";
import type { SeededRandom } from "./random.ts";

export interface FaultTarget {
  running: RunningSite;
  simulator: SimulatorClient;
  random: SeededRandom;
  /** Runs `undo` after a while, and at the latest when the faults end. */
  undoAfter(ms: number, undo: () => unknown): void;
}

export interface Fault {
  name: string;
  weight: number;
  /** False when there was nothing to strike, such as a process that is already down. */
  strike(target: FaultTarget): Promise<boolean>;
}

/** These processes are not services. The console is among them because it is only a client of the API. */
const NOT_SERVICES = ["supervisor", "postgres", "nats", "console"];
/** Longer than a pass's lease, the relay's lock and a ledger intent's deadline. */
const LONG_FREEZE_MS = 32_000;

export async function serviceNames(running: RunningSite): Promise<string[]> {
  return Object.keys((await running.describe()).pids).filter((name) => !NOT_SERVICES.includes(name));
}

export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Picks a replica of the named process, or of any service. */
async function pidOf({ running, random }: FaultTarget, name?: string): Promise<number | undefined> {
  const pids = (await running.describe()).pids[name ?? random.pick(await serviceNames(running))] ?? [];
  return pids[random.between(0, 1) % pids.length];
}

function signalling(sent: NodeJS.Signals, name?: string): Fault["strike"] {
  return async (target) => {
    const pid = await pidOf(target, name);
    return pid !== undefined && signal(pid, sent);
  };
}

function freezing(leastMs: number, mostMs: number, name?: string): Fault["strike"] {
  return async (target) => {
    const pid = await pidOf(target, name);
    if (pid === undefined || !signal(pid, "SIGSTOP")) return false;
    target.undoAfter(target.random.between(leastMs, mostMs), () => signal(pid, "SIGCONT"));
    return true;
  };
}

async function cutDatabaseConnections({ running, random }: FaultTarget): Promise<boolean> {
  const service = random.pick(await serviceNames(running));
  const client = new pg.Client({ connectionString: (await running.describe()).database });
  client.on("error", () => {});
  try {
    await client.connect();
    const cut = "select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1";
    return (await client.query(cut, [`signalbox ${service}`])).rows.length > 0;
  } catch {
    return false;
  } finally {
    await client.end();
  }
}

type Injection = Parameters<SimulatorClient["injectFault"]>[0];

/** Injects a fault that waits in the simulator for the next call or job that it matches. */
function once(...choices: Injection[]): Fault["strike"] {
  return async ({ simulator, random }) => {
    await simulator.injectFault({ times: 1, ...random.pick(choices) });
    return true;
  };
}

function forAWhile(kind: FaultKind, mostMs: number): Fault["strike"] {
  return async ({ simulator, random, undoAfter }) => {
    await simulator.injectFault({ kind });
    undoAfter(random.between(200, mostMs), () => simulator.clearFaults({ kind }));
    return true;
  };
}

/** Calls that must never be repeated are chosen more often, because they matter most. */
const losing = (kind: FaultKind): Injection[] => [
  { kind },
  ...[JobKind.FIRMWARE, JobKind.IMAGE, JobKind.FACTORY_RESET].map((jobKind) => ({ kind, jobKind })),
];

/** The simulator puts every password of the request in its place. */
const ECHO = "simulated failure with {passwords}";

const PASSWORD_JOB_FAULTS: Injection[] = [
  { kind: FaultKind.REQUEST_LOST },
  { kind: FaultKind.REPLY_LOST },
  { kind: FaultKind.JOB_FAILS, message: ECHO },
  { kind: FaultKind.JOB_FAILS_LATE, message: ECHO },
].map((fault) => ({ ...fault, jobKind: JobKind.PASSWORD }));

const BMC_PASSWORD_FAULTS: Injection[] = [
  { kind: FaultKind.BMC_DROPS_CONNECTION, rpc: "Account.Password" },
  { kind: FaultKind.BMC_REPLY_CUT, rpc: "Account.Password" },
  { kind: FaultKind.BMC_REFUSES_PASSWORD },
];

export const FAULTS: readonly Fault[] = [
  { name: "kill a service", weight: 24, strike: signalling("SIGKILL") },
  { name: "freeze a service", weight: 16, strike: freezing(200, 8_000) },
  { name: "freeze a service for long", weight: 2, strike: freezing(LONG_FREEZE_MS, LONG_FREEZE_MS) },
  { name: "crash PostgreSQL", weight: 2, strike: signalling("SIGQUIT", "postgres") },
  { name: "restart PostgreSQL", weight: 1, strike: signalling("SIGINT", "postgres") },
  { name: "cut database connections", weight: 12, strike: cutDatabaseConnections },
  { name: "kill NATS", weight: 3, strike: signalling("SIGKILL", "nats") },
  { name: "freeze NATS", weight: 2, strike: freezing(200, 6_000, "nats") },
  { name: "restart RMS", weight: 3, strike: once({ kind: FaultKind.RMS_RESTART, times: 0 }) },
  { name: "cut RMS's connections", weight: 5, strike: forAWhile(FaultKind.RMS_DOWN, 1_500) },
  { name: "hold RMS's replies", weight: 5, strike: forAWhile(FaultKind.REPLY_HANGS, 3_000) },
  { name: "drop an RMS reply", weight: 10, strike: once(...losing(FaultKind.REPLY_LOST)) },
  { name: "drop an RMS request", weight: 4, strike: once(...losing(FaultKind.REQUEST_LOST)) },
  { name: "fail a job", weight: 4, strike: once({ kind: FaultKind.JOB_FAILS, message: ECHO }) },
  { name: "drop or fail a password job", weight: 5, strike: once(...PASSWORD_JOB_FAULTS) },
  { name: "cut the BMCs' connections", weight: 3, strike: forAWhile(FaultKind.BMC_DOWN, 1_500) },
  { name: "drop a BMC reply", weight: 4, strike: once({ kind: FaultKind.BMC_REPLY_CUT }) },
  { name: "drop or refuse a BMC's password", weight: 5, strike: once(...BMC_PASSWORD_FAULTS) },
];

export interface Injector extends AsyncDisposable {
  /** Resolves once one fault has been injected. */
  injectOne(): Promise<void>;
  /** How many of each, by name. */
  injected: Record<string, number>;
  /** How many of those still waited in the simulator at disposal, and so never struck. */
  unspent(): number;
}

/** Disposal thaws what is frozen, and takes back the simulator's faults. */
export function startInjector(site: Omit<FaultTarget, "undoAfter">, faults: readonly Fault[]): Injector {
  const ending = new AbortController();
  const undoing: Promise<unknown>[] = [];
  const undoAfter: FaultTarget["undoAfter"] = (ms, undo) =>
    void undoing.push(sleep(ms, undefined, { signal: ending.signal }).then(undo, undo));
  const injected: Record<string, number> = {};
  let unspent = 0;
  return {
    injected,
    unspent: () => unspent,
    async injectOne(): Promise<void> {
      let fault: Fault;
      do fault = site.random.weighted(faults);
      while (!(await fault.strike({ ...site, undoAfter })));
      injected[fault.name] = (injected[fault.name] ?? 0) + 1;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      ending.abort();
      await Promise.all(undoing);
      unspent = (await site.simulator.listFaults()).filter(({ fault, hits }) => hits < (fault?.times ?? 0)).length;
      await site.simulator.clearFaults();
    },
  };
}
