// What a rack waits for, since when, and what an operator can do. Pure.

import {
  type Attention,
  type Cycle,
  claimOn,
  commandFor,
  continueReplacement,
  describeClaim,
  describeEach,
  describeUnlevel,
  describeUnrecognized,
  isExcused,
  isFabricOutdated,
  isOverdue,
  isRetired,
  isUsable,
  levelCommand,
  rackArgument,
  rackStateLabel,
  type SwitchRecord,
  shellWord,
  switchNames,
  switchTitle,
  versionTime,
  whyUnavailable,
  whyUnusable,
} from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Explanation as ExplanationMessage, Failure } from "@signalbox/proto/api";
import type { RackView } from "@signalbox/store";
import {
  type Advice,
  abandonAdvice,
  alertFault,
  type Explanation,
  explanationMessage,
  type Fault,
  IMPORT_INVENTORY,
  leakFault,
  outcomeText,
  withFault,
} from "../explanation.ts";
import { heldRackAdvice } from "../held-work.ts";
import { policyFault } from "../policies/fault.ts";
import type { Judgement } from "./judged.ts";
import { repeatActions } from "./repeat.ts";

/** For the first switch that is held by a call whose outcome is unknown, or by a job that does not seem to end. */
function heldSwitch({ members, claims }: RackView): (Advice & { holds: string }) | undefined {
  for (const one of members) {
    const { claim, now } = claimOn(claims, one.bmcMac);
    const abandon = abandonAdvice(claim, now);
    if (claim && abandon) {
      const holds = `the switch ${switchTitle(one)} is claimed by ${describeClaim(claim, now)}`;
      return { ...abandon, holds, advice: `First free ${switchTitle(one)}. ${abandon.advice}` };
    }
  }
  return undefined;
}

function needsResume({ passwordSetters }: RackView, one: SwitchRecord): boolean {
  if (one.state.state === "ready" && !one.bringUpFailure && passwordSetters.has(one.id)) return false;
  return whyUnusable(one) !== undefined;
}

/** What an operator must do for the rack's switches before the rack can go on. */
function memberAdvice(rack: RackView): Advice | undefined {
  const stuck = rack.members.filter((one) => needsResume(rack, one));
  const held = heldSwitch(rack);
  if (held) return { advice: held.advice, nextAction: held.nextAction };
  if (stuck.length === 0) return undefined;
  return {
    advice: `Cure the cause, and resume ${switchNames(stuck)}.`,
    nextAction: { kind: "resume-switches", rackId: rack.record.id },
  };
}

/** For a switch that needs no operator, because it is at work. */
function waitAdvice(awaited: SwitchRecord): Advice {
  return {
    advice: `See what ${switchTitle(awaited)} waits for.`,
    nextAction: { kind: "explain", switchId: awaited.id },
  };
}

function describeUnusable(members: SwitchRecord[]): string {
  return describeEach(members.map((one) => [one, `the switch ${switchTitle(one)} ${whyUnavailable(one)}`]));
}

function firstFailedJob(cycle: Cycle | null): Failure | undefined {
  const jobs = [cycle?.firmwareJobs, cycle?.imageJobs, cycle?.passwordJobs].map((all) => Object.values(all ?? {}));
  const step = jobs.findIndex((all) => all.some(({ status }) => status === "failed"));
  const job = jobs[step]?.find(({ status }) => status === "failed");
  if (!job) return undefined;
  const { jobId, message: backendMessage, code = "unclassified" } = job;
  return { step: step === 0 ? "FirmwareUpgrade" : "NvosUpdate", code, jobId, backendMessage };
}

function failedCycle(rack: RackView, cause: string): Explanation {
  const { cycle, failureCode } = rack.record;
  const again = repeatActions(rack);
  const commands = again.map(commandFor);
  const rest = commands.length > 1 ? ` Then: ${commands[1]}` : "";
  // The request would be refused while a job that the cycle left running still claims its switch.
  const busy = rack.members.find((one) => claimOn(rack.claims, one.bmcMac).claim?.holder.kind === "firmware");
  const first = memberAdvice(rack) ?? (busy && waitAdvice(busy));
  const advice = first
    ? { ...first, advice: `${first.advice} Then request the maintenance again: ${commands.join(" --wait && ")}` }
    : { advice: `Cure the cause, and request the maintenance again.${rest}`, nextAction: again[0] };
  const code = failureCode ?? "unclassified";
  return { summary: `Error: ${cause}`, code, failure: firstFailedJob(cycle), ...advice };
}

/** The rack's own advice would be to upgrade all of it. */
function failedReplacement(rack: RackView, cause: string): Explanation {
  const usual = failedCycle(rack, cause);
  const bmcMac = rack.record.cycle?.replacing;
  if (!bmcMac || heldSwitch(rack) || !rack.members.some((one) => one.bmcMac === bmcMac)) return usual;
  return {
    ...usual,
    advice: "Cure the cause, and continue the replacement.",
    nextAction: continueReplacement({ bmcMac }),
  };
}

