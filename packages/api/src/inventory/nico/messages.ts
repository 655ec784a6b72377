// What an import carries over from NICo, checked as far as it can be without the database.
import {
  isDecommissioned,
  isVersion,
  MAX_NICO_STATE_BYTES,
  type Metadata,
  type NicoSwitchRecord,
  parseRackState,
  parseSwitchState,
  type RackStateOf,
  type SwitchState,
} from "@signalbox/model";
import type { NicoHistoryEntry, NicoRack, NicoSwitch, RotationTarget } from "@signalbox/proto/api";
import type { Metadata as MetadataMessage } from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import { HISTORY_LIMIT, type WantedSuppression } from "@signalbox/store";
import type { rotationRecords, rotationTargets } from "@signalbox/store/site";
import { readAddress, readMac, readPlain, readSwitchId, readText, readTime } from "../../fields.ts";
import { readMetadata } from "../../metadata.ts";
import { invalid, quoted } from "../../refusals.ts";
import { readFamily } from "../../rotation/families.ts";
import type { Lease } from "../../storage/leases.ts";
import type { RackDeclaration, SwitchDeclaration } from "../declarations.ts";
import { type WithOrigin, withOrigin } from "../entries.ts";
import { requirePlainText } from "../plain-text.ts";

const MAX_TEXT_BYTES = 16 * 1024;
const MAX_INTEGER = 2 ** 31 - 1;

export interface PastState {
  /** As NICo stored it. */
  state: unknown;
  version: string;
}

export interface SwitchFromNico {
  declared: WithOrigin<SwitchDeclaration>;
  record: NicoSwitchRecord;
  state: SwitchState;
  isPrimary: boolean;
  history: PastState[];
  leases: Pick<Lease, "mac" | "address" | "hostname">[];
  suppressions: WantedSuppression[];
  rotations: (typeof rotationRecords.$inferInsert)[];
  loginsAreCurrent: boolean;
}

export interface RackFromNico {
  declared: WithOrigin<RackDeclaration>;
  error?: RackStateOf<"error">;
  metadata?: Metadata;
  history: PastState[];
}

export type Target = typeof rotationTargets.$inferSelect;

/** Text that PostgreSQL could not keep as an object stays text. */
function jsonOrText(field: string, text: string): unknown {
  if (/\\u(0000|d[89a-f])/i.test(readText(field, text, MAX_NICO_STATE_BYTES))) return text;
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : text;
  } catch {
    return text;
  }
}

function readHistory(entries: NicoHistoryEntry[]): PastState[] {
  if (entries.length > HISTORY_LIMIT)
    throw invalid("nico.history", `has ${entries.length} entries; the limit is ${HISTORY_LIMIT}`);
  return entries.map(({ stateJson, stateVersion: version }) => {
    if (!isVersion(version)) throw invalid("nico.history.state_version", `${quoted(version)} is not a version`);
    return { state: jsonOrText("nico.history.state_json", stateJson), version };
  });
}

function readEdited(message: MetadataMessage | undefined): Metadata | undefined {
  const metadata = message && readMetadata(message);
  if (metadata) requirePlainText({ ...metadata, rackId: null }, undefined);
  return metadata;
}

function readCount(field: string, value: number): number {
  if (value > MAX_INTEGER) throw invalid(field, `is more than ${MAX_INTEGER}`);
  return value;
}

function within<Result>(entry: { origin?: string }, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof RpcError ? withOrigin(entry, error) : error;
  }
}

