// Two replicas of every service at work, under faults; then the site settles, and the guarantees are checked.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, EventsLogin } from "@signalbox/client";
import { NVOS_FACTORY_LOGIN } from "@signalbox/model";
import type { SwitchState as Device } from "@signalbox/simulator";
import { merge, type SiteTable } from "@signalbox/testing";
import { type RunningSite, type SimulatedSite, simulatedSite, whereAre } from "@signalbox/testing/site";
import { type Report, rounded } from "../benchmark.ts";
import { historiesOf, readStream, startRecording } from "./events.ts";
import { type Fault, startInjector } from "./faults.ts";
import {
  disrupted,
  harmed,
  lockouts,
  lostPasswords,
  misdirected,
  repeatedCalls,
  type SeenEvent,
  type Snapshot,
  stranded,
  unpublished,
  withoutResult,
} from "./guarantees.ts";
import { seededRandom } from "./random.ts";
import { passwordChanges, startRotations, storedPasswords } from "./rotations.ts";
import { runScheduler } from "./scheduler.ts";
import { readSnapshot, settle } from "./settle.ts";
import { sharePasswords } from "./swapped-addresses.ts";
import { startWorkload } from "./workload.ts";

const JOB_MS = 700;
const GAP_MS = { least: 200, most: 1_400 };
/** The relay needs time to publish the last transitions, and a subscriber to find its server again. */
const CATCH_UP = { tries: 60, everyMs: 500 };
const SHOWN_VIOLATIONS = 25;

/** For a run that loses commits, in which fewer guarantees hold. */
export interface Losses {
  /** Runs before the site is settled. Gives the number of switches that it removed. */
  recover(site: SimulatedSite, client: Client): Promise<number>;
  /** Takes the place of the checks of A, B and C. */
  violations(seen: {
    snapshot: Snapshot;
    devices: Device[];
    repairs: Set<string>;
    histories: Map<string, string[]>;
    readers: Record<string, SeenEvent[]>;
  }): string[];
}

export interface FaultRun {
  seed: number;
  racks: number;
  count: number;
  faults: readonly Fault[];
  /** Nothing but graceful stops, so guarantee F must hold too. */
  isGraceful?: boolean;
  /** For a NATS of the caller's own. */
  nats?: { settings: SiteTable; subscriber: { url: string; user: string; password: string } };
  /** Merged into the site file. */
  overrides?: SiteTable;
  losses?: Losses;
  /** Operators ask for nothing but the import. */
  isQuiet?: boolean;
  /** Runs before the import. */
  prepare?(running: RunningSite, site: SimulatedSite): Promise<void>;
  /** Runs before each fault, with the number of those that came before. */
  before?(injected: number): Promise<void>;
}

export interface FaultReport extends Report {
  violations: string[];
}

const tally = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([name, count]) => `${name} ${count}`)
    .join(", ") || "none";

/** A tray's factory passwords are no secret. */
async function leakedPasswords(
  seen: Set<string>,
  site: SimulatedSite,
  running: RunningSite,
  events: EventsLogin,
): Promise<string[]> {
  const factory = [NVOS_FACTORY_LOGIN.password, ...site.inventory.switches.map(({ bmcPassword }) => bmcPassword)];
  const secrets = Object.fromEntries([...seen.difference(new Set(factory))].map((password) => [password, password]));
  const found = await whereAre(secrets, { site, running, events });
  return Object.entries(found).map(([password, places]) => `leak: the password ${password} is in ${places.join(", ")}`);
}

