// What a switch waits for, since when, and what an operator can do. Pure.
import {
  type Attention,
  BRING_UP,
  type BringUpStep,
  cureFor,
  type DecommissioningStep,
  type Doubt,
  describeClaim,
  describeOverride,
  describeUnrecognized,
  isExcused,
  isHeldToSla,
  isManualWait,
  isOverdue,
  isUsable,
  openDoubt,
  PASSWORD_OWED,
  resolutionChoices,
  resumedStep,
  switchStateLabel,
  versionTime,
} from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Explanation as ExplanationMessage, Failure } from "@signalbox/proto/api";
import {
  abandonAdvice,
  type Explanation,
  explanationMessage,
  IMPORT_INVENTORY,
  outcomeText,
  withFault,
} from "../explanation.ts";
import { heldSwitchAdvice } from "../held-work.ts";
import type { ExpectedSwitchView } from "../storage/inventory.ts";
import type { SwitchView } from "../storage/switches.ts";
import { bmcAdvice } from "./bmc-advice.ts";
import { switchFault } from "./faults.ts";
import { explainFindings } from "./findings.ts";

function failureMessage({ failure, bringUpFailure }: SwitchView): Failure | undefined {
  const known = failure ?? bringUpFailure;
  if (!known) return undefined;
  const { step, code, jobId = "", backendMessage = "" } = known;
  return { step, code, jobId, backendMessage };
}

function stepsFrom(first: BringUpStep): string {
  const steps = Object.keys(BRING_UP);
  return steps.slice(steps.indexOf(first)).join(", ");
}

/** What Resume would do for a stuck switch. */
export function resumePlan(
  view: Pick<SwitchView, "outcome" | "failure" | "bringUpFailure">,
  isToBeAdopted: boolean,
): string {
  if (isManualWait(view.outcome)) return `start ${view.failure?.step} again`;
  if (!view.bringUpFailure) return "return to Ready";
  const step = resumedStep(view.bringUpFailure.step, isToBeAdopted);
  return isToBeAdopted && step === "Initializing" ? "be adopted" : `go on with bring-up from ${step}`;
}

function loginCure(switchId: string): string {
  return (
    `If the tray has a password of its own, import that, or store it with "signalbox credential set nvos ${switchId}". ` +
    'If it is fresh and refused the new password, store a harder one with "signalbox credential set site-nvos". ' +
    "Only then resume the switch: each try costs several refused logins, and a second one soon after can lock the account."
  );
}

function stuck(view: SwitchView, summary: string): Explanation {
  const failed = { summary, code: (view.failure ?? view.bringUpFailure)?.code ?? "unclassified" };
  // A resume does not end a claim, so the switch would still refuse all work afterwards.
  const abandon = abandonAdvice(view.claim, view.now);
  if (abandon) return { ...abandon, ...failed, advice: `${abandon.advice} Then resume the switch.` };
  const cure = failed.code === "nvosLoginRefused" ? loginCure(view.id) : "Once the cause is cured, resume the switch.";
  const advice = `${cure} It will ${resumePlan(view, Boolean(view.expected?.adoption))}.`;
  return { ...failed, advice, nextAction: { kind: "resume", switchId: view.id } };
}

const CURES: Record<Doubt["code"], string> = {
  addressShared: "Give each switch an address of its own, in the inventory or in the DHCP server.",
  bmcUntrusted:
    "Check which tray has that address, and its certificate. If the address is wrong, import the right one.",
  bmcCertificateChanged:
    "If the BMC was reset or given a new certificate, have that trusted, which works only if its serial number is right. If another tray has its address, import the right one.",
  wrongDevice: "Check the cabling and which tray has that address. If the address is wrong, import the right one.",
};

/** The doubt comes before whatever the switch is doing, since none of that can go on. */
function inDoubt({ id, state, identity }: SwitchView): Explanation | undefined {
  const doubt = identity && (openDoubt(identity) ?? identity.doubts[0]);
  if (!doubt) return undefined;
  const { code, message, since } = doubt;
  const held =
    identity.override && !openDoubt(identity) ? describeOverride(identity.override) : "It gets no call that changes it";
  return {
    summary: `${switchStateLabel(state)}, but its identity is in doubt: ${message}`,
    code,
    since: new Date(since),
    advice: `${held}. ${CURES[code]}`,
    nextAction: cureFor(doubt, id),
  };
}

