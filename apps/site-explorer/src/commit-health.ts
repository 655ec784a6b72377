// Writes what probes have found of their switches' health.
import { anyOf, confirmProbes, type Queryable, recordProbes } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import type { HealthWrite } from "./health.ts";
import type { ExplorationSnapshot } from "./load.ts";

interface Write {
  before: Pick<ExplorationSnapshot, "record">;
  health?: HealthWrite;
}

const reportedId = ({ before, health }: Write): string | undefined =>
  health?.reports.length ? before.record?.id : undefined;

/**
 * Keeps the switches that get a report from being removed, and says of each write whether it may go ahead. A removal
 * locks the switch before its exploration, so waiting for one would be a deadlock. The revision is not compared, since
 * a leak must be stored however busy its switch is.
 */
export async function holdSwitches(tx: Queryable, writes: readonly Write[]): Promise<(write: Write) => boolean> {
  const ids = writes.flatMap((write) => reportedId(write) ?? []);
  if (ids.length === 0) return () => true;
  const rows = await tx
    .select({ id: switches.id })
    .from(switches)
    .where(anyOf(switches.id, ids))
    .for("key share", { skipLocked: true });
  const held = new Set<string | undefined>([undefined, ...rows.map(({ id }) => id)]);
  return (write) => held.has(reportedId(write));
}

export async function commitHealth(tx: Queryable, writes: readonly Write[]): Promise<void> {
  const all = writes.flatMap(({ before: { record }, health }) =>
    record && health ? { id: record.id, ...health } : [],
  );
  const reported = all.filter(({ reports }) => reports.length > 0);
  await recordProbes(tx, new Map(reported.map(({ id, reports }) => [id, reports])));
  const confirming = all.filter(({ confirmed }) => confirmed.length > 0);
  for (const alike of Map.groupBy(confirming, ({ confirmed }) => confirmed.join()).values()) {
    const ids = alike.map(({ id }) => id);
    await confirmProbes(tx, ids, alike[0]?.confirmed ?? []);
  }
}
