import { anyOf, type ExplorationRecord, type Queryable } from "@signalbox/store";
import { explorations, switches } from "@signalbox/store/site";
import { eq } from "drizzle-orm";

export async function findExplorations(
  db: Queryable,
  by: { bmcMacs: string[] } | { switchIds: string[] },
): Promise<(ExplorationRecord & { switchId: string | null })[]> {
  const rows = await db
    .select({ exploration: explorations, switchId: switches.id })
    .from(explorations)
    .leftJoin(switches, eq(switches.bmcMac, explorations.bmcMac))
    .where("bmcMacs" in by ? anyOf(explorations.bmcMac, by.bmcMacs) : anyOf(switches.id, by.switchIds));
  return rows.map(({ exploration, switchId }) => ({ ...exploration, switchId }));
}
