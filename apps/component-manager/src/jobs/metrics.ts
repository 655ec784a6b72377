// Instruments are looked up at each use: one that is made before the service has started its telemetry stays mute.
import { type Counter, metrics } from "@opentelemetry/api";
import type { Queryable } from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { type Gauge, gauge } from "@signalbox/telemetry";
import { count, sql } from "drizzle-orm";

type Entry = typeof calls.$inferSelect;

function counter(name: string, description: string): Counter {
  return metrics.getMeter("component-manager").createCounter(name, { description });
}

export function countCalls(entries: Pick<Entry, "action" | "status">[]): void {
  const outcomes = counter("signalbox_ledger_calls", "Calls that change a switch, by action and outcome");
  for (const { action, status } of entries) outcomes.add(1, { action, outcome: status });
}

export function countEndedJobs(entries: Entry[]): void {
  const outcomes = counter("signalbox_ledger_jobs", "Jobs that have ended, by action and outcome");
  for (const { action, jobStatus } of entries) outcomes.add(1, { action, outcome: String(jobStatus) });
}

export async function ledgerGauges(db: Queryable): Promise<Gauge[]> {
  const age = sql`coalesce(extract(epoch from now() - min(${calls.createdAt})), 0)`.mapWith(Number);
  const [locks] = await db.select({ count: count(), age }).from(calls).where(sql`${calls.holdsLock}`);
  return [
    gauge("signalbox_ledger_locks", "Switches that a call or a job holds", locks?.count ?? 0),
    gauge("signalbox_ledger_oldest_lock_seconds", "The age of the oldest of those locks", locks?.age ?? 0),
  ];
}
