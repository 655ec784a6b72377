// What one probe of a BMC means for the site. Pure: the probe has been made, and the result is written elsewhere.
import { bmcProblem, bmcSighting, type Problem } from "@signalbox/identity";
import { backoffMs, deriveSwitchId, isShared, type NewSwitch, UNREAD_SWITCH, withNicoRecord } from "@signalbox/model";
import { type BmcFailure, BmcFailureKind, type HealthQuery, type Tray } from "@signalbox/proto/internal";
import { type ExplorationRecord, isNews, type Sighting } from "@signalbox/store";
import { forAdoption, undeclaredTray } from "./adoption.ts";
import type { ExplorationWrite } from "./commit.ts";
import { described } from "./described.ts";
import { healthWithoutReading, isOurDoing } from "./health.ts";
import type { ExplorationSnapshot } from "./load.ts";
import { addressOf, portChanges } from "./ports.ts";
import { reading, type TrayProbe } from "./reading.ts";
import { isInventoryDue, type Schedule } from "./schedule.ts";

export interface Policy extends Schedule {
  /** Why no switch may be created; undefined when they may. */
  creationOff?: string;
}

export type ProbeResult =
  | ({ kind: "tray" } & TrayProbe)
  | { kind: "failure"; failure: BmcFailure }
  /** The BMC was not asked. */
  | ({ kind: "none" } & Problem);

const FIRST_RETRY_MS = 1_000;
/** A BMC has started by then. */
const PASSES_WITHIN_MS = 3 * 60_000;

/** A probe that must not be made, or is not worth making, with the reason. */
export function reasonNotToProbe(snapshot: ExplorationSnapshot, policy: Policy): ProbeResult | undefined {
  const { expected, record, identity, suppression, hasDhcpServer } = snapshot;
  if (suppression !== null) {
    const lift = `signalbox suppression lift ${expected.bmcMac}`;
    const problem = record
      ? `the BMC is suppressed, and no longer read (${suppression})`
      : `the BMC is suppressed (${suppression}); to have the switch discovered again: ${lift}`;
    return { kind: "none", problem, problemCode: "leaving", needsOperator: !record };
  }
  if (!record && policy.creationOff)
    return { kind: "none", problem: policy.creationOff, problemCode: "unsupported", needsOperator: true };
  if (isShared(identity, "bmc")) {
    const problem = `the BMC is not read, because ${identity.addressDoubt?.message}`;
    return { kind: "none", problem, problemCode: "addressShared", needsOperator: true };
  }
  if (addressOf(snapshot, expected.bmcMac)) return undefined;
  const dhcp = hasDhcpServer ? "no DHCP server has reported a lease for it" : "no DHCP server is connected";
  const problem = `the BMC has no address: the inventory gives no bmc_ip_address, and ${dhcp}`;
  return { kind: "none", problem, problemCode: "incomplete", needsOperator: !hasDhcpServer };
}

function troubled(
  { exploration, now }: ExplorationSnapshot,
  { problem, problemCode, needsOperator }: Problem,
  policy: Policy,
): ExplorationRecord {
  const failures = exploration.failures + 1;
  const retryMs = backoffMs(failures, { firstMs: FIRST_RETRY_MS, maxMs: policy.intervalMs });
  const problemSince = exploration.problemSince ?? now;
  return {
    ...exploration,
    failures,
    problem,
    problemCode,
    problemSince,
    needsOperator,
    dueAt: new Date(now.getTime() + retryMs),
  };
}

/** Trouble that usually passes needs a person once it has lasted, since meanwhile nobody would see a leak. */
function lasting(snapshot: ExplorationSnapshot, problem: Problem): Problem {
  const { exploration, now } = snapshot;
  const hasLasted = now.getTime() - (exploration.problemSince ?? now).getTime() >= PASSES_WITHIN_MS;
  return hasLasted && !isOurDoing(snapshot) ? { ...problem, needsOperator: true } : problem;
}

/** What the probe adds to what is known of the switch's identity, if anything (X34). */
function sightingOf({ identity }: ExplorationSnapshot, problem: Problem | undefined): Sighting | undefined {
  const sighting = identity.bmcIp ? bmcSighting(identity.bmcMac, identity.bmcIp, problem) : undefined;
  return sighting && isNews(sighting, identity) ? sighting : undefined;
}

function newSwitch({ expected }: ExplorationSnapshot, { serialNumber, manufacturer }: Tray): NewSwitch {
  const { name, description, labels, bmcMac, rackId } = expected;
  const adoption = expected.adoption ? UNREAD_SWITCH : undefined;
  return {
    id: deriveSwitchId(serialNumber, manufacturer),
    name,
    description,
    labels,
    serialNumber,
    bmcMac,
    rackId,
    adoption,
  };
}

