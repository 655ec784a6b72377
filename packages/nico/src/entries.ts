// From NICo's rows to the API's entries.
import { isDeepStrictEqual } from "node:util";
import {
  declaredMetadata,
  deriveSwitchId,
  formatVersion,
  isDecommissioned,
  isVersion,
  MAX_NICO_STATE_BYTES,
  type Metadata,
  parseSwitchState,
} from "@signalbox/model";
import type { NicoHistoryEntry, RackEntry, RotationRecord, RotationTarget, SwitchEntry } from "@signalbox/proto/api";
import type { ExpectedSwitch, Metadata as MetadataMessage } from "@signalbox/proto/forge";
import type { Group, Member } from "./members.ts";
import { sourceOf } from "./obstacles.ts";
import type {
  DeclaredMetadataColumns,
  ExpectedSwitchRow,
  HistoryRow,
  MetadataColumns,
  RotationRow,
  TargetRow,
} from "./rows.ts";

export type Logins = Pick<ExpectedSwitch, "bmcUsername" | "bmcPassword" | "nvosUsername" | "nvosPassword">;

const timeOf = (text: string | undefined): Date | undefined => (text ? new Date(text) : undefined);
const withoutMask = (address: string | undefined): string | undefined => address?.replace(/\/\d+$/, "");

function declared(row: DeclaredMetadataColumns | undefined): Metadata {
  return {
    name: row?.metadata_name ?? "",
    description: row?.metadata_description ?? "",
    labels: row?.metadata_labels ?? {},
  };
}

function metadataMessage({ name, description, labels }: Metadata): MetadataMessage {
  return { name, description, labels: Object.entries(labels).map(([key, value]) => ({ key, value })) };
}

function editedMetadata(row: MetadataColumns & { id: string }, expected: Metadata): MetadataMessage | undefined {
  // NICo names an object by its id for want of a better name, which is no edit.
  const { name } = declaredMetadata(row.id, expected);
  const own = {
    name: row.name && row.name !== row.id ? row.name : name,
    description: row.description ?? "",
    labels: row.labels ?? {},
  };
  return isDeepStrictEqual(own, { ...expected, name }) ? undefined : metadataMessage(own);
}

/** The serial number that the switch's id was made from. NICo does not hold a tray to the one that is declared. */
export function serialOfId({ row, expected, reportedSerials }: Member): string | undefined {
  const candidates = [expected?.serial_number ?? "", ...reportedSerials].map((serial) => serial.trim());
  return candidates.find((serial) => deriveSwitchId(serial, "") === row.id);
}

function loginsOf(row: ExpectedSwitchRow): Logins {
  const hasNvosLogin = row.nvos_username && row.nvos_password;
  return {
    bmcUsername: row.bmc_username,
    bmcPassword: row.bmc_password,
    ...(hasNvosLogin && { nvosUsername: row.nvos_username, nvosPassword: row.nvos_password }),
  };
}

function rotationRecord(row: RotationRow): RotationRecord {
  return {
    family: row.credential_type,
    currentVersion: row.current_version,
    attempts: row.rotate_attempts ?? 0,
    lastAttemptAt: timeOf(row.rotate_last_attempt_at),
    lastError: row.rotate_last_error_redacted ?? "",
    quarantinedUntil: timeOf(row.rotate_quarantined_until),
  };
}

export function rotationTarget(row: TargetRow): RotationTarget {
  return {
    family: row.credential_type,
    targetVersion: row.target_version,
    startedAt: timeOf(row.started_at),
    requestJson: JSON.stringify(row.request_meta ?? {}),
  };
}

