// Reads switches' rows, by id or by BMC MAC. Those that are not found are left out.
import { parseSwitchState, type SwitchRecord } from "@signalbox/model";
import type { Column } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";

export function toSwitchRecord({ dueAt: _, ...row }: typeof switches.$inferSelect): SwitchRecord {
  return { ...row, state: parseSwitchState(row.state) };
}

type Select = (db: Queryable, keys: readonly string[]) => Promise<SwitchRecord[]>;

/** Rows are locked in order of id, so that two callers cannot deadlock. */
function selectBy(column: Column, { locks }: { locks: boolean }): Select {
  const select = selectByKeys((db, keys) => {
    const query = db.select().from(switches).where(anyOf(column, keys));
    return locks ? query.orderBy(switches.id).for("no key update") : query;
  });
  return async (db, keys) => (keys.length === 0 ? [] : (await select(db, keys)).map(toSwitchRecord));
}

const readById = selectBy(switches.id, { locks: false });
const readByMac = selectBy(switches.bmcMac, { locks: false });
const lockByMac = selectBy(switches.bmcMac, { locks: true });

const byMac = (records: SwitchRecord[]): Map<string, SwitchRecord> =>
  new Map(records.map((record) => [record.bmcMac as string, record]));

export const lockSwitches: Select = selectBy(switches.id, { locks: true });

export async function readSwitches(db: Queryable, ids: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return new Map((await readById(db, ids)).map((record) => [record.id, record]));
}

export async function lockSwitchesAt(tx: Queryable, bmcMacs: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return byMac(await lockByMac(tx, bmcMacs));
}

export async function readSwitchesAt(db: Queryable, bmcMacs: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return byMac(await readByMac(db, bmcMacs));
}
