// Reads what the attention of switches is decided from.
import {
  type ExpectedSwitchAttentionFacts,
  parseSwitchState,
  type SwitchAttentionFacts,
  versionTime,
} from "@signalbox/model";
import { and, eq, getTableColumns, isNull, type SQL, sql } from "drizzle-orm";
import type { PgSelect } from "drizzle-orm/pg-core";
import { anyOf, later, NOW_MICROS } from "../bulk.ts";
import type { Queryable } from "../database.ts";
import { IS_IN_DOUBT } from "../identities.ts";
import { SETS_PASSWORD } from "../password-setters.ts";
import { failedRotationOf } from "../rotation.ts";
import { recentCalls } from "../schema/attention.ts";
import { claims } from "../schema/claims.ts";
import { switchHealth } from "../schema/health.ts";
import { identities } from "../schema/identities.ts";
import { racks } from "../schema/racks.ts";
import { declarations, IS_FAILING, IS_GAP_FAULT, resources, selectorGaps } from "../schema/resources.ts";
import { rotationRecords } from "../schema/rotation.ts";
import { expectedSwitches, explorations, IS_AMISS, operations, switches } from "../schema/site.ts";
import { selectByKeys } from "../select-by-keys.ts";
import { alertsOf, type Named, publishedAnswer, toPublished } from "./columns.ts";

const HAS_WRONG_SERIAL = sql<boolean>`case when ${expectedSwitches.serialNumber} in ('', ${switches.serialNumber}) then false
  else coalesce(lower(trim(${expectedSwitches.serialNumber})) <> lower(trim(${switches.serialNumber})), false) end`;

/** For a query of the switches' table. */
export const NVOS_PASSWORD = sql<SwitchAttentionFacts["nvosPassword"]>`case
  when ${switches.passwordOwed} is null then 'set'
  when exists (select from ${operations}
    where ${operations.target} in (${switches.id}, ${switches.bmcMac}) and ${SETS_PASSWORD}) then 'setting'
  else 'owed' end`;

/**
 * The switches that are anything but plainly well, in order of id. Only these can need attention, and at a site at rest
 * they are few. Each of the other tables has an index of the rows that are asked for here.
 */
export async function findSuspects(db: Queryable, where?: SQL): Promise<string[]> {
  const isSuspect = sql`(${switches.state}->>'state' is distinct from 'ready' or ${switches.pause} is not null
    or ${switches.bringUpFailure} is not null or ${switches.passwordOwed} is not null or ${switches.outcome} ? 'manual'
    or ${switches.slaEndsAt} is not null or ${HAS_WRONG_SERIAL}
    or ${switches.id} in (select id from ${switchHealth} where coalesce(alert_since, leak_since) is not null)
    or ${switches.bmcMac} in (select bmc_mac from ${explorations} where ${IS_AMISS})
    or ${switches.bmcMac} in (select bmc_mac from ${identities} where ${IS_IN_DOUBT})
    or ${switches.bmcMac} in (select bmc_mac from ${claims} where holder_id is not null)
    or ${switches.bmcMac} in (select bmc_mac from ${rotationRecords} where failures > 0)
    or ${switches.bmcMac} in (select bmc_mac from ${resources} where ${IS_FAILING})
    or ${switches.bmcMac} in (select bmc_mac from ${selectorGaps} where ${IS_GAP_FAULT}))`;
  const rows = await db
    .select({ id: switches.id })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .where(and(where, isSuspect))
    .orderBy(switches.id);
  return rows.map(({ id }) => id);
}

const failureOf = (column: typeof switches.failure | typeof switches.bringUpFailure) =>
  sql<SwitchAttentionFacts["failure"]>`${column} - array['cause', 'backendMessage']`;

const { reachable, problemCode, problemSince, needsOperator, powerState, observedAt } = explorations;

