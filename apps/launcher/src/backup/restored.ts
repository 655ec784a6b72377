// A restored database does not know what the site did after the backup. This makes it safe to run all the same.
import { formatMicros, type Pause } from "@signalbox/model";
import {
  cancelRollout,
  type Database,
  editRacks,
  editSwitches,
  inTransaction,
  lockRacks,
  lockSwitches,
  nowMicros,
  publishConditions,
  type Queryable,
  siteOutbox,
} from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { lifecycleStream, operations, racks, rollouts, switches } from "@signalbox/store/site";
import { isNotNull, isNull, sql } from "drizzle-orm";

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

const SWITCHES_IN_DOUBT = sql`decommission_requested
  or state->'decommissioning_state'->>'state' <> 'decommissioned'
  or maintenance_requested->'operation'->>'operation' <> 'reconfigurecertificate'`;

/** A rack that has no plan yet will take one from its profile, which may name firmware. */
const RACKS_IN_DOUBT = sql`state->>'state' in ('created', 'discovering')
  or id in (select target from ${operations} where ended_at is null and slot = 'rack'
    and (jsonb_typeof(plan->'plan') is distinct from 'object' or plan->'plan' ?| array['firmware', 'nvos']))`;

const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

/** A direct update cannot be cancelled, so its flashes to come go on record as unknown, under the keys that it will use. */
async function doubtDirectFlashes(tx: Queryable): Promise<string[]> {
  const { rows } = await tx.execute<{ id: string }>(sql`
    insert into ${calls} (key, bmc_mac, node_id, action, waiter_kind, waiter_id, status, message, deadline)
    select concat_ws('/', id, number, step->>'kind'), plan->>'bmcMac', target, step->>'kind', 'operation', id, 'unknown',
      'the site was restored from a backup, after which it may have been sent', now()
    from ${operations}, jsonb_array_elements(plan->'steps') with ordinality as steps(step, number)
    where ended_at is null and slot = 'direct' and step->>'kind' in ('bundle', 'firmware', 'image')
    on conflict (key, bmc_mac) do update set status = excluded.status, message = excluded.message
      where calls.status in ('rejected', 'invalid')
    returning waiter_id as id`);
  return [...new Set(idsOf(rows))];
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
  const heldRacks = await lockRacks(tx, idsOf(await tx.select({ id: racks.id }).from(racks).where(RACKS_IN_DOUBT)));
  await editRacks(tx, heldRacks.map(paused));

  const switchIds = idsOf(await tx.select({ id: switches.id }).from(switches).where(SWITCHES_IN_DOUBT));
  const heldSwitches = await lockSwitches(tx, switchIds);
  await editSwitches(tx, heldSwitches.map(paused));
  await publishConditions(tx, idsOf(heldSwitches.filter(({ pause }) => !pause)), "paused");

  const cancelledRollouts = idsOf(await tx.select({ id: rollouts.id }).from(rollouts).where(isNull(rollouts.endedAt)));
  for (const id of cancelledRollouts) await cancelRollout(tx, id, RESTORE);
  return {
    pausedSwitches: heldSwitches.map(({ name }) => name).sort(),
    pausedRacks: idsOf(heldRacks),
    cancelledRollouts,
    stoppedUpdates: await doubtDirectFlashes(tx),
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
