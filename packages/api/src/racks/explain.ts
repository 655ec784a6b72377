// What a rack waits for, since when, and what an operator can do. Pure.
import {
  describeUnrecognized,
  isFabricOutdated,
  isOverdue,
  isUsable,
  rackStateLabel,
  shellWord,
  switchTitle,
  versionTime,
  whyUnavailable,
} from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Explanation } from "@signalbox/proto/api";
import type { RackSnapshot } from "@signalbox/store";

type Account = Pick<Explanation, "summary"> & Partial<Explanation>;

export const NO_ADVICE = { overdue: false, needsOperator: false, advice: "", command: "" };

export function rackCommand(verb: string, id: string): string {
  return `signalbox rack ${verb} ${id.startsWith("-") ? "-- " : ""}${shellWord(id)}`;
}

function resumeAdvice({ record, members }: RackSnapshot): Partial<Explanation> | undefined {
  const stuck = members.filter((one) => one.state.state === "error" || (one.state.state === "ready" && !isUsable(one)));
  if (stuck.length === 0) return undefined;
  return {
    needsOperator: true,
    advice: `Cure the cause, and resume ${stuck.map(switchTitle).join(", ")}.`,
    command: `signalbox switch resume --rack=${shellWord(record.id)}`,
  };
}

/** For a rack that waits for switches that need no resume: they are busy, or have only just recovered. */
function waitAdvice({ members }: RackSnapshot): Partial<Explanation> {
  const awaited = members.find((one) => !isUsable(one));
  if (!awaited) return { advice: "Wait: the rack is about to notice that its switches are usable." };
  return { advice: `See what ${switchTitle(awaited)} waits for.`, command: `signalbox explain ${awaited.id}` };
}

function failedCycle(rack: RackSnapshot, cause: string): Account {
  const { id, cycle } = rack.record;
  const jobs = [cycle?.firmwareJobs, cycle?.imageJobs, cycle?.passwordJobs].map((all) => Object.values(all ?? {}));
  const step = jobs.findIndex((all) => all.some(({ status }) => status === "failed"));
  const job = jobs[step]?.find(({ status }) => status === "failed");
  const failure = job && {
    step: step === 0 ? "FirmwareUpgrade" : "NvosUpdate",
    jobId: job.jobId,
    backendMessage: job.message,
  };
  // Ingestion has no plan until it has its manifest.
  const isUpgrade = !cycle?.plan || cycle.plan.firmware || cycle.plan.nvos;
  const again = rackCommand(isUpgrade ? "upgrade" : "configure-fabric", id);
  const resume = resumeAdvice(rack);
  const advice = resume
    ? { ...resume, advice: `${resume.advice} Then request the maintenance again: ${again}` }
    : { advice: "Cure the cause, and request the maintenance again.", command: again };
  return { summary: `Error: ${cause}`, failure, ...advice, needsOperator: true };
}

function atRest(rack: RackSnapshot): Account {
  const { record, members } = rack;
  const reconfigure = { advice: "Configure its fabric again.", command: rackCommand("configure-fabric", record.id) };
  const skipped = record.cycle?.plan?.skipped.ConfigureNmxCluster;
  if (record.fabricMembers === null) {
    return {
      summary: `Ready, but its fabric has not been configured${skipped ? `: ${skipped}` : ""}`,
      ...(!skipped && reconfigure),
    };
  }
  if (isFabricOutdated(record, members)) {
    return { summary: "Ready, but its switches have changed since its fabric was configured", ...reconfigure };
  }
  const findings = record.cycle?.findings ?? [];
  return findings.length > 0 ? { summary: `Ready, but ${findings.join("; ")}`, ...reconfigure } : { summary: "Ready" };
}

function account(rack: RackSnapshot): Account {
  const { record, members, expected, missing, now } = rack;
  const { state, outcome, pause } = record;
  const label = rackStateLabel(state);
  if (state.state === "unrecognized") {
    return {
      summary: `In ${describeUnrecognized(state)}`,
      code: "unknownState",
      needsOperator: true,
      advice:
        "Run the version that stored this state. Or remove the rack by force and import it again, which ingests it anew.",
      command: rackCommand("delete --force", record.id),
    };
  }
  if (pause) {
    const advice = "It starts nothing until it is unpaused. It then goes on at the same step.";
    return {
      summary: `${label}, ${whyPaused(record)}`,
      since: new Date(pause.at),
      advice,
      command: rackCommand("unpause", record.id),
    };
  }
  if (state.state === "ready") return atRest(rack);
  if (state.state === "error") {
    if (state.recovery_policy === "maintenance_request_required") return failedCycle(rack, state.cause);
    const held = members
      .filter((one) => !isUsable(one))
      .map((one) => `the switch ${switchTitle(one)} ${whyUnavailable(one)}`);
    const summary = `Error: ${held.join("; ") || state.cause}. It is Ready again once every switch is usable`;
    return { summary, ...(resumeAdvice(rack) ?? waitAdvice(rack)) };
  }

  const detail = outcome?.outcome === "wait" ? outcome.reason : outcome?.outcome === "error" ? outcome.err : undefined;
  const summary = `${label}: ${detail ?? "waiting for the rack controller"}`;
  if (state.state === "maintenance") {
    const advice = `It fails by itself if this step has not ended by ${record.slaEndsAt?.toISOString()}. It can be ended sooner.`;
    return { summary, overdue: isOverdue(record, now), advice, command: rackCommand("terminate", record.id) };
  }
  if (!expected)
    return {
      summary,
      needsOperator: true,
      advice: "Import the rack with its profile.",
      command: "signalbox import FILE",
    };
  const [absent] = missing;
  const findOut = absent && {
    advice: "Find out why a switch is missing.",
    command: `signalbox explain ${absent.bmcMac}`,
  };
  return { summary, ...(resumeAdvice(rack) ?? findOut) };
}

export function explainRack(rack: RackSnapshot): Explanation {
  return { ...NO_ADVICE, since: versionTime(rack.record.stateVersion), ...account(rack) };
}
