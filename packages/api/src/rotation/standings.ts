// How the managed switches stand against the targets. The database decides that, so that counts and pages stay quick.
import {
  blankRotation,
  type LagCause,
  type PasswordFamily,
  type RotationRecord,
  type Standing,
} from "@signalbox/model";
import { anyOf, IS_IN_DOUBT, IS_MEMBER } from "@signalbox/store";
import {
  claims,
  expectedSwitches,
  identities,
  rotationRecords,
  rotationTargets,
  switches,
} from "@signalbox/store/site";
import { and, count, eq, min, ne, not, type SQL, sql } from "drizzle-orm";
import type { PgSelect } from "drizzle-orm/pg-core";
import type { ApiContext } from "../context.ts";
import { matching, type SwitchCriteria } from "../storage/switches.ts";
import { isEnabled } from "./families.ts";

/** A switch that is on its way out would never converge, and its passwords are about to be wiped. */
export const IS_MANAGED: SQL = sql`(${IS_MEMBER} and ${switches.state}->>'state' is distinct from 'decommissioning')`;

const { currentVersion, stagedVersion, quarantinedUntil, forced, failures, lastErrorCode, passwordSetAt } =
  rotationRecords;
const { targetVersion } = rotationTargets;

const KEEPS_LOGIN = sql`(${expectedSwitches.bmcRetainCredentials} is true and ${currentVersion} is null
  and ${stagedVersion} is null and ${forced} is not true)`;

/** The highest version that no rotation has published (W01). */
const unpublished = (family: PasswordFamily): number => (family === "bmc" ? 0 : -1);

/** `standingOf`, for a query. */
function standing(family: PasswordFamily): SQL<Standing> {
  const isBmc = family === "bmc";
  return sql`case
    when ${stagedVersion} is null and (${targetVersion} is null or ${targetVersion} = ${unpublished(family)}
      or ${currentVersion} >= ${targetVersion}) then 'converged'
    when ${isBmc ? KEEPS_LOGIN : sql`false`} then 'retained'
    when ${quarantinedUntil} > now() then 'quarantined'
    else 'pending' end`;
}

const STATE = sql<string>`${switches.state}->>'state'`;

const IS_ROTATING: Record<PasswordFamily, SQL> = {
  bmc: sql`${STATE} = 'rotatingbmc'`,
  nvos: sql`${switches.state}->>'config_state' = 'RotateOsPassword'`,
};

const CLAIMED_MACS = sql`select bmc_mac from ${claims} where holder_id is not null
  and (is_open or coalesce((call->>'heldUntil')::timestamptz > now(), true))`;

/** Bring-up and adoption find out first whether the login works, unless a rotation is forced or has begun. */
const AWAITS_NVOS_LOGIN = sql`(${stagedVersion} is null and ${forced} is not true
  and (${switches.bringUpFailure} is not null or ${switches.adoption}->>'problem' = 'nvosLoginRefused'))`;

/** The first cause that applies. Null when nothing is left to do. */
function lag({ settings }: ApiContext, family: PasswordFamily): SQL<LagCause | null> {
  const unforced = (wanted: Standing): SQL => sql`${forced} is not true and ${standing(family)} = ${wanted}`;
  const causes: [SQL, LagCause | null][] = [
    [sql`${failures} > 0 and ${unforced("converged")}`, "unverified"],
    [
      sql`${rotationRecords.setByHand} and ${currentVersion} > ${unpublished(family)} and ${unforced("converged")}`,
      "set_by_hand",
    ],
    [unforced("converged"), null],
    [unforced("retained"), "retained"],
    [sql`${switches.pause} is not null`, "paused"],
    [sql`${switches.bmcMac} in (select bmc_mac from ${identities} where ${IS_IN_DOUBT})`, "in_doubt"],
    [sql`${STATE} in ('error', 'unrecognized')`, "error"],
    [sql`${lastErrorCode} = 'noLogin' and ${unforced("quarantined")}`, "no_login"],
    [sql`${lastErrorCode} = 'nvosLoginRefused' and ${unforced("quarantined")}`, "login_refused"],
    [unforced("quarantined"), family === "bmc" ? "quarantined" : "backing_off"],
    // A flash outlasts the SLA of its state as a matter of course.
    [sql`${STATE} <> 'reprovisioning' and ${switches.slaEndsAt} < now() or ${switches.outcome} ? 'manual'`, "overdue"],
    [IS_ROTATING[family], "rotating"],
    [sql`${!isEnabled(settings, family)} and ${forced} is not true and ${stagedVersion} is null`, "disabled"],
    [sql`${STATE} <> 'ready'`, "busy"],
    [sql`${switches.bmcMac} in (${CLAIMED_MACS})`, "claimed"],
    [sql`${switches.passwordOwed} is not null or ${family === "nvos" ? AWAITS_NVOS_LOGIN : sql`false`}`, "unusable"],
  ];
  return sql`case ${sql.join(causes.map(([applies, cause]) => sql` when ${applies} then ${cause}::text`))} else 'waiting' end`;
}

