// Only so many switches rotate at once, over both families and all replicas, and only one in a rack (X47).
//
// A switch that wants a turn joins a queue and goes idle. `grantTurns` wakes those whose turn has come, so waiting costs
// no pass. It runs in a transaction of its own, because it locks switches that a controller's commit may hold.
import type { PasswordFamily } from "@signalbox/model";
import { and, type Column, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, fromNow, outer } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { rotationRecords, rotationTargets, rotationTurns } from "./schema/rotation.ts";
import { expectedSwitches, switches } from "./schema/site.ts";
import { lockSwitches } from "./switch-rows.ts";
import { editSwitches } from "./switches.ts";

export type Turn = "waiting" | "granted";

/** The keys of `[signalbox.rotation]`. */
export interface TurnLimits {
  max_concurrent: number;
  turn_timeout: number;
}

/** How long a turn is kept for a switch that is not rotating, such as one that was paused just as its turn came. */
const UNUSED_TURN_MS = 30_000;

/** How many waiting switches are looked at in one statement, for each free turn. */
const CANDIDATES_PER_TURN = 20;

/** Of a row of the switches. */
export const IS_ROTATING: SQL<boolean> = sql`(${switches}.state->>'state' = 'rotatingbmc'
  or ${switches}.state->>'config_state' is not distinct from 'RotateOsPassword')`;

const CAN_USE_TURN: SQL<boolean> = sql`(${switches}.pause is null and ${switches}.deleted is null
  and (${switches}.state->>'state' = 'ready' or ${IS_ROTATING}))`;

/** A field for any select. Null for a switch that is not in the queue. */
export function turnOf(switchId: Column | SQL): SQL<Turn | null> {
  return sql`(select case when granted_at is null then 'waiting' else 'granted' end
    from ${rotationTurns} as turn where turn.switch_id = ${outer(switchId)})`;
}

/** Racks alternate in the queue, so its head always has a switch whose rack is free. */
async function enqueueWhere(tx: Queryable, condition: SQL): Promise<void> {
  await tx.execute(sql`
    insert into ${rotationTurns} as turn (switch_id, is_urgent)
    select id, exists (select from ${rotationRecords} as stored
      where stored.bmc_mac = ${switches}.bmc_mac and (forced or staged_version is not null))
    from ${switches} where ${condition}
    order by row_number() over (partition by coalesce(rack_id, id) order by id), id
    on conflict (switch_id) do update set is_urgent = true where excluded.is_urgent and not turn.is_urgent`);
}

/** One that is in the queue keeps its place. Call `grantTurns` after the commit. */
export async function queueForTurns(tx: Queryable, switchIds: readonly string[]): Promise<void> {
  if (switchIds.length > 0) await enqueueWhere(tx, anyOf(switches.id, switchIds));
}

/** Ends a turn, or leaves the queue. Call `grantTurns` after the commit. */
export async function endTurns(tx: Queryable, switchIds: readonly string[]): Promise<void> {
  if (switchIds.length > 0) await tx.delete(rotationTurns).where(anyOf(rotationTurns.switchId, switchIds));
}

/** Queues every Ready switch of which `isRotationDue` holds, with rotation enabled for these families. */
export async function queueLagging(tx: Queryable, enabled: readonly PasswordFamily[]): Promise<void> {
  const isFree = sql`not coalesce(quarantined_until > now(), false)`;
  const due = sql`
    select bmc_mac from ${rotationRecords} where forced or (staged_version is not null and ${isFree})
    union all
    select wanted.bmc_mac from ${rotationTargets} as target cross join ${expectedSwitches} as wanted
      left join ${rotationRecords} as stored on stored.bmc_mac = wanted.bmc_mac and stored.family = target.family
    where ${anyOf(sql`target.family`, enabled)} and (target.family = 'nvos' or target_version > 0)
      and coalesce(current_version, -1) < target_version and ${isFree}
      and not (target.family = 'bmc' and bmc_retain_credentials is true and current_version is null)`;
  await enqueueWhere(
    tx,
    sql`bmc_mac in (${due}) and ${CAN_USE_TURN} and not ${IS_ROTATING}
      and not exists (select from ${rotationTurns} as queued where queued.switch_id = ${switches}.id)`,
  );
}

