import { type SQL, sql } from "drizzle-orm";
import { rackDetails } from "./schema/details.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks } from "./schema/site.ts";

/** Of a row of the racks that is joined with its expected rack. */
export const RACK_LABELS: SQL<Record<string, string>> = sql`coalesce(
  (select own.edited->'own'->'labels' from ${rackDetails} as own where own.id = ${racks.id}), ${expectedRacks.labels}, '{}')`;
