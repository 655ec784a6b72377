import type { CallResults } from "@signalbox/bus";
import {
  type CallResult,
  type Cycle,
  isPasswordDue,
  judgeStep,
  nvosJobOf,
  nvosState,
  nvosSteps,
  switchJobOf,
  type UpdateStep,
} from "@signalbox/model";
import { mapFinalDecision } from "@signalbox/reconciler";
import { ask, moveTo, type RackDecision, retry } from "../decision.ts";
import { type CycleFacts, failCycle, titleOf } from "./cycle.ts";
import { startActivity } from "./interlock.ts";
import { follow, keyOf, requestOf, submit } from "./submit.ts";
import { concludeUpdate, hasEnded, type Jobs, jobsOf, statusWrites, type Update } from "./updates.ts";
import { completedIn, withVersionsBefore, withVersionsChecked } from "./versions.ts";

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

/** NVOS can be read only once its password has been set again. */
function judge(facts: CycleFacts, given: Cycle): RackDecision {
  return withVersionsChecked(facts, given, "nvos", completedIn(overall(given)), (cycle) =>
    concludeUpdate(facts, NVOS, overall(cycle), { cycle }),
  );
}

function start(facts: CycleFacts, switchIds: string[]): RackDecision {
  const { nvos } = facts.plan;
  if (!nvos) return failCycle(facts, "incomplete", "the NVOS update has no manifest");
  const [image] = nvosSteps(nvos.manifest.digest);
  return submit(facts, { name, switchIds }, image, (results) => {
    const cycle = { ...facts.cycle, imageJobs: jobsOf(results, name) };
    return moveTo(nvosState("WaitForComplete"), { cycle, writes: statusWrites(facts, NVOS, overall(cycle)) });
  });
}

type PasswordJob = Cycle["passwordJobs"][string];

function passwordJobOf(result: CallResult, attempt: number): PasswordJob {
  const { status } = judgeStep("password", result);
  if (status !== "retry" && status !== "repeat") return { ...switchJobOf("password", result), attempt };
  return {
    status: "pending",
    jobId: "",
    message: result.message,
    attempt: status === "repeat" ? attempt + 1 : attempt,
  };
}

/** It has no result in this cycle, so the operation that takes over the switch's claim will send it. */
const LEFT_THE_RACK: PasswordJob = {
  status: "failed",
  jobId: "",
  message: "the switch is no longer in the rack",
  code: "removed",
  isHeld: true,
  attempt: 1,
};

/** Each switch gets its password as soon as its own image has ended, so that a slow one holds up no other (R32, R33). */
function setPasswords(facts: CycleFacts, cycle: Cycle): RackDecision {
  const withJobs = (jobs: [string, PasswordJob][]): Cycle => ({
    ...cycle,
    passwordJobs: { ...cycle.passwordJobs, ...Object.fromEntries(jobs) },
  });
  const attemptOf = (id: string): number => cycle.passwordJobs[id]?.attempt ?? 1;
  const due = Object.entries(cycle.imageJobs).flatMap(([id, image]) => {
    const password = cycle.passwordJobs[id];
    return isPasswordDue(image) && !(password && hasEnded(password)) ? id : [];
  });
  if (due.length === 0) return judge(facts, cycle);
  const gone = due.filter((id) => !facts.members.some((member) => member.id === id));
  if (gone.length > 0) return setPasswords(facts, withJobs(gone.map((id) => [id, LEFT_THE_RACK])));

  const requests = due.map((id) =>
    requestOf(facts, { name: `password/${id}`, attempt: attemptOf(id), switchIds: [id] }, { kind: "password" }),
  );
  const onAnswer = (results: CallResults): RackDecision => {
    const answers = Object.entries(results);
    const decision = judge(facts, withJobs(answers.map(([id, result]) => [id, passwordJobOf(result, attemptOf(id))])));
    const again = answers.find(([, result]) => ["retry", "repeat"].includes(judgeStep("password", result).status));
    if (!again) return decision;
    const [id, { message }] = again;
    const error = `the password job of ${titleOf(facts, id)} will be sent again: ${message}`;
    return mapFinalDecision(decision, ({ patch }) => retry(error, patch));
  };
  return ask("submitEach", requests, onAnswer, keyOf(facts, { name: "passwords" }));
}

/** Installs the image in one call, and then sets each switch's password again (R27 to R35). */
export function updateNvos(step: UpdateStep, facts: CycleFacts): RackDecision {
  if (step === "Start")
    return startActivity(facts, "NvosUpdate", (ids) => withVersionsBefore(facts, ids, () => start(facts, ids)));
  return follow(facts, { name, switchIds: Object.keys(facts.cycle.imageJobs) }, (results) =>
    setPasswords(facts, { ...facts.cycle, imageJobs: jobsOf(results, name) }),
  );
}
