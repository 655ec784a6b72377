// The one answer to "does this need a person?" (X37). Explanations, lists, the console, events and gauges all show it.
//
// It is worked out at each reading: it changes with the clock, and has to be right while the controllers are down.
// An object has one cause at a time, the first that applies. docs/operating.md has the table of them.

import { isFlash } from "./actions.ts";
import type {
  AttentionFacts,
  ExpectedRackAttentionFacts,
  ExpectedSwitchAttentionFacts,
  RackAttentionFacts,
  SiteAttentionFacts,
  SourceAlert,
  SwitchAttentionFacts,
} from "./attention-facts.ts";
import { isCallOverdue, isUnsettled } from "./claim.ts";
import type { OutageCode } from "./dependencies.ts";
import { isOfBmcContact, OWN_SOURCES } from "./health-sources.ts";
import { openDoubt } from "./identity.ts";
import { POWER_ACTIONS } from "./operation.ts";
import { isOverdue } from "./outcome.ts";
import type { ProblemCode } from "./problem.ts";
import { rackStateLabel } from "./rack-state.ts";
import { isDecommissioned, type SwitchState, switchStateLabel } from "./switch-state.ts";

/** In order of priority. These are labels of metrics, so none is ever renamed. */
export const SWITCH_ATTENTION = [
  "leak",
  "may_repeat",
  "unknown_state",
  "doubt",
  "error",
  "manual",
  "backend",
  "overdue",
  "unreachable",
  "bmc",
  "power_lost",
  "bring_up_unfinished",
  "password_owed",
  "rotation",
  "health",
  "wrong_serial",
  "resources",
  "missing",
] as const;
export const RACK_ATTENTION = [
  "leak",
  "may_repeat",
  "paused",
  "unknown_state",
  "error",
  "overdue",
  "incomplete",
  "missing",
  "switch_unusable",
  "health",
  "fabric_outdated",
  "policy",
] as const;
export const SITE_ATTENTION = ["dependency", "controller_stopped", "rollout_stopped"] as const;

export type SwitchCause = (typeof SWITCH_ATTENTION)[number];
export type RackCause = (typeof RACK_ATTENTION)[number];
export type SiteCause = (typeof SITE_ATTENTION)[number];

export interface Attention<Cause extends string = SwitchCause | RackCause> {
  cause: Cause;
  code: ProblemCode;
  /** What tells apart two faults with one code, such as the failed step, an alert's id or the backend's address. */
  detail: string;
  since: Date;
  /** A health alert asks that nobody be paged for this object. That never holds for a leak. */
  isSuppressed: boolean;
  /** The switches that a rack lacks, by name, as far as they are known. */
  missingSwitches: string[];
}

export interface SiteAttention {
  cause: SiteCause;
  code: ProblemCode | OutageCode;
  /** The dependency, the controller, or the rollout's id. */
  detail: string;
  since?: Date;
}

type Verdict<Cause extends string> = Pick<Attention<Cause>, "cause" | "code"> &
  Partial<Pick<Attention, "detail" | "missingSwitches">> & {
    /** Without it, the cause dates from when it was first published. */
    since?: Date | null;
  };

/** How long a switch may take to appear, and a new rack to fill. */
export const MISSING_AFTER_MS = 120_000;
/** How long a tray may take to come back after a power call or a flash. */
export const SETTLE_MS = 90_000;
/** A backend that refuses for this long is not merely restarting. */
export const REFUSING_AFTER_MS = 45_000;
/** Waiting work is tried again within two minutes, so a refusal older than this has not been repeated. */
export const REFUSAL_LASTS_MS = 180_000;
export const HEARTBEAT_MS = 5_000;
export const STOPPED_AFTER_MS = 30_000;

export const CONTROLLERS = ["switch-controller", "rack-controller", "config-controller", "site-explorer"] as const;

const msSince = (time: Date, now: Date): number => now.getTime() - time.getTime();

const isWithin = (ms: number, time: Date | null | undefined, now: Date): boolean => !!time && msSince(time, now) < ms;

function isClassified(alerts: SourceAlert[], classification: string): boolean {
  return alerts.some(({ isHidden, classifications }) => !isHidden && classifications.includes(classification));
}

