// Why a switch or a rack cannot be taken over as it stands.
import {
  foreignText,
  isDecommissioned,
  isSwitchId,
  parseRackState,
  parseSwitchState,
  rackStateLabel,
  switchStateLabel,
} from "@signalbox/model";
import type { Group, Member } from "./members.ts";
import type { SuppressionRow } from "./rows.ts";

export type SkipCode =
  | "deleted"
  | "notDiscovered"
  | "midState"
  | "openRequest"
  | "stagedRotation"
  | "stagedImage"
  | "rackInMaintenance"
  | "noNvosPort"
  | "duplicateBmcMac"
  | "incomplete"
  | "secretsInDatabase"
  | "memberWaits"
  | "removedSince"
  | "refused";

export interface Obstacle {
  code: SkipCode;
  reason: string;
}

const OTHER_SOURCES = ["bmc_credential_rotation", "factory_reset_bmc"];

/** Before suppressions had a source, the reason told it. */
export function sourceOf({ source, reason }: SuppressionRow): string {
  return source ?? (OTHER_SOURCES.includes(reason) ? reason : "decommissioning");
}

function midState(label: string, stored: unknown): Obstacle {
  const state = label === "Unrecognized" ? foreignText(JSON.stringify(stored ?? null)) : label;
  return { code: "midState", reason: `it is in ${state}; let NICo finish` };
}

function openRequest(requests: Record<string, unknown>): Obstacle | undefined {
  const open = Object.keys(requests).find((name) => requests[name]);
  return open ? { code: "openRequest", reason: `it has an open request for ${open}; let NICo finish` } : undefined;
}

function flawOf({ row, expected, nvosMacs, hasPrimaryPort, twins }: Member): Obstacle | undefined {
  if (!isSwitchId(row.id)) return { code: "incomplete", reason: "its id is not a switch id" };
  if (!expected) return { code: "incomplete", reason: "it has no BMC MAC, or no expected switch; correct it in NICo" };
  if (twins.length > 0)
    return {
      code: "duplicateBmcMac",
      reason: `${twins.join(", ")} has its BMC MAC too; force-delete the stale one in NICo`,
    };
  if (hasPrimaryPort) return undefined;
  const lack = nvosMacs.length > 0 ? "none of its NVOS ports is the primary" : "it has no NVOS port";
  return { code: "noNvosPort", reason: `${lack}; correct its expected switch in NICo` };
}

function workOn({ row, rotations, suppressions, hasStagedImage }: Member): Obstacle | undefined {
  const state = parseSwitchState(row.controller_state);
  if (state.state !== "ready" && state.state !== "error" && !isDecommissioned(state))
    return midState(switchStateLabel(state), row.controller_state);
  const staged = rotations.find((record) => record.rotating_to_version !== undefined);
  if (staged) {
    const change = `its ${staged.credential_type.toUpperCase()} password is being changed to version ${staged.rotating_to_version}`;
    return { code: "stagedRotation", reason: `${change}, so it may have either; let NICo finish` };
  }
  if (hasStagedImage) return { code: "stagedImage", reason: "an NVOS image is staged for it; let NICo install it" };
  const sources = suppressions.map(sourceOf);
  return openRequest({
    maintenance: row.switch_maintenance_requested,
    reprovisioning: row.switch_reprovisioning_requested,
    decommissioning: row.decommission_requested,
    "a new BMC password": row.bmc_credential_rotation_requested || sources.includes("bmc_credential_rotation"),
    "a reset of its BMC": sources.includes("factory_reset_bmc"),
  });
}

/** `loginsUnknown` says that NICo keeps its secrets where they cannot be read, and that they were not supplied. */
export function switchObstacle(member: Member, loginsUnknown: boolean): Obstacle | undefined {
  const obstacle = flawOf(member) ?? workOn(member);
  if (obstacle || !loginsUnknown || isDecommissioned(parseSwitchState(member.row.controller_state))) return obstacle;
  return {
    code: "secretsInDatabase",
    reason:
      "NICo keeps secrets in PostgreSQL, so Vault and the inventory may have old passwords; supply them with --logins, for both BMC and NVOS",
  };
}

export function rackObstacle({ row, expected, members }: Group): Obstacle | undefined {
  if (row?.deleted) return { code: "deleted", reason: "it is deleted in NICo" };
  if (members.every((member) => member.row.deleted))
    return { code: "notDiscovered", reason: "NICo has no switch in it" };
  if (!row?.rack_profile_id && !expected?.rack_profile_id)
    return { code: "incomplete", reason: "it has no rack profile; give it an expected rack in NICo" };
  if (!row) return undefined;
  // The tag alone decides, since NICo's racks have steps for hosts that Signalbox does not know.
  if (Object(row.controller_state).state === "maintenance")
    return { code: "rackInMaintenance", reason: "it is in Maintenance; let NICo finish" };
  const state = parseRackState(row.controller_state);
  if (state.state !== "ready" && state.state !== "error") return midState(rackStateLabel(state), row.controller_state);
  return openRequest({
    maintenance: row.config?.maintenance_requested,
    "the end of maintenance": row.config?.maintenance_termination_requested,
    reprovisioning: row.config?.reprovision_requested || row.config?.topology_changed,
  });
}
