// Reads each switch's NVOS in the background: its serial number (X34), its leak sensors (H20) and its parts (H25).
// The explorer does the same for BMCs, but is given no NVOS login.
import type { Vault } from "@signalbox/bus";
import {
  adoptionRefusal,
  claimOn,
  isLeakAlert,
  type NewReport,
  nvosLoginPath,
  OWN_SOURCES,
  REFUSED_AT_ADOPTION,
} from "@signalbox/model";
import { type NvueClient, readLeakage, readStatus, SwitchFault } from "@signalbox/nvue";
import { type Change, LEASE_MS, startReconciler } from "@signalbox/reconciler";
import { repeat, type ServiceContext } from "@signalbox/service";
import {
  anyOf,
  type Database,
  editHealth,
  findEndpoints,
  fromNow,
  inTransaction,
  judgeSharing,
  later,
  lockAddresses,
  NOW_MICROS,
  readClaims,
  readIdentities,
  recordProbes,
  selectByKeys,
  timersOf,
} from "@signalbox/store";
import {
  explorations,
  identities,
  nvosStatuses,
  portProbes,
  racks,
  switches,
  switchHealth,
} from "@signalbox/store/site";
import { reportGauges } from "@signalbox/telemetry";
import { eq, sql } from "drizzle-orm";
import { BMC_SEES_DRY, createLastRestart, IS_OFF, IS_PAUSED, reportFrom } from "../health/facts.ts";
import { nvosGauges } from "../health/gauges.ts";
import { dueTogether } from "../health/grid.ts";
import { withoutStaleAlerts } from "../health/nvue-leaks.ts";
import { NVOS_PROBE } from "../health/ports/decide.ts";
import type { IdentityReader } from "./reader.ts";
import {
  decide,
  type Pace,
  type Reading,
  type Wanted,
  type WatchCalls,
  type Watched,
  type WatchPatch,
} from "./schedule.ts";

/** A reading costs a TLS handshake and a login, so there is one for this many of the BMC. */
const EXPLORER_INTERVALS = 12;
/** The eight requests for the parts get this many times the limit of one. */
const STATUS_TIMEOUTS = 3;
/** Between the first full readings of switches that became Ready together. It is the usual rate of 10,000 switches. */
const FIRST_STATUS_GAP_MS = 360;

type WatchChange = Change<Watched, never, WatchPatch>;

const selectHealth = selectByKeys((db, keys) =>
  db
    .select({
      bmcMac: switches.bmcMac,
      isOff: IS_OFF,
      isPaused: IS_PAUSED,
      bmcSeesDry: BMC_SEES_DRY,
      isPortClosed: sql<boolean>`coalesce(${portProbes.ports} -> ${NVOS_PROBE}::text ? 'failing', false)`,
      nvueLeaks: reportFrom(OWN_SOURCES.nvueLeaks),
      bmcLeaks: reportFrom(OWN_SOURCES.bmcLeaks),
      micros: NOW_MICROS,
    })
    .from(switches)
    .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
    .leftJoin(racks, eq(racks.id, switches.rackId))
    .leftJoin(switchHealth, eq(switchHealth.id, switches.id))
    .leftJoin(portProbes, eq(portProbes.id, switches.id))
    .where(anyOf(switches.bmcMac, keys)),
);

async function load(db: Database, bmcMacs: string[]): Promise<(Watched | undefined)[]> {
  const [endpoints, known, claims, rows] = await Promise.all([
    findEndpoints(db, bmcMacs),
    readIdentities(db, bmcMacs),
    readClaims(db, bmcMacs),
    selectHealth(db, bmcMacs),
  ]);
  const health = new Map(rows.map((row) => [row.bmcMac, { ...row, now: later(row.micros, 0) }]));
  return bmcMacs.map((mac) => {
    const [endpoint, identity] = [endpoints.get(mac), known.get(mac)];
    const isClaimed = claimOn(claims, mac).claim !== null;
    return endpoint && identity && { ...endpoint, identity, isClaimed, health: health.get(mac) };
  });
}

async function storeReadings(db: Database, changes: WatchChange[]): Promise<void> {
  const read = changes.flatMap(({ facts: { record }, patch }) => (record && patch ? { ...patch, id: record.id } : []));
  const found = new Map<string, NewReport[]>();
  for (const { id, leakage } of read) if (typeof leakage === "object") found.set(id, [leakage]);
  if (found.size > 0) await inTransaction(db, (tx) => recordProbes(tx, found));
  const stale = read.flatMap(({ id, leakage }) => (leakage === "stale" ? id : []));
  if (stale.length > 0)
    await inTransaction(db, (tx) => editHealth(tx, "switch", stale, (all, _id, now) => withoutStaleAlerts(all, now)));
  const statuses = read.flatMap(({ id, status }) => (status ? { id, ...status } : []));
  if (statuses.length === 0) return;
  await db.execute(sql`
    insert into ${nvosStatuses} (id, counts, details, read_at)
    select id, counts, details, now()
    from json_to_recordset(${JSON.stringify(statuses)}) as given(id text, counts jsonb, details jsonb)
    where exists (select from ${switches} where ${switches.id} = given.id for key share)
    on conflict (id) do update set counts = excluded.counts, details = excluded.details, read_at = excluded.read_at`);
}

/** Each call gives the time until one more switch's first full reading. */
function firstStatusTurns({ oftenMs, seldomMs }: Pace): () => number {
  let lastAt = 0;
  return () => {
    const now = performance.now();
    lastAt = Math.max(lastAt + FIRST_STATUS_GAP_MS, now + oftenMs);
    return (lastAt - now) % seldomMs;
  };
}