function awaitingSwitches(rack: RackView, cause: string): Explanation {
  const unusable = rack.members.filter((one) => !isUsable(one));
  const [awaited] = unusable;
  const summary = `Error: ${describeUnusable(unusable) || cause}. It is Ready again once every switch is usable`;
  const advice = awaited
    ? (memberAdvice(rack) ?? waitAdvice(awaited))
    : { advice: "Wait: the rack is about to notice that its switches are usable." };
  return { summary, code: "switchUnusable", ...advice };
}

/** For a rack whose fabric should not be configured yet (X49). */
function newTrayFault({ record, replacementIds, unlevel }: RackView): Fault | undefined {
  const [operationId] = replacementIds;
  if (operationId) {
    const advice = "The replacement levels the new tray, and then configures the fabric.";
    return { what: "one of its trays is being replaced", advice, nextAction: { kind: "wait", operationId } };
  }
  const [first] = unlevel;
  if (!first) return undefined;
  const what = `its switches have changed since its fabric was configured, and ${describeUnlevel(unlevel)}`;
  if (first.gaps.every(({ runs }) => runs === null)) {
    const advice = "Read the tray's versions before you configure the fabric.";
    return { what, advice, nextAction: { kind: "refresh", switchId: first.tray.id } };
  }
  const upgrade = levelCommand(record.id, unlevel);
  return { what, advice: `Update it with the rack's manifest, which then configures the fabric too: ${upgrade}` };
}

function ready(rack: RackView): Explanation {
  const { record, members } = rack;
  const unusable = members.filter((one) => one.state.state === "ready" && !isUsable(one));
  const [awaited] = unusable;
  if (awaited) {
    const advice = memberAdvice(rack) ?? waitAdvice(awaited);
    return { summary: `Ready, but ${describeUnusable(unusable)}`, code: "switchUnusable", ...advice };
  }
  const held = heldSwitch(rack);
  if (held)
    return { summary: `Ready, but ${held.holds}`, code: held.code, advice: held.advice, nextAction: held.nextAction };

  const newTray = newTrayFault(rack);
  if (newTray) return withFault({ summary: "Ready", code: "fabricOutdated" }, true, newTray);

  const reconfigure: Advice = {
    advice: "Configure its fabric again.",
    nextAction: { kind: "configure-fabric", rackId: record.id },
  };
  const { adoption } = record;
  if (adoption?.findings.length) {
    const summary = `Ready, but adoption found that ${adoption.findings.join("; ")}`;
    const again = `signalbox switch refresh --rack=${shellWord(record.id)}`;
    if (adoption.fabric === "verified")
      return { summary, code: "checkFailed", advice: `Reading it again clears this: ${again}` };
    if (adoption.fabric === "unknown")
      return {
        summary,
        code: "unconfirmed",
        advice: adoption.dueAt ? `Cure the cause, and read it again: ${again}` : undefined,
      };
    const advice = `Drain the rack, and configure its fabric. Or cure it by hand, and read it again: ${again}`;
    return { summary, code: "fabricOutdated", ...reconfigure, advice };
  }
  const skipped = record.cycle?.plan?.skipped.ConfigureNmxCluster;
  if (record.fabricMembers === null) {
    const summary = `Ready, but its fabric has not been configured${skipped ? `: ${skipped}` : ""}`;
    return { summary, code: "fabricOutdated", ...(!skipped && reconfigure) };
  }
  if (isFabricOutdated(record, members)) {
    const summary = "Ready, but its switches have changed since its fabric was configured";
    return { summary, code: "fabricOutdated", ...reconfigure };
  }
  const findings = record.cycle?.findings ?? [];
  if (findings.length === 0) return { summary: "Ready" };
  return { summary: `Ready, but ${findings.join("; ")}`, code: "checkFailed", ...reconfigure };
}

function explain(rack: RackView): Explanation {
  const { record, expected, missing, now } = rack;
  const { id: rackId, state, outcome, pause } = record;
  const label = rackStateLabel(state);
  if (state.state === "unrecognized") {
    return {
      summary: `In ${describeUnrecognized(state)}`,
      code: "unknownState",
      advice:
        "Run the version that stored this state. Or remove the rack by force and import it again, which ingests it anew.",
      nextAction: { kind: "force-delete-rack", rackId },
    };
  }
  if (pause) {
    return {
      summary: `${label}, ${whyPaused(record)}`,
      code: "rackPaused",
      since: new Date(pause.at),
      advice:
        "It starts nothing until it is unpaused. It then goes on at the same step. Until then its switches ask for attention only for a leak or a health alert.",
      nextAction: { kind: "unpause-rack", rackId },
      ...(pause.after && heldRackAdvice(record)),
    };
  }
  if (isRetired(rack) && state.state !== "maintenance" && state.state !== "deleting") {
    return {
      summary: "Retired: it has no switch left, and awaits none",
      // The time of its last state is not that of its retirement.
      since: undefined,
      advice: `Nothing needs doing. To remove its records: signalbox rack delete --with-switches ${rackArgument(rackId)}`,
    };
  }
  if (state.state === "ready") return ready(rack);
  if (state.state === "error") {
    const needsRequest = state.recovery_policy === "maintenance_request_required";
    return (needsRequest ? failedReplacement : awaitingSwitches)(rack, state.cause);
  }

  const summary = `${label}: ${outcomeText(outcome) ?? "waiting for the rack controller"}`;
  if (state.state === "maintenance") {
    return {
      summary,
      code: record.retries > 0 ? "retrying" : undefined,
      overdue: isOverdue(record, now),
      advice: `It fails by itself if this step has not ended by ${record.slaEndsAt?.toISOString()}. It can be ended sooner.`,
      nextAction: { kind: "terminate-rack", rackId },
    };
  }
  if (!expected) {
    const advice = "Import the rack with its profile.";
    return { summary, code: "incomplete", advice, nextAction: IMPORT_INVENTORY };
  }
  const forMembers = memberAdvice(rack);
  if (forMembers) return { summary, code: "switchUnusable", ...forMembers };
  const [absent] = missing;
  if (!absent && state.state === "discovering" && rack.holds.length > 0 && rack.members.every(isUsable)) {
    const advice =
      "Its first ingestion begins when the last hold ends. If it is in service already, import it with --adopt.";
    return { summary, code: "held", advice, nextAction: { kind: "show-holds", rackId } };
  }
  if (!absent) return { summary };
  const advice = "Find out why a switch is missing.";
  return { summary, code: "switchMissing", advice, nextAction: { kind: "explain", switchId: absent.bmcMac } };
}