export async function runFaults({ seed, racks, count, faults, ...options }: FaultRun): Promise<FaultReport> {
  const signalbox = {
    dhcp: { prefixes: ["127.0.0.0/8"] },
    rack: { start_deadline: "1m" },
    rotation: { quarantine: "5s" },
    nats: options.nats?.settings ?? {},
  };
  await using site = await simulatedSite({
    racks,
    jobMs: JOB_MS,
    overrides: merge({ bmc_rotation_enabled: true, signalbox }, options.overrides ?? {}),
  });
  const { simulator } = site;
  const running = await site.up("--replicas", "2");
  const { client } = running;
  const { api, events } = await running.describe();
  const login = options.nats?.subscriber ?? events;
  await simulator.configure({ dhcpApi: api, maxJobRecords: 1_000_000 });
  await using recording = await startRecording(login);

  await sharePasswords(site);
  await options.prepare?.(running, site);

  const startedAt = performance.now();
  let struck = 0;
  const progress = (): number => struck / count;
  await using rotations = startRotations(client, simulator, { progress, isQuiet: options.isQuiet });
  const workload = startWorkload({
    site,
    client,
    random: seededRandom(`work ${seed}`),
    progress,
    isQuiet: options.isQuiet,
    isOrderly: options.isGraceful,
  });
  // A run that loses commits loses holds too.
  const isOver = (): boolean => struck >= count || Boolean(options.isQuiet || options.losses);
  const scheduling = runScheduler({ site, client, random: seededRandom(`jobs ${seed}`), workload, isOver });
  const random = seededRandom(`faults ${seed}`);
  const injector = startInjector({ running, simulator, random }, faults);
  try {
    await using _ = injector;
    for (; struck < count; struck++) {
      await options.before?.(struck);
      await sleep(random.between(GAP_MS.least, GAP_MS.most));
      await injector.injectOne();
    }
  } finally {
    struck = count;
    await Promise.all([workload.done, scheduling, rotations.published]);
  }
  const { jobs, refused } = await scheduling;

  const calmAt = performance.now();
  const expected = site.inventory.switches.length - ((await options.losses?.recover(site, client)) ?? 0);
  const { interventions, repairs, unexplained } = await settle(client, simulator, expected);
  const settleSeconds = rounded((performance.now() - calmAt) / 1000, 0);
  const snapshot = await readSnapshot(client);
  const histories = await historiesOf(client, snapshot);
  const newest = [...histories].map(([subject, versions]) => `${subject} ${versions.at(-1)}`);
  for (let tries = 0; tries < CATCH_UP.tries; tries++) {
    const seen = new Set(recording.events.map(({ subject, version }) => `${subject} ${version}`));
    if (newest.every((last) => seen.has(last))) break;
    await sleep(CATCH_UP.everyMs);
  }

  const devices = await simulator.listSwitches();
  const readers = { "the stream": await readStream(login), "the live subscriber": recording.events };
  const violations = [
    ...(options.losses?.violations({ snapshot, devices, repairs, histories, readers }) ?? [
      ...repeatedCalls(snapshot, devices, repairs),
      ...Object.entries(readers).flatMap(([reader, seen]) => unpublished(histories, seen, reader)),
      ...withoutResult(snapshot, workload.accepted),
    ]),
    ...lostPasswords(snapshot, devices, await storedPasswords(client, snapshot.switches)),
    ...lockouts(devices),
    ...(await leakedPasswords(await rotations.passwords(), site, running, login)),
    ...misdirected(devices),
    ...disrupted(jobs),
    ...unexplained,
    ...stranded(snapshot, expected),
    ...(options.isGraceful ? harmed(snapshot, recording.errors, interventions) : []),
  ];
  const operations = Object.fromEntries(
    [...Map.groupBy(snapshot.operations, ({ kind }) => kind)].map(([kind, all]) => [kind, all.length]),
  );
  const transitions = histories.values().reduce((sum, { length }) => sum + length, 0);
  const seconds = rounded((calmAt - startedAt) / 1000, 0);
  const { injected } = injector;
  const passwords = passwordChanges(devices);
  const struckInAll = count - injector.unspent();
  return {
    violations,
    failed: violations.length > 0,
    figures: {
      seed,
      switches: expected,
      faults: struckInAll,
      seconds,
      settleSeconds,
      transitions,
      injected,
      operations,
      holds: { given: jobs.length, refused },
      passwords,
      interventions,
      violations,
    },
    lines: [
      `  seed ${seed}: ${struckInAll} of ${count} faults struck in ${seconds} s, on ${expected} switches that made ${transitions} transitions`,
      `  faults: ${tally(injected)}`,
      `  operations: ${tally(operations)}`,
      `  holds: ${jobs.length} given, ${refused} refused or unanswered`,
      `  passwords sent: ${tally(passwords)}`,
      `  settled in ${settleSeconds} s; by an operator: ${tally(interventions)}`,
      `  ${violations.length} violations`,
      ...violations.slice(0, SHOWN_VIOLATIONS).map((violation) => `    ${violation}`),
    ],
  };
}
