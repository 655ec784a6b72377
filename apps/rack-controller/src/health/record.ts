// Brings the health reports of racks up to date, in the commit that ends their pass. Whatever changes a rack's switches,
// their leaks or their firmware wakes it, and that commit deletes the wake-up, so no crash can lose the change.
import {
  type HealthReports,
  NO_REPORTS,
  type RackState,
  type SwitchRecord,
  saySame,
  withoutSource,
  withReport,
} from "@signalbox/model";
import { anyOf, confirmProbes, editHealth, type Queryable, readHealth } from "@signalbox/store";
import { explorations, operations, switches, switchHealth } from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";
import { comparesFirmware, type Finding, judgeRack, type Tray } from "./reports.ts";

export interface JudgedRack {
  id: string;
  state: RackState;
  wanted: number | undefined;
  members: Pick<SwitchRecord, "id">[];
}

const IS_BEING_UPDATED = sql`exists (
  select from ${operations} as open where open.target = ${switches.id} and open.ended_at is null and open.kind = 'firmware')`;

async function readTrays(tx: Queryable, racks: JudgedRack[]): Promise<Map<string, Tray>> {
  const compared = racks.flatMap(({ id, state }) => (comparesFirmware(state) ? id : []));
  const rows = await tx
    .select({
      id: switches.id,
      name: switches.name,
      leak: sql<Tray["leak"]>`case when ${switchHealth.leakSince} is not null then 'wet'
        when (${switchHealth.summary}->'hasLeakVerdict')::boolean then 'dry' else 'unknown' end`,
      versions: sql<Tray["versions"]>`case
        when ${anyOf(switches.rackId, compared)} and ${explorations.inventoryDueAt} is not null and not ${IS_BEING_UPDATED}
        then ${explorations.report}->'firmwareVersions' end`,
    })
    .from(switches)
    .leftJoin(switchHealth, eq(switchHealth.id, switches.id))
    .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
    .where(
      anyOf(
        switches.id,
        racks.flatMap(({ members }) => members.map(({ id }) => id)),
      ),
    );
  return new Map(rows.map(({ id, ...tray }) => [id, tray]));
}

function withFindings(stored: HealthReports, findings: Record<string, Finding>, now: Date): HealthReports {
  return Object.entries(findings).reduce((reports, [source, finding]) => {
    if (finding === "stands") return reports;
    return finding === "withdrawn"
      ? withoutSource(reports, source)
      : withReport(reports, { source, ...finding }, "merge", now);
  }, stored);
}

/** Nearly every pass finds nothing new, and then this costs two reads and one small write. */
export async function recordRackHealth(tx: Queryable, racks: JudgedRack[], now: Date): Promise<void> {
  if (racks.length === 0) return;
  const trays = await readTrays(tx, racks);
  const known = await readHealth(
    tx,
    "rack",
    racks.map(({ id }) => id),
  );
  const judge = (rack: JudgedRack, stored: HealthReports): Record<string, Finding> =>
    judgeRack({ ...rack, stored, trays: rack.members.flatMap(({ id }) => trays.get(id) ?? []) });

  const changed = new Map<string, JudgedRack>();
  const repeats: { id: string; sources: string[] }[] = [];
  for (const rack of racks) {
    const stored = known.get(rack.id) ?? NO_REPORTS;
    const findings = judge(rack, stored);
    const sources = Object.keys(findings).filter((source) => typeof findings[source] === "object");
    if (saySame(stored, withFindings(stored, findings, now))) repeats.push({ id: rack.id, sources });
    else changed.set(rack.id, rack);
  }

  // A person may have removed a report meanwhile, so these are judged again under the lock.
  await editHealth(tx, "rack", [...changed.keys()], (stored, id, at) =>
    withFindings(stored, judge(changed.get(id) as JudgedRack, stored), at),
  );
  for (const alike of Map.groupBy(repeats, ({ sources }) => sources.join()).values())
    await confirmProbes(
      tx,
      alike.map(({ id }) => id),
      alike[0]?.sources ?? [],
      "rack",
    );
}
