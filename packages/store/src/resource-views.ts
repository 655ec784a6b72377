// A resource with its switch, as the config controller and the API both read it. The switch may be only expected.
import { parseSwitchState, type ResourceRecord } from "@signalbox/model";
import type { Device, Reading } from "@signalbox/paused";
import { eq, type SQL, sql } from "drizzle-orm";
import { later, NOW_MICROS } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { ADDRESSES } from "./endpoints.ts";
import { IS_IN_DOUBT } from "./identities.ts";
import { heldBackLogins } from "./rotation.ts";
import { identities } from "./schema/identities.ts";
import { resources } from "./schema/resources.ts";
import { expectedSwitches, explorations, switches } from "./schema/site.ts";

export interface ResourceOwner {
  bmcMac: string;
  /** Empty for an expected switch that has none. */
  name: string;
  serialNumber: string;
  rackId: string | null;
  labels: Record<string, string>;
}

export const RESOURCE_OWNER = {
  bmcMac: expectedSwitches.bmcMac,
  name: sql<string>`coalesce(${switches.name}, ${expectedSwitches.name})`,
  serialNumber: expectedSwitches.serialNumber,
  rackId: expectedSwitches.rackId,
  labels: sql<Record<string, string>>`coalesce(${switches.labels}, ${expectedSwitches.labels})`,
};

export interface ResourceDevice extends Device {
  id: string;
  revision: number;
  stateVersion: string;
  /** Something has been asked of the switch, and has not ended. */
  hasRequest: boolean;
  /** It was adopted, and its mTLS was not found to be bound (X41). */
  mayBeUnbound: boolean;
}

/** What it takes to reach a switch. */
export interface ResourceSwitch {
  bmcMac: string;
  owner: ResourceOwner;
  device: ResourceDevice | null;
  nvosIp: string | null;
  /** The inventory's name for the switch, which its certificate may carry. An edit of its name changes no certificate. */
  hostName: string;
  now: Date;
}

export interface ResourceView extends ResourceRecord, ResourceSwitch {}

const HAS_REQUEST = sql<boolean>`(${switches.decommissionRequested} or ${switches.deleted} is not null
  or coalesce(${switches.maintenanceRequested}, ${switches.resumeRequested}, ${switches.reprovisioningRequested}) is not null)`;

const SWITCH = {
  owner: RESOURCE_OWNER,
  own: {
    id: switches.id,
    revision: switches.revision,
    pause: switches.pause,
    phase: switches.phase,
    state: switches.state,
    stateVersion: switches.stateVersion,
  },
  hasRequest: HAS_REQUEST,
  heldBack: heldBackLogins(expectedSwitches.bmcMac),
  mayBeUnbound: sql<boolean>`${switches.adoption}->>'problem' is not null`,
  reachable: explorations.reachable,
  powerState: explorations.powerState,
  nvosIp: ADDRESSES.nvosIp,
  hostName: expectedSwitches.name,
  now: NOW_MICROS,
};

interface SwitchRow extends Pick<ResourceSwitch, "owner" | "nvosIp" | "hostName">, Reading {
  own: Omit<ResourceDevice, "hasRequest" | "mayBeUnbound" | "reading" | "heldBack"> | null;
  heldBack: Device["heldBack"];
  mayBeUnbound: boolean;
  hasRequest: boolean;
  now: number;
}

function toSwitch(row: SwitchRow): ResourceSwitch {
  const { owner, own, hasRequest, heldBack, mayBeUnbound, reachable, powerState, nvosIp, hostName, now } = row;
  return {
    bmcMac: owner.bmcMac,
    owner,
    device: own && {
      ...own,
      state: parseSwitchState(own.state),
      hasRequest,
      heldBack,
      mayBeUnbound,
      reading: { reachable, powerState },
    },
    nvosIp,
    hostName: hostName || (own?.id ?? ""),
    now: later(now, 0),
  };
}

/** In order of BMC MAC, kind and name. `where` may name columns of the resource, its switch and its expected switch. */
export async function readResourceViews(
  db: Queryable,
  where: SQL | undefined,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<ResourceView[]> {
  const rows = await db
    .select({ row: resources, ...SWITCH })
    .from(resources)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, resources.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, resources.bmcMac))
    .leftJoin(explorations, eq(explorations.bmcMac, resources.bmcMac))
    .where(where)
    .orderBy(resources.bmcMac, resources.kind, resources.name)
    .limit(limit);
  return rows.map(({ row: { dueAt: _, ...record }, ...own }) => ({ ...record, ...toSwitch(own) }));
}

/** For a reading that no resource asks for. */
export async function readResourceSwitch(
  db: Queryable,
  bmcMac: string,
): Promise<(ResourceSwitch & { isInDoubt: boolean; hasRefusedLogin: boolean }) | undefined> {
  const [row] = await db
    .select({
      ...SWITCH,
      isInDoubt: sql<boolean>`exists (select from ${identities} where bmc_mac = ${bmcMac} and ${IS_IN_DOUBT})`,
      hasRefusedLogin: sql<boolean>`exists (
        select from ${resources} where bmc_mac = ${bmcMac} and conditions @> '[{"reason": "LoginRefused"}]')
        or exists (select from ${identities} where bmc_mac = ${bmcMac} and is_login_refused)
        or coalesce(${switches.adoption}->>'problem' = 'nvosLoginRefused', false)`,
    })
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .leftJoin(explorations, eq(explorations.bmcMac, expectedSwitches.bmcMac))
    .where(eq(expectedSwitches.bmcMac, bmcMac));
  return row && { ...toSwitch(row), isInDoubt: row.isInDoubt, hasRefusedLogin: row.hasRefusedLogin };
}
