// Makes a bare TCP connection to each Ready switch's NVOS, and to a primary's NMX-T (H26).
import { metrics } from "@opentelemetry/api";
import {
  type Claim,
  claimOn,
  isFlash,
  MAX_PROBE_INTERVAL_MS,
  type NewReport,
  OWN_SOURCES,
  POWER_ACTIONS,
  withoutSource,
} from "@signalbox/model";
import { nvuePort, type PortState, probePort } from "@signalbox/nvue";
import { type Change, startReconciler } from "@signalbox/reconciler";
import { repeat, type ServiceContext } from "@signalbox/service";
import type { Address, Settings } from "@signalbox/service/settings";
import {
  ADDRESSES,
  anyOf,
  confirmProbes,
  type Database,
  editHealth,
  inTransaction,
  later,
  NOW_MICROS,
  readClaims,
  recordProbes,
  selectByKeys,
  timersOf,
} from "@signalbox/store";
import {
  claims,
  expectedSwitches,
  explorations,
  identities,
  portProbes,
  racks,
  switches,
  switchHealth,
} from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";
import { createLastRestart, IS_OFF, IS_PAUSED, reportFrom } from "../facts.ts";
import { dueTogether } from "../grid.ts";
import { decide, type Policy, type PortCalls, type PortFacts, type PortPatch } from "./decide.ts";

const SOURCE = OWN_SOURCES.reachability;
const ENLIST_EVERY_MS = 30_000;
const WARN_EVERY_MS = 60_000;

export function policyOf(settings: Settings): Policy {
  const own = settings.nvlink_config.switch_reachability;
  const { health } = settings.signalbox;
  return {
    isEnabled: own.enabled ?? settings.component_manager?.nv_switch_backend !== "mock",
    expectsEveryPort: own.enabled === true,
    intervalMs: Math.min(own.run_interval ?? health.interval, MAX_PROBE_INTERVAL_MS),
    bootMs: health.boot_time,
    alertAfter: own.unreachable_alert_after,
    nvosPort: own.nvos_port ?? nvuePort(settings),
    nmxtPort: own.nmx_t_port,
  };
}

/** Only what a probe needs, since a whole record costs more to load than the probe does to make. */
const selectFacts = selectByKeys((db, keys) =>
  db
    .select({
      id: portProbes.id,
      ports: portProbes.ports,
      nvosIp: sql<string | null>`case when ${identities.nvosDoubt} is null
        and ${identities.addressDoubt}->>'port' is distinct from 'nvos' then ${ADDRESSES.nvosIp} end`,
      isPrimary: switches.isPrimary,
      isKnown: sql<boolean>`${identities.nvosSerial} is not null`,
      state: sql<string>`${switches.state}->>'state'`,
      isAbsent: sql<boolean>`${IS_PAUSED} or ${switches.deleted} is not null`,
      isOff: IS_OFF,
      claimedMac: sql<string | null>`case when ${claims.holderId} is not null then ${claims.bmcMac} end`,
      report: reportFrom(SOURCE),
      micros: NOW_MICROS,
    })
    .from(portProbes)
    .innerJoin(switches, eq(switches.id, portProbes.id))
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .leftJoin(identities, eq(identities.bmcMac, switches.bmcMac))
    .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
    .leftJoin(claims, eq(claims.bmcMac, switches.bmcMac))
    .leftJoin(racks, eq(racks.id, switches.rackId))
    .leftJoin(switchHealth, eq(switchHealth.id, switches.id))
    .where(anyOf(portProbes.id, keys)),
);

type Row = Awaited<ReturnType<typeof selectFacts>>[number];

function activityOf({ state, isAbsent, isOff }: Row, claim: Claim | null): PortFacts["activity"] {
  if (isOff) return "off";
  if (isAbsent || state === "decommissioning") return "absent";
  const action = claim?.call?.action ?? "";
  if (isFlash(action) || POWER_ACTIONS.some((one) => one === action)) return "restarting";
  // A rotation and a write of configuration are tried again and again while NVOS is dead, and must not hide that.
  if (claim?.holder.kind === "rotation") return "running";
  return state === "ready" && (!claim || claim.holder.kind === "configuration") ? "running" : "busy";
}

