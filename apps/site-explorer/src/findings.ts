// What one probe of a BMC means for the site. Pure: the probe has been made, and the result is written elsewhere.
import { bmcProblem, bmcSighting, type Problem } from "@signalbox/identity";
import { backoffMs, deriveSwitchId, isShared, type NewSwitch } from "@signalbox/model";
import type { BmcFailure, Tray } from "@signalbox/proto/internal";
import { EndpointExplorationReport } from "@signalbox/proto/site-explorer";
import { type ExplorationRecord, isNews, type Sighting } from "@signalbox/store";
import type { ExplorationWrite } from "./commit.ts";
import { described } from "./described.ts";
import type { ExplorationSnapshot } from "./load.ts";
import { addressOf, portChanges } from "./ports.ts";
import { INVENTORY_EVERY_MS, isInventoryDue, nextReading, type Schedule } from "./schedule.ts";

export interface Policy extends Schedule {
  /** Why no switch may be created; undefined when they may. */
  creationOff?: string;
}

export type ProbeResult =
  | { kind: "tray"; tray: Tray; withInventory: boolean; firstInventoryAt?: Date }
  | { kind: "failure"; failure: BmcFailure }
  /** The BMC was not asked. */
  | ({ kind: "none" } & Problem);

const FIRST_RETRY_MS = 1_000;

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

/** What the probe adds to what is known of the switch's identity, if anything (X34). */
function sightingOf({ identity }: ExplorationSnapshot, problem: Problem | undefined): Sighting | undefined {
  const sighting = identity.bmcIp ? bmcSighting(identity.bmcMac, identity.bmcIp, problem) : undefined;
  return sighting && isNews(sighting, identity) ? sighting : undefined;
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
    return { ...write, exploration, sighting: sightingOf(before, probe) };
  }
  if (probe.kind === "failure") {
    const failure = bmcProblem({ $case: "failure", value: probe.failure }, before.record) as Problem;
    const exploration = { ...troubled(before, failure, policy), reachable: false };
    return { ...write, exploration, sighting: sightingOf(before, failure) };
  }

  const trouble = bmcProblem({ $case: "tray", value: probe.tray }, before.record);
  const sighting = sightingOf(before, trouble);
  // Another tray's power and firmware must not be shown as this switch's.
  const isAnother = before.record && trouble?.problemCode === "wrongDevice";
  const read = isAnother ? { ...before.exploration, reachable: true } : reading(before, probe);
  if (trouble) return { ...write, exploration: troubled({ ...before, exploration: read }, trouble, policy), sighting };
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
  if (before.record) return { ...write, exploration, sighting };
  const create = newSwitch(before, probe.tray);
  const ifTaken = (bmcMac: string): ExplorationWrite => {
    const problem = `the BMC reports the serial number of the switch with the BMC MAC ${bmcMac}`;
    return writeFor(
      before,
      { kind: "none", problem, problemCode: "wrongDevice", needsOperator: true, seen: probe.tray.serialNumber },
      policy,
    );
  };
  return { before, exploration, sighting, create, ifTaken, ...portChanges(before, create.id) };
}
