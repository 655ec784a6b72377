// What a rack writes on its switches: from its controller's commit, and when the API removes it.
import { isDeepStrictEqual } from "node:util";
import { applyRackEffects, type RackEffects, type RackRecord, type SwitchRecord } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { anyOf, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { switches } from "./schema/site.ts";
import { publishSwitchDetails } from "./switch-details.ts";
import { toSwitchRecord } from "./switch-rows.ts";
import { editSwitches } from "./switches.ts";

export interface RackEffectsOn {
  rack: RackRecord;
  effects: RackEffects;
}

/** Writes on the switches of racks that the caller has locked, and wakes those that change. Returns these by id. */
export async function writeRackEffects(tx: Queryable, all: RackEffectsOn[]): Promise<Map<string, SwitchRecord>> {
  const wanted = all.filter(({ effects }) => Object.values(effects).some((effect) => effect !== undefined));
  if (wanted.length === 0) return new Map();
  // A member may have been moved to another rack before it took up the request.
  const posted = wanted.flatMap(({ rack }) => rack.cycle?.members ?? []);
  const rackIds = wanted.map(({ rack }) => rack.id);
  const inRacks = sql`array(select own.id from ${switches} as own where ${anyOf(sql`own.rack_id`, rackIds)})`;
  const rows = await tx
    .select()
    .from(switches)
    .where(sql`${switches.id} = any(${sql.param(posted)}::text[] || ${inRacks})`)
    .orderBy(switches.id)
    .for("no key update");
  const records = new Map(rows.map((row) => [row.id, toSwitchRecord(row)]));
  const byRack = Map.groupBy(rows, ({ rackId }) => rackId);

  const changed = new Map<string, SwitchRecord>();
  for (const { rack, effects } of wanted) {
    for (const id of new Set([...(byRack.get(rack.id) ?? []).map((row) => row.id), ...(rack.cycle?.members ?? [])])) {
      const before = changed.get(id) ?? records.get(id);
      const after = before && { ...before, ...applyRackEffects(before, rack.id, effects) };
      if (after && !isDeepStrictEqual(after, before)) changed.set(id, after);
    }
  }
  // The index that allows a rack one primary is checked row by row, so the old one steps down first.
  const demoted = [...changed.values()].filter(({ id, isPrimary }) => !isPrimary && records.get(id)?.isPrimary);
  await updateRows(
    tx,
    switches,
    "id",
    demoted.map(({ id }) => ({ id, isPrimary: false })),
  );
  await editSwitches(
    tx,
    [...changed.values()].map((record) => ({ id: record.id, ...applyRackEffects(record, "", {}) })),
  );
  await publishSwitchDetails(
    tx,
    [...changed.values()].flatMap(({ id, isPrimary }) => (isPrimary === records.get(id)?.isPrimary ? [] : id)),
  );
  return changed;
}
