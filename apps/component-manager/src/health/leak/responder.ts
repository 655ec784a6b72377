// With `on_leak = "power-off"`, gives each leaking tray one emergency power-off (X39).
import type { DirectOperations, Dispatched } from "@signalbox/api";
import { createBatcher } from "@signalbox/batch";
import { OWN_SOURCES, withoutSource } from "@signalbox/model";
import { type Change, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  anyOf,
  confirmProbes,
  type Database,
  editHealth,
  findEndpoints,
  inTransaction,
  later,
  NOW_MICROS,
  type Queryable,
  recordProbes,
  requestExplorations,
  timersOf,
} from "@signalbox/store";
import { explorations, leakPowerOffs, operations, switches, switchHealth } from "@signalbox/store/site";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Backend } from "../../backends/backend.ts";
import { POWER_OFF } from "../../direct/emergency.ts";
import { decide, type LeakCalls, type LeakFacts, type LeakPatch, ORPHANED, type Policy } from "./decide.ts";
import { closeAuditEntry, openAuditEntry, powerOffReport, REQUEST, recordFailure } from "./records.ts";

const SWEEP_MS = 1_000;
const RECHECK_MS = 2_000;
const REST_MS = 30_000;
const SETTLE_MS = 10_000;
/** Beyond the backend's own limit: for the vault before it, and the records after. */
const SEND_MARGIN_MS = 10_000;

const GONE: Dispatched = { outcome: "incomplete", message: "the switch is no longer in the inventory" };

type LeakChange = Change<LeakFacts, never, LeakPatch>;

const LAST_ATTEMPT: SQL = sql`(
  select max(requested_at) from ${operations} as sent where target = ${leakPowerOffs.id} and requester = ${REQUEST.requester})`;

/** A power-on from before the attempt does not explain why the tray is on after it. */
const IS_SETTLED: SQL<boolean> = sql`exists (
  select from ${operations} as asked where target = ${leakPowerOffs.id} and requested_at > ${leakPowerOffs.leakSince} and (
    kind in ('power-off', 'graceful-shutdown') and asked.state = 'succeeded'
    or kind = 'power-on' and asked.state in ('running', 'succeeded') and ${leakPowerOffs.state} = 'unsure'
      and (requested_at < ${LAST_ATTEMPT}) is not true))`;

async function load(db: Database, ids: string[]): Promise<(LeakFacts | undefined)[]> {
  const rows = await db
    .select({
      stored: leakPowerOffs,
      bmcMac: switches.bmcMac,
      isLeaking: sql<boolean>`${switchHealth.leakSince} is not distinct from ${leakPowerOffs.leakSince}`,
      isSettled: IS_SETTLED,
      state: explorations.powerState,
      at: explorations.observedAt,
      micros: NOW_MICROS,
    })
    .from(leakPowerOffs)
    .innerJoin(switches, eq(switches.id, leakPowerOffs.id))
    .leftJoin(switchHealth, eq(switchHealth.id, switches.id))
    .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
    .where(anyOf(leakPowerOffs.id, ids));
  const found = new Map(
    rows.map(({ stored, state, at, micros, ...rest }) => [
      stored.id,
      { ...stored, ...rest, power: at && { state, at }, now: later(micros, 0) },
    ]),
  );
  return ids.map((id) => found.get(id));
}

/** A leak that began after the last one ended is owed a power-off of its own. */
async function enlist(db: Database): Promise<void> {
  await db.execute(sql`
    insert into ${leakPowerOffs} as own (id, leak_since, due_at)
    select id, leak_since, now() from ${switchHealth} as health
    where coalesce(alert_since, leak_since) is not null and leak_since is not null and not exists (
      select from ${leakPowerOffs} as known
      where known.id = health.id and (known.leak_since = health.leak_since or known.state = 'sending'))
    order by id
    on conflict (id) do update set leak_since = excluded.leak_since, revision = own.revision + 1, state = 'owed',
      tried_at = null, failures = 0, problem = null, due_at = now()
    where own.leak_since <> excluded.leak_since and own.state <> 'sending'`);
}

const atRevision = (id: string, revision: number): SQL | undefined =>
  and(eq(leakPowerOffs.id, id), eq(leakPowerOffs.revision, revision));