/**
 * A timer that somebody has made due meanwhile stays due, so the switch is read again. The renewal of a lease hides
 * that, so a request for a reading is also told by the `status_due_at` that it has set.
 */
async function commit(db: Database, changes: WatchChange[], nextTurn: () => number): Promise<"committed"[]> {
  await storeReadings(db, changes);
  const given = changes.map(({ facts, patch = {}, dueInMs }) => {
    const status = patch.statusInMs === "first" ? nextTurn() : patch.statusInMs;
    const ms = dueInMs === null ? null : Math.min(dueInMs, status ?? dueInMs);
    const { bmcMac: mac, statusDueAt: loaded } = facts.identity;
    return { mac, loaded, failed: patch.failures, refused: patch.isLoginRefused, ms, status };
  });
  const macs = given.map(({ mac }) => mac);
  await db.execute(sql`
    update ${identities} set failures = coalesce(failed, failures), is_login_refused = coalesce(refused, is_login_refused),
      due_at = ${dueTogether(sql`ms`)}, status_due_at = coalesce(${dueTogether(sql`status`)}, status_due_at)
    from json_to_recordset(${JSON.stringify(given)})
      as given(mac text, loaded timestamptz, failed integer, refused boolean, ms float8, status float8)
    where bmc_mac = mac and ${anyOf(identities.bmcMac, macs)} and due_at > now()
      and (status_due_at is null or abs(extract(epoch from status_due_at - loaded)) <= 0.001)`);
  // A lease can end without anybody reporting that.
  const sharing = changes.flatMap(({ facts: { identity } }) => (identity.addressDoubt ? identity.bmcMac : []));
  if (sharing.length > 0) await inTransaction(db, (tx) => lockAddresses(tx).then(() => judgeSharing(tx, sharing)));
  return changes.map(() => "committed");
}

/** Brings forward the readings of trays whose BMC has stopped watching for leaks, or has found one. */
async function hasten(db: Database, { oftenMs }: Pace): Promise<void> {
  await db.execute(sql`
    update ${identities} set due_at = now() where bmc_mac = any(array(
      select own.bmc_mac from ${identities} as own
      join ${switches} on ${switches.bmcMac} = own.bmc_mac
      left join ${explorations} on ${explorations.bmcMac} = own.bmc_mac
      left join ${switchHealth} on ${switchHealth.id} = ${switches.id}
      where own.due_at > ${fromNow(oftenMs + LEASE_MS)} and not is_login_refused
        and (nvos_serial is not null or status_due_at is not null) and not ${BMC_SEES_DRY}
      for no key update of own skip locked))`);
}

async function readHealth(client: NvueClient, { health }: Watched, wanted: Wanted): Promise<Reading> {
  const reading: Reading = {};
  try {
    if (wanted.leakage) reading.leakage = (await readLeakage(client)) ?? null;
  } catch (error) {
    if (!(error instanceof SwitchFault)) throw error;
    reading.fault = error;
  }
  // Word of a new leak must not wait for eight more requests.
  const isNewLeak = reading.leakage?.alerts.some(isLeakAlert) && !health?.nvueLeaks?.alerts.some(isLeakAlert);
  if (wanted.status && !isNewLeak && reading.fault?.reason !== "LoginRefused")
    reading.status = await readStatus(client);
  return reading;
}

export function startNvosWatcher(context: ServiceContext, vault: Vault, reader: IdentityReader): void {
  const { db, log, settings, onStop } = context;
  const { explorer, nvue, health, metrics } = settings.signalbox;
  const pace = { oftenMs: health.interval, seldomMs: explorer.interval * EXPLORER_INTERVALS, bootMs: health.boot_time };
  const nextTurn = firstStatusTurns(pace);

  const read: WatchCalls["read"] = async ({ watched, wanted }) => {
    const { bmcMac, doubts, nvosSerial } = watched.identity;
    if (watched.record && adoptionRefusal(watched.record) && doubts.length === 0)
      return { fault: new SwitchFault("LoginRefused", REFUSED_AT_ADOPTION) };
    const login = await vault.read(nvosLoginPath(bmcMac));
    const signal = AbortSignal.timeout(nvue.timeout * (wanted.status ? 1 + STATUS_TIMEOUTS : 1));
    let reading: Reading = {};
    const { kind, fault } = await reader.readNvos(watched, login, signal, async (client) => {
      reading = await readHealth(client, watched, wanted);
    });
    if (fault) return { fault };
    // An NVOS that gives no serial number can be taken only at its address's word.
    return kind === "confirmed" || (nvosSerial === null && doubts.length === 0) ? reading : {};
  };

  const loop = startReconciler<Watched, WatchPatch, WatchCalls>(
    {
      kind: "identity",
      atOnce: 32,
      timers: timersOf(db, identities, identities.bmcMac),
      load: (bmcMacs) => load(db, bmcMacs),
      decide: (watched) => decide(watched, pace),
      deviceCalls: ["read"],
      calls: { read, lastRestart: createLastRestart(db) },
      commit: (changes) => commit(db, changes, nextTurn),
    },
    { log, sweepMs: Math.min(2_000, health.interval) },
  );
  onStop(loop.stop);
  repeat(context, "list the trays whose leaks NVUE has to watch", health.interval / 3, () => hasten(db, pace));
  onStop(reportGauges(() => nvosGauges(db, pace.seldomMs, metrics.per_object)));
}
