// Reads what the attention of racks is decided from. Without ids, these read every rack.

import {
  type ExpectedRackAttentionFacts,
  parseRackState,
  type RackAttentionFacts,
  versionTime,
} from "@signalbox/model";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, later, NOW_MICROS } from "../bulk.ts";
import type { Queryable } from "../database.ts";
import { IS_MEMBER, IS_RETIRED } from "../rack-membership.ts";
import { rackDepartures } from "../schema/attention.ts";
import { rackHealth } from "../schema/health.ts";
import { policies, policyRacks } from "../schema/policies.ts";
import { racks } from "../schema/racks.ts";
import { expectedRacks, expectedSwitches, operations, switches } from "../schema/site.ts";
import { alertsOf, type Named, publishedAnswer, toPublished } from "./columns.ts";
import { NVOS_PASSWORD } from "./switch-facts.ts";

/** The part of the settings that says how many switches a rack should have. */
export interface RackSizes {
  rack_profiles: Record<string, { rack_capabilities: { switch: { count: number } } }>;
}

const TAG = sql`${switches.state}->>'state'`;
const IS_STUCK = sql`(${TAG} = 'error'
  or ${TAG} = 'ready' and (${switches.bringUpFailure} is not null or ${NVOS_PASSWORD} = 'owed'))`;

const UNSEEN = sql`array(
  select coalesce(nullif(wanted.name, ''), wanted.bmc_mac) from ${expectedSwitches} as wanted
  where wanted.rack_id = ${racks.id} and not exists (select from ${switches} where bmc_mac = wanted.bmc_mac)
  order by wanted.bmc_mac)`;

/** A switch that left under an earlier release is known only by the id that the fabric has for it. */
const DEPARTED = sql`array(
  select name from (
    select distinct on (id) id, name, bmc_mac, at from (
      select id, name, bmc_mac, coalesce(deleted, to_timestamp(split_part(state_version, '-T', 2)::float8 / 1e6))
      from ${switches} where rack_id = ${racks.id}
      union all select switch_id, name, bmc_mac, at from ${rackDepartures} where rack_id = ${racks.id}
      union all select id, id, null, '-infinity' from jsonb_array_elements_text(${racks.fabricMembers}) as member(id)
    ) as known(id, name, bmc_mac, at) order by id, at desc
  ) as gone
  where not exists (select from ${switches} where id = gone.id and rack_id = ${racks.id} and ${IS_MEMBER})
    and not exists (select from ${expectedSwitches} as wanted where wanted.bmc_mac = gone.bmc_mac and wanted.rack_id = ${racks.id}
      and not exists (select from ${switches} where bmc_mac = wanted.bmc_mac))
  order by at desc, name)`;

/** Plain drift comes last, since a policy that only reports may be beside one that has stopped. */
const POLICY = sql<RackAttentionFacts["policy"]>`(
  select json_build_object('name', policy.name, 'problem', own.problem, 'detail', own.detail)
  from ${policyRacks} as own join ${policies} as policy on policy.id = own.policy_id
  where own.rack_id = ${racks.id} and own.problem is not null order by own.problem = 'drift', policy.name limit 1)`;

const IS_REPLACING = sql<boolean>`${racks.id} in (
  select plan->>'rackId' from ${operations} where ended_at is null and slot = 'replacement'
  group by 1 having not bool_or(plan @> '{"needsOperator": true}'))`;

export async function readRackFacts(
  db: Queryable,
  { rack_profiles }: RackSizes,
  ids?: readonly string[],
): Promise<Named<RackAttentionFacts>[]> {
  const sizes = Object.entries(rack_profiles).map(([id, profile]) => [id, profile.rack_capabilities.switch.count]);
  const wanted = sql<
    number | null
  >`(${JSON.stringify(Object.fromEntries(sizes))}::jsonb->>${expectedRacks.rackProfileId})::int`;
  const members = sql<number>`tally.members`;
  const ifShort = (names: SQL): SQL<string[]> => sql`case when ${members} < ${wanted} then ${names} else '{}' end`;
  const tally = sql`lateral (
    select count(*)::int as members, count(*) filter (where ${IS_STUCK})::int as stuck,
      count(*) filter (where ${racks.fabricMembers} ? ${switches.id}) as in_fabric
    from ${switches} where ${switches.rackId} = ${racks.id} and ${IS_MEMBER}) as tally`;
  const rows = await db
    .select({
      id: racks.id,
      state: racks.state,
      stateVersion: racks.stateVersion,
      createdAt: racks.createdAt,
      slaEndsAt: racks.slaEndsAt,
      pause: racks.pause,
      failureCode: racks.failureCode,
      wanted,
      members,
      isRetired: IS_RETIRED,
      stuckMembers: sql<number>`tally.stuck`,
      unseen: ifShort(UNSEEN),
      departed: ifShort(DEPARTED),
      fabric: sql<RackAttentionFacts["fabric"]>`case
        when ${racks.adoption}->>'fabric' = 'wrong' then 'outdated'
        when ${racks.fabricMembers} is null then case when ${racks.adoption}->>'fabric' = 'unknown' then 'current'
          when ${racks.cycle}#>'{plan,skipped,ConfigureNmxCluster}' is null then 'outdated' else 'current' end
        when tally.in_fabric = ${members} and ${members} = jsonb_array_length(${racks.fabricMembers}) then 'current'
        else 'outdated' end`,
      isReplacing: IS_REPLACING,
      policy: POLICY,
      leakSince: rackHealth.leakSince,
      alerts: alertsOf(rackHealth),
      answer: publishedAnswer("rack", racks.id),
      micros: NOW_MICROS,
    })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .leftJoin(rackHealth, eq(rackHealth.id, racks.id))
    .crossJoin(tally)
    .where(ids && anyOf(racks.id, ids));
  return rows.map((row) => ({
    id: row.id,
    name: row.id,
    rackId: row.id,
    facts: {
      ...row,
      kind: "rack",
      state: parseRackState(row.state),
      stateSince: versionTime(row.stateVersion),
      alerts: row.alerts ?? [],
      published: toPublished(row.answer),
      now: later(row.micros, 0),
    },
  }));
}

/** Of the expected racks that have no record. */
export async function readExpectedRackFacts(
  db: Queryable,
  ids?: readonly string[],
): Promise<Named<ExpectedRackAttentionFacts>[]> {
  const { rackId } = expectedRacks;
  const rows = await db
    .select({
      id: rackId,
      hasSwitches: sql<boolean>`(select true from ${switches} where ${switches.rackId} = ${rackId} limit 1) is not null`,
      hasExpectedSwitches: sql<boolean>`(
        select true from ${expectedSwitches} where ${expectedSwitches.rackId} = ${rackId} limit 1) is not null`,
      answer: publishedAnswer("rack", rackId),
      micros: NOW_MICROS,
    })
    .from(expectedRacks)
    .leftJoin(racks, eq(racks.id, rackId))
    .where(and(isNull(racks.id), ids && anyOf(rackId, ids)));
  return rows.map((row) => ({
    id: row.id,
    name: row.id,
    rackId: row.id,
    facts: { ...row, kind: "expected-rack", published: toPublished(row.answer), now: later(row.micros, 0) },
  }));
}
