// Keeps what tells a tray that we turned off or restarted from one that has failed, and a backend that keeps refusing.
import {
  isFlash,
  isUnderWay,
  isUnsent,
  type Outcome,
  POWER_ACTIONS,
  type ProblemCode,
  powerStateAfter,
  REFUSAL_LASTS_MS,
} from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import { anyOf, fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { recentCalls } from "./schema/attention.ts";
import { expectedSwitches } from "./schema/site.ts";

/** A tray that is still on this long after a power-off has not obeyed it. */
const SHUTDOWN_MS = 10 * 60_000;

/** Sets these columns for each tray. `again` replaces some of the values for a tray that has a row. */
async function note(
  db: Queryable,
  bmcMacs: readonly string[],
  values: Record<string, SQL>,
  again: Record<string, SQL> = {},
): Promise<void> {
  if (bmcMacs.length === 0) return;
  const assignments = Object.entries({ ...values, ...again }).map(([name, value]) => sql`${sql.raw(name)} = ${value}`);
  await db.execute(sql`
    insert into ${recentCalls} as own (bmc_mac, ${sql.raw(Object.keys(values).join(", "))})
    select bmc_mac, ${sql.join(Object.values(values), sql`, `)} from ${expectedSwitches}
    where ${anyOf(expectedSwitches.bmcMac, bmcMacs)} order by bmc_mac for key share
    on conflict (bmc_mac) do update set ${sql.join(assignments, sql`, `)}`);
}

const NOW = sql`clock_timestamp()`;

/** For calls that have a new result. `action` is a name in the ledger. */
export async function noteResults(
  tx: Queryable,
  results: readonly { bmcMac: string; action: string; status: Outcome }[],
): Promise<void> {
  const sent = results.filter(({ status }) => !isUnsent(status));
  if (sent.length === 0) return;
  const macsOf = (calls: typeof sent): string[] => calls.map(({ bmcMac }) => bmcMac);
  await tx.execute(sql`
    update ${recentCalls} set refused_since = null
    where ${anyOf(recentCalls.bmcMac, macsOf(sent))} and refused_since is not null`);
  for (const action of POWER_ACTIONS) {
    const power = sql`${powerStateAfter(action) ?? "on"}::text`;
    await note(tx, macsOf(sent.filter((call) => call.action === action)), { power, power_at: NOW });
  }
  const flashed = sent.filter(({ action, status }) => isFlash(action) && !isUnderWay(status));
  await note(tx, macsOf(flashed), { flash_ended_at: NOW });
}

/** For calls or polls that the backend at this address did not take. */
export function noteRefusals(
  db: Queryable,
  bmcMacs: readonly string[],
  code: ProblemCode,
  address: string,
): Promise<void> {
  const values = { refusal_code: sql`${code}::text`, backend_address: sql`${address}::text` };
  const since = sql`coalesce(case when own.refused_at > ${fromNow(-REFUSAL_LASTS_MS)} then own.refused_since end, ${NOW})`;
  return note(db, bmcMacs, { ...values, refused_at: NOW, refused_since: NOW }, { refused_since: since });
}

interface PowerReading {
  powerState: string | null;
  observedAt: Date | null;
}

/** Once a tray has been seen on after a power call, that call no longer accounts for its being off. */
export async function notePowerReadings(
  tx: Queryable,
  readings: readonly { bmcMac: string; before: PowerReading; after: PowerReading }[],
): Promise<void> {
  const changes = readings
    .filter(({ before, after }) => before.powerState !== after.powerState)
    .map(({ bmcMac, before, after }) => ({
      mac: bmcMac,
      was_on: before.powerState === "on",
      was_at: before.observedAt,
      is_on: after.powerState === "on",
    }))
    .filter(({ was_on, was_at, is_on }) => was_at && (was_on || is_on));
  if (changes.length === 0) return;
  await tx.execute(sql`
    update ${recentCalls} set power = null
    from json_to_recordset(${JSON.stringify(changes)}) as seen(mac text, was_on boolean, was_at timestamptz, is_on boolean)
    where bmc_mac = mac and power is not null and (
      is_on and (power = 'on' or was_at > power_at)
      or was_on and was_at > power_at + ${SHUTDOWN_MS} * interval '1 millisecond')`);
}
