// When a BMC that answers is read next (X12).
import { hash } from "node:crypto";
import { MAX_SENSORS_INTERVAL_MS } from "@signalbox/model";
import type { ExplorationRecord } from "@signalbox/store";

export interface Schedule {
  /** Between two summaries. */
  intervalMs: number;
}

const WATCH_EVERY_MS = 5_000;
const INVENTORY_EVERY_MS = 24 * 60 * 60_000;
/** Sensors and inventory cost five times as much as a summary. These count intervals: 4.5 minutes and an hour by default. */
const DETAILS_AFTER = { trouble: 3, usual: 40 };
/** An inventory takes some sixty requests. So it follows a new switch's bring-up, and a large import's are spaced. */
const FIRST_INVENTORY = { afterMs: 2_000, apartMs: 250, longQueueMs: 60_000, apartInLongQueueMs: 1_000 };
/** Readings are taken at moments this far apart. Those of one moment share their statements and messages. */
const MOMENT_MS = 1_000;

export function isInventoryDue({ inventoryDueAt }: ExplorationRecord, now: Date): boolean {
  return inventoryDueAt === null || inventoryDueAt <= now;
}

/** Returns the function that gives each new switch the time for its first inventory. */
export function inventorySlots(): (now: Date) => Date {
  let last = 0;
  return (now) => {
    const { afterMs, apartMs, longQueueMs, apartInLongQueueMs } = FIRST_INVENTORY;
    const isQueueLong = last - now.getTime() > longQueueMs;
    last = Math.max(now.getTime() + afterMs, last + (isQueueLong ? apartInLongQueueMs : apartMs));
    return new Date(last);
  };
}

/** Each BMC keeps an offset of its own in a period, so that switches imported together are not read together. */
function untilOwnMoment(bmcMac: string, now: Date, periodMs: number): number {
  const moments = Math.ceil(periodMs / MOMENT_MS);
  const offset = Math.floor(((hash("sha256", bmcMac, "buffer").readUInt32BE() % moments) * periodMs) / moments);
  return periodMs - ((now.getTime() - offset) % periodMs);
}

const after = (now: Date, ms: number): Date => new Date(now.getTime() + ms);

export function nextReading(exploration: ExplorationRecord, now: Date, { intervalMs }: Schedule): Date {
  const { bmcMac, watchUntil, inventoryDueAt } = exploration;
  const delays = [untilOwnMoment(bmcMac, now, intervalMs)];
  if (watchUntil && now < watchUntil) delays.push(WATCH_EVERY_MS);
  delays.push(Math.max(0, (inventoryDueAt ?? now).getTime() - now.getTime()));
  return after(now, Math.min(...delays));
}

/** Sensors that alert are read more often, so that the alert ends soon after its cause. */
export function nextSensors(bmcMac: string, now: Date, { intervalMs }: Schedule, areAlerting: boolean): Date {
  const { trouble, usual } = DETAILS_AFTER;
  // They are read with the first summary after this time, which comes up to an interval later.
  if (areAlerting) return after(now, (trouble - 1) * intervalMs);
  return after(now, untilOwnMoment(bmcMac, now, Math.min(usual * intervalMs, MAX_SENSORS_INTERVAL_MS)));
}

/** `gaps` says whether this inventory, and the one before it, had a part that could not be read. */
export function nextInventory(now: Date, { intervalMs }: Schedule, gaps: { now: boolean; before: boolean }): Date {
  if (!gaps.now) return after(now, INVENTORY_EVERY_MS);
  return after(now, Math.min(INVENTORY_EVERY_MS, intervalMs * (gaps.before ? DETAILS_AFTER.usual : 1)));
}
