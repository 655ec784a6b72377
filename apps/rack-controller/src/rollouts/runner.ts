// A rollout only requests cycles, as an operator would. Its racks are chosen inside the commit, under the rollout's
// lock and theirs, so a crash or a second replica can neither pass its limit nor request a rack twice.
import { vaultClient } from "@signalbox/bus";
import { type RolloutWait, rolloutTokenPath } from "@signalbox/model";
import {
  type Change,
  type Decision,
  type Reconciler,
  type ReconcilerHandle,
  startReconciler,
} from "@signalbox/reconciler";
import { describeProgress, endState, nextStep } from "@signalbox/rollouts";
import type { ServiceContext } from "@signalbox/service";
import {
  countRolloutRacks,
  enqueue,
  findRollouts,
  fromNow,
  inTransaction,
  later,
  lockRollout,
  nowMicros,
  type Queryable,
  type RackCount,
  requestDrain,
  siteOutbox,
  timersOf,
  wakeUp,
} from "@signalbox/store";
import { rollouts } from "@signalbox/store/site";
import { eq } from "drizzle-orm";
import type { Pass, Rest } from "./pass.ts";
import { settleRunning, takeStep } from "./steps.ts";

/**
 * A rollout is woken when one of its own cycles ends. Nothing wakes it when other work frees a rack, so it also polls.
 */
const RECHECK_MS = 2_000;
const READING_RECHECK_MS = 500;
/** A pass that had to read many racks is repeated less often. */
const RECHECK_MS_PER_RACK = 10;
/** A pass that still has more to do commits, and is followed by another at once. */
const MOST_STEPS = 12;

interface RolloutFacts {
  id: string;
  isOver: boolean;
}

interface Patch {
  mayEnd: true;
}

interface RolloutCalls {
  deleteToken(rolloutId: string): Promise<unknown>;
}

async function countRacks(db: Queryable, id: string): Promise<RackCount[]> {
  return (await countRolloutRacks(db, [id]))[0] ?? [];
}

function recheckInMs(rest: Rest | undefined): number {
  if (!rest) return 0;
  const isReading = rest.wait?.code === "readings" || rest.wait?.code === "check";
  return Math.max(isReading ? READING_RECHECK_MS : RECHECK_MS, (rest.looked ?? 0) * RECHECK_MS_PER_RACK);
}

function dated({ rollout: { waitingFor }, now }: Pass, wait: Rest["wait"]): RolloutWait | null {
  return wait ? { ...wait, since: waitingFor?.code === wait.code ? waitingFor.since : now.toISOString() } : null;
}

/** Takes a rollout as far as it can go now. It ends only if `mayEnd`, which says that its token has left the vault. */
async function advance(
  tx: Queryable,
  settings: Pass["settings"],
  { facts, patch, dueInMs }: Change<RolloutFacts, never, Patch>,
): Promise<"committed"> {
  const { id } = facts;
  const rollout = await lockRollout(tx, id);
  if (rollout?.state !== "running") return "committed";
  const now = later(await nowMicros(tx), 0);
  const pass = { tx, rollout, settings, now };
  await settleRunning(pass);
  let counts = await countRacks(tx, id);
  let rest: Rest | undefined;
  for (let steps = 0, hasTaken = false; !rest && steps < MOST_STEPS; steps++) {
    const step = nextStep(rollout, counts, now);
    // Racks are locked in one order only if they are locked at one time.
    if (step.kind === "take" && hasTaken) break;
    hasTaken ||= step.kind === "take" && rollout.wave > 0;
    rest = await takeStep(pass, step, counts);
    counts = await countRacks(tx, id);
  }
  if (rest) await requestDrain(tx, { kind: "rollout", id, requester: rollout.requester }, rest.drain ?? []);

  const isOver = nextStep(rollout, counts, now).kind === "end";
  const { wave, stop, soakEndsAt, checkBeganAt } = rollout;
  const ending = { state: endState(rollout, counts), endedAt: now, dueAt: null };
  await tx
    .update(rollouts)
    .set({
      ...{ wave, stop, soakEndsAt, checkBeganAt },
      message: describeProgress(rollout, counts),
      waitingFor: dated(pass, rest?.wait),
      // A token that could not be deleted is tried again when the reconciler says.
      ...(isOver && patch?.mayEnd
        ? ending
        : { dueAt: fromNow(facts.isOver ? (dueInMs ?? RECHECK_MS) : recheckInMs(rest)) }),
    })
    .where(eq(rollouts.id, id));
  if (!rest || (isOver && !facts.isOver)) await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
  return "committed";
}

function decide({ id, isOver }: RolloutFacts): Decision<never, Patch, RolloutCalls> {
  if (!isOver) return { kind: "wait", reason: "racks are waiting, running or being checked", recheckMs: RECHECK_MS };
  // Nothing works on a rollout that has ended. So the token goes first, and a failure to delete it is retried.
  return { kind: "call", name: "deleteToken", request: id, onReply: () => ({ kind: "idle", patch: { mayEnd: true } }) };
}

async function loadRollout(db: Queryable, id: string): Promise<RolloutFacts | undefined> {
  const [rollout] = await findRollouts(db, { id }, 1);
  if (rollout?.state !== "running") return undefined;
  // Whether it is over does not depend on the time.
  return { id, isOver: nextStep(rollout, await countRacks(db, id), rollout.requestedAt).kind === "end" };
}

export function startRollouts({ db, bus, log, settings }: ServiceContext): ReconcilerHandle {
  const vault = vaultClient(bus);
  const reconciler: Reconciler<RolloutFacts, Patch, RolloutCalls> = {
    kind: "rollout",
    atOnce: 4,
    timers: timersOf(db, rollouts, rollouts.id),
    load: (ids) => Promise.all(ids.map((id) => loadRollout(db, id))),
    decide,
    calls: { deleteToken: (id) => vault.delete(rolloutTokenPath(id)) },
    // Each rollout has a transaction of its own, because two of them may lock the same racks.
    commit: (changes) =>
      Promise.all(
        changes.map((change) =>
          inTransaction(db, (tx) => advance(tx, settings.signalbox.rollouts, change)).catch((error: Error) => error),
        ),
      ),
  };
  return startReconciler(reconciler, { log, wakeUps: { bus, kind: "rollout" }, sweepMs: RECHECK_MS });
}
