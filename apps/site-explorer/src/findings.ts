// What one probe of a BMC means for the site. Pure: the probe has been made, and the result is written elsewhere.
import { isDeepStrictEqual } from "node:util";
import { backoffMs, deriveSwitchId, type NewSwitch, type ProblemCode, type SwitchRecord } from "@signalbox/model";
import { type BmcFailure, BmcFailureKind, type Tray } from "@signalbox/proto/internal";
import { EndpointExplorationReport } from "@signalbox/proto/site-explorer";
import type { ExplorationRecord } from "@signalbox/store";
import type { ExplorationWrite } from "./commit.ts";
import type { ExplorationSnapshot } from "./load.ts";
import { addressOf, portChanges } from "./ports.ts";
import { INVENTORY_EVERY_MS, isInventoryDue, nextReading, type Schedule } from "./schedule.ts";

export interface Policy extends Schedule {
  /** Why no switch may be created; undefined when they may. */
  creationOff?: string;
}

export type Problem = { problem: string; problemCode: ProblemCode; needsOperator: boolean };

export type ProbeResult =
  | { kind: "tray"; tray: Tray; withInventory: boolean; firstInventoryAt?: Date }
  | { kind: "failure"; failure: BmcFailure }
  /** The BMC was not asked. */
  | ({ kind: "none" } & Problem);

const FIRST_RETRY_MS = 1_000;
const BAD_ANSWER = { problemCode: "bmcBadAnswer", needsOperator: false } as const;
/** Any other kind of failure is a bad answer. */
const FAILURES: Partial<Record<BmcFailureKind, Omit<Problem, "problem">>> = {
  [BmcFailureKind.UNREACHABLE]: { problemCode: "bmcUnreachable", needsOperator: false },
  [BmcFailureKind.BUSY]: { problemCode: "bmcUnreachable", needsOperator: false },
  [BmcFailureKind.UNTRUSTED]: { problemCode: "bmcUntrusted", needsOperator: true },
  [BmcFailureKind.CERTIFICATE_CHANGED]: { problemCode: "bmcCertificateChanged", needsOperator: true },
  [BmcFailureKind.NO_LOGIN]: { problemCode: "bmcLoginRefused", needsOperator: true },
  [BmcFailureKind.LOGIN_REFUSED]: { problemCode: "bmcLoginRefused", needsOperator: true },
  [BmcFailureKind.PASSWORD_CHANGE_REQUIRED]: { problemCode: "bmcLoginRefused", needsOperator: true },
};

