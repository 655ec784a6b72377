import type { HealthKind } from "@signalbox/model";
import type { HealthHistoryEntry, HealthSource, ObjectHealth } from "@signalbox/proto/api";
import type { HealthProbeAlert, HealthProbeSuccess } from "@signalbox/proto/health";
import type { SelectionOptions } from "../kit/options.ts";
import { type Columns, details, print, printJson, printList, table } from "../kit/output.ts";
import type { Run } from "../kit/session.ts";
import { age, duration, timeAndAge } from "../kit/text.ts";
import { healthDetail, healthText } from "./describe.ts";
import { nvosLines } from "./nvos.ts";
import { selectedHealth, targetOf } from "./selection.ts";

const probeName = ({ id, target }: HealthProbeSuccess): string => (target ? `${id} ${target}` : id);

/** A folded alert has a line for each of its sources. */
const oneLine = (message: string): string => message.replace(/\s*\n\s*/g, "; ");

function listColumns(kind: HealthKind): Columns<ObjectHealth> {
  return {
    ...(kind === "switch" && { SWITCH: ({ name }: ObjectHealth) => name }),
    RACK: ({ rackId }) => rackId,
    HEALTH: ({ summary }) => summary?.status,
    FOR: ({ summary }) => age(summary?.since),
    SOURCES: ({ sources }) => sources.length,
    OLDEST: ({ sources }) =>
      sources.length > 0 ? duration(1000 * Math.max(...sources.map((one) => one.ageSeconds))) : "",
    DETAIL: ({ summary }) => summary && healthDetail(summary),
  };
}

const SOURCE_COLUMNS: Columns<HealthSource> = {
  SOURCE: ({ report }) => report?.source,
  MODE: ({ mode }) => mode,
  AGE: ({ ageSeconds }) => duration(ageSeconds * 1000),
  STALE: ({ stale }) => (stale ? "yes" : "no"),
  SUCCESSES: ({ report }) => report?.successes.length,
  ALERTS: ({ report }) => report?.alerts.length,
  BY: ({ report }) => report?.triggeredBy,
};

const ALERT_COLUMNS: Columns<HealthProbeAlert & { source: string }> = {
  ALERT: probeName,
  SINCE: ({ inAlertSince }) => timeAndAge(inAlertSince),
  SOURCE: ({ source }) => source,
  CLASSIFICATIONS: ({ classifications }) => classifications.join(","),
  MESSAGE: ({ message }) => oneLine(message),
};

/** Alerts are listed by source and not folded, so that each names the report to remove. */
function healthLines(kind: HealthKind, { name, rackId, summary, sources, nvos }: ObjectHealth): string[] {
  const alerts = sources.flatMap(
    ({ report }) => report?.alerts.map((one) => ({ ...one, source: report.source })) ?? [],
  );
  return [
    ...details({ Switch: kind === "switch" ? name : "", Rack: rackId, Health: healthText(summary) }),
    ...(alerts.length > 0 ? ["", ...table(alerts, ALERT_COLUMNS)] : []),
    ...(sources.length > 0 ? ["", ...table(sources, SOURCE_COLUMNS)] : []),
    ...(nvos ? ["", ...nvosLines(nvos)] : []),
  ];
}

export function health(kind: HealthKind): Run<SelectionOptions & { notHealthy?: boolean }> {
  return async (session) => {
    const { json, notHealthy } = session.options;
    const found = await selectedHealth(kind, session, notHealthy);
    if (json || session.args.length === 0 || found.length === 0)
      printList(
        json,
        found,
        listColumns(kind),
        notHealthy ? `no ${kind} matches and is not healthy` : `no ${kind} matches`,
      );
    else print(found.flatMap((one) => ["", ...healthLines(kind, one)]).slice(1));
  };
}

/** What differs from the entry before. An alert with new classifications is raised again. */
function changes({ health: now }: HealthHistoryEntry, before: HealthHistoryEntry | undefined): string {
  const key = (alert: HealthProbeAlert): string => JSON.stringify([alert.id, alert.target, alert.classifications]);
  const [old, alerts] = [before?.health?.alerts ?? [], now?.alerts ?? []];
  const [known, standing] = [new Set(old.map(key)), new Set(alerts.map(probeName))];
  const raised = alerts.filter((one) => !known.has(key(one)));
  const gone = old.map(probeName).filter((name) => !standing.has(name));
  return [
    ...raised.map((one) => `raised ${probeName(one)}${one.message && `: ${oneLine(one.message)}`}`),
    ...gone.map((name) => `${now?.source.endsWith("-aggregate-health") ? "cleared" : `${now?.source} hid`} ${name}`),
  ].join("; ");
}

export function history(kind: HealthKind): Run<{ since?: number }> {
  return async ({ args: [name = ""], options: { json, since }, api }) => {
    // The whole history is read, because a change is told against the entry before it.
    const { entries } = await (await api()).health.getHealthHistory({ target: targetOf(kind, name) });
    const oldestFirst = entries.toReversed();
    const isRecent = ({ at }: HealthHistoryEntry): boolean => since === undefined || Number(at) >= Date.now() - since;
    if (json) return printJson(oldestFirst.filter(isRecent));
    const rows = oldestFirst.map((entry, index) => ({ ...entry, change: changes(entry, oldestFirst[index - 1]) }));
    const columns: Columns<(typeof rows)[number]> = {
      TIME: ({ at }) => at?.toISOString(),
      SUCCESSES: (row) => row.health?.successes.length,
      ALERTS: (row) => row.health?.alerts.length,
      CHANGE: ({ change }) => change,
    };
    printList(false, rows.filter(isRecent), columns, "no change of its health is on record");
  };
}