type Queued = { id: string; rack: string; is: boolean };

function selectQueued(is: SQL, rest: SQL): SQL {
  return sql`select id, coalesce('rack ' || rack_id, id) as rack, ${is} as is
    from ${rotationTurns} join ${switches} on id = switch_id where ${rest}`;
}

/** Drops those of which the condition still holds under lock. Whatever changes that brings a pass, which queues again. */
async function dropTurns(tx: Queryable, ids: string[], condition: SQL): Promise<string[]> {
  if (ids.length === 0) return [];
  await lockSwitches(tx, ids);
  const { rows } = await tx.execute<{ id: string }>(sql`delete from ${rotationTurns} using ${switches}
    where id = switch_id and ${anyOf(switches.id, ids)} and ${condition} returning id`);
  return rows.map(({ id }) => id);
}

const idsOf = (rows: Queued[]): string[] => rows.map(({ id }) => id);

async function dropUnusedTurns(tx: Queryable): Promise<void> {
  const isUnused = sql`(granted_at < ${fromNow(-UNUSED_TURN_MS)} and not ${IS_ROTATING})`;
  const { rows } = await tx.execute<Queued>(selectQueued(sql`true`, isUnused));
  const dropped = await dropTurns(tx, idsOf(rows), isUnused);
  // A pass that has loaded the turn must not begin a rotation with it.
  await editSwitches(
    tx,
    dropped.map((id) => ({ id })),
  );
}

/**
 * The rack of each turn that counts against the limits. A switch that hangs is passed over, so that it blocks nobody for
 * good. But only one in a rack is, and only as many as may rotate: when the vault or RMS is down every switch hangs, and
 * the whole site would be drawn in, have its logins held back, and then change at once.
 */
async function busyRacks(tx: Queryable, limits: TurnLimits): Promise<string[]> {
  const hangs = sql`granted_at < ${fromNow(-limits.turn_timeout)}`;
  const { rows } = await tx.execute<Queued>(
    selectQueued(hangs, sql`granted_at is not null and not (${hangs} and pause is not null) order by granted_at, id`),
  );
  const passedOver = new Set<string>();
  const busy: string[] = [];
  for (const { rack, is } of rows) {
    if (is && !passedOver.has(rack) && passedOver.size < limits.max_concurrent) passedOver.add(rack);
    else busy.push(rack);
  }
  return busy;
}

/** Gives the free turns to the first in the queue, and wakes them. Returns their ids. */
export async function grantTurns(db: Database, limits: TurnLimits): Promise<string[]> {
  if ((await db.select({ id: rotationTurns.switchId }).from(rotationTurns).limit(1)).length === 0) return [];
  return inTransaction(db, async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('rotation_turns'))`);
    await dropUnusedTurns(tx);
    const busy = await busyRacks(tx, limits);
    const chosen: string[] = [];
    while (busy.length < limits.max_concurrent) {
      const { rows } = await tx.execute<Queued>(
        selectQueued(
          CAN_USE_TURN,
          sql`granted_at is null and not ${anyOf(sql`coalesce('rack ' || rack_id, id)`, busy)}
            order by not is_urgent, position limit ${(limits.max_concurrent - busy.length) * CANDIDATES_PER_TURN}`,
        ),
      );
      if (rows.length === 0) break;
      await dropTurns(tx, idsOf(rows.filter(({ is }) => !is)), sql`not ${CAN_USE_TURN}`);
      for (const { id, rack, is } of rows) {
        if (!is || busy.includes(rack) || busy.length === limits.max_concurrent) continue;
        busy.push(rack);
        chosen.push(id);
      }
    }
    if (chosen.length === 0) return [];
    await lockSwitches(tx, chosen);
    const granted = await tx
      .update(rotationTurns)
      .set({ grantedAt: sql`clock_timestamp()` })
      .where(and(anyOf(rotationTurns.switchId, chosen), isNull(rotationTurns.grantedAt)))
      .returning({ id: rotationTurns.switchId });
    await editSwitches(tx, granted);
    return granted.map(({ id }) => id);
  });
}
