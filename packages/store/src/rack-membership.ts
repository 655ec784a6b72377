// The model's rules on what belongs to a rack, for queries.
import { type SQL, sql } from "drizzle-orm";
import { bmcSuppressions } from "./schema/dhcp.ts";
import { racks } from "./schema/racks.ts";
import { expectedSwitches, switches } from "./schema/site.ts";

/** `isDecommissioned`, of a row of the switches. */
export const IS_DECOMMISSIONED: SQL<boolean> = sql`(
  ${switches}.state#>>'{decommissioning_state,state}' is not distinct from 'decommissioned')`;

/** `isRackMember`, of a row of the switches. */
export const IS_MEMBER: SQL<boolean> = sql`(${switches}.deleted is null
  and ${switches}.state->>'state' is distinct from 'deleting' and not ${IS_DECOMMISSIONED})`;

/** Of an expected switch that the query calls `wanted`: discovery leaves its BMC alone. */
export const IS_SUPPRESSED: SQL<boolean> = sql`exists (
  select from ${bmcSuppressions} as own where own.mac = wanted.bmc_mac and own.subsystem = 'site_explorer')`;

/** `isRetired`, of a row of the racks. The subqueries have a limit so that they are run per rack, through an index. */
export const IS_RETIRED: SQL<boolean> = sql`(
  (select true from ${switches} where ${switches}.rack_id = ${racks}.id and ${IS_MEMBER} limit 1) is null
  and (select true from ${expectedSwitches} as wanted where wanted.rack_id = ${racks}.id and not ${IS_SUPPRESSED}
    and not exists (select from ${switches} as found where found.bmc_mac = wanted.bmc_mac) limit 1) is null)`;
