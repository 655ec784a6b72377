// The API's messages, cut down to what the page holds for every switch and rack. Pure.
import type { Phase } from "@signalbox/model";
import type { ExpectedSwitchStatus, Explanation, Rack, Resource, Switch } from "@signalbox/proto/api";
import type { RackRow, Status, SwitchRow, Trouble } from "./contract.ts";

/** Ids, addresses, serial numbers and times: long words with a digit, which differ where the cause does not. */
const PARTICULAR = /[\w.:/-]{5,}\w/g;

export function causeOf(summary: string, ownWords: string[]): string {
  const own = new Set(ownWords);
  const general = summary.replace(/[\w.:/-]*\w/g, (word) => (own.has(word) ? "…" : word));
  return general
    .replace(PARTICULAR, (word) => (/\d/.test(word) ? "…" : word))
    .replace(/^Error: /, "")
    .replace(/\bjob … /g, "job ")
    .replace(/…(, …)+/g, "…");
}

const resumes = ({ command }: Explanation): boolean => command.startsWith("signalbox switch resume");

function troubleOf(explanation: Explanation | undefined, state: string, ownWords: string[]): Trouble | undefined {
  if (!explanation?.needsOperator && !explanation?.overdue) return undefined;
  const { summary, needsOperator, advice, since, failure } = explanation;
  const own = [...ownWords, failure?.jobId ?? ""];
  return {
    cause: needsOperator ? causeOf(summary, own) : `Overdue in ${state}`,
    advice: causeOf(advice, own),
    since: since?.toISOString(),
    resumable: resumes(explanation),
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
    trouble: troubleOf(one.explanation, one.state, [one.name, one.rackId]),
  };
}

export function missingRow(one: ExpectedSwitchStatus): SwitchRow {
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
    trouble: one.problem
      ? { cause: `Not found: ${causeOf(one.problem, [one.name])}`, advice, since, resumable: false }
      : undefined,
  };
}

/** The reasons for which a resource is not Ready, and which time alone will not cure. */
const LASTING = new Set(["Untrusted", "ApplyFailed", "LoginRefused", "Rejected", "Expired", "RenewalStopped"]);

export function resourceTrouble({ kind, status, switchName }: Resource): Trouble | undefined {
  const ready = status?.conditions.find(({ type }) => type === "Ready");
  if (!ready || !LASTING.has(ready.reason)) return undefined;
  return {
    cause: `${kind} does not hold: ${causeOf(ready.message || ready.reason, [switchName])}`,
    advice: "Cure the cause, and apply the resource's file again.",
    since: ready.lastTransitionTime?.toISOString(),
    resumable: false,
  };
}

export function rackRow({ id, name, labels, state, stateJson, explanation, switches, pause }: Rack): RackRow {
  // Such a rack heals with its switches, which are listed themselves.
  const waitsForSwitches =
    explanation && resumes(explanation) && JSON.parse(stateJson).recovery_policy !== "maintenance_request_required";
  const trouble = troubleOf(explanation, state, [id, ...switches.map((one) => one.name)]);
  return {
    id,
    name,
    labels: labelsOf(labels),
    state,
    paused: pause && true,
    since: explanation?.since?.toISOString(),
    trouble: trouble && !waitsForSwitches ? { ...trouble, resumable: false } : undefined,
  };
}
