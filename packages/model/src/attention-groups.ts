// Objects that need attention for one reason, taken together and put in words.

import {
  type Attention,
  RACK_ATTENTION,
  type RackCause,
  type SiteAttention,
  SWITCH_ATTENTION,
  type SwitchCause,
} from "./attention.ts";
import { OUTAGES, type OutageCode } from "./dependencies.ts";
import { describePolicyProblem, type PolicyProblem } from "./policy.ts";
import { FAMILY_NAMES, type PasswordFamily } from "./rotation.ts";

/** A switch or a rack that needs attention. An expected switch that has not appeared has its BMC MAC for an id. */
export interface Troubled {
  kind: "switch" | "rack";
  id: string;
  name: string;
  rackId: string | null;
  /** It is only expected, and has no record. */
  isAwaited: boolean;
  attention: Attention;
}

function rank({ kind, attention: { cause } }: Troubled): number {
  if (cause === "leak") return kind === "rack" ? -2 : -1;
  if (kind === "switch") return SWITCH_ATTENTION.indexOf(cause as SwitchCause);
  return SWITCH_ATTENTION.length + RACK_ATTENTION.indexOf(cause as RackCause);
}

/** Leaks come first, and within a cause the oldest. The order does not change while the objects do not. */
export function mostUrgentFirst(troubled: readonly Troubled[]): Troubled[] {
  return troubled
    .map((one) => ({ one, rank: rank(one), since: one.attention.since.getTime() }))
    .sort((a, b) => a.rank - b.rank || a.since - b.since || (a.one.id < b.one.id ? -1 : 1))
    .map(({ one }) => one);
}

/** Those of one group have the same kind, cause, code and detail. No group is empty. */
export function groupByCause(troubled: readonly Troubled[]): Troubled[][] {
  const keyOf = ({ kind, attention: { cause, code, detail } }: Troubled): string =>
    `${kind} ${cause} ${code} ${detail}`;
  return [...Map.groupBy(mostUrgentFirst(troubled), keyOf).values()];
}

type Words = (attention: Pick<Attention, "code" | "detail">) => string;

const atStep = (detail: string): string => detail && ` at ${detail}`;

const WORDS: Record<SwitchCause | RackCause, Words> = {
  leak: () => "a leak is reported",
  may_repeat: ({ detail }) => `held after a ${detail}, since going on may repeat a call`,
  unknown_state: () => "in a state that this version does not know",
  doubt: ({ detail }) => `the identity of the ${detail.toUpperCase()} port is in doubt`,
  error: ({ detail }) => `in Error${atStep(detail)}`,
  manual: ({ detail }) => `waiting for an operator${atStep(detail)}`,
  backend: ({ code, detail }) =>
    `the backend${atStep(detail)} ${code === "backendUnreachable" ? "cannot be reached" : "keeps refusing calls"}`,
  overdue: ({ detail }) => `overdue${atStep(detail)}`,
  unreachable: () => "the BMC cannot be read",
  bmc: () => "the BMC has a fault that asking again cannot cure",
  power_lost: () => "powered off, and nobody asked for that",
  bring_up_unfinished: ({ detail }) => `bring-up stopped${atStep(detail)}`,
  password_owed: () => "the NVOS password has not been set since an image was sent",
  rotation: ({ code, detail }) =>
    `the ${FAMILY_NAMES[detail as PasswordFamily]} password ${code === "passwordUncertain" ? "is uncertain after a failed rotation" : "could not be rotated or verified"}`,
  health: ({ detail }) => `the health alert ${detail}`,
  wrong_serial: () => "the inventory has another serial number than the tray",
  resources: ({ detail }) => `a ${detail} resource is failing`,
  missing: () => "expected, but not found",
  paused: () => "paused",
  incomplete: ({ code }) =>
    code === "removed" ? "expected, but deleted" : "the inventory lacks a profile or switches",
  switch_unusable: () => "a switch is not usable",
  fabric_outdated: () => "the fabric has to be configured for the present switches",
  policy: ({ code, detail }) => describePolicyProblem(code as PolicyProblem, detail),
};

/** A phrase that fits one object or many. */
export function describeAttention(kind: Troubled["kind"], attention: Attention): string {
  return kind === "rack" && attention.cause === "missing" ? "short of switches" : WORDS[attention.cause](attention);
}

export function describeSiteAttention({ cause, code, detail }: SiteAttention): { summary: string; advice: string } {
  if (cause === "controller_stopped")
    return { summary: `no replica of ${detail} is running`, advice: `start ${detail}, or read its log` };
  if (cause === "rollout_stopped")
    return {
      summary: `the rollout ${detail} has stopped`,
      advice: `see why, and then resume, roll back or cancel it: signalbox rollout status ${detail}`,
    };
  const { message, advice } = OUTAGES[code as OutageCode];
  return { summary: message, advice };
}
