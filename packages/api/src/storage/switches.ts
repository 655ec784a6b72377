// Finds and counts switches.

import type { LabelTerm } from "@signalbox/model";
import {
  type Adoption,
  type Attention,
  attentionOf,
  type Claim,
  claimOn,
  type HealthFacts,
  NO_HEALTH,
  parseMac,
  type SwitchAttentionFacts,
  type SwitchRecord,
} from "@signalbox/model";
import {
  alertingIn,
  anyOf,
  findPasswordSetters,
  findSuspects,
  type IdentityRecord,
  IS_DECOMMISSIONED,
  joinSwitchFacts,
  judgeSuspects,
  type Queryable,
  readClaims,
  readHealthFacts,
  readIdentities,
  SWITCH_FACTS,
  toSwitchFacts,
  toSwitchRecord,
} from "@signalbox/store";
import { expectedMacs, expectedSwitches, explorations, interfaces, switches } from "@signalbox/store/site";
import { and, eq, getTableColumns, gt, isNotNull, isNull, not, type SQL, sql } from "drizzle-orm";

export type InterfaceRecord = typeof interfaces.$inferSelect;

/** A switch with everything that is shown beside it. */
export interface SwitchView extends SwitchRecord {
  expected: { name: string; serialNumber: string; nvosMacs: string[]; adoption: Adoption | null } | null;
  reading: Omit<typeof explorations.$inferSelect, "report"> | null;
  interfaces: InterfaceRecord[];
  /** Null unless it is in force. */
  claim: Claim | null;
  identity: IdentityRecord | undefined;
  health: HealthFacts;
  /** The operation that will set a password that is owed. */
  passwordSetter: string | undefined;
  /** What `attention` was decided from. */
  facts: SwitchAttentionFacts;
  attention: Attention | undefined;
  now: Date;
}

export type { LabelTerm };

/** Every part that is given must match. */
export interface SwitchCriteria {
  ids?: string[];
  name?: string;
  rackId?: string;
  bmcMac?: string;
  nvosMac?: string;
  /** One of these has an alert in its merge report. */
  alertingSources?: string[];
  states?: string[];
  phases?: string[];
  labels?: LabelTerm[];
  deleted?: boolean;
  exceptDecommissioned?: boolean;
  paused?: boolean;
  needsAttention?: boolean;
  afterId?: string;
}

const STATE_TAG = sql<string>`${switches.state}->>'state'`;

export function matchesLabels(labels: SQL, terms: readonly LabelTerm[]): SQL | undefined {
  const has = ({ key, value }: LabelTerm): SQL =>
    value === undefined ? sql`(${labels} ? ${key})` : sql`(${labels} @> ${JSON.stringify({ [key]: value })})`;
  return and(...terms.map((term) => (term.negated ? not(has(term)) : has(term))));
}

export async function matching(db: Queryable, criteria: SwitchCriteria, limit?: number): Promise<SQL | undefined> {
  const when = <Value>(value: Value | undefined, condition: (value: Value) => SQL): SQL | undefined =>
    value === undefined ? undefined : condition(value);
  const where = and(
    when(criteria.ids, (ids) => anyOf(switches.id, ids)),
    when(criteria.name, (name) => sql`lower(${switches.name}) = lower(${name}) and ${switches.name} = ${name}`),
    when(criteria.rackId, (rackId) => eq(switches.rackId, rackId)),
    when(criteria.bmcMac, (mac) => eq(switches.bmcMac, mac)),
    when(
      criteria.nvosMac,
      (mac) =>
        sql`${switches.bmcMac} = (select owner.bmc_mac from ${expectedMacs} as owner where mac = ${mac} and mac <> owner.bmc_mac)`,
    ),
    when(criteria.alertingSources, (sources) => sql`${switches.id} in (${alertingIn(sources)})`),
    when(criteria.states, (states) => anyOf(STATE_TAG, states)),
    when(criteria.phases, (phases) => anyOf(switches.phase, phases)),
    matchesLabels(sql`${switches.labels}`, criteria.labels ?? []),
    when(criteria.deleted, (deleted) => (deleted ? isNotNull : isNull)(switches.deleted)),
    criteria.exceptDecommissioned ? not(IS_DECOMMISSIONED) : undefined,
    when(criteria.paused, (paused) => (paused ? isNotNull : isNull)(switches.pause)),
    when(criteria.afterId, (id) => gt(switches.id, id)),
  );
  if (!criteria.needsAttention) return where;
  const troubled = await judgeSuspects(db, await findSuspects(db, where), limit);
  return anyOf(
    switches.id,
    troubled.map(({ id }) => id),
  );
}

