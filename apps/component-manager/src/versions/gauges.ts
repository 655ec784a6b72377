import { familyOf, foldVersions } from "@signalbox/model";
import { IS_DECOMMISSIONED, type Queryable } from "@signalbox/store";
import { switches, switchVersions } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";
import { count, eq, not } from "drizzle-orm";

/** It counts what the events say. A fleet has few combinations of versions, so the database counts those. */
export async function versionGauges(db: Queryable): Promise<Gauge[]> {
  const { published } = switchVersions;
  const kinds = await db
    .select({ published, total: count() })
    .from(switchVersions)
    .innerJoin(switches, eq(switches.id, switchVersions.id))
    .where(not(IS_DECOMMISSIONED))
    .groupBy(published);
  const families = new Set(kinds.flatMap((kind) => Object.keys(kind.published).map(familyOf)));
  const samples = kinds.flatMap(({ published: versions, total }) => {
    const own = foldVersions(versions);
    return [...families].map((component): Sample => [total, { component, version: own.get(component) ?? "unknown" }]);
  });
  return [
    gauge("signalbox_switch_versions", "Switches by component, and the version of it that they run", summed(samples)),
  ];
}
