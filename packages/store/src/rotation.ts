import type { PasswordFamily } from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import { rotationTargets } from "./schema/nico.ts";

/** Null where the family has no target. */
export function targetVersionOf(family: PasswordFamily): SQL<number | null> {
  return sql`(select target_version from ${rotationTargets} where family = ${family})`;
}

export async function readTargetVersion(db: Queryable, family: PasswordFamily): Promise<number | undefined> {
  const { rows } = await db.execute<{ version: number | null }>(sql`select ${targetVersionOf(family)} as version`);
  return rows[0]?.version ?? undefined;
}
