// What the explorer writes, for many BMCs at a time.
import { type NewSwitch, nextVersion, type SwitchRecord } from "@signalbox/model";
import { whyDown } from "@signalbox/paused";
import {
  announceConditions,
  anyOf,
  changeRacks,
  commitAtRevision,
  createSwitches,
  type Database,
  type ExplorationRecord,
  editSwitches,
  insertRows,
  type LoadedRow,
  type Queryable,
  updateRows,
  wakeResourcesOf,
} from "@signalbox/store";
import { explorations, interfaces, switches } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import type { ExplorationSnapshot, Port } from "./load.ts";

export interface ExplorationWrite {
  before: ExplorationSnapshot;
  exploration: ExplorationRecord;
  create?: NewSwitch;
  /** What the inventory now says of a switch that exists, where that differs from its record. */
  describe?: Pick<SwitchRecord, "name" | "description" | "labels" | "rackId">;
  /** Ports that are new or have changed. */
  ports: Port[];
  /** The MACs of those that no longer have an address. */
  lostPorts: string[];
}

/** `taken`: the id to be created belongs to the switch with this BMC MAC, and nothing was written. */
export type ExplorationCommit = "committed" | "stale" | "locked" | { taken: string };

function changesReachability({ before, exploration }: ExplorationWrite): boolean {
  return (before.exploration.reachable === false) !== (exploration.reachable === false);
}

function changesPower(write: ExplorationWrite): boolean {
  return !changesReachability(write) && whyDown(write.before.exploration) !== whyDown(write.exploration);
}

/** The id of the existing switch that a write changes, if it changes one. */
function touchedId(write: ExplorationWrite): string | undefined {
  const changesPorts = write.ports.length + write.lostPorts.length > 0;
  return write.describe || changesPorts || changesReachability(write) ? write.before.record?.id : undefined;
}

async function updateSwitches(tx: Queryable, writes: ExplorationWrite[], now: number): Promise<void> {
  const edits = writes.flatMap((write) => {
    const { record } = write.before;
    if (!record || touchedId(write) === undefined) return [];
    const { name, description, labels, rackId } = write.describe ?? record;
    const metadataVersion = write.describe ? nextVersion(record.metadataVersion, now) : record.metadataVersion;
    return [{ id: record.id, name, description, labels, rackId, metadataVersion }];
  });
  await changeRacks(
    tx,
    writes.flatMap(({ before: { record }, describe }) =>
      record && describe && describe.rackId !== record.rackId
        ? { id: record.id, from: record.rackId, to: describe.rackId }
        : [],
    ),
  );
  await editSwitches(tx, edits);
  await announceConditions(
    tx,
    writes.filter(changesReachability).flatMap(({ before }) => before.record?.id ?? []),
    "reachable",
  );
  await wakeResourcesOf(
    tx,
    writes.filter(changesPower).map(({ exploration }) => exploration.bmcMac),
  );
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

export function commitExplorationWrites(db: Database, writes: ExplorationWrite[]): Promise<ExplorationCommit[]> {
  return commitAtRevision(db, writes, rowsOf, async (tx, held, { now }) => {
    const creating = new Map<string, ExplorationWrite>();
    const current = held.filter((write) => {
      // Of two BMCs that report one tray, the later is probed again and then finds the id taken.
      if (write.create && creating.has(write.create.id)) return false;
      if (write.create) creating.set(write.create.id, write);
      return true;
    });

    const created = await createSwitches(
      tx,
      current.flatMap(({ create }) => create ?? []),
    );
    const takenIds = [...creating.keys()].filter((id) => !created.has(id));
    const owners = await bmcMacsOf(tx, takenIds);
    const committed = current.filter(({ create }) => !create || created.has(create.id));

    await updateRows(
      tx,
      explorations,
      "bmcMac",
      committed.map(({ exploration }) => ({ ...exploration, revision: exploration.revision + 1 })),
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

    const written = new Set(committed);
    return held.map((write): ExplorationCommit => {
      if (written.has(write)) return "committed";
      const owner = write.create && creating.get(write.create.id) === write ? owners.get(write.create.id) : undefined;
      return owner === undefined ? "stale" : { taken: owner };
    });
  });
}