/** The oldest alert of the aggregate, apart from those of sources that only repeat what is known or explained. */
function unwell(alerts: SourceAlert[], ignored: (string | false)[]): Verdict<"health"> | undefined {
  const [first] = alerts
    .filter(({ source, isHidden }) => !isHidden && !ignored.includes(source))
    .filter((alert) => alert.source !== OWN_SOURCES.bmc || !isOfBmcContact(alert))
    .sort((a, b) => Date.parse(a.in_alert_since) - Date.parse(b.in_alert_since));
  return first && { cause: "health", code: "unhealthy", detail: first.id, since: new Date(first.in_alert_since) };
}

export const EXCUSED_FROM_SLA = "ExcludeFromStateMachineSla";

/** Whether a health alert says that the object is not to count as overdue (H14). */
export function isExcused(alerts: SourceAlert[]): boolean {
  return isClassified(alerts, EXCUSED_FROM_SLA);
}

/** A flash outlasts the SLA of ReProvisioning as a matter of course, so that wait is left to its rack's deadline. */
export function isHeldToSla(state: SwitchState): boolean {
  return state.state !== "reprovisioning";
}

/** Why a switch is out of service on purpose. */
export function switchAbsence(state: SwitchState, isPaused: boolean): "decommissioned" | "paused" | undefined {
  if (isDecommissioned(state)) return "decommissioned";
  return isPaused ? "paused" : undefined;
}

/** Whether work of ours may be restarting the tray or its BMC, so that their last reading says nothing. */
function isDisturbed({ state, call, recent, bmc, now }: SwitchAttentionFacts): boolean {
  if (state.state === "decommissioning") return true;
  if (state.state === "reprovisioning" && state.reprovisioning_state !== "WaitingForNMXCConfigure") return true;
  if (call && isFlash(call.action) && isUnsettled(call, now)) return true;
  const { flashEndedAt } = recent;
  const hasAnswered = !!flashEndedAt && !!bmc.observedAt && bmc.observedAt > flashEndedAt;
  return isWithin(SETTLE_MS, flashEndedAt, now) && !hasAnswered;
}

/** Whether a power call of ours accounts for a tray that is off. */
function isPowerAsked({ call, recent, now }: SwitchAttentionFacts): boolean {
  if (call && isUnsettled(call, now) && POWER_ACTIONS.some((action) => action === call.action)) return true;
  return recent.power === "off" || (recent.power === "on" && isWithin(SETTLE_MS, recent.powerAt, now));
}

function doubted({ identity }: SwitchAttentionFacts): Verdict<"doubt"> | undefined {
  const doubt = openDoubt(identity) ?? identity.doubts[0];
  return doubt && { cause: "doubt", code: doubt.code, detail: doubt.port, since: new Date(doubt.since) };
}

function refused(facts: SwitchAttentionFacts): Verdict<"backend"> | undefined {
  const { state, isClaimed, call, nvosPassword, recent, now } = facts;
  const isWaiting =
    state.state !== "ready" || isClaimed || nvosPassword === "setting" || (!!call && isUnsettled(call, now));
  if (!isWaiting || !recent.refusedSince || !isWithin(REFUSAL_LASTS_MS, recent.refusedAt, now)) return undefined;
  if (isWithin(REFUSING_AFTER_MS, recent.refusedSince, now)) return undefined;
  const { refusalCode, backendAddress, refusedSince } = recent;
  return { cause: "backend", code: refusalCode ?? "rejected", detail: backendAddress ?? "", since: refusedSince };
}

function overdue(facts: SwitchAttentionFacts): Verdict<"overdue"> | undefined {
  const { state, stateSince, call, alerts, now } = facts;
  if (isExcused(alerts) || !isHeldToSla(state)) return undefined;
  const late = { cause: "overdue", code: "overdue" } as const;
  if (isOverdue(facts, now)) return { ...late, detail: switchStateLabel(state), since: stateSince };
  if (state.state !== "ready" || !call || !isCallOverdue(call, now)) return undefined;
  return { ...late, detail: call.action, since: new Date(call.sentAt) };
}

/** What keeps a switch's own lifecycle from going on. */
function stalled(facts: SwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  const { stateSince: since, isManualWait, isRetrying } = facts;
  const { state } = facts.state;
  if (state === "unrecognized") return { cause: "unknown_state", code: "unknownState", since };
  // Decommissioning changes what a tray shows. A doubt holds up only a step that is being tried again.
  const doubt = (state !== "decommissioning" || (isRetrying && !isManualWait)) && doubted(facts);
  if (doubt) return doubt;
  const failure = facts.failure ?? facts.bringUpFailure;
  const failed = { code: failure?.code ?? "unclassified", detail: failure?.step, since };
  if (state === "error") return { cause: "error", ...failed };
  if (isManualWait) return { cause: "manual", ...failed };
  return refused(facts) ?? overdue(facts);
}