export function readNicoSwitch(declared: WithOrigin<SwitchDeclaration>, given: NicoSwitch | undefined): SwitchFromNico {
  const { bmcMac, nvosMacs, serialNumber } = declared;
  const readOwnMac = (field: string, text: string): string => {
    const mac = readMac(field, text);
    if (mac !== bmcMac && !nvosMacs.includes(mac)) throw invalid(field, `${mac} is not a port of this switch`);
    return mac;
  };
  return within(declared, () => {
    if (!given) throw invalid("nico", "is required in an import from NICo");
    const state = parseSwitchState(jsonOrText("nico.state_json", given.stateJson));
    if (state.state !== "ready" && state.state !== "error" && !isDecommissioned(state))
      throw invalid("nico.state_json", "must be Ready, Error or Decommissioned");
    if (given.suppressions.length > 0 && !isDecommissioned(state))
      throw invalid("nico.suppressions", "are only for a decommissioned switch");
    const { slotNumber = null, trayIndex = null } = given;
    const switchId = readSwitchId("nico.switch_id", given.switchId);
    return {
      declared,
      record: { switchId, serialNumber, metadata: readEdited(given.editedMetadata), slotNumber, trayIndex },
      state,
      isPrimary: given.isPrimary,
      history: readHistory(given.history),
      leases: given.leases.map(({ mac, address, hostname }) => ({
        mac: readOwnMac("nico.leases.mac", mac),
        address: readAddress("nico.leases.address", address || "none") as string,
        hostname: readPlain("nico.leases.hostname", readText("nico.leases.hostname", hostname, 255)),
      })),
      suppressions: given.suppressions.map(({ mac, subsystem, reason, requestedAt, acknowledgedAt }) => {
        if (subsystem !== "site_explorer" && subsystem !== "dhcp")
          throw invalid("nico.suppressions.subsystem", `${quoted(subsystem)} is neither site_explorer nor dhcp`);
        return {
          mac: readOwnMac("nico.suppressions.mac", mac),
          subsystem,
          reason: readText("nico.suppressions.reason", reason, MAX_TEXT_BYTES),
          requestedAt: readTime("nico.suppressions.requested_at", requestedAt) ?? new Date(),
          acknowledgedAt: readTime("nico.suppressions.acknowledged_at", acknowledgedAt) ?? null,
        };
      }),
      rotations: given.rotationRecords.map(({ family, currentVersion, attempts, lastError, ...times }) => ({
        bmcMac,
        family: readFamily("nico.rotation_records.family", family),
        currentVersion:
          currentVersion === undefined ? null : readCount("nico.rotation_records.current_version", currentVersion),
        attempts: readCount("nico.rotation_records.attempts", attempts),
        lastAttemptAt: readTime("nico.rotation_records.last_attempt_at", times.lastAttemptAt) ?? null,
        lastError: readText("nico.rotation_records.last_error", lastError, MAX_TEXT_BYTES) || null,
        quarantinedUntil: readTime("nico.rotation_records.quarantined_until", times.quarantinedUntil) ?? null,
      })),
      loginsAreCurrent: given.loginsAreCurrent,
    };
  });
}

export function readNicoRack(declared: WithOrigin<RackDeclaration>, given: NicoRack | undefined): RackFromNico {
  return within(declared, () => {
    if (!given) throw invalid("nico", "is required in an import from NICo");
    const state = given.stateJson ? parseRackState(jsonOrText("nico.state_json", given.stateJson)) : undefined;
    if (state && state.state !== "ready" && state.state !== "error")
      throw invalid("nico.state_json", "must be Ready or Error");
    return {
      declared,
      error: state?.state === "error" ? state : undefined,
      metadata: readEdited(given.editedMetadata),
      history: readHistory(given.history),
    };
  });
}

export function readTargets(given: RotationTarget[]): Target[] {
  const field = "nico.rotation_targets";
  if (new Set(given.map(({ family }) => family)).size < given.length) throw invalid(field, "has a family twice");
  return given.map(({ family, targetVersion, startedAt, requestJson }) => ({
    family: readFamily(`${field}.family`, family),
    perSwitch: false,
    targetVersion: readCount(`${field}.target_version`, targetVersion),
    startedAt: readTime(`${field}.started_at`, startedAt) ?? new Date(),
    request: requestJson ? jsonOrText(`${field}.request_json`, requestJson) : null,
  }));
}
