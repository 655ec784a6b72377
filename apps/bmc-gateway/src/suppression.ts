import { bmcSuppressions } from "@signalbox/store/site";
import { type SQL, sql } from "drizzle-orm";

/** Whether the explorer has promised to leave this BMC alone. */
export function isLeftAlone(bmcMac: SQL): SQL {
  return sql`exists (select from ${bmcSuppressions} as promised
    where promised.mac = ${bmcMac} and promised.subsystem = 'site_explorer' and promised.acknowledged_at is not null)`;
}
