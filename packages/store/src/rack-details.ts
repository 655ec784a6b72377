// A rack's own name, description and labels, and the event that tells of them.
import { isDeepStrictEqual } from "node:util";
import {
  declaredMetadata,
  followInventory,
  formatVersion,
  type Metadata,
  nextVersion,
  type RackDetails,
  stamp,
} from "@signalbox/model";
import { eq, sql } from "drizzle-orm";
import { anyOf, NOW_MICROS, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, objectEvent } from "./outbox.ts";
import { rackDetails } from "./schema/details.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks, siteOutbox } from "./schema/site.ts";
import type { DetailsOccasion } from "./switch-details.ts";

export interface LockedRackDetails {
  row: typeof rackDetails.$inferSelect;
  profileId: string | null;
  /** What the inventory says now. */
  declared: Metadata;
  /** With whatever the inventory has changed since the row was written. */
  metadata: Metadata;
  now: number;
}

/** Unknown ids are left out. */
export async function lockRackDetails(tx: Queryable, ids: readonly string[]): Promise<LockedRackDetails[]> {
  if (ids.length === 0) return [];
  await tx.execute(sql`
    insert into ${rackDetails} (id, version, metadata_version)
    select id, ${formatVersion(0, 0)}, 'V1-T' || (extract(epoch from created_at) * 1000000)::bigint from ${racks}
    where ${anyOf(racks.id, ids)} order by id for key share
    on conflict do nothing`);
  const isWanted = anyOf(rackDetails.id, ids);
  await tx.select({ id: rackDetails.id }).from(rackDetails).where(isWanted).orderBy(rackDetails.id).for("update");
  // A statement of its own sees the import that the lock may have waited for.
  const rows = await tx
    .select({ row: rackDetails, expected: expectedRacks, now: NOW_MICROS })
    .from(rackDetails)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, rackDetails.id))
    .where(isWanted);
  return rows.map(({ row, expected, now }) => {
    const { edited } = row;
    // A rack that has left the inventory keeps its edits.
    const declared = edited && !expected ? edited.declared : declaredMetadata(row.id, expected);
    const metadata = edited ? followInventory(edited.own, edited.declared, declared) : declared;
    return { row, profileId: expected?.rackProfileId ?? null, declared, metadata, now };
  });
}

function detailsOf({ row, metadata, profileId }: LockedRackDetails): RackDetails {
  const { name, description, labels } = metadata;
  return { rack_id: row.id, rack_name: name, description, labels, profile_id: profileId };
}

async function save(tx: Queryable, rows: LockedRackDetails["row"][], occasion: DetailsOccasion): Promise<void> {
  await updateRows(tx, rackDetails, "id", rows);
  const last = occasion === "removed" && { removed: true as const };
  await enqueue(
    tx,
    siteOutbox,
    rows.flatMap(({ published, version }) =>
      published ? objectEvent("details", { ...published, ...stamp(version), ...last }) : [],
    ),
  );
}

/** For racks that are new, or whose expected racks may have changed. Only news is sent. */
export async function publishRackDetails(
  tx: Queryable,
  ids: readonly string[],
  occasion: DetailsOccasion = "changed",
): Promise<void> {
  const rows = (await lockRackDetails(tx, ids)).flatMap((locked) => {
    const { row, metadata, declared, now } = locked;
    const published = detailsOf(locked);
    const edited = row.edited && { own: metadata, declared };
    if (occasion === "changed" && isDeepStrictEqual([published, edited], [row.published, row.edited])) return [];
    const isRenewed =
      row.published && !isDeepStrictEqual({ ...row.published, profile_id: locked.profileId }, published);
    const metadataVersion = isRenewed ? nextVersion(row.metadataVersion, now) : row.metadataVersion;
    return { id: row.id, published, version: nextVersion(row.version, now), edited, metadataVersion };
  });
  await save(tx, rows, occasion);
}

/** Stores an operator's edit, and gives the new version of the metadata. */
export async function setRackMetadata(tx: Queryable, locked: LockedRackDetails, own: Metadata): Promise<string> {
  const { row, declared, now } = locked;
  const versions = { version: nextVersion(row.version, now), metadataVersion: nextVersion(row.metadataVersion, now) };
  const published = detailsOf({ ...locked, metadata: own });
  await save(tx, [{ id: row.id, published, edited: { own, declared }, ...versions }], "changed");
  return versions.metadataVersion;
}
