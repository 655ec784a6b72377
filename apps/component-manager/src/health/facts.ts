// What the probes of NVOS need to know of a switch, in order to tell trouble from what is meant to be so.
import { createBatcher } from "@signalbox/batch";
import { type HealthReport, OWN_SOURCES } from "@signalbox/model";
import { anyOf, type Queryable } from "@signalbox/store";
import { explorations, portProbes, racks, recentCalls, switches, switchHealth } from "@signalbox/store/site";
import { eq, type SQL, sql } from "drizzle-orm";

// These are for a query of the switches that has left-joined the tables that they name.

const BMC_IS_READ = sql`${explorations.reachable} and ${explorations.problem} is null`;

/** A tray whose BMC can no longer be read may have been switched on since. */
export const IS_OFF: SQL<boolean> = sql`coalesce(${BMC_IS_READ} and ${explorations.powerState} = 'off', false)`;

export const IS_PAUSED: SQL<boolean> = sql`coalesce(${switches.pause}, ${racks.pause}) is not null`;

const NOT_ALL_DRY = `$.merges."${OWN_SOURCES.bmcLeaks}" ? (!exists(@.successes[0]) || exists(@.alerts[0]))`;

/**
 * Whether the BMC answers, has leak detectors, and finds all of them readable and dry. A new switch's BMC is trusted
 * with that until its first report, or a large import would have every NVUE read at once.
 */
export const BMC_SEES_DRY: SQL<boolean> = sql`(coalesce(${BMC_IS_READ}, false)
  and (${switchHealth.reports} @? ${NOT_ALL_DRY}::jsonpath) is not true)`;

export function reportFrom(source: string): SQL<HealthReport | null> {
  return sql`${switchHealth.reports} -> 'merges' -> ${source}::text`;
}

/** When a switch was last off, or had its power or its firmware worked on. Asked only before an alert is raised. */
export type LastRestart = (switchId: string) => Promise<Date | null>;

export function createLastRestart(db: Queryable): LastRestart {
  return createBatcher<string, Date | null>({
    maxSize: 250,
    async run(ids) {
      const at = sql`greatest(${portProbes.downAt}, ${recentCalls.powerAt}, ${recentCalls.flashEndedAt})`;
      const rows = await db
        .select({ id: switches.id, at: at.mapWith(portProbes.downAt) })
        .from(switches)
        .leftJoin(portProbes, eq(portProbes.id, switches.id))
        .leftJoin(recentCalls, eq(recentCalls.bmcMac, switches.bmcMac))
        .where(anyOf(switches.id, ids));
      const byId = new Map(rows.map(({ id, at }) => [id, at]));
      return ids.map((id) => byId.get(id) ?? null);
    },
  });
}