/** For a switch that has no obstacle. Its history is added later. */
export function switchEntry(member: Member, supplied: Logins | undefined): SwitchEntry {
  const { row, nvosMacs, addresses } = member;
  const expected = member.expected as ExpectedSwitchRow;
  const bmcMac = expected.bmc_mac_address;
  const staticAddress = (mac: string | undefined): string | undefined =>
    addresses.find((one) => one.mac_address === mac && one.allocation_type === "static")?.address;
  const bmcIp = withoutMask(expected.bmc_ip_address) ?? staticAddress(bmcMac);
  const anyNvosIp = withoutMask(expected.nvos_ip_address) ?? staticAddress(nvosMacs[0]);
  // The inventory has room for a fixed NVOS address only where there is one port.
  const nvosIp = nvosMacs.length === 1 ? anyNvosIp : undefined;
  const isRetired = isDecommissioned(parseSwitchState(row.controller_state));
  const leased = isRetired ? [] : addresses.filter(({ mac_address }) => !(mac_address === bmcMac ? bmcIp : nvosIp));
  const suppressions = isRetired ? member.suppressions.filter((one) => sourceOf(one) === "decommissioning") : [];
  return {
    origin: `NICo's switch ${switchName(member)}`,
    switch: {
      expectedSwitchId: expected.expected_switch_id ? { value: expected.expected_switch_id } : undefined,
      bmcMacAddress: bmcMac.toUpperCase(),
      switchSerialNumber: serialOfId(member) ?? expected.serial_number,
      ...(supplied ?? loginsOf(expected)),
      nvosInterfaces: nvosMacs.map((mac, index) => ({ macAddress: mac.toUpperCase(), isPrimary: index === 0 })),
      nvosMacAddresses: [],
      rackId: row.rack_id ? { id: row.rack_id } : undefined,
      bmcIpAddress: bmcIp ?? "",
      nvosIpAddress: nvosIp,
      bmcRetainCredentials: expected.bmc_retain_credentials,
      metadata: metadataMessage(declared(expected)),
    },
    nico: {
      switchId: row.id,
      stateJson: JSON.stringify(row.controller_state),
      editedMetadata: editedMetadata(row, declared(expected)),
      history: [],
      isPrimary: row.is_primary,
      slotNumber: row.slot_number,
      trayIndex: row.tray_index,
      leases: leased.map(({ mac_address, address, hostname = "" }) => ({
        mac: mac_address.toUpperCase(),
        address,
        hostname,
      })),
      suppressions: suppressions.map((one) => ({
        mac: one.bmc_mac_address.toUpperCase(),
        subsystem: one.subsystem,
        reason: one.reason,
        requestedAt: timeOf(one.requested_at),
        acknowledgedAt: timeOf(one.acknowledged_at),
      })),
      rotationRecords: member.rotations.map(rotationRecord),
      loginsAreCurrent: supplied !== undefined,
    },
  };
}

export function rackEntry(rackId: string, { row, expected }: Group): RackEntry {
  return {
    origin: `NICo's rack ${rackId}`,
    rack: {
      rackId: { id: rackId },
      rackProfileId: { id: row?.rack_profile_id || expected?.rack_profile_id || "" },
      metadata: metadataMessage(declared(expected)),
    },
    nico: {
      stateJson: row ? JSON.stringify(row.controller_state) : "",
      editedMetadata: row && editedMetadata(row, declared(expected)),
      history: [],
    },
  };
}

/** What people know the switch by. */
export function switchName({ row, expected }: Member): string {
  return (row.name !== row.id && row.name) || expected?.metadata_name || row.bmc_mac_address?.toUpperCase() || row.id;
}

/** Signalbox takes an entry's time from its version, so one that is not well formed is made from the row's time. */
export function historyEntry({ state, version, micros }: HistoryRow): NicoHistoryEntry {
  const fits = Buffer.byteLength(state) <= MAX_NICO_STATE_BYTES;
  return {
    // A character takes at most three bytes for each of its code units.
    stateJson: fits ? state : state.slice(0, MAX_NICO_STATE_BYTES / 3).toWellFormed(),
    stateVersion: isVersion(version) ? version : formatVersion(0, Number(micros)),
  };
}