function dead(facts: SwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  const { bmc } = facts;
  if (isDisturbed(facts)) return undefined;
  const problem = { code: bmc.problemCode ?? "unclassified", since: bmc.problemSince };
  if (bmc.reachable === false) return { cause: "unreachable", ...problem };
  if (bmc.needsOperator) return { cause: "bmc", ...problem };
  return bmc.powerState === "off" && !isPowerAsked(facts) ? { cause: "power_lost", code: "powerLost" } : undefined;
}

function unusable(facts: SwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  const { bringUpFailure, nvosPassword, stateSince: since } = facts;
  const { state } = facts.state;
  if (state === "ready" && bringUpFailure)
    return { cause: "bring_up_unfinished", code: bringUpFailure.code, detail: bringUpFailure.step, since };
  // The steps of Configuring log in to NVOS. Other work that is under way may set the password.
  const isBlocked = nvosPassword === "owed" && (state === "ready" || state === "configuring");
  return isBlocked ? { cause: "password_owed", code: "passwordOwed", since } : undefined;
}

/** A rotation that is under way, or that waits for its turn, needs nobody. */
function unrotated({ state, failedRotation: failed }: SwitchAttentionFacts): Verdict<"rotation"> | undefined {
  if (!failed || state.state === "decommissioning") return undefined;
  const code = failed.stagedVersion === null ? "rotationFailing" : "passwordUncertain";
  return { cause: "rotation", code, detail: failed.family };
}

function misconfigured({ hasWrongSerial, failingResource }: SwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  if (hasWrongSerial) return { cause: "wrong_serial", code: "wrongSerial" };
  if (!failingResource) return undefined;
  const { kind, since } = failingResource;
  return { cause: "resources", code: "resourceFailing", detail: kind, since: new Date(since) };
}

function judgeSwitch(facts: SwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  const { state, pause, leakSince, alerts, isRackPaused } = facts;
  if (leakSince) return { cause: "leak", code: "leaking", since: leakSince };
  if (pause?.after) return { cause: "may_repeat", code: "paused", detail: pause.after, since: new Date(pause.at) };
  if (switchAbsence(state, pause !== null)) return undefined;
  const isQuietExpected = isRackPaused || isDisturbed(facts) || isPowerAsked(facts);
  const alert = unwell(alerts, [isQuietExpected && OWN_SOURCES.reachability]);
  // The rack shows that it is paused. Work in it accounts for trays that are pulled or off, but not for one that overheats.
  if (isRackPaused) return alert;
  return stalled(facts) ?? dead(facts) ?? unusable(facts) ?? unrotated(facts) ?? alert ?? misconfigured(facts);
}

function judgeExpectedSwitch({ bmc, now }: ExpectedSwitchAttentionFacts): Verdict<SwitchCause> | undefined {
  const { problemCode, problemSince: since, needsOperator } = bmc;
  const isMissing = needsOperator || (since !== null && !isWithin(MISSING_AFTER_MS, since, now));
  return isMissing ? { cause: "missing", code: problemCode ?? "switchMissing", since } : undefined;
}

/** The switches that a rack has lost and has had no replacement for (X26). */
export function lostSwitches({ wanted, members, unseen, departed, isRetired }: RackAttentionFacts): string[] {
  if (isRetired) return [];
  return departed.slice(0, Math.max(0, (wanted ?? 0) - members - unseen.length));
}

function short(facts: RackAttentionFacts): Verdict<"missing"> | undefined {
  const { state, wanted, members, unseen, createdAt, now } = facts;
  if (members >= (wanted ?? 0)) return undefined;
  if (state.state === "created" && isWithin(MISSING_AFTER_MS, createdAt, now)) return undefined;
  return { cause: "missing", code: "switchMissing", missingSwitches: [...unseen, ...lostSwitches(facts)] };
}

