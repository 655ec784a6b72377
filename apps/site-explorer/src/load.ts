// What the explorer reads, for many BMCs at a time.
import {
  type ClaimedCall,
  type HealthReports,
  OWN_SOURCES,
  type RotationTargets,
  type SwitchRecord,
} from "@signalbox/model";
import {
  anyOf,
  type ExpectedSwitchRecord,
  type ExplorationRecord,
  IDENTITY,
  type IdentityRecord,
  later,
  NOW_MICROS,
  type Queryable,
  ROTATION_TARGETS,
  toIdentity,
  toSwitchRecord,
} from "@signalbox/store";
import {
  bmcSuppressions,
  claims,
  dhcpFollowers,
  expectedSwitches,
  explorations,
  identities,
  interfaces,
  leases,
  switches,
  switchHealth,
} from "@signalbox/store/site";
import { eq, type SQL, sql } from "drizzle-orm";

export type Port = Omit<typeof interfaces.$inferSelect, "id">;

export interface ExplorationSnapshot {
  expected: ExpectedSwitchRecord;
  exploration: ExplorationRecord;
  record: SwitchRecord | null;
  identity: IdentityRecord;
  ports: Port[];
  /** The address last leased to each of the switch's MACs that has had one. */
  leases: Record<string, string>;
  hasDhcpServer: boolean;
  /** They say which password a new BMC is given. */
  targets: RotationTargets;
  /** The reason, when the BMC is suppressed. */
  suppression: string | null;
  /** Those of the switch's reports that a summary is compared with. */
  health: HealthReports;
  /** The latest call of whoever is at work on the switch. */
  call: ClaimedCall | null;
  now: Date;
}

const COMPARED = [OWN_SOURCES.bmc, OWN_SOURCES.bmcLeaks, OWN_SOURCES.nvueLeaks, OWN_SOURCES.trayLeak];

const COMPARED_REPORTS: SQL<HealthReports> = sql`(
  select jsonb_build_object('replace', null, 'merges', coalesce(jsonb_object_agg(key, value), '{}'))
  from ${switchHealth}, jsonb_each(reports->'merges')
  where ${switchHealth.id} = ${switches.id} and ${anyOf(sql`key`, COMPARED)})`;

/** Why an exploration's BMC is left out; null when it is not. */
const SUPPRESSION_REASON: SQL<string | null> = sql`(
  select min(reason) from ${bmcSuppressions} where mac = ${explorations.bmcMac} and subsystem = 'site_explorer')`;

export async function loadExplorationSnapshots(
  db: Queryable,
  bmcMacs: string[],
): Promise<(ExplorationSnapshot | undefined)[]> {
  const macs = sql`${expectedSwitches.nvosMacs} || ${expectedSwitches.bmcMac}`;
  const rows = await db
    .select({
      expected: expectedSwitches,
      exploration: explorations,
      row: switches,
      targets: ROTATION_TARGETS,
      ...IDENTITY,
      ports: sql<Port[] | null>`(
        select json_agg(json_build_object('mac', mac, 'kind', kind, 'address', address, 'switchId', switch_id))
        from ${interfaces} where mac = any(${macs}))`,
      leases: sql<Record<string, string>>`(
        select coalesce(json_object_agg(mac, address), '{}') from ${leases} where mac = any(${macs}))`,
      hasDhcpServer: sql<boolean>`exists (select from ${dhcpFollowers} where live_until > now())`,
      suppression: SUPPRESSION_REASON,
      health: COMPARED_REPORTS,
      call: claims.call,
      now: NOW_MICROS,
    })
    .from(expectedSwitches)
    .innerJoin(explorations, eq(explorations.bmcMac, expectedSwitches.bmcMac))
    .innerJoin(identities, eq(identities.bmcMac, expectedSwitches.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .leftJoin(claims, eq(claims.bmcMac, expectedSwitches.bmcMac))
    .where(anyOf(expectedSwitches.bmcMac, bmcMacs));
  const byMac = new Map(
    rows.map(({ row, ports, now: micros, stored, bmcIp, nvosIp, heldBack, ...rest }) => {
      const now = later(micros, 0);
      const identity = toIdentity({ stored, bmcIp, nvosIp, heldBack }, now);
      return [rest.expected.bmcMac, { ...rest, record: row && toSwitchRecord(row), identity, ports: ports ?? [], now }];
    }),
  );
  return bmcMacs.map((mac) => byMac.get(mac));
}
