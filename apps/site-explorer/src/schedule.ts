// When a BMC that answers is read next (X12).
import { hash } from "node:crypto";
import type { ExplorationRecord } from "@signalbox/store";

export interface Schedule {
  intervalMs: number;
}

const WATCH_EVERY_MS = 5_000;
const INVENTORY_MAX_AGE_MS = 24 * 60 * 60_000;
/** Lets a new switch's bring-up begin before its BMC is asked some twenty more questions. */
const FIRST_INVENTORY_MS = 2_000;

export function isInventoryDue({ inventoriedAt }: ExplorationRecord, now: Date): boolean {
  return inventoriedAt === null || now.getTime() - inventoriedAt.getTime() > INVENTORY_MAX_AGE_MS;
}

export function nextReading(exploration: ExplorationRecord, now: Date, { intervalMs }: Schedule): Date {
  const { bmcMac, watchUntil, inventoriedAt } = exploration;
  // Each BMC keeps a place of its own in the interval, so that switches imported together are not read together.
  const place = hash("sha256", bmcMac, "buffer").readUInt32BE() % intervalMs;
  const delays = [intervalMs - ((now.getTime() - place) % intervalMs)];
  if (watchUntil && now < watchUntil) delays.push(WATCH_EVERY_MS);
  if (inventoriedAt === null) delays.push(FIRST_INVENTORY_MS);
  return new Date(now.getTime() + Math.min(...delays));
}
