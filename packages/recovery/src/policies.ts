import type { PolicyStop } from "@signalbox/model";
import { later, type Queryable } from "@signalbox/store";
import { declarations, policies } from "@signalbox/store/site";
import { eq, inArray, sql } from "drizzle-orm";

const WORDS = { restore: "the site was restored from a backup", failover: "the database failed over" };

/** A rollout, its failure, or a person's rollback may be among what was lost. So no policy starts another unasked (X45). */
export async function stopPolicies(tx: Queryable, cause: keyof typeof WORDS, micros: number): Promise<void> {
  const message = `${WORDS[cause]}, so a rollout or a rollback may be missing from the record`;
  const stop: PolicyStop = { cause, message, at: later(micros, 0).toISOString() };
  const enforcing = tx
    .select({ id: declarations.id })
    .from(declarations)
    .where(eq(sql`${declarations.spec}->>'mode'`, "enforce"));
  await tx
    .update(policies)
    .set({ stop, readiness: null, revision: sql`${policies.revision} + 1`, dueAt: sql`now()` })
    .where(inArray(policies.id, enforcing));
}
