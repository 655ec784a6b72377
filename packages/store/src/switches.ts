// Writes to switch records from outside their controller. Each bumps the revision and wakes the switch.
import {
  formatVersion,
  type NewSwitch,
  newSwitchRecord,
  nextVersion,
  type SwitchRecord,
  switchConditionsEvent,
  switchRemovedEvent,
  switchStateEvent,
  unreachability,
} from "@signalbox/model";
import { eq, sql } from "drizzle-orm";
import { endAdoptions } from "./adoptions.ts";
import { forgetAttention } from "./attention/published.ts";
import { anyOf, EDITED, insertRows, later, nowMicros, updateRows } from "./bulk.ts";
import { endRotationClaims, keepRacksOfCalls } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { scheduleRediscovery } from "./explorations.ts";
import { closeHealthHistories } from "./health-history.ts";
import { appendHistory, closeHistories } from "./history.ts";
import { forgetIdentities } from "./identities.ts";
import { endTopics } from "./last-events.ts";
import { advanceOperations } from "./operations.ts";
import { enqueue, type OutboxMessage, switchEvent, wakeUp } from "./outbox.ts";
import { requestPlacements } from "./placements.ts";
import { noteDepartures } from "./rack-departures.ts";
import { ensureRacks, wakeRacks } from "./racks.ts";
import { rememberRemoved } from "./removed-switches.ts";
import { deleteResources, requestMatching, wakeResourcesOf } from "./resources.ts";
import { forgetRotations } from "./rotation.ts";
import { explorations, siteOutbox, switches, switchHistory } from "./schema/site.ts";
import { publishSwitchDetails } from "./switch-details.ts";

export type SwitchEdit = Pick<SwitchRecord, "id"> & Partial<SwitchRecord>;

/** Every edit must set the same columns. One that holds only an id just wakes its switch. */
export async function editSwitches(tx: Queryable, edits: readonly SwitchEdit[]): Promise<void> {
  if (edits.length === 0) return;
  const ids = edits.map(({ id }) => id);
  await updateRows(tx, switches, "id", edits, EDITED);
  await enqueue(
    tx,
    siteOutbox,
    ids.map((id) => wakeUp("switch", id)),
  );
}

/** Returns the ids that were created: one that is taken is left alone (S01). */
export async function createSwitches(tx: Queryable, found: readonly NewSwitch[]): Promise<Set<string>> {
  if (found.length === 0) return new Set();
  const now = await nowMicros(tx);
  const records = found.map((identity) => ({ ...newSwitchRecord(identity, now), dueAt: later(now, 0) }));
  const inserted = await insertRows<typeof switches, { id: string }>(
    tx,
    switches,
    records,
    sql`on conflict do nothing returning id`,
  );
  const ids = new Set(inserted.map(({ id }) => id));
  const created = records.filter(({ id }) => ids.has(id));
  await appendHistory(tx, created);
  await requestMatching(
    tx,
    created.map(({ bmcMac }) => bmcMac),
  );
  await enqueue(
    tx,
    siteOutbox,
    created.flatMap((record) => [switchEvent(switchStateEvent(record, null)), wakeUp("switch", record.id)]),
  );
  await ensureRacks(
    tx,
    created.map(({ rackId }) => rackId),
  );
  return ids;
}

/** Removes records that the caller has locked. Their history stays, and their open operations fail. */
export async function removeSwitches(tx: Queryable, records: readonly SwitchRecord[]): Promise<void> {
  if (records.length === 0) return;
  const now = await nowMicros(tx);
  const ids = records.map(({ id }) => id);
  await rememberRemoved(tx, ids);
  await publishSwitchDetails(tx, ids, "removed");
  await noteDepartures(tx, ids);
  await tx.delete(switches).where(anyOf(switches.id, ids));
  await forgetAttention(tx, "switch", ids);
  await endTopics(
    tx,
    records.map(({ id, name, rackId }) => ({ switch_id: id, switch_name: name, rack_id: rackId })),
  );
  await closeHistories(tx, switchHistory.switchId, ids);
  await closeHealthHistories(tx, "switch", ids);
  await wakeRacks(
    tx,
    records.map(({ rackId }) => rackId),
  );
  const bmcMacs = records.flatMap(({ bmcMac }) => bmcMac ?? []);
  await scheduleRediscovery(tx, bmcMacs);
  await endAdoptions(tx, records);
  await forgetIdentities(tx, bmcMacs);
  await forgetRotations(tx, bmcMacs);
  await deleteResources(tx, { bmcMacs });
  await requestMatching(tx, bmcMacs);
  await advanceOperations(
    tx,
    records.flatMap(({ id }) =>
      (["maintenance", "resume", "decommission"] as const).map((slot) => ({
        target: id,
        slot,
        state: "failed" as const,
        code: "removed" as const,
        message: "the switch was removed; a call that had been sent for this operation may still take effect",
      })),
    ),
  );
  await endRotationClaims(tx, bmcMacs);
  await keepRacksOfCalls(tx, records);
  await enqueue(
    tx,
    siteOutbox,
    records.map((record) => switchEvent(switchRemovedEvent(record, nextVersion(record.stateVersion, now)))),
  );
}

/** For switches that the caller has locked. */
export async function conditionsEvents(tx: Queryable, ids: readonly string[]): Promise<OutboxMessage[]> {
  return (await readConditions(tx, ids, await nowMicros(tx))).map(({ event }) => event);
}

async function readConditions(
  tx: Queryable,
  ids: readonly string[],
  now: number,
): Promise<(Pick<SwitchRecord, "id" | "bmcMac" | "rackId"> & { reachable: boolean | null; event: OutboxMessage })[]> {
  const { id, name, bmcMac, rackId, pause, revision, conditionTimes } = switches;
  const { reachable, problem, powerState } = explorations;
  const rows = await tx
    .select({ id, name, bmcMac, rackId, pause, revision, conditionTimes, reachable, problem, powerState })
    .from(switches)
    .leftJoin(explorations, eq(explorations.bmcMac, bmcMac))
    .where(anyOf(id, ids));
  return rows.map((row) => ({
    ...row,
    event: switchEvent(switchConditionsEvent(row, unreachability(row), formatVersion(row.revision, now))),
  }));
}

/**
 * Publishes the conditions as they stand in this transaction, which must have edited these switches. `flipped` is
 * what has just become true or false.
 */
export async function publishConditions(
  tx: Queryable,
  ids: readonly string[],
  flipped?: "paused" | "reachable",
): Promise<void> {
  if (ids.length === 0) return;
  const now = await nowMicros(tx);
  const { id, conditionTimes } = switches;
  if (flipped) {
    const times = sql`${conditionTimes} || ${JSON.stringify({ [flipped]: now })}::jsonb`;
    await tx.update(switches).set({ conditionTimes: times }).where(anyOf(id, ids));
  }
  const rows = await readConditions(tx, ids, now);
  await enqueue(
    tx,
    siteOutbox,
    rows.map(({ event }) => event),
  );
  // A tray that answers again may have been pulled, and put back in another slot.
  if (flipped === "reachable")
    await requestPlacements(
      tx,
      rows.flatMap((row) => (row.reachable ? row.id : [])),
    );
  await wakeResourcesOf(
    tx,
    rows.map((row) => row.bmcMac),
  );
  await wakeRacks(
    tx,
    rows.map((row) => row.rackId),
  );
}