async function load(db: Database, ids: string[]): Promise<(PortFacts | undefined)[]> {
  const rows = await selectFacts(db, ids);
  const claimed = rows.flatMap(({ claimedMac }) => claimedMac ?? []);
  const held = claimed.length > 0 ? await readClaims(db, claimed) : undefined;
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => {
    const row = byId.get(id);
    if (!row) return undefined;
    const claim = held ? claimOn(held, row.claimedMac).claim : null;
    return { ...row, activity: activityOf(row, claim), now: later(row.micros, 0) };
  });
}

async function commit(db: Database, changes: Change<PortFacts, never, PortPatch>[]): Promise<"committed"[]> {
  const idsWith = (report: PortPatch["report"]): string[] =>
    changes.flatMap(({ facts, patch }) => (patch?.report === report ? facts.id : []));
  const found = new Map<string, NewReport[]>();
  for (const { facts, patch } of changes) if (typeof patch?.report === "object") found.set(facts.id, [patch.report]);
  const withdrawn = idsWith("withdraw");
  if (found.size > 0) await inTransaction(db, (tx) => recordProbes(tx, found));
  if (withdrawn.length > 0)
    await inTransaction(db, (tx) => editHealth(tx, "switch", withdrawn, (all) => withoutSource(all, SOURCE)));
  await confirmProbes(db, idsWith("confirm"), [SOURCE]);

  const given = changes.map(({ facts, patch, dueInMs }) => ({
    key: facts.id,
    fresh: patch?.ports,
    down: patch?.isDown,
    ms: dueInMs,
  }));
  const ids = given.map(({ key }) => key);
  await db.execute(sql`
    update ${portProbes} set ports = coalesce(fresh, ports), down_at = case when down then now() else down_at end,
      due_at = ${dueTogether(sql`ms`)}
    from json_to_recordset(${JSON.stringify(given)}) as given(key text, fresh jsonb, down boolean, ms float8)
    where id = key and ${anyOf(portProbes.id, ids)}`);
  const removed = changes.flatMap(({ facts, to }) => (to === "removed" ? facts.id : []));
  if (removed.length > 0) await db.delete(portProbes).where(anyOf(portProbes.id, removed));
  return changes.map(() => "committed");
}

/** Bring-up pays nothing for this. The first probes are spread out, and so are all that follow. */
async function enlist(db: Database, spreadMs: number): Promise<void> {
  await db.execute(sql`
    insert into ${portProbes} (id, due_at)
    select id, ${dueTogether(sql`ms`)} from (
      select id, random() * ${spreadMs} as ms from ${switches} as own
      where not exists (select from ${portProbes} where ${portProbes.id} = own.id) and state->>'state' = 'ready'
      for key share skip locked) as fresh
    on conflict do nothing`);
}

export function startPortMonitor(context: ServiceContext): void {
  const { db, log, settings, onStop } = context;
  const policy = policyOf(settings);
  const { probe_timeout, max_concurrent_switches } = settings.nvlink_config.switch_reachability;
  const probes = metrics.getMeter("component-manager").createCounter("signalbox_port_probes", {
    description: "TCP probes of NVOS and NMX-T, by what they found",
  });
  let warnedAt = Number.NEGATIVE_INFINITY;

  async function probe(address: Address): Promise<PortState> {
    const state = await probePort(address, settings.signalbox.nvue.proxy, probe_timeout);
    probes.add(1, { result: state.kind });
    if (state.kind === "unknown" && performance.now() - warnedAt > WARN_EVERY_MS) {
      warnedAt = performance.now();
      log.warn({ address }, `cannot tell whether switches answer: ${state.why}`);
    }
    return state;
  }

  const loop = startReconciler<PortFacts, PortPatch, PortCalls>(
    {
      kind: "reachability",
      atOnce: max_concurrent_switches,
      timers: timersOf(db, portProbes, portProbes.id),
      load: (ids) => load(db, ids),
      decide: (facts) => decide(facts, policy),
      calls: { probe: (addresses) => Promise.all(addresses.map(probe)), lastRestart: createLastRestart(db) },
      commit: (changes) => commit(db, changes),
    },
    { log, sweepMs: Math.min(2_000, policy.intervalMs) },
  );
  onStop(loop.stop);
  const pauseMs = Math.min(ENLIST_EVERY_MS, policy.intervalMs / 3);
  if (policy.isEnabled)
    repeat(context, "list the switches to probe", pauseMs, () => enlist(db, policy.intervalMs - pauseMs));
}
