// Guarantee A where the ledgers have lost their last calls: only an operator may let work go on that could repeat one.

import {
  type Cycle,
  type DirectPlan,
  formatMicros,
  isFlash,
  type Pause,
  parseRackState,
  parseSwitchState,
  type Replacement,
  type SwitchRecord,
} from "@signalbox/model";
import {
  anyOf,
  cancelRollout,
  editRacks,
  editSwitches,
  ensureRacks,
  findOperations,
  insertRows,
  later,
  lockRacks,
  lockSwitches,
  nowMicros,
  type OperationRecord,
  publishConditions,
  type Queryable,
  readSwitchesAt,
} from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { expectedSwitches, racks, rollouts, switches } from "@signalbox/store/site";
import { and, eq, isNull, not, sql } from "drizzle-orm";
import { directCallsInDoubt, isRackInDoubt, isSwitchInDoubt } from "./in-doubt.ts";
import { stopPolicies } from "./policies.ts";

export interface Loss {
  after: NonNullable<Pause["after"]>;
  /** Deadlines stand still from then on for whatever is paused. */
  micros: number;
  /** Whether any rack's profile may name firmware. */
  mayIngestionFlash: boolean;
}

export interface HeldWork {
  /** By name. */
  pausedSwitches: string[];
  pausedRacks: string[];
  cancelledRollouts: string[];
  /** Direct operations. */
  stoppedUpdates: string[];
}

const WORDS: Record<Loss["after"], { pause: string; call: string }> = {
  restore: {
    pause:
      "restored from a backup: its next reset, flash or power call may have been sent since, so check before you unpause",
    call: "the site was restored from a backup, after which it may have been sent",
  },
  failover: {
    pause:
      "the database failed over: its next reset, flash or power call may have been sent already, so check before you unpause",
    call: "the database failed over, and may have lost the record that it was sent",
  },
};

/** These leave a call's key free to be used again. */
const KEY_IS_FREE = anyOf(calls.status, ["rejected", "invalid"]);

const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

async function switchesInDoubt(tx: Queryable): Promise<string[]> {
  const { id, state, decommissionRequested, maintenanceRequested } = switches;
  const rows = await tx.select({ id, state, decommissionRequested, maintenanceRequested }).from(switches);
  return idsOf(rows.filter((row) => isSwitchInDoubt({ ...row, state: parseSwitchState(row.state) })));
}

/** A rack gets its record with its first switch, so all of its discovery and its ingestion may be among what was lost. */
async function recordExpectedRacks(tx: Queryable): Promise<void> {
  const awaited = await tx
    .select({ rackId: expectedSwitches.rackId })
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .where(isNull(switches.id));
  await ensureRacks(
    tx,
    awaited.map(({ rackId }) => rackId),
  );
}

async function racksInDoubt(tx: Queryable, open: OperationRecord[], { mayIngestionFlash }: Loss): Promise<string[]> {
  if (mayIngestionFlash) await recordExpectedRacks(tx);
  const cycles = new Map(
    open.filter(({ slot }) => slot === "rack").map(({ target, plan }) => [target, { cycle: plan as Cycle | null }]),
  );
  const rows = await tx.select({ id: racks.id, state: racks.state }).from(racks);
  // A replacement may have requested its updates among the lost commits, and would request them again.
  const replacements = open.filter(({ slot }) => slot === "replacement").map(({ plan }) => plan as Replacement);
  const levelled = new Set(replacements.flatMap(({ rackId, plans }) => (plans.nvos || plans.firmware ? rackId : [])));
  return idsOf(
    rows.filter(
      ({ id, state }) => levelled.has(id) || isRackInDoubt(parseRackState(state), cycles.get(id), mayIngestionFlash),
    ),
  );
}

type DoubtedCall = { id: string; bmcMac: string; action: string };

/**
 * A direct operation cannot be cancelled, so its calls to come go on record as unknown, under the keys that it will use.
 * It then ends as after any lost call, and gives up its own claim.
 */
