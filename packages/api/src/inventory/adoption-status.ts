// How far the adoption of a switch or a rack has come (X41). Pure.
import {
  type Attention,
  hasYetToDisableMtls,
  isBroughtUp,
  isNewsToRack,
  isOverdue,
  isUsable,
  type ProblemCode,
  type SwitchRecord,
  switchStateLabel,
  whyUnusable,
} from "@signalbox/model";
import { AdoptionOutcome, type AdoptionStatus, type Explanation } from "@signalbox/proto/api";
import type { RackView } from "@signalbox/store";
import { explainRackWork } from "../racks/explain.ts";
import type { Judgement } from "../racks/judged.ts";
import type { ExpectedSwitchView } from "../storage/inventory.ts";
import type { SwitchView } from "../storage/switches.ts";
import { explainMissing, explainSwitch } from "../switches/explain.ts";

export type Progress = Pick<AdoptionStatus, "outcome"> & Partial<AdoptionStatus>;

const PENDING: Progress = { outcome: AdoptionOutcome.PENDING };
const MANAGED: Progress = { outcome: AdoptionOutcome.MANAGED };
const ON_THE_WAY = ["created", "initializing", "fetchinfo", "validating", "bomvalidating"];
/** The causes of attention that keep a switch from going on. */
const STOPPING = ["doubt", "wrong_serial"];

function notAdopted(code: ProblemCode, reason: string, advice: string): Progress {
  return { outcome: AdoptionOutcome.NOT_ADOPTED, code, reason, advice };
}

function stoppedBy({ code, summary: reason, advice }: Explanation): Progress {
  return { outcome: AdoptionOutcome.NOT_ADOPTED, code, reason, advice };
}

/** With `listen_only` nothing runs that would take it further, so there is nothing to wait for. */
export function unlessPassive(progress: Progress, isListenOnly: boolean): Progress {
  if (!isListenOnly || progress.outcome !== AdoptionOutcome.PENDING) return progress;
  const advice = "Change that setting in the site file, and restart the site. The adoption then goes on.";
  return notAdopted("unsupported", "nothing is adopted while listen_only is true", advice);
}

export function missingProgress(expected: ExpectedSwitchView, attention: Attention | undefined): Progress {
  // An import starts the count afresh, so a problem from before it is not taken for the answer.
  const { failures, problem } = expected.exploration;
  if (!attention || failures === 0) return PENDING;
  return { ...stoppedBy(explainMissing(expected, attention)), reason: problem ?? "" };
}

function broughtUpProgress(view: SwitchView): Progress {
  const { state, bringUpFailure } = view;
  if (state.state === "decommissioning" || state.state === "deleting")
    return notAdopted("leaving", `it is in ${switchStateLabel(state)}`, "");
  const isUnderWay = state.state === "configuring" || ON_THE_WAY.includes(state.state);
  if (isBroughtUp(view) || (!bringUpFailure && !isUnderWay)) return MANAGED;
  const advice = bringUpFailure
    ? explainSwitch(view).advice
    : "It goes on. To stop it where it is, delete the switch with --force: it is then found again, and adopted.";
  return notAdopted("tooLate", `its bring-up had begun, and it is in ${switchStateLabel(state)}`, advice);
}

export function switchProgress(view: SwitchView): Progress {
  const { state, adoption, attention, pause, findings } = view;
  const givesWay = hasYetToDisableMtls(view) && !view.claim?.call;
  const isEarly = state.state === "created" || state.state === "initializing" || givesWay;
  if (!adoption && !isEarly) return broughtUpProgress(view);
  if (isEarly || ON_THE_WAY.includes(state.state)) {
    if (pause || STOPPING.includes(attention?.cause ?? "")) return stoppedBy(explainSwitch(view));
    // Attention need not say so: an alert may excuse the switch, or its rack may be paused.
    return isOverdue(view, view.now) ? { ...stoppedBy(explainSwitch(view)), code: "overdue" } : PENDING;
  }
  if (view.bringUpFailure?.step === "Initializing") return stoppedBy(explainSwitch(view));
  if (state.state === "ready" && !adoption?.readAt && !pause) return PENDING;
  return { outcome: AdoptionOutcome.ADOPTED, findings: findings.map(({ message }) => message) };
}

/** A step that is being tried again needs nobody, until it is overdue. */
function isHeldUp(one: SwitchRecord, now: Date): boolean {
  const { state, outcome, retries } = one;
  if (isOverdue(one, now)) return ON_THE_WAY.includes(state.state);
  return state.state === "initializing" && outcome?.outcome !== "transition" && retries === 0;
}

function fillingProgress(rack: RackView & Judgement): Progress {
  const { record, members, missing, wanted, expected, now } = rack;
  if (record.pause) return stoppedBy(explainRackWork(rack));
  if (wanted === 0) {
    const why = expected ? `the site file has no rack profile ${expected.rackProfileId}` : "it has no profile";
    return notAdopted("incomplete", why, "Import the rack with its profile.");
  }
  const coming = members.filter((one) => isUsable(one) || !(whyUnusable(one) || one.pause || isHeldUp(one, now)));
  // A rack from NICo needs only the switches that it had there, and takes those in Error as they are.
  const isAsInNico =
    expected?.adoption?.nicoRack &&
    missing.length === 0 &&
    members.every((one) => coming.includes(one) || one.state.state === "error");
  if (coming.length >= wanted || isAsInNico) return PENDING;
  const isShort = members.length + missing.length < wanted;
  const advice = isShort ? "Import the others, with --adopt." : "It follows when they do.";
  return notAdopted("switchMissing", `only ${coming.length} of its ${wanted} switches are usable`, advice);
}

export function rackProgress(rack: (RackView & Judgement) | undefined): Progress {
  if (!rack) return notAdopted("switchMissing", "none of its switches has appeared", "It follows when they do.");
  const { record, members } = rack;
  const { state } = record.state;
  if (state === "created" || state === "discovering") return fillingProgress(rack);
  const isAtRest = (state === "ready" || state === "error") && !record.pause;
  const hasNews = members.some(
    (one) => isUsable(one) && !one.pause && isNewsToRack(one.id, one.adoption, record.adoption),
  );
  if (isAtRest && hasNews) return PENDING;
  if (record.adoption) {
    const primary = members.find(({ isPrimary }) => isPrimary)?.name;
    return { outcome: AdoptionOutcome.ADOPTED, findings: record.adoption.findings, primary };
  }
  if (state !== "maintenance" || record.maintenanceRequested) return MANAGED;
  if (!record.cycle?.members) return PENDING;
  return notAdopted("tooLate", "its ingestion had begun", 'It goes on, unless "rack terminate" ends it.');
}