function shortFault({ members, missing, wanted }: RackView & Judgement, { missingSwitches }: Attention): Fault {
  const lacks = missingSwitches.length > 0 ? `it lacks ${missingSwitches.join(", ")}` : "the inventory expects no more";
  const what = `it has ${members.length} of its ${wanted} switches: ${lacks}`;
  const [absent] = missing;
  if (absent)
    return {
      what,
      advice: "Find out why a switch is missing.",
      nextAction: { kind: "explain", switchId: absent.bmcMac },
    };
  const advice =
    "Import a switch to take the place, and then configure the fabric again. If the rack is meant to have fewer, import it with a profile that says so.";
  return { what, advice, nextAction: IMPORT_INVENTORY };
}

/** Undefined for a cause that the story of its lifecycle already tells. */
function rackFault(rack: RackView & Judgement, attention: Attention): Fault | undefined {
  const { cause } = attention;
  const nextAction = { kind: "show-rack-health", rackId: rack.record.id } as const;
  if (cause === "leak")
    return {
      ...leakFault(rack.alerts, "Have the rack inspected, and cut the power of trays that are wet."),
      nextAction,
    };
  const isOfNewTray =
    cause === "health"
      ? attention.detail === "RackFirmwareMismatch"
      : cause === "missing" && rack.replacementIds.length > 0;
  const newTray = isOfNewTray ? newTrayFault(rack) : undefined;
  if (newTray) return newTray;
  if (cause === "health") return { ...alertFault(rack.alerts, attention), nextAction };
  if (cause === "policy") return policyFault(attention, rack.policyDetail);
  if (cause !== "missing") return undefined;
  const fault = shortFault(rack, attention);
  if (rack.record.state.state !== "ready" || !rack.record.fabricMembers || !isFabricOutdated(rack.record, rack.members))
    return fault;
  const meanwhile = commandFor({ kind: "configure-fabric", rackId: rack.record.id });
  const advice = `${fault.advice} To run without it until then: ${meanwhile}`;
  return { ...fault, what: `${fault.what}, and its switches have changed since its fabric was configured`, advice };
}

/** What its lifecycle waits for, and so any operation on it, whatever else is wrong with it. */
export function explainRackWork(rack: RackView): ExplanationMessage {
  return explanationMessage(explain(rack));
}

export function explainRack(rack: RackView & Judgement): ExplanationMessage {
  const { record, attention } = rack;
  const usual = { since: versionTime(record.stateVersion), ...explain(rack) };
  if (usual.overdue && isExcused(rack.alerts)) usual.overdue = false;
  const fault = attention && rackFault(rack, attention);
  // The controller of a rack that is still filling says itself what is missing.
  const isTold = attention?.cause === "missing" && record.state.state === "created" && outcomeText(record.outcome);
  const told = withFault(usual, record.state.state === "ready" && !record.pause && !isRetired(rack), fault);
  return explanationMessage(isTold ? { ...told, summary: usual.summary } : told, attention);
}

/** For an expected rack that has no record. `first` is one of its expected switches, if it has any. */
export function explainMissingRack(
  first: { bmcMac: string; switchId: string | null } | undefined,
  attention: Attention | undefined,
): ExplanationMessage {
  if (first && !first.switchId) {
    return explanationMessage({
      summary: "Expected, but none of its switches has appeared",
      code: "switchMissing",
      advice: "Find out why.",
      nextAction: { kind: "explain", switchId: first.bmcMac },
    });
  }
  const why: Explanation = first
    ? { summary: "Expected, but it has been deleted", code: "removed", advice: "Import it again." }
    : { summary: "Expected, but it has no expected switch", code: "incomplete", advice: "Import its switches." };
  return explanationMessage({ ...why, nextAction: IMPORT_INVENTORY }, attention);
}
