import { sql } from "drizzle-orm";
import { fromNow, later, nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { heartbeats } from "./schema/attention.ts";

/**
 * Notes the time under this name, unless a replica has done so within `apartMs`, and says whether it did. In a
 * transaction, the row's lock keeps other replicas waiting until the commit.
 */
export async function beat(db: Queryable, name: string, apartMs = 0): Promise<boolean> {
  const { rowCount } = await db.execute(sql`
    insert into ${heartbeats} as own (name, at) values (${name}, clock_timestamp())
    on conflict (name) do update set at = clock_timestamp() where own.at <= ${fromNow(-apartMs)}`);
  return rowCount === 1;
}

export async function readHeartbeats(db: Queryable): Promise<{ heartbeats: Map<string, Date>; now: Date }> {
  const rows = await db.select().from(heartbeats);
  return { heartbeats: new Map(rows.map(({ name, at }) => [name, at])), now: later(await nowMicros(db), 0) };
}