function judgeRack(facts: RackAttentionFacts): Verdict<RackCause> | undefined {
  const { state, stateSince: since, pause, leakSince, alerts, stuckMembers, now } = facts;
  if (leakSince) return { cause: "leak", code: "leaking", since: leakSince };
  // `short` says which switch is missing, and versions differ as a matter of course during an update.
  const isUpdating = state.state === "maintenance" || facts.isReplacing;
  const alert = unwell(alerts, [OWN_SOURCES.rackInventory, isUpdating && OWN_SOURCES.rackFirmware]);
  if (pause) {
    const paused = { code: "rackPaused", since: new Date(pause.at) } as const;
    if (pause.after) return { cause: "may_repeat", detail: pause.after, ...paused };
    return alert ?? { cause: "paused", ...paused };
  }
  if (state.state === "unrecognized") return { cause: "unknown_state", code: "unknownState", since };
  if (facts.isRetired) return alert;
  if (state.state === "error") {
    if (state.recovery_policy === "maintenance_request_required")
      return { cause: "error", code: facts.failureCode ?? "unclassified", since };
    // With none of its switches stuck, it is on its way back to Ready.
    if (stuckMembers > 0) return { cause: "error", code: "switchUnusable", since };
  }
  if (isOverdue(facts, now) && !isExcused(alerts))
    return { cause: "overdue", code: "overdue", detail: rackStateLabel(state), since };
  // A rack that is being deleted is out of service on purpose.
  if (state.state === "deleting") return alert;
  const isFilling = state.state === "created" || state.state === "discovering";
  if (isFilling && facts.wanted === null) return { cause: "incomplete", code: "incomplete", since };
  const missing = short(facts);
  if (missing) return missing;
  if (stuckMembers > 0 && (isFilling || state.state === "ready"))
    return { cause: "switch_unusable", code: "switchUnusable" };
  if (alert || state.state !== "ready") return alert;
  // A replacement levels its tray, and then configures the fabric.
  if (facts.fabric === "outdated" && !facts.isReplacing) return { cause: "fabric_outdated", code: "fabricOutdated" };
  if (facts.policy?.problem === "drift" && facts.isReplacing) return undefined;
  return facts.policy ? { cause: "policy", code: facts.policy.problem, detail: facts.policy.name } : undefined;
}

function judgeExpectedRack(facts: ExpectedRackAttentionFacts): Verdict<RackCause> | undefined {
  if (facts.hasSwitches) return { cause: "incomplete", code: "removed" };
  // Each switch that is awaited speaks for itself.
  return facts.hasExpectedSwitches ? undefined : { cause: "incomplete", code: "incomplete" };
}

function judge(facts: AttentionFacts): Verdict<SwitchCause | RackCause> | undefined {
  switch (facts.kind) {
    case "switch":
      return judgeSwitch(facts);
    case "expected-switch":
      return judgeExpectedSwitch(facts);
    case "rack":
      return judgeRack(facts);
    case "expected-rack":
      return judgeExpectedRack(facts);
  }
}

/** Why a switch or a rack needs a person. Undefined when it does not. */
export function attentionOf(facts: AttentionFacts): Attention | undefined {
  const verdict = judge(facts);
  if (!verdict) return undefined;
  const { cause, code, detail = "", missingSwitches = [] } = verdict;
  const { published, now } = facts;
  const since = verdict.since ?? (published?.cause === cause ? published.since : now);
  const isSuppressed = cause !== "leak" && "alerts" in facts && isClassified(facts.alerts, "SuppressExternalAlerting");
  return { cause, code, detail, since, isSuppressed, missingSwitches };
}

/** The site's causes do not hide each other, since each has a cure of its own. */
export function siteAttention({ failing, heartbeats, stoppedRollouts = [], now }: SiteAttentionFacts): SiteAttention[] {
  const stopped = CONTROLLERS.filter((name) => heartbeats && !isWithin(STOPPED_AFTER_MS, heartbeats.get(name), now));
  return [
    ...failing.map(({ dependency, code }): SiteAttention => ({ cause: "dependency", code, detail: dependency })),
    ...stopped.map(
      (name): SiteAttention => ({
        cause: "controller_stopped",
        code: "controllerStopped",
        detail: name,
        since: heartbeats?.get(name),
      }),
    ),
    ...stoppedRollouts.map(
      ({ id, since }): SiteAttention => ({ cause: "rollout_stopped", code: "rolloutStopped", detail: id, since }),
    ),
  ];
}
