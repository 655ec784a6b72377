// How far a replacement, or the decommissioning of a rack, has come. It is worked out at each reading, as attention is.
import {
  commandFor,
  continueReplacement,
  nextMove,
  type Replacement,
  type ReplacementWait,
  type Retirement,
  retirementResult,
} from "@signalbox/model";
import type { Operation } from "@signalbox/proto/api";
import {
  findOperations,
  type OperationRecord,
  type Queryable,
  readReplacementFacts,
  readRetiringSwitches,
} from "@signalbox/store";

export async function replacementProgress(db: Queryable, operation: OperationRecord): Promise<Partial<Operation>> {
  const plan = operation.plan as Replacement;
  const { old, rackId, cycleIds } = plan;
  const replacement = {
    rackId,
    oldSwitchId: old.id ?? "",
    oldBmcMac: old.bmcMac,
    step: plan.step,
    stepSince: new Date(plan.since),
    cycleIds: [cycleIds.nvos, cycleIds.firmware, cycleIds.fabric].flatMap((id) => id ?? []),
  };
  if (operation.endedAt) {
    const canContinue = operation.state !== "succeeded" && operation.code !== "removed";
    return { switchName: old.name, replacement, nextAction: canContinue ? continueReplacement(plan) : undefined };
  }

  const facts = await readReplacementFacts(db, plan);
  const move = nextMove(facts);
  const wait: ReplacementWait =
    move.kind === "wait" ? move : { kind: "wait", step: plan.step, reason: "waiting for the rack controller" };
  const { step, reason, code, needsOperator = false, nextAction } = wait;
  // A step that the controller has yet to note has just begun.
  const since = step === plan.step ? `, since ${plan.since.replace(/\.\d+/, "")}` : "";
  const advice = nextAction ? `. To ${needsOperator ? "go on" : "see more"}: ${commandFor(nextAction)}` : "";
  return {
    switchName: facts.tray?.name ?? facts.expected?.name ?? "",
    message: `${step}${since}: ${reason}${advice}`,
    needsOperator,
    ...(needsOperator && { code, nextAction }),
    replacement: { ...replacement, step, stepSince: since ? replacement.stepSince : facts.now, waitCode: code },
  };
}

/** It needs an operator once every switch that is left does, so that whoever waits for it sees the others through. */
export async function retirementProgress(
  db: Queryable,
  operation: OperationRecord,
  messagesOf: (operations: OperationRecord[]) => Promise<Operation[]>,
): Promise<Partial<Operation>> {
  if (operation.endedAt) return {};
  const plan = operation.plan as Retirement;
  const { message } = retirementResult(await readRetiringSwitches(db, plan));
  const found = await findOperations(db, { targets: plan.switches.map(({ id }) => id), onlyOpen: true });
  const open = await messagesOf(found.filter(({ slot }) => slot === "decommission"));
  const stuck = open.filter(({ needsOperator }) => needsOperator);
  const [first] = stuck;
  if (!first) return { message };
  const text = `${message}, and ${stuck.length} cannot go on; ${first.switchName}: ${first.message}`;
  if (stuck.length < open.length) return { message: text };
  return { message: text, needsOperator: true, code: first.code, nextAction: first.nextAction };
}
