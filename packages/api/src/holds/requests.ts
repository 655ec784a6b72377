// Takes and releases holds (X43).
import { type Hold, UNHELD, whyNoHold } from "@signalbox/model";
import {
  anyOf,
  changeHolds,
  type Database,
  editRacks,
  findAwaitingIngestion,
  insertRows,
  inTransaction,
  later,
  nowMicros,
  type Queryable,
  readHolds,
  readRackHolds,
} from "@signalbox/store";
import { holds } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";
import { type Caller, denied } from "../access/caller.ts";
import { exhausted, notFound, quoted, refusalError } from "../refusals.ts";
import { findRacksHeldBy, lockRackWork, type RackWork } from "../storage/holds.ts";
import { shareInventory } from "../storage/inventory.ts";

/** All of a rack's holds are in each of its events, which NATS limits in size. */
const MAX_HOLDS_ON_A_RACK = 256;

export interface Taking {
  /** Distinct. */
  rackIds: string[];
  holder: string;
  reason: string;
  durationMs: number | undefined;
  beforeImport: boolean;
  unlessDraining: boolean;
  dryRun: boolean;
}

export interface Taken {
  holds: Hold[];
  renewedRackIds: string[];
  emptyRackIds: string[];
  drainingRackIds: string[];
}

function requireOwn({ rackId, holder, takenBy }: Hold, { name, role }: Caller, verb: string): void {
  if (takenBy === name || role === "admin") return;
  throw denied(
    `${takenBy} took the hold ${quoted(holder)} on ${quoted(rackId)}, so only they or an admin may ${verb} it`,
  );
}

async function judge(tx: Queryable, work: RackWork[], taking: Taking, caller: Caller): Promise<Taken> {
  const { rackIds, holder, reason, durationMs, beforeImport, unlessDraining } = taking;
  const current = await readRackHolds(tx, rackIds);
  const now = await nowMicros(tx);
  const endsAt = durationMs === undefined ? null : later(now, durationMs);
  const renewedRackIds: string[] = [];
  const granted = work.map((facts): Hold => {
    const { rackId } = facts;
    const { holds: present, drainRequests } = current.get(rackId) ?? UNHELD;
    if (facts.isEmpty && !beforeImport)
      throw notFound(`the inventory has no switch in a rack ${quoted(rackId)}, so a hold would protect nothing`);
    const own = present.find((hold) => hold.holder === holder);
    if (own) {
      requireOwn(own, caller, "renew");
      renewedRackIds.push(rackId);
      return { ...own, reason, endsAt };
    }
    const refusal = whyNoHold({ ...facts, drainRequests, unlessDraining });
    if (refusal) throw refusalError(refusal);
    if (present.length >= MAX_HOLDS_ON_A_RACK)
      throw exhausted(`the rack ${quoted(rackId)} has ${MAX_HOLDS_ON_A_RACK} holds, which is the most allowed`);
    return { rackId, holder, reason, takenBy: caller.name, takenAt: later(now, 0), endsAt };
  });
  const emptyRackIds = work.filter(({ isEmpty }) => isEmpty).map(({ rackId }) => rackId);
  const drainingRackIds = rackIds.filter((rackId) => current.get(rackId)?.drainRequests.length);
  return { holds: granted, renewedRackIds, emptyRackIds, drainingRackIds };
}

export function takeHolds(db: Database, taking: Taking, caller: Caller): Promise<Taken> {
  const { rackIds, dryRun } = taking;
  return inTransaction(db, async (tx) => {
    // Otherwise a tray could join one of the racks, and get a call, between the check and the commit.
    await shareInventory(tx);
    const work = await lockRackWork(tx, rackIds);
    if (dryRun) return judge(tx, work, taking, caller);
    // A pass that has decided to begin ingestion is made stale, so that it looks again.
    const ingesting = await findAwaitingIngestion(tx, rackIds);
    await editRacks(
      tx,
      ingesting.map((id) => ({ id })),
    );
    return changeHolds(tx, rackIds, async () => {
      const taken = await judge(tx, work, taking, caller);
      await insertRows(
        tx,
        holds,
        taken.holds,
        sql`on conflict (rack_id, holder) do update set reason = excluded.reason, ends_at = excluded.ends_at,
          taken_by = excluded.taken_by, taken_at = excluded.taken_at`,
      );
      return taken;
    });
  });
}

export interface Releasing {
  /** Undefined for wherever the holder has a hold. */
  rackIds: string[] | undefined;
  holder: string;
  dryRun: boolean;
}

export function releaseHolds(db: Database, { rackIds, holder, dryRun }: Releasing, caller: Caller): Promise<Hold[]> {
  return inTransaction(db, async (tx) => {
    async function find(ids: string[]): Promise<Hold[]> {
      const found = [...(await readHolds(tx, ids)).values()].flat().filter((hold) => hold.holder === holder);
      for (const hold of found) requireOwn(hold, caller, "release");
      return found;
    }
    const seen = await find(rackIds ?? (await findRacksHeldBy(tx, holder)));
    if (dryRun || seen.length === 0) return seen;
    const ids = seen.map(({ rackId }) => rackId);
    return changeHolds(tx, ids, async () => {
      const released = await find(ids);
      await tx.delete(holds).where(and(anyOf(holds.rackId, ids), eq(holds.holder, holder)));
      return released;
    });
  });
}
