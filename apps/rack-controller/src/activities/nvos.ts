import { type Cycle, nvosJobOf, nvosState, type UpdateStep } from "@signalbox/model";
import { CallOutcome, JobState, type SubmitRackResponse, type SwitchCall } from "@signalbox/proto/internal";
import { mapVerdict } from "@signalbox/reconciler";
import { ask, moveTo, type RackDecision, retry } from "../decision.ts";
import { type CycleFacts, failCycle, titleOf } from "./cycle.ts";
import { startActivity } from "./interlock.ts";
import { follow, keyOf, submit } from "./submit.ts";
import { hasEnded, type Jobs, jobOf, jobsOf, judgeUpdate, statusWrites, type Update } from "./updates.ts";

const name = "image";
const NVOS: Update = {
  activity: "NvosUpdate",
  title: "NVOS update",
  column: "nvosUpdateStatus",
  switchWait: "WaitingForNVOSUpgrade",
};

function overall(cycle: Cycle): Jobs {
  return Object.fromEntries(
    Object.entries(cycle.imageJobs).map(([id, image]) => [id, nvosJobOf(image, cycle.passwordJobs[id])]),
  );
}

function judge(facts: CycleFacts, cycle: Cycle): RackDecision {
  return judgeUpdate(facts, NVOS, overall(cycle), { cycle });
}

/** R28 to R30, and X24. An image whose outcome is unknown may have been installed, so its password is recovered too. */
function start(facts: CycleFacts, switchIds: string[]): RackDecision {
  const { nvos, tokenPath = "" } = facts.plan;
  if (!nvos) return failCycle(facts, "the NVOS update has no manifest");
  const sent = ({ switches }: SubmitRackResponse): RackDecision => {
    const cycle = { ...facts.cycle, imageJobs: jobsOf(switches, name) };
    return moveTo(nvosState("WaitForComplete"), { cycle, writes: statusWrites(facts, NVOS, overall(cycle)) });
  };
  const update = { manifestDigest: nvos.manifest.digest, tokenPath, components: [], force: false };
  return submit(facts, { name, switchIds }, { $case: "image", value: update }, { accepted: sent, unknown: sent });
}

function isInDoubt({ outcome, jobState }: SwitchCall): boolean {
  return outcome === CallOutcome.UNKNOWN || jobState === JobState.LOST;
}

/** The job is built to be repeated, so one that is lost or in doubt is sent again. */
function passwordJobOf(call: SwitchCall, attempt: number): Cycle["passwordJobs"][string] {
  if (isInDoubt(call)) return { status: "pending", jobId: "", message: call.message, attempt: attempt + 1 };
  const isUnsent = call.outcome === CallOutcome.REJECTED || call.outcome === CallOutcome.IN_FLIGHT;
  return { ...(isUnsent ? { status: "pending", jobId: "", message: call.message } : jobOf(call, "password")), attempt };
}

/** R32 and R33: an image, even one that failed, may have left the factory password. */
function recoverPasswords(facts: CycleFacts, cycle: Cycle): RackDecision {
  const attemptOf = (id: string): number => cycle.passwordJobs[id]?.attempt ?? 1;
  const open = Object.keys(cycle.imageJobs).filter(
    (id) => !cycle.passwordJobs[id] || !hasEnded(cycle.passwordJobs[id]),
  );
  if (open.length === 0) return judge(facts, cycle);
  const gone = open.filter((id) => !facts.members.some((member) => member.id === id));
  if (gone.length > 0) {
    const left = { status: "failed" as const, jobId: "", message: "the switch is no longer in the rack", attempt: 1 };
    return recoverPasswords(facts, {
      ...cycle,
      passwordJobs: { ...cycle.passwordJobs, ...Object.fromEntries(gone.map((id) => [id, left])) },
    });
  }

  const keys = Object.fromEntries(
    open.map((id) => [id, keyOf(facts, { name: `password/${id}`, attempt: attemptOf(id) })]),
  );
  const onAnswer = ({ switches }: { switches: SwitchCall[] }): RackDecision => {
    const jobs = switches.map((call) => [call.switchId, passwordJobOf(call, attemptOf(call.switchId))]);
    const decision = judge(facts, { ...cycle, passwordJobs: { ...cycle.passwordJobs, ...Object.fromEntries(jobs) } });
    const again = switches.find((call) => isInDoubt(call) || call.outcome === CallOutcome.REJECTED);
    if (!again) return decision;
    const error = `the password job of ${titleOf(facts, again.switchId)} will be sent again: ${again.message}`;
    return mapVerdict(decision, ({ patch }) => retry(error, patch));
  };
  const request = { rackId: facts.record.id, cycleId: cycle.id, keys };
  return ask("recoverPasswords", request, onAnswer, keyOf(facts, { name: "passwords" }));
}

/** R27 to R35. */
export function updateNvos(step: UpdateStep, facts: CycleFacts): RackDecision {
  if (step === "Start") return startActivity(facts, "NvosUpdate", (ids) => start(facts, ids));
  return follow(facts, { name, switchIds: Object.keys(facts.cycle.imageJobs) }, (calls) => {
    const cycle = { ...facts.cycle, imageJobs: jobsOf(calls, name) };
    return Object.values(cycle.imageJobs).every(hasEnded) ? recoverPasswords(facts, cycle) : judge(facts, cycle);
  });
}