async function recordChange(tx: Queryable, facts: LeakFacts, patch: LeakPatch): Promise<void> {
  await recordProbes(tx, new Map([[facts.id, [powerOffReport(patch)]]]));
  if (patch.refusal) {
    const operationId = await recordFailure(tx, facts, patch.refusal);
    await closeAuditEntry(tx, await openAuditEntry(tx, facts), { answer: patch.refusal, operationId });
  }
  if (patch.attempt === "orphaned") {
    await recordFailure(tx, facts, { outcome: "unknown", message: ORPHANED }, facts.triedAt ?? facts.now);
    await requestExplorations(tx, facts.bmcMac ? [facts.bmcMac] : [], "power");
  }
}

/** Leaks are few, so each has a transaction of its own, and none waits for another's locks. */
async function commit(tx: Queryable, { facts, patch, to, dueInMs }: LeakChange): Promise<"committed" | "stale"> {
  const { id } = facts;
  // A removal locks the switch first too.
  await tx.select({ id: switches.id }).from(switches).where(eq(switches.id, id)).for("key share");
  const revision = facts.revision + (patch?.attempt === "made" ? 1 : 0);
  const { state, failures, problem, attempt } = patch ?? {};
  const written = await tx
    .update(leakPowerOffs)
    .set({
      state,
      failures,
      problem,
      revision: revision + (patch ? 1 : 0),
      triedAt: attempt ? sql`now()` : undefined,
      dueAt: sql`now() + ${dueInMs ?? 0} * interval '1 millisecond'`,
    })
    .where(atRevision(id, revision))
    .returning({ id: leakPowerOffs.id });
  if (written.length === 0) return "stale";
  if (patch) await recordChange(tx, facts, patch);
  else await confirmProbes(tx, [id], [OWN_SOURCES.leakPowerOff]);
  if (to === "removed") {
    await tx.delete(leakPowerOffs).where(eq(leakPowerOffs.id, id));
    await editHealth(tx, "switch", [id], (reports) => withoutSource(reports, OWN_SOURCES.leakPowerOff));
  }
  return "committed";
}

/** It also runs without the policy, to clear up after leaks that were answered under it. */
export function startLeakPowerOffs(
  { db, log, settings, onStop }: ServiceContext,
  backend: Backend,
  direct: DirectOperations,
): void {
  const { health } = settings.signalbox;
  const policy: Policy = {
    isWanted: health.on_leak === "power-off",
    sendMs: backend.deadlineMs(POWER_OFF, 1) + SEND_MARGIN_MS,
    settleMs: Math.min(SETTLE_MS, health.interval),
    recheckMs: Math.min(RECHECK_MS, health.interval),
    restMs: Math.min(REST_MS, health.interval),
  };
  const endpointOf = createBatcher({
    maxSize: 250,
    run: (ids: string[]) => findEndpoints(db, ids).then((found) => ids.map((id) => found.get(id))),
  });

  /** Gives the audit entry, unless somebody else has changed the row. */
  async function begin(tx: Queryable, facts: LeakFacts): Promise<bigint | undefined> {
    const begun = await tx
      .update(leakPowerOffs)
      .set({ state: "sending", revision: facts.revision + 1, triedAt: sql`now()` })
      .where(atRevision(facts.id, facts.revision))
      .returning({ id: leakPowerOffs.id });
    return begun.length > 0 ? openAuditEntry(tx, facts) : undefined;
  }

  const calls: LeakCalls = {
    async check({ id }) {
      const endpoint = await endpointOf(id);
      return endpoint ? direct.check(endpoint, REQUEST) : GONE;
    },
    async send(facts) {
      const endpoint = await endpointOf(facts.id);
      const entry = endpoint && (await inTransaction(db, (tx) => begin(tx, facts)));
      if (!endpoint || entry === undefined) return undefined;
      const result = await direct.start(endpoint, REQUEST);
      await closeAuditEntry(db, entry, result).catch((err: unknown) =>
        log.error({ err }, "cannot write to the audit record"),
      );
      return result.answer;
    },
  };

  const timers = timersOf(db, leakPowerOffs, leakPowerOffs.id);
  const loop = startReconciler<LeakFacts, LeakPatch, LeakCalls>(
    {
      kind: "leak",
      timers: {
        ...timers,
        async claim(limit, leaseMs) {
          if (policy.isWanted) await enlist(db);
          return timers.claim(limit, leaseMs);
        },
      },
      load: (ids) => load(db, ids),
      decide: (facts) => decide(facts, policy),
      calls,
      commit: (changes) =>
        Promise.all(
          changes.map((change) => inTransaction(db, (tx) => commit(tx, change)).catch((error: Error) => error)),
        ),
    },
    { log, sweepMs: policy.isWanted ? Math.min(SWEEP_MS, health.interval) : REST_MS },
  );
  onStop(loop.stop);
}
