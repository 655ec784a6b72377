// A rack with its members, as the rack controller and the API both read it.
import {
  type Claims,
  type Cycle,
  declaredMetadata,
  formatVersion,
  type HealthFacts,
  isRackMember,
  type Metadata,
  NO_HEALTH,
  newcomersOf,
  type RackHolds,
  type RackRecord,
  type Replacement,
  type Successor,
  type SwitchRecord,
  UNHELD,
  type Unlevel,
  unlevelTrays,
  withSuccessors,
} from "@signalbox/model";
import { eq, sql } from "drizzle-orm";
import { anyOf, later, NOW_MICROS } from "./bulk.ts";
import { readClaims } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { findOpenIn } from "./followed-operations.ts";
import { findUnhealthy, readHealthFacts } from "./health-reads.ts";
import { readRackHolds } from "./holds.ts";
import { findOperations, type OperationRecord } from "./operations.ts";
import { findPasswordSetters } from "./password-setters.ts";
import { IS_SUPPRESSED } from "./rack-membership.ts";
import { toRackRecord } from "./racks.ts";
import { rackDetails } from "./schema/details.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks, expectedSwitches, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";
import { toSwitchRecord } from "./switch-rows.ts";
import { readCurrentVersions } from "./versions.ts";

export interface RackSnapshot {
  record: RackRecord;
  expected: typeof expectedRacks.$inferSelect | null;
  /** Its own, which is the expected rack's until it is edited. */
  metadata: Metadata;
  metadataVersion: string;
  /** In order of id, without those that are no longer the rack's. */
  members: SwitchRecord[];
  /** The expected switches of the rack that have not appeared. */
  missing: { bmcMac: string; name: string; isSuppressed?: boolean }[];
  /** Whether the inventory has a switch in it that is adopted, or is to be. */
  expectsAdoption: boolean;
  now: Date;
}

const selectRacks = selectByKeys((db, keys) =>
  db
    .select({
      row: racks,
      expected: expectedRacks,
      edited: rackDetails.edited,
      metadataVersion: rackDetails.metadataVersion,
      missing: sql<RackSnapshot["missing"] | null>`(
        select json_agg(json_build_object('bmcMac', wanted.bmc_mac, 'name', wanted.name, 'isSuppressed', ${IS_SUPPRESSED})
          order by wanted.bmc_mac)
        from ${expectedSwitches} as wanted where wanted.rack_id = ${racks.id}
          and not exists (select from ${switches} as found where found.bmc_mac = wanted.bmc_mac))`,
      expectsAdoption: sql<boolean>`exists (
        select from ${expectedSwitches} as wanted where wanted.rack_id = ${racks.id} and wanted.adoption is not null)`,
      now: NOW_MICROS,
    })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .leftJoin(rackDetails, eq(rackDetails.id, racks.id))
    .where(anyOf(racks.id, keys)),
);

const selectSwitches = selectByKeys((db, keys) =>
  db.select().from(switches).where(anyOf(switches.rackId, keys)).orderBy(switches.id),
);

/** In the order of `ids`. */
export async function loadRackSnapshots(db: Queryable, ids: string[]): Promise<(RackSnapshot | undefined)[]> {
  const rows = await selectRacks(db, ids);
  // Read after the racks, so that they show at least what a rack's last pass wrote on them.
  const switchRows = await selectSwitches(db, ids);
  const byRack = Map.groupBy(switchRows, ({ rackId }) => rackId);
  const byId = new Map(rows.map((loaded) => [loaded.row.id, loaded]));
  return ids.map((id) => {
    const loaded = byId.get(id);
    if (!loaded) return undefined;
    const members = (byRack.get(id) ?? []).map(toSwitchRecord).filter(isRackMember);
    const { row, expected, missing, expectsAdoption, now } = loaded;
    const metadata = loaded.edited?.own ?? declaredMetadata(id, expected);
    const metadataVersion = loaded.metadataVersion ?? formatVersion(1, row.createdAt.getTime() * 1000);
    return {
      record: toRackRecord(row),
      expected,
      metadata,
      metadataVersion,
      members,
      missing: missing ?? [],
      expectsAdoption,
      now: later(now, 0),
    };
  });
}

/** These cycles by id, each with the results of the operations that finished its work after it had ended. */
export async function withLaterResults(db: Queryable, cycles: Cycle[]): Promise<Map<string, Cycle>> {
  const found = cycles.length === 0 ? [] : await findOperations(db, { parentIds: cycles.map(({ id }) => id) });
  const byParent = Map.groupBy(found as (OperationRecord & Successor)[], ({ parentId }) => parentId);
  return new Map(cycles.map((cycle) => [cycle.id, withSuccessors(cycle, byParent.get(cycle.id) ?? [])]));
}

export interface RackView extends RackSnapshot, RackHolds {
  /** They include those of its members. */
  claims: Claims;
  /** By switch id, the operation that will set a password that is owed. */
  passwordSetters: ReadonlyMap<string, string>;
  health: HealthFacts;
  /** They include those of its members that have an alert or a leak. */
  unhealthyIds: ReadonlySet<string>;
  /** The trays that its fabric has yet to take, and that are not known to run its versions. */
  unlevel: Unlevel[];
  /** The operations that are replacing trays of it. */
  replacementIds: string[];
}

/** In the order of `ids`. Unknown ones are left out. */
export async function readRacks(db: Queryable, ids: string[]): Promise<RackView[]> {
  // Read first, so that a rack whose drain request has gone shows the cycle that took its place.
  const holds = await readRackHolds(db, ids);
  const snapshots = (await loadRackSnapshots(db, [...new Set(ids)])).flatMap((loaded) => loaded ?? []);
  const cycles = await withLaterResults(
    db,
    snapshots.flatMap(({ record }) => record.cycle ?? []),
  );
  const members = snapshots.flatMap((rack) => rack.members);
  const claims = await readClaims(
    db,
    members.map(({ bmcMac }) => bmcMac),
  );
  const passwordSetters = await findPasswordSetters(db, members);
  const health = await readHealthFacts(db, "rack", ids);
  const unhealthyIds = await findUnhealthy(
    db,
    members.map(({ id }) => id),
  );
  const changed = snapshots.filter(({ record, members }) => newcomersOf(record, members).length > 0);
  const versions = await readCurrentVersions(
    db,
    changed.flatMap((rack) => rack.members.map(({ id }) => id)),
  );
  const replacements = Map.groupBy(await findOpenIn(db, "replacement"), ({ plan }) => (plan as Replacement).rackId);
  return snapshots.map((rack) => ({
    ...rack,
    unlevel: unlevelTrays(rack.record, rack.members, versions),
    replacementIds: replacements.get(rack.record.id)?.map(({ id }) => id) ?? [],
    ...(holds.get(rack.record.id) ?? UNHELD),
    health: health.get(rack.record.id) ?? NO_HEALTH,
    unhealthyIds,
    claims,
    passwordSetters,
    record: { ...rack.record, cycle: cycles.get(rack.record.cycle?.id ?? "") ?? null },
  }));
}