async function doubtDirectCalls(tx: Queryable, open: OperationRecord[], { after }: Loss): Promise<DoubtedCall[]> {
  const deadline = later(await nowMicros(tx), 0);
  const rows = open
    .filter(({ slot }) => slot === "direct")
    .flatMap(({ id, target, plan }) =>
      directCallsInDoubt(id, plan as DirectPlan).map((call) => ({
        ...call,
        bmcMac: (plan as DirectPlan).bmcMac,
        nodeId: target,
        waiterKind: "operation" as const,
        waiterId: id,
        status: "unknown" as const,
        message: WORDS[after].call,
        deadline,
      })),
    );
  return insertRows<typeof calls, DoubtedCall>(
    tx,
    calls,
    rows,
    sql`on conflict (key, bmc_mac) do update set status = excluded.status, message = excluded.message where ${KEY_IS_FREE}
    returning waiter_id as id, bmc_mac as "bmcMac", action`,
  );
}

/** A failover takes seconds, so a flash whose record it lost may well be running. Nothing else must meet it. */
async function mayBeFlashing(tx: Queryable, doubted: DoubtedCall[], { after }: Loss): Promise<string[]> {
  if (after !== "failover") return [];
  const macs = doubted.filter(({ action }) => isFlash(action)).map(({ bmcMac }) => bmcMac);
  return idsOf([...(await readSwitchesAt(tx, macs)).values()]);
}

/**
 * A request whose call has a key cannot be cancelled, and unpausing would send one that the ledger lacks. So such a key
 * is given up. Then a power operation can either be cancelled, or sends nothing more.
 */
async function freeUnrecordedKeys(tx: Queryable, held: SwitchRecord[]): Promise<void> {
  const keyed = held.filter(({ state, callKey }) => state.state === "maintenance" && callKey !== null);
  const keys = keyed.map(({ callKey }) => callKey as string);
  const recorded = await tx
    .select({ key: calls.key })
    .from(calls)
    .where(and(anyOf(calls.key, keys), not(KEY_IS_FREE)));
  const used = new Set(recorded.map(({ key }) => key));
  await editSwitches(
    tx,
    keyed.filter(({ callKey }) => !used.has(callKey as string)).map(({ id }) => ({ id, callKey: null })),
  );
}

/** An operator's own pause may have been lifted in a lost commit, so it gets the warning too. */
function pauseAfter({ after, micros }: Loss, pause: Pause | null): Pause {
  const reason = WORDS[after].pause;
  if (!pause) return { by: after, reason, at: formatMicros(micros), after };
  return pause.after ? pause : { ...pause, reason: `${pause.reason}; ${reason}`, after };
}

export async function holdWork(tx: Queryable, loss: Loss): Promise<HeldWork> {
  // Policies and rollouts go first. They could otherwise request a cycle after the open ones have been read.
  await stopPolicies(tx, loss.after, loss.micros);
  const cancelledRollouts = idsOf(await tx.select({ id: rollouts.id }).from(rollouts).where(isNull(rollouts.endedAt)));
  for (const id of cancelledRollouts) await cancelRollout(tx, id, loss.after);

  const paused = ({ id, pause }: { id: string; pause: Pause | null }): { id: string; pause: Pause } => ({
    id,
    pause: pauseAfter(loss, pause),
  });
  const open = await findOperations(tx, { onlyOpen: true });
  const heldRacks = await lockRacks(tx, await racksInDoubt(tx, open, loss));
  await editRacks(tx, heldRacks.map(paused));

  const doubted = await doubtDirectCalls(tx, open, loss);
  const heldSwitches = await lockSwitches(tx, [
    ...(await switchesInDoubt(tx)),
    ...(await mayBeFlashing(tx, doubted, loss)),
  ]);
  await editSwitches(tx, heldSwitches.map(paused));
  await freeUnrecordedKeys(tx, heldSwitches);
  await publishConditions(tx, idsOf(heldSwitches.filter(({ pause }) => !pause)), "paused");

  return {
    pausedSwitches: heldSwitches.map(({ name }) => name).sort(),
    pausedRacks: idsOf(heldRacks),
    cancelledRollouts,
    stoppedUpdates: [...new Set(idsOf(doubted))],
  };
}
