// What the switches' NVOS last said of their parts (H25). It comes from the database, so every replica reports the same.
import { NVOS_PARTS, type NvosCounts, type NvosPart } from "@signalbox/model";
import { fromNow, type Queryable } from "@signalbox/store";
import { nvosStatuses, switches } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";
import { count, eq, gt, type SQL } from "drizzle-orm";

const PARTS = Object.keys(NVOS_PARTS) as NvosPart[];

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

async function siteGauges(db: Queryable, isFresh: SQL): Promise<Gauge[]> {
  const { counts } = nvosStatuses;
  const cohorts = await db.select({ counts, size: count() }).from(nvosStatuses).where(isFresh).groupBy(counts);
  const total = (each: (counts: NvosCounts) => number): number =>
    sum(cohorts.map((one) => one.size * each(one.counts)));
  return [
    gauge(
      "signalbox_nvos_parts",
      "Ports, fans and other parts of all switches, by the state that NVOS last gave",
      PARTS.flatMap((part) =>
        NVOS_PARTS[part].map((state): Sample => [total((own) => own[part]?.[state] ?? 0), { part, state }]),
      ),
    ),
    gauge(
      "signalbox_nvos_switches_read",
      "Switches whose parts of this kind have been read lately",
      PARTS.map((part) => [total((own) => (own[part] ? 1 : 0)), { part }]),
    ),
  ];
}

/** About ten series for each switch, so a site has to ask for them. */
async function switchGauges(db: Queryable, isFresh: SQL): Promise<Gauge[]> {
  const rows = await db
    .select({ status: nvosStatuses, name: switches.name, rackId: switches.rackId })
    .from(nvosStatuses)
    .innerJoin(switches, eq(switches.id, nvosStatuses.id))
    .where(isFresh);
  const samples = (of: (status: typeof nvosStatuses.$inferSelect) => Sample[]): Sample[] =>
    rows.flatMap(({ status, name, rackId }) =>
      of(status).map(
        ([value, labels]): Sample => [
          value,
          { switch_id: status.id, switch_name: name, rack_id: rackId ?? "", ...labels },
        ],
      ),
    );
  const ifKnown = (value: number | undefined): Sample[] => (value === undefined ? [] : [[value]]);
  return [
    gauge(
      "signalbox_switch_nvos_parts",
      "The switch's parts, by the state that NVOS last gave",
      samples(({ counts }) =>
        PARTS.flatMap((part) => Object.entries(counts[part] ?? {}).map(([state, n]): Sample => [n, { part, state }])),
      ),
    ),
    gauge(
      "signalbox_switch_nvos_hottest_celsius",
      "Its highest temperature",
      samples(({ details }) => ifKnown(details.hottestCelsius)),
    ),
    gauge(
      "signalbox_switch_nvos_gpus",
      "The GPUs in a primary's partitions",
      samples(({ details }) => ifKnown(details.gpus)),
    ),
    gauge(
      "signalbox_switch_nvos_reboot_reason",
      "1, with the reason that NVOS gives for its last start",
      samples(({ details: { rebootReason: reason } }) => (reason ? [[1, { reason }]] : [])),
    ),
    gauge(
      "signalbox_switch_nvos_read_timestamp_seconds",
      "When these were read",
      samples(({ readAt }) => [[readAt.getTime() / 1000]]),
    ),
  ];
}

/** A switch that has missed two readings is left out. */
export async function nvosGauges(db: Queryable, readEveryMs: number, perObject: boolean): Promise<Gauge[]> {
  const isFresh = gt(nvosStatuses.readAt, fromNow(-2 * readEveryMs));
  return [...(await siteGauges(db, isFresh)), ...(perObject ? await switchGauges(db, isFresh) : [])];
}