export function wantsInventory(snapshot: ExplorationSnapshot): boolean {
  // A switch appears on the short probe, and its inventory follows.
  return snapshot.record !== null && isInventoryDue(snapshot.exploration, snapshot.now);
}

/** Undefined for a tray that is not a switch yet, which has nowhere to keep its health. */
export function healthQuery(snapshot: ExplorationSnapshot): HealthQuery | undefined {
  const { record, exploration, now } = snapshot;
  const { detectors, sensorsDueAt } = exploration;
  if (!record) return undefined;
  const withSensors = wantsInventory(snapshot) || Boolean(sensorsDueAt && sensorsDueAt <= now);
  return { known: detectors ? { detectors } : undefined, withSensors };
}

function withoutProbe(before: ExplorationSnapshot): ExplorationWrite {
  const { exploration, record } = before;
  return { before, exploration, describe: described(before), ...portChanges(before, record?.id ?? null) };
}

/** What has changed for a switch that exists, and need not wait for a BMC that may hang. */
export function writeBeforeProbe(before: ExplorationSnapshot): ExplorationWrite | undefined {
  const write = before.record ? withoutProbe(before) : undefined;
  return write && (write.describe || write.ports.length + write.lostPorts.length > 0) ? write : undefined;
}

/** Undefined for a failure that says nothing of whether the BMC answers. */
function hasAnswered({ kind }: BmcFailure): boolean | undefined {
  if (kind === BmcFailureKind.NOT_ASKED || kind === BmcFailureKind.NO_LOGIN) return undefined;
  return kind !== BmcFailureKind.UNREACHABLE;
}

function writeForFailure(before: ExplorationSnapshot, failure: BmcFailure, policy: Policy): ExplorationWrite {
  const problem = bmcProblem({ $case: "failure", value: failure }, before.record) as Problem;
  const reachable = hasAnswered(failure) ?? before.exploration.reachable;
  const exploration = {
    ...troubled(before, reachable === false ? problem : lasting(before, problem), policy),
    reachable,
  };
  // Beside a BMC that counts as reachable, the last power state would pass for the present one.
  if (reachable && exploration.observedAt) Object.assign(exploration, { powerState: "unknown", health: null });
  const health = healthWithoutReading(before, exploration);
  return { ...withoutProbe(before), exploration, health, sighting: sightingOf(before, problem) };
}

export function writeFor(before: ExplorationSnapshot, probe: ProbeResult, policy: Policy): ExplorationWrite {
  if (probe.kind === "failure") return writeForFailure(before, forAdoption(before, probe.failure), policy);
  const write = withoutProbe(before);
  if (probe.kind === "none") {
    const exploration = troubled(before, probe, policy);
    // Lifting the suppression makes it due again.
    if (before.suppression !== null) exploration.dueAt = null;
    else if (before.record && !addressOf(before, exploration.bmcMac)) exploration.reachable = false;
    const health = healthWithoutReading(before, exploration);
    return { ...write, exploration, health, sighting: sightingOf(before, probe) };
  }

  const trouble = bmcProblem({ $case: "tray", value: probe.tray }, before.record);
  const sighting = sightingOf(before, trouble);
  // Another tray's power, firmware and health must not be shown as this switch's. Only its serial number ends a doubt.
  const mayBeAnother = trouble && (trouble.problemCode === "wrongDevice" || before.identity.bmcDoubt);
  if (before.record && mayBeAnother) {
    const exploration = { ...troubled(before, lasting(before, trouble), policy), reachable: true };
    return { ...write, exploration, health: healthWithoutReading(before, exploration), sighting };
  }
  const { exploration: read, health, dueAt } = reading(before, probe, policy);
  if (trouble) {
    const exploration = troubled({ ...before, exploration: read }, lasting(before, trouble), policy);
    return { ...write, exploration, health, sighting };
  }
  const exploration = {
    ...read,
    failures: 0,
    problem: null,
    problemCode: null,
    problemSince: null,
    needsOperator: false,
    dueAt,
  };
  if (before.record) return { ...write, exploration, health, sighting };
  const undeclared = undeclaredTray(before, probe.tray);
  if (undeclared) return { ...writeFor(before, { kind: "none", ...undeclared }, policy), sighting };
  const create = withNicoRecord(newSwitch(before, probe.tray), before.expected.adoption?.nicoSwitch);
  const ifTaken = (bmcMac: string): ExplorationWrite => {
    const problem = `the BMC reports the serial number of the switch with the BMC MAC ${bmcMac}`;
    return writeFor(
      before,
      { kind: "none", problem, problemCode: "wrongDevice", needsOperator: true, seen: probe.tray.serialNumber },
      policy,
    );
  };
  return {
    before,
    exploration,
    sighting,
    create,
    ifTaken,
    firstPassword: probe.firstPassword,
    ...portChanges(before, create.id),
  };
}
