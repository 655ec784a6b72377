// What a switch waits for, since when, and what an operator can do. Pure.
import {
  awaitedJobId,
  BRING_UP,
  type BringUpStep,
  type DecommissioningStep,
  describeUnrecognized,
  isManualWait,
  isOverdue,
  resolutionChoices,
  switchStateLabel,
  versionTime,
} from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Explanation, Failure } from "@signalbox/proto/api";
import type { ExpectedSwitchView, SwitchView } from "@signalbox/store";
import { rackCommand } from "../racks/explain.ts";

type Account = Pick<Explanation, "summary"> & Partial<Explanation>;

const NOTHING = { overdue: false, needsOperator: false, advice: "", command: "" };

function failureOf({ failure, bringUpFailure }: SwitchView): Failure | undefined {
  const known = failure ?? bringUpFailure;
  return known ? { step: known.step, jobId: known.jobId ?? "", backendMessage: known.backendMessage ?? "" } : undefined;
}

function stepsFrom(first: BringUpStep): string {
  const steps = Object.keys(BRING_UP);
  return steps.slice(steps.indexOf(first)).join(", ");
}

/** What Resume would do for a stuck switch. */
export function resumePlan(view: Pick<SwitchView, "outcome" | "failure" | "bringUpFailure">): string {
  if (isManualWait(view.outcome)) return `start ${view.failure?.step} again`;
  return view.bringUpFailure ? `go on with bring-up from ${view.bringUpFailure.step}` : "return to Ready";
}

function stuck(view: SwitchView, summary: string): Account {
  const advice = `Once the cause is cured, resume the switch. It will ${resumePlan(view)}.`;
  return { summary, needsOperator: true, advice, command: `signalbox switch resume ${view.id}` };
}

function bmcAdvice(name: string, problem: string, needsOperator: boolean): Omit<Account, "summary"> {
  if (!needsOperator) return { advice: "Check the tray's power and its BMC's cable. It is asked again by itself." };
  if (/certificate.*pinned/.test(problem)) {
    const advice = "If the BMC was replaced or reset, have its new certificate trusted.";
    return { needsOperator, advice, command: `signalbox switch trust-bmc ${name}` };
  }
  const advice = "Cure the cause. If it is in the inventory, import that again.";
  return { needsOperator, advice, command: "signalbox import FILE" };
}

function atRest(view: SwitchView): Account {
  const { bringUpFailure: unfinished, reading } = view;
  if (unfinished) {
    const summary = `Ready but not usable: bring-up stopped because ${unfinished.cause}. Not done: ${stepsFrom(unfinished.step)}`;
    return stuck(view, summary);
  }
  if (reading?.problem) {
    const { problem, problemSince, needsOperator } = reading;
    const since = problemSince ?? versionTime(view.stateVersion);
    return { summary: `Ready, but ${problem}`, since, ...bmcAdvice(view.id, problem, needsOperator) };
  }
  if (
    view.rackId &&
    view.skippedSteps.some(({ step, wasInNoRack }) => step === "ConfigureCertificate" && wasInNoRack)
  ) {
    return {
      summary: "Ready, but bring-up installed no certificate, because the switch was in no rack then",
      advice: "Install one now. RMS cannot update the switch without it.",
      command: `signalbox switch renew-certificate ${view.id}`,
    };
  }
  if (view.findings.length > 0)
    return { summary: `Ready, but bring-up found that ${view.findings.map(({ message }) => message).join("; ")}` };
  return { summary: reading?.powerState === "off" ? "Ready, and powered off" : "Ready" };
}