/** For a query of the switches, joined with their expected records and explorations, and then by `joinSwitchFacts`. */
export const SWITCH_FACTS = {
  state: switches.state,
  stateVersion: switches.stateVersion,
  slaEndsAt: switches.slaEndsAt,
  pause: switches.pause,
  isRackPaused: sql<boolean>`${racks.pause} is not null`,
  isManualWait: sql<boolean>`coalesce(${switches.outcome} ? 'manual', false) and ${switches.resolution} is null`,
  isRetrying: sql<boolean>`${switches.retries} > 0`,
  failure: failureOf(switches.failure),
  bringUpFailure: failureOf(switches.bringUpFailure),
  nvosPassword: NVOS_PASSWORD,
  failedRotation: failedRotationOf(switches.bmcMac),
  hasWrongSerial: HAS_WRONG_SERIAL,
  addressDoubt: identities.addressDoubt,
  bmcDoubt: identities.bmcDoubt,
  nvosDoubt: identities.nvosDoubt,
  override: identities.override,
  needsOperator,
  reachable,
  problemCode,
  problemSince,
  powerState,
  observedAt,
  isClaimed: sql<boolean>`coalesce(${claims.isOpen}, false)`,
  call: claims.call,
  ...getTableColumns(recentCalls),
  leakSince: switchHealth.leakSince,
  alerts: alertsOf(switchHealth),
  failingResource: sql<SwitchAttentionFacts["failingResource"]>`coalesce((
        select jsonb_build_object('kind', kind, 'name', ${resources.name}, 'message', ready->'message', 'since', ready->'last_transition_time')
        from ${resources}, jsonb_path_query_first(conditions, '$[*] ? (@.type == "Ready")') as ready
        where ${resources.bmcMac} = ${switches.bmcMac} and ${IS_FAILING}
        order by ready->>'last_transition_time', kind limit 1), (
        select jsonb_build_object('kind', kind, 'name', declared.name, 'message', message, 'since', since)
        from ${selectorGaps} as gap join ${declarations} as declared on declared.id = gap.declaration_id
        where gap.bmc_mac = ${switches.bmcMac} and ${IS_GAP_FAULT} order by since limit 1))`,
  answer: publishedAnswer("switch", switches.id),
  micros: NOW_MICROS,
};

export function joinSwitchFacts<Query extends PgSelect>(query: Query): Query {
  // A dynamic query is changed in place.
  query
    .leftJoin(identities, eq(identities.bmcMac, switches.bmcMac))
    .leftJoin(claims, eq(claims.bmcMac, switches.bmcMac))
    .leftJoin(recentCalls, eq(recentCalls.bmcMac, switches.bmcMac))
    .leftJoin(switchHealth, eq(switchHealth.id, switches.id))
    .leftJoin(racks, eq(racks.id, switches.rackId));
  return query;
}

const selectFacts = selectByKeys((db, keys) =>
  joinSwitchFacts(
    db
      .select({ id: switches.id, name: switches.name, rackId: switches.rackId, stored: SWITCH_FACTS })
      .from(switches)
      .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
      .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
      .$dynamic(),
  ).where(anyOf(switches.id, keys)),
);

export function toSwitchFacts(row: Awaited<ReturnType<typeof selectFacts>>[number]["stored"]): SwitchAttentionFacts {
  const now = later(row.micros, 0);
  return {
    ...row,
    kind: "switch",
    state: parseSwitchState(row.state),
    stateSince: versionTime(row.stateVersion),
    bmc: {
      reachable: row.reachable,
      problemCode: row.problemCode,
      problemSince: row.problemSince,
      powerState: row.powerState,
      observedAt: row.observedAt,
      needsOperator: row.needsOperator ?? false,
    },
    recent: row,
    identity: {
      doubts: [row.addressDoubt, row.bmcDoubt, row.nvosDoubt].filter((doubt) => doubt !== null),
      override: row.override && new Date(row.override.until) > now ? row.override : null,
    },
    alerts: row.alerts ?? [],
    published: toPublished(row.answer),
    now,
  };
}

/** Those that exist, in no order. */
export async function readSwitchFacts(db: Queryable, ids: readonly string[]): Promise<Named<SwitchAttentionFacts>[]> {
  if (ids.length === 0) return [];
  return (await selectFacts(db, ids)).map(({ stored, ...names }) => ({ ...names, facts: toSwitchFacts(stored) }));
}

/** Of the expected switches that have not appeared, and whose BMC has given trouble. Each has its BMC MAC for an id. */
export async function readExpectedSwitchFacts(
  db: Queryable,
  bmcMacs?: readonly string[],
): Promise<Named<ExpectedSwitchAttentionFacts>[]> {
  const { bmcMac, name, rackId } = expectedSwitches;
  const bmc = { needsOperator, problemCode, problemSince };
  const rows = await db
    .select({ id: bmcMac, name, rackId, bmc, answer: publishedAnswer("switch", bmcMac), micros: NOW_MICROS })
    .from(expectedSwitches)
    .innerJoin(explorations, eq(explorations.bmcMac, bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, bmcMac))
    .where(and(isNull(switches.id), IS_AMISS, bmcMacs && anyOf(bmcMac, bmcMacs)));
  return rows.map((row) => ({
    id: row.id,
    name: row.name || row.id,
    rackId: row.rackId,
    facts: { kind: "expected-switch", bmc: row.bmc, published: toPublished(row.answer), now: later(row.micros, 0) },
  }));
}
