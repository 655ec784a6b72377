// Each rack's last applied manifests, which a rollback returns it to (X44).
import { type AppliedManifest, type CyclePlan, isNamedToken, type RackBefore, UPDATE_PARTS } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { rackManifests, racks } from "./schema/racks.ts";

/** For cycles that have succeeded. */
export async function recordAppliedManifests(
  tx: Queryable,
  cycles: { rackId: string; plan: CyclePlan }[],
): Promise<void> {
  const rows = cycles.flatMap(({ rackId, plan }) => {
    const { tokenPath } = plan;
    const token: Partial<AppliedManifest> = !tokenPath
      ? {}
      : isNamedToken(tokenPath)
        ? { tokenPath }
        : { needsToken: true };
    return UPDATE_PARTS.flatMap((part) =>
      plan[part] ? { rackId, part, applied: { ...token, manifest: plan[part].manifest } } : [],
    );
  });
  await insertRows(tx, rackManifests, rows, sql`on conflict (rack_id, part) do update set applied = excluded.applied`);
}

/** By rack id. */
export async function readAppliedManifests(
  db: Queryable,
  rackIds: readonly string[],
): Promise<Map<string, RackBefore["manifests"]>> {
  const rows = await db.select().from(rackManifests).where(anyOf(rackManifests.rackId, rackIds));
  const byRack = [...Map.groupBy(rows, ({ rackId }) => rackId)];
  return new Map(byRack.map(([id, own]) => [id, Object.fromEntries(own.map(({ part, applied }) => [part, applied]))]));
}

/** Where the vault has the named token with which a rack was last sent this manifest, whether or not that succeeded. */
export async function findNamedToken(db: Queryable, digest: string): Promise<string | undefined> {
  const { rows } = await db.execute<{ path: string | null }>(sql`
    select cycle->'plan'->>'tokenPath' as path from ${racks}
    where ${digest} in (cycle#>>'{plan,firmware,manifest,digest}', cycle#>>'{plan,nvos,manifest,digest}')
    union select applied->>'tokenPath' from ${rackManifests} where applied#>>'{manifest,digest}' = ${digest}`);
  return rows.flatMap(({ path }) => path ?? []).find(isNamedToken);
}
