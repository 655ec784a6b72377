// When a BMC that answers is read next (X12).
import { hash } from "node:crypto";
import type { ExplorationRecord } from "@signalbox/store";

export interface Schedule {
  intervalMs: number;
}

const WATCH_EVERY_MS = 5_000;
export const INVENTORY_EVERY_MS = 24 * 60 * 60_000;
/** An inventory takes some twenty-five requests. So it follows a new switch's bring-up, and a large import's are spaced. */
const FIRST_INVENTORY = { afterMs: 2_000, apartMs: 250, longQueueMs: 60_000, apartInLongQueueMs: 1_000 };
/** Readings are taken at this many moments of the interval. Those of one moment share their statements and messages. */
const OFFSETS = 300;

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

export function nextReading(exploration: ExplorationRecord, now: Date, { intervalMs }: Schedule): Date {
  const { bmcMac, watchUntil, inventoryDueAt } = exploration;
  // Each BMC keeps an offset of its own in the interval, so that switches imported together are not read together.
  const offset = Math.floor(((hash("sha256", bmcMac, "buffer").readUInt32BE() % OFFSETS) * intervalMs) / OFFSETS);
  const delays = [intervalMs - ((now.getTime() - offset) % intervalMs)];
  if (watchUntil && now < watchUntil) delays.push(WATCH_EVERY_MS);
  delays.push(Math.max(0, (inventoryDueAt ?? now).getTime() - now.getTime()));
  return new Date(now.getTime() + Math.min(...delays));
}