function owingPassword({ id, passwordSetter }: SwitchView): Explanation {
  const owed = { summary: `Ready but not usable: ${PASSWORD_OWED}`, code: "passwordOwed" } as const;
  if (passwordSetter) {
    const advice = "An open operation sets the password, once the switch is free and any image's job has ended.";
    return { ...owed, advice, nextAction: { kind: "wait", operationId: passwordSetter } };
  }
  const advice = "Once the cause is cured, resume the switch. It will have its NVOS password set again.";
  return { ...owed, advice, nextAction: { kind: "resume", switchId: id } };
}

function ready(view: SwitchView): Explanation {
  const { id, bringUpFailure: unfinished, reading, claim, now } = view;
  if (unfinished) {
    const summary = `Ready but not usable: bring-up stopped because ${unfinished.cause}. Not done: ${stepsFrom(unfinished.step)}`;
    return stuck(view, summary);
  }
  const abandon = abandonAdvice(claim, now);
  if (claim && abandon) {
    const state = view.passwordOwed ? "Ready but not usable, and" : "Ready, but";
    const since = claim.call ? new Date(claim.call.sentAt) : undefined;
    return { summary: `${state} claimed by ${describeClaim(claim, now)}`, since, ...abandon };
  }
  if (view.passwordOwed) return owingPassword(view);
  if (reading?.problem) {
    const since = reading.problemSince ?? versionTime(view.stateVersion);
    return { summary: `Ready, but ${reading.problem}`, since, ...bmcAdvice(id, reading) };
  }
  if (
    view.rackId &&
    view.skippedSteps.some(({ step, wasInNoRack }) => step === "ConfigureCertificate" && wasInNoRack)
  ) {
    return {
      summary: "Ready, but bring-up installed no certificate, because the switch was in no rack then",
      code: "certificateMissing",
      advice: "Install one now. RMS cannot update the switch without it.",
      nextAction: { kind: "renew-certificate", switchId: id },
    };
  }
  if (view.findings.length > 0) return explainFindings(view);
  return { summary: reading?.powerState === "off" ? "Ready, and powered off" : "Ready" };
}

function progress(view: SwitchView): Explanation {
  const detail = outcomeText(view.outcome) ?? "waiting for the switch controller";
  return {
    summary: `${switchStateLabel(view.state)}: ${detail}`,
    overdue: isOverdue(view, view.now) && isHeldToSla(view.state) && !isExcused(view.facts.alerts),
  };
}

function underWay(view: SwitchView): Explanation {
  const { state, outcome, id } = view;
  const { summary, overdue } = progress(view);
  if (state.state === "initializing" && outcomeText(outcome) && view.retries === 0) {
    const hasAddress = view.expected?.adoption && view.identity?.nvosIp;
    const advice = hasAddress
      ? "Check which tray has its addresses, and correct the inventory."
      : "Check the port's cable and DHCP, or give it an nvos_ip_address in the inventory.";
    return { summary, overdue, advice, nextAction: IMPORT_INVENTORY };
  }
  const abandon = abandonAdvice(view.claim, view.now, overdue);
  if (abandon) return { summary, overdue, ...abandon };
  if (view.deleted) {
    const advice = "It is marked for deletion, which waits until it is Ready or in Error. A forced removal does not.";
    return { summary, overdue, code: "leaving", advice, nextAction: { kind: "force-delete", switchId: id } };
  }
  if (view.passwordOwed && state.state === "configuring") return { ...owingPassword(view), summary, overdue };
  if (view.retries > 0)
    return { summary, overdue, code: "retrying", advice: "It is tried again by itself, with growing pauses." };
  if (!overdue) return { summary };
  return { summary, overdue, advice: "Check that the switch controller and the component manager are running." };
}