function joinRotation<Query extends PgSelect>(query: Query, family: PasswordFamily): Query {
  // A dynamic query is changed in place.
  query
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .leftJoin(rotationTargets, eq(rotationTargets.family, family))
    .leftJoin(rotationRecords, and(eq(rotationRecords.bmcMac, switches.bmcMac), eq(rotationRecords.family, family)));
  return query;
}

interface Judged {
  standing: Standing;
  lag: LagCause | null;
}

export interface StandingGroup extends Judged {
  switches: number;
  /** How many of them have a password that Signalbox set. */
  dated: number;
  oldestSetAt: Date | null;
  /** How many of them would be `retained` once they lag. */
  keepingLogin: number;
}

export async function countStandings(
  context: ApiContext,
  family: PasswordFamily,
  criteria: SwitchCriteria = {},
): Promise<StandingGroup[]> {
  const { db } = context;
  const fields = {
    standing: standing(family),
    lag: lag(context, family),
    switches: count(),
    dated: count(passwordSetAt),
    oldestSetAt: min(passwordSetAt),
    keepingLogin: family === "bmc" ? sql<number>`(count(*) filter (where ${KEEPS_LOGIN}))::int` : sql<number>`0`,
  };
  return joinRotation(db.select(fields).from(switches).$dynamic(), family)
    .where(and(IS_MANAGED, await matching(db, criteria)))
    .groupBy(sql`1, 2`);
}

/** The switches that are left out because they are being decommissioned, and may have an older password until that ends. */
export async function countLeaving(
  { db }: ApiContext,
  family: PasswordFamily,
  criteria: SwitchCriteria = {},
): Promise<number> {
  const [row] = await joinRotation(db.select({ switches: count() }).from(switches).$dynamic(), family).where(
    and(IS_MEMBER, not(IS_MANAGED), ne(standing(family), "converged"), await matching(db, criteria)),
  );
  return row?.switches ?? 0;
}

export interface DeviceStanding extends Judged {
  id: string;
  name: string;
  rackId: string | null;
  state: string;
  record: RotationRecord;
}

export const NO_LAG = "none";

interface Wanted extends SwitchCriteria {
  standing?: Standing;
  /** Of lag, or `NO_LAG`. */
  causes?: string[];
}

/** In order of id. */
export async function findStandings(
  context: ApiContext,
  family: PasswordFamily,
  wanted: Wanted,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<DeviceStanding[]> {
  const { db } = context;
  const { id, name, rackId } = switches;
  const judged = { standing: standing(family), lag: lag(context, family) };
  const fields = {
    id,
    name,
    rackId,
    state: STATE,
    bmcMac: expectedSwitches.bmcMac,
    stored: rotationRecords,
    ...judged,
  };
  const rows = await joinRotation(db.select(fields).from(switches).$dynamic(), family)
    .where(
      and(
        IS_MANAGED,
        await matching(db, wanted),
        wanted.standing && eq(judged.standing, wanted.standing),
        wanted.causes && anyOf(sql`coalesce(${judged.lag}, ${NO_LAG})`, wanted.causes),
      ),
    )
    .orderBy(id)
    .limit(limit);
  return rows.map(({ bmcMac, stored, ...rest }) => ({ ...rest, record: stored ?? blankRotation(bmcMac, family) }));
}
