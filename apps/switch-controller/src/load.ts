// What the switch controller reads, for many passes at a time.
import type {
  AdoptedRack,
  Adoption,
  IdentityOverride,
  RotationTargets,
  SwitchRecord,
  TrayCondition,
} from "@signalbox/model";
import {
  anyOf,
  bothRotations,
  later,
  NOW_MICROS,
  type Queryable,
  ROTATION_TARGETS,
  rotationsOf,
  type SwitchRotations,
  selectByKeys,
  type Turn,
  toSwitchRecord,
  turnOf,
} from "@signalbox/store";
import {
  expectedRacks,
  expectedSwitches,
  explorations,
  identities,
  interfaces,
  racks,
  switches,
} from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";

export interface SwitchSnapshot {
  record: SwitchRecord;
  expected: {
    serialNumber: string;
    nvosMacs: string[];
    nvosLoginPath: string | null;
    adoption: Adoption | null;
  } | null;
  bmcIp: string | null;
  /** Null unless an admin's override of the identity check is in force (X34). */
  override: IdentityOverride | null;
  rack: { profileId: string | null; isInError: boolean; adoption: AdoptedRack | null };
  /** Those of the declared NVOS ports that have been discovered, each with the switch that it is linked to. */
  ports: { mac: string; switchId: string | null }[];
  /** The explorer's last reading of the BMC. Only for a switch that has findings. */
  reading: (TrayCondition & { reachable: boolean | null }) | null;
  rotations: SwitchRotations;
  targets: RotationTargets;
  /** Null for a switch that is not in the queue of those that are to rotate. */
  turn: Turn | null;
  retainsBmcLogin: boolean;
  now: Date;
}

const { serialNumber, nvosMacs, nvosLoginPath, adoption } = expectedSwitches;
const selectSnapshots = selectByKeys((db, keys) =>
  db
    .select({
      row: switches,
      expected: { serialNumber, nvosMacs, nvosLoginPath, adoption },
      bmcIp: sql<string | null>`(select address from ${interfaces} where mac = ${switches.bmcMac})`,
      override: sql<IdentityOverride | null>`(select override from ${identities} as own
        where own.bmc_mac = ${switches.bmcMac} and (override->>'until')::timestamptz > now())`,
      profileId: sql<
        string | null
      >`(select rack_profile_id from ${expectedRacks} as own where own.rack_id = ${switches.rackId})`,
      rackState: sql<
        string | null
      >`(select own.state->>'state' from ${racks} as own where own.id = ${switches.rackId})`,
      rackAdoption: sql<AdoptedRack | null>`case when ${switches.adoption} is not null then (
        select own.adoption from ${racks} as own where own.id = ${switches.rackId}) end`,
      ports: sql<SwitchSnapshot["ports"] | null>`(
        select json_agg(json_build_object('mac', mac, 'switchId', switch_id)) from ${interfaces}
        where mac = any(${expectedSwitches.nvosMacs}))`,
      reading: sql<SwitchSnapshot["reading"]>`case when ${switches.findings} <> '[]' then (
        select json_build_object('powerState', power_state, 'health', health, 'reachable', reachable)
        from ${explorations} as own where own.bmc_mac = ${switches.bmcMac}) end`,
      rotations: rotationsOf(switches.bmcMac),
      targets: ROTATION_TARGETS,
      turn: turnOf(switches.id),
      retainsBmcLogin: expectedSwitches.bmcRetainCredentials,
      now: NOW_MICROS,
    })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .where(anyOf(switches.id, keys)),
);

/** In the order of `ids`. */
export async function loadSwitchSnapshots(db: Queryable, ids: string[]): Promise<(SwitchSnapshot | undefined)[]> {
  const rows = await selectSnapshots(db, ids);
  const byId = new Map(rows.map((loaded) => [loaded.row.id, loaded]));
  return ids.map((id) => {
    const loaded = byId.get(id);
    if (!loaded) return undefined;
    return {
      record: toSwitchRecord(loaded.row),
      expected: loaded.expected,
      bmcIp: loaded.bmcIp,
      override: loaded.override,
      rack: { profileId: loaded.profileId, isInError: loaded.rackState === "error", adoption: loaded.rackAdoption },
      ports: loaded.ports ?? [],
      reading: loaded.reading,
      rotations: bothRotations(loaded.row.bmcMac ?? "", loaded.rotations),
      targets: loaded.targets,
      turn: loaded.turn,
      retainsBmcLogin: loaded.retainsBmcLogin === true,
      now: later(loaded.now, 0),
    };
  });
}
