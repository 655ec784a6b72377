// What a tray that has answered adds to its exploration, and when it is read next. Pure.
import { isDeepStrictEqual } from "node:util";
import type { BmcPasswordOutcome, Tray, TrayHealth } from "@signalbox/proto/internal";
import { EndpointExplorationReport } from "@signalbox/proto/site-explorer";
import type { ExplorationRecord } from "@signalbox/store";
import { type HealthWrite, healthOfReading } from "./health.ts";
import type { ExplorationSnapshot } from "./load.ts";
import { nextInventory, nextReading, nextSensors, type Schedule } from "./schedule.ts";

export interface TrayProbe {
  tray: Tray;
  withInventory: boolean;
  firstInventoryAt?: Date;
  /** Given if a tray that is not a switch yet has the target's password. */
  firstPassword?: BmcPasswordOutcome;
}

/** A report as it is stored. */
type StoredReport = { systems?: unknown[]; chassis?: unknown[]; lastExplorationError?: string };

/** What is unchanged is given as the very same object, which is then not written again. */
const unlessSame = <Value>(stored: Value, fresh: Value): Value => (isDeepStrictEqual(stored, fresh) ? stored : fresh);

function reportAfter(stored: StoredReport | null, { tray, withInventory }: TrayProbe): StoredReport {
  const fresh = EndpointExplorationReport.toJSON(tray.report ?? EndpointExplorationReport.create()) as StoredReport;
  if (!stored || withInventory) return fresh;
  // A short probe sees no firmware and one chassis, so it only renews what a full one found.
  const chassis = [...(fresh.chassis ?? []), ...(stored.chassis ?? []).slice(1)];
  return unlessSame(stored, { ...stored, systems: fresh.systems ?? [], chassis });
}

function detectorsAfter(
  { detectors }: ExplorationRecord,
  read: TrayHealth | undefined,
): ExplorationRecord["detectors"] {
  if (!read || read.detectorsProblem) return detectors;
  // A BMC that is starting lists its detectors late. So those that have only gone are still asked for in each summary.
  const isKnown = ({ link }: { link: string }): boolean | undefined => detectors?.some((one) => one.link === link);
  if (detectors && read.detectors.length < detectors.length && read.detectors.every(isKnown)) return detectors;
  return unlessSame(
    detectors,
    read.detectors.map(({ link, label }) => ({ link, label })),
  );
}

export function reading(
  before: ExplorationSnapshot,
  probe: TrayProbe,
  schedule: Schedule,
): { exploration: ExplorationRecord; health: HealthWrite | undefined; dueAt: Date } {
  const { exploration: last, now } = before;
  const { tray, withInventory, firstInventoryAt } = probe;
  const stored = last.report as StoredReport | null;
  const judged = healthOfReading(before, tray);
  const hasSensors = tray.healthReadings?.sensors !== undefined;
  const wantsSensorsNow = judged && !hasSensors && (judged.hasChanged || tray.powerState !== last.powerState);
  const sensorsDueAt =
    (!hasSensors && last.sensorsDueAt) || nextSensors(last.bmcMac, now, schedule, judged?.areSensorsAlerting ?? false);
  const gaps = { now: Boolean(tray.report?.lastExplorationError), before: Boolean(stored?.lastExplorationError) };
  const exploration = {
    ...last,
    reachable: true,
    powerState: tray.powerState,
    health: tray.health,
    observedAt: now,
    report: reportAfter(stored, probe),
    detectors: detectorsAfter(last, tray.healthReadings),
    sensorsDueAt: wantsSensorsNow ? now : sensorsDueAt,
    inventoryDueAt: withInventory ? nextInventory(now, schedule, gaps) : (firstInventoryAt ?? last.inventoryDueAt),
  };
  // The summary is stored first, so that a leak does not wait for the details.
  return { exploration, health: judged?.write, dueAt: wantsSensorsNow ? now : nextReading(exploration, now, schedule) };
}
