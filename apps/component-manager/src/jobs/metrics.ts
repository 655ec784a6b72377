// Instruments are looked up at each use: one that is made before the service has started its telemetry stays mute.
import { type Counter, metrics } from "@opentelemetry/api";
import { isUnderWay, type Outcome, unsettledCall } from "@signalbox/model";
import { type Queryable, readAllClaims } from "@signalbox/store";
import { type Gauge, gauge } from "@signalbox/telemetry";

interface Counted {
  action: string;
  status: Outcome;
}

function counter(name: string, description: string): Counter {
  return metrics.getMeter("component-manager").createCounter(name, { description });
}

export function countCalls(answered: Counted[]): void {
  const outcomes = counter("signalbox_ledger_calls", "Calls that change a switch, by action and outcome");
  for (const { action, status } of answered)
    outcomes.add(1, { action, outcome: isUnderWay(status) || status === "completed" ? "accepted" : status });
}

export function countEndedJobs(ended: Counted[]): void {
  const outcomes = counter("signalbox_ledger_jobs", "Jobs that have ended, by action and outcome");
  for (const { action, status } of ended) outcomes.add(1, { action, outcome: status === "unknown" ? "lost" : status });
}

export async function ledgerGauges(db: Queryable): Promise<Gauge[]> {
  const { byMac, now } = await readAllClaims(db);
  const unsettled = [...byMac.values()].flatMap((claim) => unsettledCall(claim, now) ?? []);
  const oldestMs = unsettled.reduce((oldest, { sentAt }) => Math.max(oldest, now.getTime() - Date.parse(sentAt)), 0);
  return [
    gauge("signalbox_ledger_locks", "Switches that a call or a job holds", unsettled.length),
    gauge("signalbox_ledger_oldest_lock_seconds", "The age of the oldest of those calls", oldestMs / 1000),
  ];
}
