// Which health reports a probe stores, and which it only confirms. Pure: `commit-health.ts` writes them.
import { isDeepStrictEqual } from "node:util";
import {
  type ActionKind,
  healthSignature,
  isOfBmcContact,
  keepingLeaks,
  mergeOf,
  type NewReport,
  OWN_SOURCES,
  POWER_ACTIONS,
  trayLeakVerdict,
  unsettledCall,
} from "@signalbox/model";
import type { Tray } from "@signalbox/proto/internal";
import type { ExplorationRecord } from "@signalbox/store";
import { alertOf, bmcReport, FAILURE, leakReport, REACHABILITY, READABILITY, sensorReport } from "./health-reports.ts";
import type { ExplorationSnapshot } from "./load.ts";

export interface HealthWrite {
  reports: NewReport[];
  /** The sources whose stored report is still true. */
  confirmed: string[];
}

/** The calls that may restart the BMC, or take its sensors away for a while. */
const DISTURBING: string[] = [
  ...POWER_ACTIONS,
  ...(["bundle", "firmware", "image", "factory-reset"] satisfies ActionKind[]),
];

/** Whether a flash, a restart or a power call of ours may be why the BMC, or a part of it, does not answer. */
export function isOurDoing({ call, exploration: { watchUntil }, now }: ExplorationSnapshot): boolean {
  if (watchUntil && now < watchUntil) return true;
  return DISTURBING.includes(unsettledCall({ call }, now)?.action ?? "");
}

function isStored({ health }: ExplorationSnapshot, fresh: NewReport): boolean {
  const stored = mergeOf(health, fresh.source);
  const words = ({ successes, alerts }: NewReport): unknown => [
    successes,
    alerts.map(({ id, target, message, classifications }) => [id, target, message, classifications]),
  ];
  return stored !== undefined && isDeepStrictEqual(words(stored), words(fresh));
}

/** Only for comparing. The store keeps leaks itself, under its lock, so one that was removed meanwhile stays removed. */
function asStored({ health }: ExplorationSnapshot, fresh: NewReport): NewReport {
  return fresh.source === OWN_SOURCES.bmcLeaks ? keepingLeaks(health, fresh) : fresh;
}

function writeOf(before: ExplorationSnapshot, fresh: NewReport[]): HealthWrite {
  const sources = fresh.map(({ source }) => source);
  // The verdict follows from the detectors' reports, and somebody may have removed it.
  const verdict = sources.includes(OWN_SOURCES.bmcLeaks) ? trayLeakVerdict(before.health) : undefined;
  const all = verdict ? [...fresh, verdict] : fresh;
  return all.every((report) => isStored(before, asStored(before, report)))
    ? { reports: [], confirmed: all.map(({ source }) => source) }
    : { reports: fresh, confirmed: [] };
}

const onlyFails = ({ alerts }: NewReport): boolean =>
  alerts.length > 0 && alerts.every(({ classifications }) => classifications.includes(FAILURE));

function alertsDiffer({ health }: ExplorationSnapshot, fresh: NewReport): boolean {
  const signature = (report: NewReport | undefined): string =>
    healthSignature({ successes: [], alerts: report?.alerts ?? [] });
  return signature(mergeOf(health, fresh.source)) !== signature(fresh);
}

export interface JudgedHealth {
  write: HealthWrite;
  /** Whether the summary has gained or lost an alert, which calls for the details. */
  hasChanged: boolean;
  areSensorsAlerting: boolean;
}

export function healthOfReading(before: ExplorationSnapshot, tray: Tray): JudgedHealth | undefined {
  const read = tray.healthReadings;
  if (!read || !before.record) return undefined;
  // While our own work disturbs the BMC, what cannot be read is no news. The last report stands, with its age.
  const isNews = (report: NewReport): boolean => !(onlyFails(report) && isOurDoing(before));
  const summary = [bmcReport(read), leakReport(read)].filter(isNews);
  const isOn = !["off", "poweringoff", "poweringon"].includes(tray.powerState);
  const details = read.sensors ? [sensorReport(read.sensors, isOn)] : [];
  return {
    write: writeOf(before, [...summary, ...details.filter(isNews)]),
    hasChanged: summary.some((report) => alertsDiffer(before, asStored(before, report))),
    areSensorsAlerting: details.some(({ alerts }) => alerts.length > 0),
  };
}

/** For a probe that read nothing of this tray. It clears no alert but its own, and renews no other source. */
export function healthWithoutReading(before: ExplorationSnapshot, after: ExplorationRecord): HealthWrite | undefined {
  const { reachable, needsOperator, problem, problemCode, problemSince } = after;
  if (!before.record || before.suppression !== null || (problemCode === "retrying" && !needsOperator)) return undefined;
  const stored = mergeOf(before.health, OWN_SOURCES.bmc)?.alerts ?? [];
  const probe = reachable === false ? REACHABILITY : needsOperator ? READABILITY : undefined;
  if (!stored.some(isOfBmcContact) && (!probe || isOurDoing(before))) return undefined;
  const own = probe ? [{ ...alertOf(probe, problem ?? ""), in_alert_since: problemSince?.toISOString() }] : [];
  const alerts = [...own, ...stored.filter((alert) => !isOfBmcContact(alert))];
  return writeOf(before, [{ source: OWN_SOURCES.bmc, successes: [], alerts }]);
}
