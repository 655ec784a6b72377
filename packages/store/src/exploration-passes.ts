// What the explorer reads and writes, for many BMCs at a time.
import { nextVersion, type SwitchRecord } from "@signalbox/model";
import { whyDown } from "@signalbox/paused";
import { eq, sql } from "drizzle-orm";
import { anyOf, insertRows, later, NOW_MICROS, updateRows } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import type { ExpectedSwitchRecord } from "./expected.ts";
import { type ExplorationRecord, SUPPRESSION_REASON } from "./explorations.ts";
import { wakeResourcesOf } from "./resources.ts";
import { dhcpFollowers, leases } from "./schema/dhcp.ts";
import { expectedSwitches, explorations, interfaces, switches } from "./schema/site.ts";
import type { InterfaceRecord } from "./switch-queries.ts";
import {
  announceConditions,
  changeRacks,
  createSwitches,
  editSwitches,
  lockSwitches,
  type NewSwitch,
  toSwitchRecord,
} from "./switches.ts";
import { type Timers, timersOf } from "./timers.ts";

export type Port = Omit<InterfaceRecord, "id">;

export interface ExplorationSnapshot {
  expected: ExpectedSwitchRecord;
  exploration: ExplorationRecord;
  record: SwitchRecord | null;
  ports: Port[];
  /** The address last leased to each of the switch's MACs that has had one. */
  leases: Record<string, string>;
  hasDhcpServer: boolean;
  /** The reason, when the BMC is suppressed. */
  suppression: string | null;
  now: Date;
}

export function explorationTimers(db: Queryable): Timers {
  return timersOf(db, explorations, explorations.bmcMac);
}

export async function loadExplorationSnapshots(
  db: Queryable,
  bmcMacs: string[],
): Promise<(ExplorationSnapshot | undefined)[]> {
  const macs = sql`${expectedSwitches.nvosMacs} || ${expectedSwitches.bmcMac}`;
  const rows = await db
    .select({
      expected: expectedSwitches,
      exploration: explorations,
      row: switches,
      ports: sql<Port[] | null>`(
        select json_agg(json_build_object('mac', mac, 'kind', kind, 'address', address, 'switchId', switch_id))
        from ${interfaces} where mac = any(${macs}))`,
      leases: sql<Record<string, string>>`(
        select coalesce(json_object_agg(mac, address), '{}') from ${leases} where mac = any(${macs}))`,
      hasDhcpServer: sql<boolean>`exists (select from ${dhcpFollowers} where live_until > now())`,
      suppression: SUPPRESSION_REASON,
      now: NOW_MICROS,
    })
    .from(expectedSwitches)
    .innerJoin(explorations, eq(explorations.bmcMac, expectedSwitches.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .where(anyOf(expectedSwitches.bmcMac, bmcMacs));
  const byMac = new Map(
    rows.map(({ row, ports, now, ...rest }) => [
      rest.expected.bmcMac,
      { ...rest, record: row && toSwitchRecord(row), ports: ports ?? [], now: later(now, 0) },
    ]),
  );
  return bmcMacs.map((mac) => byMac.get(mac));
}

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
export type ExplorationCommit = "committed" | "stale" | { taken: string };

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

export function commitExplorationWrites(db: Database, writes: ExplorationWrite[]): Promise<ExplorationCommit[]> {
  return inTransaction(db, async (tx) => {
    const { bmcMac, revision } = explorations;
    const macs = writes.map(({ exploration }) => exploration.bmcMac);
    const locked = await tx
      .select({ bmcMac, revision, now: NOW_MICROS })
      .from(explorations)
      .where(anyOf(bmcMac, macs))
      .orderBy(bmcMac)
      .for("no key update");
    const revisions = new Map(locked.map((row) => [row.bmcMac, row.revision]));
    const touched = await lockSwitches(
      tx,
      writes.flatMap((write) => touchedId(write) ?? []),
    );
    const switchRevisions = new Map(touched.map((record) => [record.id, record.revision]));

    const creating = new Map<string, ExplorationWrite>();
    const current = writes.filter((write) => {
      const { exploration, record } = write.before;
      if (revisions.get(exploration.bmcMac) !== exploration.revision) return false;
      if (record && touchedId(write) && switchRevisions.get(record.id) !== record.revision) return false;
      // Of two BMCs that report one tray, the later is looked at again and then finds the id taken.
      if (write.create && creating.has(write.create.id)) return false;
      if (write.create) creating.set(write.create.id, write);
      return true;
    });

    const created = await createSwitches(
      tx,
      current.flatMap(({ create }) => create ?? []),
    );
    const takenIds = [...creating.keys()].filter((id) => !created.has(id));
    const owners = new Map((await lockSwitches(tx, takenIds)).map((record) => [record.id, record.bmcMac ?? ""]));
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
    await updateSwitches(tx, committed, locked.at(-1)?.now ?? 0);

    const written = new Set(committed);
    return writes.map((write) => {
      if (written.has(write)) return "committed";
      const owner = write.create && creating.get(write.create.id) === write ? owners.get(write.create.id) : undefined;
      return owner === undefined ? "stale" : { taken: owner };
    });
  });
}