function underWay(view: SwitchView): Account {
  const { state, outcome, id } = view;
  const label = switchStateLabel(state);
  const detail = outcome?.outcome === "wait" ? outcome.reason : outcome?.outcome === "error" ? outcome.err : undefined;
  const summary = `${label}: ${detail ?? "waiting for the switch controller"}`;
  const overdue = isOverdue(view, view.now);
  if (state.state === "initializing" && detail) {
    const advice = "Check the port's cable and DHCP, or give it an nvos_ip_address in the inventory.";
    return { summary, overdue, advice, command: "signalbox import FILE" };
  }
  if (view.deleted) {
    const advice = "It is marked for deletion, which waits until it is Ready or in Error. A forced removal does not.";
    return { summary, overdue, advice, command: `signalbox switch delete ${id} --force` };
  }
  if (view.retries > 0) return { summary, overdue, advice: "It is tried again by itself, with growing pauses." };
  const jobId = awaitedJobId(state);
  if (!overdue) return { summary };
  if (!jobId)
    return { summary, overdue, advice: "Check that the switch controller and the component manager are running." };
  return {
    summary,
    overdue,
    advice: `Look at the job ${jobId} in the backend, which cannot be cancelled from here. A switch that is dead can be removed.`,
    command: `signalbox switch delete ${id} --force`,
  };
}

function retiring(view: SwitchView, step: DecommissioningStep): Account {
  const { id } = view;
  if (step === "decommissioned") {
    return {
      summary: "Decommissioned",
      advice: "It can be unracked, and its record deleted.",
      command: `signalbox switch delete ${id}`,
    };
  }
  const standing = underWay({ ...view, deleted: null });
  const choices = view.resolution ? [] : resolutionChoices(view);
  if (choices.includes("again")) {
    const advice = "Look at the switch. If the step did happen, say so; if not, have it sent again with --again.";
    return {
      summary: standing.summary,
      needsOperator: true,
      advice,
      command: `signalbox switch resolve ${id} --happened`,
    };
  }
  if (!standing.overdue) return standing;
  if (choices.includes("waive")) {
    const advice = "Check the site explorer and the DHCP adapter, or go on without the acknowledgement.";
    return { ...standing, advice, command: `signalbox switch resolve ${id} --waive` };
  }
  if (choices.includes("happened")) {
    const advice = `${standing.advice} If the BMC cannot be cured, do this step by hand and say so.`;
    return { ...standing, advice, command: `signalbox switch resolve ${id} --happened` };
  }
  const advice = `${standing.advice} A forced removal gives up, and leaves the switch as it is.`;
  return { ...standing, advice, command: `signalbox switch delete ${id} --force` };
}

function followingRack(view: SwitchView): Account {
  const { summary, overdue } = underWay(view);
  const advice = "It follows its rack's maintenance, which has deadlines of its own and can be terminated.";
  return { summary, overdue, advice, command: rackCommand("explain", view.rackId ?? "") };
}

function account(view: SwitchView): Account {
  const { state, outcome, pause } = view;
  if (state.state === "unrecognized") {
    return {
      summary: `In ${describeUnrecognized(state)}`,
      code: "unknownState",
      needsOperator: true,
      advice: "Run the version that stored this state. Or remove the switch by force, and it is discovered again.",
      command: `signalbox switch delete ${view.id} --force`,
    };
  }
  if (pause) {
    return {
      summary: `${switchStateLabel(state)}, ${whyPaused(view)}`,
      since: new Date(pause.at),
      advice: "Nothing is sent to it until it is unpaused. It then goes on at the same step.",
      command: `signalbox switch unpause ${view.id}`,
    };
  }
  if (state.state === "error") return stuck(view, `Error: ${state.cause}`);
  if (state.state === "decommissioning") return retiring(view, state.decommissioning_state.state);
  if (state.state === "reprovisioning") return followingRack(view);
  if (outcome?.outcome === "error" && outcome.manual) return stuck(view, `${switchStateLabel(state)}: ${outcome.err}`);
  return state.state === "ready" ? atRest(view) : underWay(view);
}

export function explainSwitch(view: SwitchView): Explanation {
  return { ...NOTHING, since: versionTime(view.stateVersion), failure: failureOf(view), ...account(view) };
}

export function explainMissing({ bmcMac, exploration }: ExpectedSwitchView): Explanation {
  const { problem, problemSince, needsOperator } = exploration;
  if (!problem) return { ...NOTHING, summary: "Expected, and its BMC is about to be asked" };
  return {
    ...NOTHING,
    summary: `Expected, but it has not appeared: ${problem}`,
    since: problemSince ?? undefined,
    ...bmcAdvice(bmcMac, problem, needsOperator),
  };
}
