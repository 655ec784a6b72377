// What the explorer writes, for many BMCs at a time.
import type { NewSwitch } from "@signalbox/model";
import { whyDown } from "@signalbox/paused";
import { BmcPasswordOutcome } from "@signalbox/proto/internal";
import {
  anyOf,
  changesFrom,
  commitAtRevision,
  createSwitches,
  type Database,
  type ExplorationRecord,
  editSwitches,
  insertRows,
  type LoadedRow,
  notePowerReadings,
  publishConditions,
  type Queryable,
  recordFirstPasswords,
  recordSightings,
  type Sighting,
  updateRows,
  wakeRacks,
  wakeResourcesOf,
} from "@signalbox/store";
import { explorations, interfaces, switches } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { commitDescriptions } from "./commit-descriptions.ts";
import { commitHealth, holdSwitches } from "./commit-health.ts";
import type { Description } from "./described.ts";
import type { HealthWrite } from "./health.ts";
import type { ExplorationSnapshot, Port } from "./load.ts";

export interface ExplorationWrite {
  before: ExplorationSnapshot;
  exploration: ExplorationRecord;
  sighting?: Sighting;
  health?: HealthWrite;
  create?: NewSwitch;
  /** Given if the BMC of the switch to be created has the target's password. */
  firstPassword?: BmcPasswordOutcome;
  /** What is written instead, if the id to be created belongs to the switch with this BMC MAC. */
  ifTaken?(bmcMac: string): ExplorationWrite;
  /** What the inventory now says of a switch that exists, where that differs from its record. */
  describe?: Description;
  /** Ports that are new or have changed. */
  ports: Port[];
  /** The MACs of those that no longer have an address. */
  lostPorts: string[];
}

/** The write that was committed, which may be the one that `ifTaken` gave. */
export type ExplorationCommit = ExplorationWrite | "stale" | "locked";

function changesReachability({ before, exploration }: ExplorationWrite): boolean {
  return (before.exploration.reachable === false) !== (exploration.reachable === false);
}

function hasNewInventory({ before, exploration }: ExplorationWrite): boolean {
  return exploration.inventoryDueAt?.getTime() !== before.exploration.inventoryDueAt?.getTime();
}

function changesPower(write: ExplorationWrite): boolean {
  return !changesReachability(write) && whyDown(write.before.exploration) !== whyDown(write.exploration);
}

function hasNewPowerState({ before, exploration }: ExplorationWrite): boolean {
  return before.exploration.powerState !== exploration.powerState;
}

/** The id of the existing switch that a write changes, if it changes one. */
function touchedId(write: ExplorationWrite): string | undefined {
  const changesPorts = write.ports.length + write.lostPorts.length > 0;
  const isPublished = changesReachability(write) || hasNewPowerState(write);
  return write.describe || changesPorts || isPublished ? write.before.record?.id : undefined;
}

async function updateSwitches(tx: Queryable, writes: ExplorationWrite[], now: number): Promise<void> {
  await editSwitches(
    tx,
    writes.flatMap((write) => touchedId(write) ?? []).map((id) => ({ id })),
  );
  await commitDescriptions(tx, writes, now);
  await publishConditions(
    tx,
    writes.filter(changesReachability).flatMap(({ before }) => before.record?.id ?? []),
    "reachable",
  );
  await publishConditions(
    tx,
    writes.flatMap(
      (write) => (hasNewPowerState(write) && !changesReachability(write) && write.before.record?.id) || [],
    ),
  );
  await wakeResourcesOf(
    tx,
    writes.filter(changesPower).map(({ exploration }) => exploration.bmcMac),
  );
}

/** The age of a password that the BMC was found with is unknown (W04). */
function recordPasswords(tx: Queryable, writes: ExplorationWrite[]): Promise<void> {
  const firsts = writes.flatMap(({ before: { expected, targets, now }, firstPassword }) => {
    const setAt = firstPassword === BmcPasswordOutcome.CHANGED ? now : null;
    return firstPassword ? { bmcMac: expected.bmcMac, version: targets.bmc, setAt } : [];
  });
  return recordFirstPasswords(tx, "bmc", firsts);
}

function rowsOf(write: ExplorationWrite): LoadedRow[] {
  const { exploration, record } = write.before;
  const own = { key: explorations.bmcMac, id: exploration.bmcMac, revision: exploration.revision };
  return record && touchedId(write) ? [own, { key: switches.id, id: record.id, revision: record.revision }] : [own];
}

/** The BMC MAC of each of these switches, by id. */
async function bmcMacsOf(tx: Queryable, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await tx
    .select({ id: switches.id, bmcMac: switches.bmcMac })
    .from(switches)
    .where(anyOf(switches.id, ids));
  return new Map(rows.map(({ id, bmcMac }) => [id, bmcMac ?? ""]));
}

/** Creates the new switches. Gives each write, or what takes its place if its switch could not be created. */
async function createFound(tx: Queryable, writes: ExplorationWrite[]): Promise<(ExplorationWrite | "stale")[]> {
  // If two BMCs of a batch report one tray, only one of them can create it.
  const byId = new Map(writes.flatMap(({ create }) => (create ? [[create.id, create]] : [])));
  const created = await createSwitches(tx, [...byId.values()]);
  const isRefused = (wanted: NewSwitch): boolean => !created.has(wanted.id) || byId.get(wanted.id) !== wanted;
  const owners = await bmcMacsOf(
    tx,
    writes.flatMap(({ create }) => (create && isRefused(create) ? create.id : [])),
  );
  return writes.map((write) => {
    if (!write.create || !isRefused(write.create)) return write;
    const owner = owners.get(write.create.id);
    return (owner !== undefined && write.ifTaken?.(owner)) || "stale";
  });
}

export function commitExplorationWrites(db: Database, writes: ExplorationWrite[]): Promise<ExplorationCommit[]> {
  return commitAtRevision(db, writes, rowsOf, async (tx, current, { now }) => {
    const isHeld = await holdSwitches(tx, current);
    const results = (await createFound(tx, current)).map((write) =>
      write === "stale" || isHeld(write) ? write : "locked",
    );
    const committed = results.filter((result) => typeof result === "object");
    await updateRows(
      tx,
      explorations,
      "bmcMac",
      committed.map(({ before, exploration }) => ({
        ...changesFrom(before.exploration, exploration),
        bmcMac: exploration.bmcMac,
        dueAt: exploration.dueAt,
        revision: exploration.revision + 1,
      })),
    );
    await insertRows(
      tx,
      interfaces,
      committed.flatMap(({ ports }) => ports),
      sql`on conflict (mac) do update set kind = excluded.kind, address = excluded.address, switch_id = excluded.switch_id`,
    );
    const lostPorts = committed.flatMap((write) => write.lostPorts);
    if (lostPorts.length > 0) await tx.delete(interfaces).where(anyOf(interfaces.mac, lostPorts));
    await updateSwitches(tx, committed, now);
    await recordPasswords(tx, committed);
    await notePowerReadings(
      tx,
      committed.map(({ before, exploration }) => ({
        bmcMac: exploration.bmcMac,
        before: before.exploration,
        after: exploration,
      })),
    );
    await recordSightings(
      tx,
      committed.flatMap(({ sighting }) => sighting ?? []),
    );
    await commitHealth(tx, committed);
    // A rack compares the firmware of its switches (H28).
    await wakeRacks(
      tx,
      committed.filter(hasNewInventory).map(({ before }) => before.record?.rackId ?? null),
    );
    return results;
  });
}
