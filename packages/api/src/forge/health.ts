// Health reports as NICo's clients read and write them (H01 to H11).
import { aggregateHealth, type HealthKind, type HealthReports, listReports, NO_REPORTS } from "@signalbox/model";
import type { RackId, SwitchId } from "@signalbox/proto/common";
import type { HealthHistories, HealthReportEntry, ListHealthReportResponse, RackStatus } from "@signalbox/proto/forge";
import type { RpcCall } from "@signalbox/proto/grpc";
import { readHealth } from "@signalbox/store";
import { callerOf } from "../access/guard.ts";
import type { ApiContext } from "../context.ts";
import { readRackId, readSwitchId } from "../fields.ts";
import { readReport } from "../health/given-report.ts";
import { findHealthHistories } from "../health/history.ts";
import { reportMessage } from "../health/messages.ts";
import { type HealthOwner, type HealthWrites, noSuchOwner } from "../health/writes.ts";
import { invalid } from "../refusals.ts";
import { findRackIds } from "../storage/racks.ts";
import { findSwitchIds } from "../storage/switches.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { readRackIds, readSwitchIds } from "./id-lists.ts";

const MODES = { merge: "Merge", replace: "Replace" } as const;

/** H08. */
export function healthStatusFields(
  kind: HealthKind,
  reports: HealthReports | undefined = NO_REPORTS,
  now: Date,
): Pick<RackStatus, "health" | "healthSources"> {
  return {
    health: reportMessage(aggregateHealth(kind, reports, now)),
    healthSources: listReports(reports).map(({ mode, report }) => ({ mode: MODES[mode], source: report.source })),
  };
}

const aSwitch = (given?: SwitchId): HealthOwner => ({ kind: "switch", id: readSwitchId("switch_id", given?.id) });
const aRack = (given?: RackId): HealthOwner => ({ kind: "rack", id: readRackId("rack_id", given?.id) });

export function forgeHealthHandlers({ db, settings }: ApiContext, writes: HealthWrites): ForgeHandlers {
  async function list(owner: HealthOwner): Promise<ListHealthReportResponse> {
    const ids = [owner.id];
    const reports = (await readHealth(db, owner.kind, ids)).get(owner.id);
    const findIds = owner.kind === "switch" ? findSwitchIds : findRackIds;
    if (!reports && (await findIds(db, { ids })).length === 0) throw noSuchOwner(owner);
    return {
      healthReportEntries: listReports(reports ?? NO_REPORTS).map(({ mode, report }) => ({
        mode: MODES[mode],
        report: reportMessage(report),
      })),
    };
  }

  async function insert(owner: HealthOwner, entry: HealthReportEntry | undefined, call: RpcCall): Promise<object> {
    if (!entry) throw invalid("health_report_entry", "is required");
    if (entry.mode === "UNRECOGNIZED") throw invalid("health_report_entry.mode", "is not a known value");
    const report = readReport("health_report_entry.report", entry.report, callerOf(call));
    await writes.insert(owner, report, entry.mode === "Replace" ? "replace" : "merge", call);
    return {};
  }

  async function remove(owner: HealthOwner, source: string, call: RpcCall): Promise<object> {
    await writes.remove(owner, source, call);
    return {};
  }

  async function histories(
    kind: HealthKind,
    ids: string[],
    times: { startTime?: Date; endTime?: Date },
  ): Promise<HealthHistories> {
    const byId = Map.groupBy(await findHealthHistories(db, kind, ids, times), ({ objectId }) => objectId);
    const entries = [...byId].map(([id, own]) => [
      id,
      { records: own.map(({ health, at }) => ({ health: reportMessage(health), time: at })) },
    ]);
    return { histories: Object.fromEntries(entries) };
  }

  return {
    listSwitchHealthReports: ({ switchId }) => list(aSwitch(switchId)),
    insertSwitchHealthReport: ({ switchId, healthReportEntry }, call) =>
      insert(aSwitch(switchId), healthReportEntry, call),
    removeSwitchHealthReport: ({ switchId, source }, call) => remove(aSwitch(switchId), source, call),
    findSwitchHealthHistories: (request) => histories("switch", readSwitchIds(settings, request.switchIds), request),
    listRackHealthReports: ({ rackId }) => list(aRack(rackId)),
    insertRackHealthReport: ({ rackId, healthReportEntry }, call) => insert(aRack(rackId), healthReportEntry, call),
    removeRackHealthReport: ({ rackId, source }, call) => remove(aRack(rackId), source, call),
    findRackHealthHistories: (request) => histories("rack", readRackIds(settings, request.rackIds), request),
  };
}
