// The one way in which a controller writes what it has decided: only if nobody has changed the object since its load.
import { type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { anyOf, NOW_MICROS } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { AWAITS_HOLD } from "./timeline.ts";

type RevisedTable = PgTable & { revision: PgColumn; dueAt: PgColumn };

/** A row as it was loaded. `key` is the column that names it, in a table that has a revision and a timer. */
export interface LoadedRow {
  key: PgColumn;
  id: string;
  revision: number;
}

export interface LockedRows {
  /** The database's clock, in microseconds. */
  now: number;
  /** The timer that a locked row has at present. */
  timerOf(key: PgColumn, id: string): Date | null;
}

interface FoundRow {
  id: string;
  revision: number;
  dueAt: Date | null;
  now: number;
  isOurs: boolean;
}

/** Locks those of the rows that are free. One that another transaction holds is only read, so it delays no other. */
async function lockFreeRows(tx: Queryable, key: PgColumn, ids: string[]): Promise<Map<string, FoundRow>> {
  const table = key.table as RevisedTable;
  const select = (wanted: string[], isOurs: SQL) =>
    tx
      .select({ id: key, revision: table.revision, dueAt: table.dueAt, now: NOW_MICROS, isOurs })
      .from(table)
      .where(anyOf(key, wanted));
  // After a failover a revision may be reached a second time, so every row counts as locked until the hold (X35).
  const ours = (await select(ids, sql`not ${AWAITS_HOLD}`).for("no key update", { skipLocked: true })) as FoundRow[];
  const found = new Map(ours.map((row) => [row.id, row]));
  const skipped = ids.filter((id) => !found.has(id));
  if (skipped.length > 0) for (const row of (await select(skipped, sql`false`)) as FoundRow[]) found.set(row.id, row);
  return found;
}

/**
 * Runs `apply` in one transaction, on those writes whose rows are all locked at the revisions that were loaded. It must
 * raise the revisions, and give a result for each write, in order. Any other write is `stale`, or `locked` if it may
 * still hold once another transaction has ended.
 */
export function commitAtRevision<Write, Result>(
  db: Database,
  writes: Write[],
  rowsOf: (write: Write) => LoadedRow[],
  apply: (tx: Queryable, current: Write[], locked: LockedRows) => Promise<Result[]>,
): Promise<(Result | "stale" | "locked")[]> {
  return inTransaction(db, async (tx) => {
    const found = new Map<PgColumn, Map<string, FoundRow>>();
    for (const [key, rows] of Map.groupBy(writes.flatMap(rowsOf), (row) => row.key)) {
      const ids = rows.map(({ id }) => id);
      found.set(key, await lockFreeRows(tx, key, ids));
    }

    // Of two writes to one row in a batch, the first makes the second stale.
    const taken = new Set<FoundRow>();
    const conflicts = writes.map((write) => {
      const rows: FoundRow[] = [];
      for (const { key, id, revision } of rowsOf(write)) {
        const row = found.get(key)?.get(id);
        if (row?.revision !== revision || taken.has(row)) return "stale";
        rows.push(row);
      }
      if (!rows.every(({ isOurs }) => isOurs)) return "locked";
      for (const row of rows) taken.add(row);
      return undefined;
    });

    const current = writes.filter((_, index) => conflicts[index] === undefined);
    const locked: LockedRows = {
      now: Math.max(...taken.values().map(({ now }) => now)),
      timerOf: (key, id) => found.get(key)?.get(id)?.dueAt ?? null,
    };
    const results = (current.length > 0 ? await apply(tx, current, locked) : []).values();
    return conflicts.map((conflict) => conflict ?? (results.next().value as Result));
  });
}
