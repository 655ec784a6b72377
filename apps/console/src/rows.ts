// The API's messages, cut down to what the page holds for every switch and rack. Pure.
import type { Phase } from "@signalbox/model";
import type { ExpectedSwitchStatus, Rack, Switch } from "@signalbox/proto/api";
import type { RackRow, Status, SwitchRow, Trouble } from "./contract.ts";
import { problemTitle } from "./problem-titles.ts";

/** The causes that a failed step belongs to. */
const FAILED = ["error", "manual", "bring_up_unfinished"];

function troubleOf({ attention, explanation, state }: Switch | Rack): Trouble | undefined {
  if (!attention || !explanation) return undefined;
  const { summary, advice, since, failure, code = "unclassified", nextAction } = explanation;
  const step = attention === "overdue" ? state : FAILED.includes(attention) ? failure?.step : undefined;
  return {
    key: [attention, code, step, nextAction?.kind].filter(Boolean).join(" "),
    title: step ? `${step}: ${problemTitle(code)}` : problemTitle(code),
    summary,
    advice,
    since: since?.toISOString(),
    resumable: nextAction?.kind === "resume",
    isLeak: attention === "leak" || undefined,
  };
}

function statusOf({ state, phase, pause, powerState }: Switch): Status {
  if (pause) return "Paused";
  if (/^(Decommissioning|Deleting)/.test(state)) return "Retired";
  if (/^(Maintenance|ReProvisioning)/.test(state)) return "Maintenance";
  return phase === "Running" && powerState === "off" ? "Off" : (phase as Phase);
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
    power: one.powerState || undefined,
    trouble: troubleOf(one),
  };
}

export function missingRow(one: ExpectedSwitchStatus): SwitchRow {
  const { problem: summary, code = "unclassified" } = one;
  const since = one.problemSince?.toISOString();
  const advice = one.needsOperator
    ? "Trying again will not help until the cause is cured."
    : `${code === "bmcUnreachable" ? "Check the tray's power and its BMC's cable. " : ""}It is asked again by itself.`;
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
    trouble: one.attention
      ? { key: `missing ${code}`, title: `Not found: ${problemTitle(code)}`, summary, advice, since, resumable: false }
      : undefined,
  };
}

export function rackRow(rack: Rack): RackRow {
  const { id, name, labels, state, explanation, pause } = rack;
  return {
    id,
    name,
    labels: labelsOf(labels),
    state: rack.retired ? "Retired" : state,
    paused: pause && true,
    since: explanation?.since?.toISOString(),
    trouble: troubleOf(rack),
  };
}