export async function findSwitchIds(
  db: Queryable,
  criteria: SwitchCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<string[]> {
  const rows = await db
    .select({ id: switches.id })
    .from(switches)
    .where(await matching(db, criteria))
    .orderBy(switches.id)
    .limit(limit);
  return rows.map(({ id }) => id);
}

/** In order of id. */
export async function findSwitches(
  db: Queryable,
  criteria: SwitchCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<SwitchView[]> {
  const { report: _, ...reading } = getTableColumns(explorations);
  const { name, serialNumber, nvosMacs, adoption } = expectedSwitches;
  const query = db
    .select({
      row: switches,
      expected: { name, serialNumber, nvosMacs, adoption },
      reading,
      linked: sql<InterfaceRecord[] | null>`(
        select json_agg(json_build_object('mac', mac, 'id', port.id, 'kind', kind, 'address', address, 'switchId', switch_id))
        from ${interfaces} as port where switch_id = ${switches.id})`,
      // In the same statement as the record, so that the answer is about what is shown beside it.
      stored: SWITCH_FACTS,
    })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
    .$dynamic();
  const rows = await joinSwitchFacts(query)
    .where(await matching(db, criteria, limit))
    .orderBy(switches.id)
    .limit(limit);
  const macs = rows.map(({ row }) => row.bmcMac);
  const [claims, identities] = [await readClaims(db, macs), await readIdentities(db, macs)];
  const health = await readHealthFacts(
    db,
    "switch",
    rows.map(({ row }) => row.id),
  );
  const setters = await findPasswordSetters(
    db,
    rows.map(({ row }) => row),
  );
  return rows.map(({ row, linked, stored, ...rest }) => {
    const facts = toSwitchFacts(stored);
    return {
      ...toSwitchRecord(row),
      ...rest,
      interfaces: linked ?? [],
      claim: claimOn(claims, row.bmcMac).claim,
      health: health.get(row.id) ?? NO_HEALTH,
      identity: identities.get(row.bmcMac ?? ""),
      passwordSetter: setters.get(row.id),
      facts,
      attention: attentionOf(facts),
      now: facts.now,
    };
  });
}

/** How many of a name's matches are reported. */
const MAX_MATCHES = 5;

/** The switches that each name can mean. An id, name, serial or MAC that fits exactly goes before a prefix of an id. */
export async function matchSwitchNames(db: Queryable, names: readonly string[]): Promise<string[][]> {
  const texts = sql.param(names.map((name) => name.trim().toLowerCase()));
  const macs = sql.param(names.map((name) => parseMac(name) ?? null));
  const { rows } = await db.execute<{ ids: string[] }>(sql`
    select coalesce(
      nullif(array(
        select id from ${switches} where id = wanted.text
        union select id from ${switches} where lower(name) = wanted.text
        union select id from ${switches} where lower(serial_number) = wanted.text
        union select id from ${switches} join ${expectedMacs} using (bmc_mac) where mac = wanted.mac
        limit ${MAX_MATCHES}), '{}'),
      array(
        select id from ${switches} where wanted.text <> '' and id ~>=~ wanted.text and id ~<~ (wanted.text || '~')
        limit ${MAX_MATCHES})) as ids
    from unnest(${texts}::text[], ${macs}::text[]) with ordinality as wanted(text, mac, place) order by place`);
  return rows.map(({ ids }) => ids);
}
