// The record that keeps a reset from reaching a BMC twice. The intent is committed before the request leaves, and
// whoever finds a row for a key sends nothing.
import type { CallResult } from "@signalbox/model";
import { type Database, fromNow, inTransaction } from "@signalbox/store";
import { bmcs, resets } from "@signalbox/store/gateway";
import { and, eq, lt, type SQL, sql } from "drizzle-orm";
import { FORGOTTEN } from "./leases.ts";
import type { Reset } from "./redfish/actions.ts";
import { isStillWanted } from "./wanted.ts";

type Outcome = typeof resets.$inferSelect.outcome;

export interface ResetCall {
  key: string;
  mac: string;
  kind: Reset;
}

export interface Ledger {
  /** The answer on record for the key. An intent that has outlived its deadline becomes an unknown outcome. */
  recall(call: ResetCall): Promise<CallResult | undefined>;
  /** False when the key is taken, the BMC has another reset in flight, or the site no longer wants this one. */
  intend(call: ResetCall, deadlineMs: number): Promise<boolean>;
  /** A rejection frees the key. An outcome that has been given out stays as it is. */
  settle(call: ResetCall, result: CallResult): Promise<void>;
}

const ABANDONED = "the gateway stopped while it was sending the reset; it may have been carried out";
const inFlight = eq(resets.outcome, "in_flight");

export function createLedger(db: Database): Ledger {
  function close(which: SQL | undefined, outcome: Outcome, message: string): Promise<void> {
    return inTransaction(db, async (tx) => {
      const [closed] = await tx.update(resets).set({ outcome, message }).where(and(inFlight, which)).returning();
      // A wiped BMC comes back with another certificate and another login.
      if (closed?.kind === "FACTORY_RESET_BMC" && (outcome === "completed" || outcome === "unknown")) {
        await tx.update(bmcs).set(FORGOTTEN).where(eq(bmcs.mac, closed.mac));
      }
    });
  }

  return {
    async recall({ key, mac, kind }) {
      await close(and(eq(resets.mac, mac), lt(resets.deadline, sql`clock_timestamp()`)), "unknown", ABANDONED);
      const [row] = await db.select().from(resets).where(eq(resets.key, key));
      if (row && (row.mac !== mac || row.kind !== kind)) throw new Error(`the key ${key} belongs to another reset`);
      return row && { outcome: row.outcome, message: row.message };
    },
    async intend(call, deadlineMs) {
      const intent = { ...call, outcome: "in_flight", message: "the BMC has not answered yet" } as const;
      return inTransaction(db, async (tx) => {
        if (!(await isStillWanted(tx, call))) return false;
        const inserted = await tx
          .insert(resets)
          .values({ ...intent, deadline: fromNow(deadlineMs) })
          .onConflictDoNothing();
        return inserted.rowCount === 1;
      });
    },
    async settle({ key }, { outcome, message }) {
      if (outcome === "rejected") await db.delete(resets).where(and(inFlight, eq(resets.key, key)));
      else await close(eq(resets.key, key), outcome as Outcome, message);
    },
  };
}
