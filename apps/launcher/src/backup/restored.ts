// A restored database does not know what the site did after the backup. This makes it safe to run all the same.

import {
  type Cycle,
  type DirectPlan,
  formatMicros,
  type Pause,
  parseRackState,
  parseSwitchState,
} from "@signalbox/model";
import {
  cancelRollout,
  type Database,
  editRacks,
  editSwitches,
  findOperations,
  insertRows,
  inTransaction,
  later,
  lockRacks,
  lockSwitches,
  nowMicros,
  type OperationRecord,
  publishConditions,
  type Queryable,
  siteOutbox,
} from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { lifecycleStream, racks, rollouts, switches } from "@signalbox/store/site";
import { isNotNull, isNull, sql } from "drizzle-orm";
import { flashesOf, isRackInDoubt, isSwitchInDoubt } from "./in-doubt.ts";

const RESTORE = "restore";
const REASON =
  "restored from a backup: its next reset, flash or power call may have been sent since, so check before you unpause";

export interface Restoration {
  /** The site did nothing after the backup, so the ledgers are complete. */
  nothingRanSince: boolean;
  /** Deadlines stand still from then on for whatever is paused. */
  takenMicros?: number;
}

export interface HeldWork {
  /** By name. */
  pausedSwitches: string[];
  pausedRacks: string[];
  cancelledRollouts: string[];
  stoppedUpdates: string[];
}

const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

async function switchesInDoubt(tx: Queryable): Promise<string[]> {
  const { id, state, decommissionRequested, maintenanceRequested } = switches;
  const rows = await tx.select({ id, state, decommissionRequested, maintenanceRequested }).from(switches);
  return idsOf(rows.filter((row) => isSwitchInDoubt({ ...row, state: parseSwitchState(row.state) })));
}

async function racksInDoubt(tx: Queryable, open: OperationRecord[]): Promise<string[]> {
  const cycles = new Map(
    open.filter(({ slot }) => slot === "rack").map(({ target, plan }) => [target, { cycle: plan as Cycle | null }]),
  );
  const rows = await tx.select({ id: racks.id, state: racks.state }).from(racks);
  return idsOf(rows.filter(({ id, state }) => isRackInDoubt(parseRackState(state), cycles.get(id))));
}

/**
 * A direct update cannot be cancelled, so its flashes to come go on record as unknown, under the keys that it will use.
 * It then ends as after any lost flash, and gives up its own claim.
 */
async function doubtDirectFlashes(tx: Queryable, open: OperationRecord[], now: Date): Promise<string[]> {
  const rows = open
    .filter(({ slot }) => slot === "direct")
    .flatMap(({ id, target, plan }) =>
      flashesOf(id, plan as DirectPlan).map((flash) => ({
        ...flash,
        bmcMac: (plan as DirectPlan).bmcMac,
        nodeId: target,
        waiterKind: "operation" as const,
        waiterId: id,
        status: "unknown" as const,
        message: "the site was restored from a backup, after which it may have been sent",
        deadline: now,
      })),
    );
  const doubted = await insertRows<typeof calls, { id: string }>(
    tx,
    calls,
    rows,
    sql`on conflict (key, bmc_mac) do update set status = excluded.status, message = excluded.message
      where calls.status in ('rejected', 'invalid')
    returning waiter_id as id`,
  );
  return [...new Set(idsOf(doubted))];
}

/** Guarantee A: the ledgers lack the calls made after the backup, so only an operator may let such work go on. */
async function holdWork(tx: Queryable, micros: number): Promise<HeldWork> {
  // An operator's own pause may have been lifted since, so it gets the warning too.
  const paused = ({ id, pause }: { id: string; pause: Pause | null }): { id: string; pause: Pause } => ({
    id,
    pause: pause
      ? { ...pause, reason: pause.reason.endsWith(REASON) ? pause.reason : `${pause.reason}; ${REASON}` }
      : { by: RESTORE, reason: REASON, at: formatMicros(micros) },
  });
  const open = await findOperations(tx, { onlyOpen: true });
  const heldRacks = await lockRacks(tx, await racksInDoubt(tx, open));
  await editRacks(tx, heldRacks.map(paused));

  const heldSwitches = await lockSwitches(tx, await switchesInDoubt(tx));
  await editSwitches(tx, heldSwitches.map(paused));
  await publishConditions(tx, idsOf(heldSwitches.filter(({ pause }) => !pause)), "paused");

  const cancelledRollouts = idsOf(await tx.select({ id: rollouts.id }).from(rollouts).where(isNull(rollouts.endedAt)));
  for (const id of cancelledRollouts) await cancelRollout(tx, id, RESTORE);
  return {
    pausedSwitches: heldSwitches.map(({ name }) => name).sort(),
    pausedRacks: idsOf(heldRacks),
    cancelledRollouts,
    stoppedUpdates: await doubtDirectFlashes(tx, open, later(await nowMicros(tx), 0)),
  };
}

/** Run it before any service starts on the database. */
export function markRestored(db: Database, { nothingRanSince, takenMicros }: Restoration): Promise<HeldWork> {
  return inTransaction(db, async (tx) => {
    const now = await nowMicros(tx);
    // Sent again, these would come after newer events in a stream that has survived.
    await tx.delete(siteOutbox).where(isNotNull(siteOutbox.publishedAt));
    const stream = { createdAt: null, restoredMicros: now };
    await tx.insert(lifecycleStream).values(stream).onConflictDoUpdate({ target: lifecycleStream.id, set: stream });
    if (nothingRanSince) return { pausedSwitches: [], pausedRacks: [], cancelledRollouts: [], stoppedUpdates: [] };
    return holdWork(tx, takenMicros ?? now);
  });
}
