// Who will set a password that is owed (X31). Attention, explanations and Resume all ask here.
import type { SwitchRecord } from "@signalbox/model";
import { and, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { operations } from "./schema/site.ts";

/** A rack's cycle does not count. Its switches are not Ready, and when it ends it leaves the job to such an operation. */
export const SETS_PASSWORD: SQL = sql`${operations.endedAt} is null and ${operations.plan}->'steps' @> '[{"kind": "password"}]'`;

/** By switch id, the open operation that has a password job to send or to follow. */
export async function findPasswordSetters(
  db: Queryable,
  records: readonly Pick<SwitchRecord, "id" | "bmcMac" | "passwordOwed">[],
): Promise<Map<string, string>> {
  // An update that began before its switch was discovered is stored under the BMC's MAC.
  const switchIds = new Map(
    records
      .filter(({ passwordOwed }) => passwordOwed)
      .flatMap(({ id, bmcMac }) => [
        [id, id],
        [bmcMac ?? id, id],
      ]),
  );
  if (switchIds.size === 0) return new Map();
  const { id, target } = operations;
  const found = await db
    .select({ id, target })
    .from(operations)
    .where(and(anyOf(target, [...switchIds.keys()]), SETS_PASSWORD));
  return new Map(found.map((operation) => [switchIds.get(operation.target) as string, operation.id]));
}
