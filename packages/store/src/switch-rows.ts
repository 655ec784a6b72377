// Reads switches' rows, by id or by BMC MAC. Those that are not found are left out.
import { parseSwitchState, type SwitchRecord } from "@signalbox/model";
import type { Column } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { switches } from "./schema/site.ts";

export function toSwitchRecord({ dueAt: _, ...row }: typeof switches.$inferSelect): SwitchRecord {
  return { ...row, state: parseSwitchState(row.state) };
}

/** Rows are locked in order of id, so that two callers cannot deadlock. */
async function select(db: Queryable, by: Column, values: readonly string[], locks: boolean): Promise<SwitchRecord[]> {
  if (values.length === 0) return [];
  const query = db.select().from(switches).where(anyOf(by, values));
  return (await (locks ? query.orderBy(switches.id).for("no key update") : query)).map(toSwitchRecord);
}

const byMac = (records: SwitchRecord[]): Map<string, SwitchRecord> =>
  new Map(records.map((record) => [record.bmcMac as string, record]));

export function lockSwitches(tx: Queryable, ids: readonly string[]): Promise<SwitchRecord[]> {
  return select(tx, switches.id, ids, true);
}

export async function readSwitches(db: Queryable, ids: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return new Map((await select(db, switches.id, ids, false)).map((record) => [record.id, record]));
}

export async function lockSwitchesAt(tx: Queryable, bmcMacs: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return byMac(await select(tx, switches.bmcMac, bmcMacs, true));
}

export async function readSwitchesAt(db: Queryable, bmcMacs: readonly string[]): Promise<Map<string, SwitchRecord>> {
  return byMac(await select(db, switches.bmcMac, bmcMacs, false));
}
