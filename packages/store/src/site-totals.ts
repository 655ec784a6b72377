import { sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import { expectedRacks, expectedSwitches, operations, switches } from "./schema/site.ts";

export type SiteTotals = Record<"expectedRacks" | "expectedSwitches" | "missingSwitches" | "openOperations", number>;

export async function siteTotals(db: Queryable): Promise<SiteTotals> {
  const { rows } = await db.execute<SiteTotals>(sql`
    select (select count(*)::int from ${expectedRacks}) as "expectedRacks",
      (select count(*)::int from ${expectedSwitches}) as "expectedSwitches",
      (select count(*)::int from ${expectedSwitches} as expected
        where not exists (select from ${switches} where bmc_mac = expected.bmc_mac)) as "missingSwitches",
      (select count(*)::int from ${operations} where ended_at is null) as "openOperations"`);
  return rows[0] as SiteTotals;
}
