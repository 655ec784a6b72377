// The API's messages, cut down to what the page holds for every switch and rack. Pure.
import type { Phase } from "@signalbox/model";
import type { ExpectedSwitchStatus, Explanation, Rack, Resource, Switch } from "@signalbox/proto/api";
import type { RackRow, Status, SwitchRow, Trouble } from "./contract.ts";
import { problemTitle } from "./problem-titles.ts";

function troubleOf(explanation: Explanation | undefined, state: string): Trouble | undefined {
  if (!explanation) return undefined;
  const { summary, overdue, advice, since, failure, code = "unclassified", nextAction } = explanation;
  const step = overdue ? state : failure?.step;
  return {
    key: [code, step, nextAction?.kind].filter(Boolean).join(" "),
    title: step ? `${step}: ${problemTitle(code)}` : problemTitle(code),
    summary,
    advice,
    since: since?.toISOString(),
    resumable: nextAction?.kind === "resume",
  };
}

function statusOf({ state, phase, pause }: Switch): Status {
  if (pause) return "Paused";
  if (/^(Decommissioning|Deleting)/.test(state)) return "Retired";
  return /^(Maintenance|ReProvisioning)/.test(state) ? "Maintenance" : (phase as Phase);
}

const labelsOf = (labels: Record<string, string>): string[] => Object.entries(labels).map((pair) => pair.join("="));

export function switchRow(one: Switch): SwitchRow {
  return {
    id: one.id,
    name: one.name || one.id,
    rack: one.rackId,
    slot: one.slotNumber,
    primary: one.isPrimary || undefined,
    serial: one.serialNumber,
    macs: [one.bmcMac, one.nvosMac].filter(Boolean),
    ips: [one.bmcIp, one.nvosIp].filter(Boolean),
    labels: labelsOf(one.labels),
    state: one.state,
    since: one.explanation?.since?.toISOString(),
    status: statusOf(one),
    trouble: one.attention ? troubleOf(one.explanation, one.state) : undefined,
  };
}

export function missingRow(one: ExpectedSwitchStatus): SwitchRow {
  const { problem: summary, code = "unclassified" } = one;
  const since = one.problemSince?.toISOString();
  const advice = one.needsOperator
    ? "Trying again will not help until the cause is cured."
    : "Check the tray's power and its BMC's cable. It is asked again by itself.";
  return {
    id: one.bmcMac,
    name: one.name || one.bmcMac,
    rack: one.rackId,
    serial: one.serialNumber,
    macs: [one.bmcMac],
    ips: [one.bmcIp].filter(Boolean),
    labels: [],
    state: "Expected",
    since,
    status: "Missing",
    trouble: summary
      ? { key: `missing ${code}`, title: `Not found: ${problemTitle(code)}`, summary, advice, since, resumable: false }
      : undefined,
  };
}

/** The reasons for which a resource is not Ready, and which time alone will not cure. */
const LASTING = new Set(["Untrusted", "ApplyFailed", "LoginRefused", "Rejected", "Expired", "RenewalStopped"]);

export function resourceTrouble({ kind, status }: Resource): Trouble | undefined {
  const ready = status?.conditions.find(({ type }) => type === "Ready");
  if (!ready || !LASTING.has(ready.reason)) return undefined;
  return {
    key: `${kind} ${ready.reason}`,
    title: `${kind} does not hold: ${ready.reason}`,
    summary: `${kind} does not hold: ${ready.message || ready.reason}`,
    advice: "Cure the cause, and apply the resource's file again.",
    since: ready.lastTransitionTime?.toISOString(),
    resumable: false,
  };
}

export function rackRow({ id, name, labels, state, explanation, attention, pause }: Rack): RackRow {
  // The site page also lists what the inventory lacks, as it does switches that are missing.
  const lacksProfile = explanation?.nextAction?.kind === "import-inventory";
  return {
    id,
    name,
    labels: labelsOf(labels),
    state,
    paused: pause && true,
    since: explanation?.since?.toISOString(),
    trouble: attention || lacksProfile ? troubleOf(explanation, state) : undefined,
  };
}