function decommissioning(view: SwitchView, step: DecommissioningStep): Explanation {
  const switchId = view.id;
  if (step === "decommissioned") {
    return {
      summary: "Decommissioned",
      advice: "It can be unracked, and its record deleted.",
      nextAction: { kind: "delete", switchId },
    };
  }
  const usual = underWay({ ...view, deleted: null });
  const choices = view.resolution ? [] : resolutionChoices(view);
  const happened = { kind: "resolve", switchId, choice: "happened" } as const;
  if (choices.includes("again")) {
    const advice = "Look at the switch. If the step did happen, say so; if not, have it sent again with --again.";
    const code = view.failure?.code ?? "unclassified";
    return { summary: usual.summary, code, advice, nextAction: happened };
  }
  if (!usual.overdue) return usual;
  if (choices.includes("waive")) {
    const advice = "Check the site explorer and the DHCP adapter, or go on without the acknowledgement.";
    return { ...usual, advice, nextAction: { kind: "resolve", switchId, choice: "waive" } };
  }
  if (usual.nextAction?.kind === "abandon-operation") return usual;
  if (choices.includes("happened")) {
    const advice = `${usual.advice} If the BMC cannot be cured, do this step by hand and say so.`;
    return { ...usual, advice, nextAction: happened };
  }
  const advice = `${usual.advice} A forced removal gives up, and leaves the switch as it is.`;
  return { ...usual, advice, nextAction: { kind: "force-delete", switchId } };
}

function followingRack(view: SwitchView): Explanation {
  const advice = "It follows its rack's maintenance, which has deadlines of its own and can be terminated.";
  return { ...progress(view), advice, nextAction: { kind: "explain-rack", rackId: view.rackId ?? "" } };
}

function explain(view: SwitchView): Explanation {
  const { state, outcome, pause } = view;
  if (state.state === "unrecognized") {
    return {
      summary: `In ${describeUnrecognized(state)}`,
      code: "unknownState",
      advice: "Run the version that stored this state. Or remove the switch by force, and it is discovered again.",
      nextAction: { kind: "force-delete", switchId: view.id },
    };
  }
  if (pause) {
    return {
      summary: `${switchStateLabel(state)}, ${whyPaused(view)}`,
      code: "paused",
      since: new Date(pause.at),
      advice: "Nothing is sent to it until it is unpaused. It then goes on at the same step.",
      nextAction: { kind: "unpause", switchId: view.id },
      ...(pause.after && heldSwitchAdvice(view)),
    };
  }
  const doubted = inDoubt(view);
  if (state.state === "decommissioning")
    return (view.attention?.cause === "doubt" && doubted) || decommissioning(view, state.decommissioning_state.state);
  if (doubted) return doubted;
  if (state.state === "error") return stuck(view, `Error: ${state.cause}`);
  if (state.state === "reprovisioning") return followingRack(view);
  if (isManualWait(outcome)) return stuck(view, progress(view).summary);
  return state.state === "ready" ? ready(view) : underWay(view);
}

/** What its lifecycle waits for, and so any operation on it, whatever else is wrong with it. */
export function explainSwitchWork(view: SwitchView): ExplanationMessage {
  return explanationMessage(explain(view));
}

export function explainSwitch(view: SwitchView): ExplanationMessage {
  const { attention } = view;
  const usual = { since: versionTime(view.stateVersion), failure: failureMessage(view), ...explain(view) };
  const isAtRest = isUsable(view) && !view.pause;
  const told = withFault(usual, isAtRest, attention && switchFault(view, attention));
  // Whoever has deleted a dead switch wants it gone, and not repaired. A leak must be seen to all the same.
  const isLeaving = usual.code === "leaving" && attention?.cause !== "leak";
  return explanationMessage(isLeaving ? { ...usual, summary: told.summary } : told, attention);
}

/** With `listen_only` no explorer runs, so what one has stored is out of date. */
export function explainUndiscovered(): ExplanationMessage {
  return explanationMessage({
    summary: "Expected, but its BMC is not asked, because listen_only is true",
    code: "unsupported",
    advice: "Change that setting in the site file, and restart the site.",
  });
}

export function explainMissing({ bmcMac, exploration }: ExpectedSwitchView, attention?: Attention): ExplanationMessage {
  const { problem, problemSince } = exploration;
  if (!problem) return explanationMessage({ summary: "Expected, and its BMC is about to be asked" });
  const summary = `Expected, but it has not appeared: ${problem}`;
  return explanationMessage(
    { summary, since: problemSince ?? undefined, ...bmcAdvice(bmcMac, exploration, false) },
    attention,
  );
}