/** A probe that must not be made, or is not worth making, with the reason. */
export function reasonNotToProbe(snapshot: ExplorationSnapshot, policy: Policy): ProbeResult | undefined {
  const { expected, record, suppression, hasDhcpServer } = snapshot;
  if (suppression !== null) {
    const lift = `signalbox suppression lift ${expected.bmcMac}`;
    const problem = record
      ? `the BMC is suppressed, and no longer read (${suppression})`
      : `the BMC is suppressed (${suppression}); to have the switch discovered again: ${lift}`;
    return { kind: "none", problem, problemCode: "leaving", needsOperator: !record };
  }
  if (!record && policy.creationOff)
    return { kind: "none", problem: policy.creationOff, problemCode: "unsupported", needsOperator: true };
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

/**
 * What the inventory says of the switch, where its record differs. Work under way may depend on the switch's rack, so
 * the rack changes only in a state that has none.
 */
function described({ expected, record }: ExplorationSnapshot): ExplorationWrite["describe"] {
  if (!record) return undefined;
  const mayChangeRack = ["created", "initializing", "ready", "error"].includes(record.state.state);
  const { name, description, labels, rackId } = record;
  const wanted = {
    name: expected.name || record.id,
    description: expected.description,
    labels: expected.labels,
    rackId: mayChangeRack ? expected.rackId : rackId,
  };
  return isDeepStrictEqual(wanted, { name, description, labels, rackId }) ? undefined : wanted;
}

function whyNotOurs(tray: Tray, record: SwitchRecord | null): Problem | undefined {
  if (!tray.isSwitch) {
    return {
      problem: "the BMC is not an NVLink switch's: it has no chassis MGX_NVSwitch_0",
      problemCode: "wrongDevice",
      needsOperator: true,
    };
  }
  if (!tray.serialNumber)
    return {
      problem: "the BMC reports no serial number for its tray yet",
      problemCode: "bmcBadAnswer",
      needsOperator: false,
    };
  if (!record || record.serialNumber === tray.serialNumber) return undefined;
  const problem = `the BMC now reports the serial number ${tray.serialNumber}, not ${record.serialNumber}; if the tray was replaced, delete the switch and it is discovered again`;
  return { problem, problemCode: "wrongDevice", needsOperator: true };
}

function reading(
  { exploration, now }: ExplorationSnapshot,
  { tray, withInventory, firstInventoryAt }: Extract<ProbeResult, { kind: "tray" }>,
): ExplorationRecord {
  const fresh = tray.report ?? EndpointExplorationReport.create();
  // A short probe sees no firmware and one chassis, so it only renews what a full one found.
  const kept = exploration.report && !withInventory ? EndpointExplorationReport.fromJSON(exploration.report) : null;
  const report = kept
    ? { ...kept, systems: fresh.systems, chassis: [...fresh.chassis, ...kept.chassis.slice(1)] }
    : fresh;
  return {
    ...exploration,
    reachable: true,
    powerState: tray.powerState,
    health: tray.health,
    observedAt: now,
    report: EndpointExplorationReport.toJSON(report),
    inventoryDueAt: withInventory
      ? new Date(now.getTime() + INVENTORY_EVERY_MS)
      : (firstInventoryAt ?? exploration.inventoryDueAt),
  };
}

function newSwitch({ expected }: ExplorationSnapshot, { serialNumber, manufacturer }: Tray): NewSwitch {
  const { name, description, labels, bmcMac, rackId } = expected;
  return { id: deriveSwitchId(serialNumber, manufacturer), name, description, labels, serialNumber, bmcMac, rackId };
}

export function wantsInventory(snapshot: ExplorationSnapshot): boolean {
  // A switch appears on the short probe, and its inventory follows.
  return snapshot.record !== null && isInventoryDue(snapshot.exploration, snapshot.now);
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

export function writeFor(before: ExplorationSnapshot, probe: ProbeResult, policy: Policy): ExplorationWrite {
  const write = withoutProbe(before);
  if (probe.kind === "none") {
    const exploration = troubled(before, probe, policy);
    // Lifting the suppression makes it due again.
    if (before.suppression !== null) exploration.dueAt = null;
    else if (before.record && !addressOf(before, exploration.bmcMac)) exploration.reachable = false;
    return { ...write, exploration };
  }
  if (probe.kind === "failure") {
    const { kind, message } = probe.failure;
    const exploration = troubled(before, { problem: message, ...(FAILURES[kind] ?? BAD_ANSWER) }, policy);
    return { ...write, exploration: { ...exploration, reachable: false } };
  }

  const read = reading(before, probe);
  const trouble = whyNotOurs(probe.tray, before.record);
  if (trouble) {
    const exploration = troubled({ ...before, exploration: read }, trouble, policy);
    return { ...write, exploration };
  }
  const dueAt = nextReading(read, before.now, policy);
  const exploration = {
    ...read,
    failures: 0,
    problem: null,
    problemCode: null,
    problemSince: null,
    needsOperator: false,
    dueAt,
  };
  if (before.record) return { ...write, exploration };
  const create = newSwitch(before, probe.tray);
  const ifTaken = (bmcMac: string): ExplorationWrite => {
    const problem = `the BMC reports the serial number of the switch with the BMC MAC ${bmcMac}`;
    return writeFor(before, { kind: "none", problem, problemCode: "wrongDevice", needsOperator: true }, policy);
  };
  return { before, exploration, create, ifTaken, ...portChanges(before, create.id) };
}
