import {
  aggregateHealth,
  type HealthKind,
  isOwnSource,
  isStale,
  isSwitchId,
  listReports,
  NO_REPORTS,
  standbySource,
} from "@signalbox/model";
import type { HealthServiceService, HealthSummary, HealthTarget, ObjectHealth } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { type Queryable, type RackView, readHealth, readRacks } from "@signalbox/store";
import { callerOf } from "../access/guard.ts";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { rackPage } from "../racks/service.ts";
import { invalid, notFound, quoted } from "../refusals.ts";
import { readHistories, readRackHistories } from "../storage/history.ts";
import { findSwitches, type SwitchView } from "../storage/switches.ts";
import { criteriaOf, switchIdOf } from "../switches/selection.ts";
import { readReport } from "./given-report.ts";
import { findHealthHistories } from "./history.ts";
import { alertMessage, healthSummary, rackHealthSummary, reportMessage } from "./messages.ts";
import { readNvosStatuses } from "./nvos-status.ts";
import type { HealthOwner, HealthWrites } from "./writes.ts";

interface Head extends Pick<ObjectHealth, "id" | "name" | "rackId"> {
  summary: HealthSummary;
  now: Date;
}

function switchHead(view: SwitchView): Head {
  return { id: view.id, name: view.name, rackId: view.rackId ?? "", summary: healthSummary(view), now: view.now };
}

function rackHead(rack: RackView): Head {
  const { id } = rack.record;
  return { id, name: rack.metadata.name, rackId: id, summary: rackHealthSummary(rack), now: rack.now };
}

function chosen(heads: Head[], notHealthy: boolean): Head[] {
  return heads.filter(
    ({ summary }) => !notHealthy || summary.status !== "healthy" || summary.unhealthySwitches.length > 0,
  );
}

async function withReports(db: Queryable, kind: HealthKind, heads: Head[]): Promise<ObjectHealth[]> {
  const ids = heads.map(({ id }) => id);
  const found = await readHealth(db, kind, ids);
  const statuses = kind === "switch" ? await readNvosStatuses(db, ids) : undefined;
  return heads.map(({ now, ...head }) => {
    const reports = found.get(head.id) ?? NO_REPORTS;
    return {
      ...head,
      nvos: statuses?.get(head.id),
      alerts: aggregateHealth(kind, reports, now).alerts.map(alertMessage),
      sources: listReports(reports).map(({ mode, report }) => ({
        report: reportMessage(report),
        mode,
        ageSeconds: Math.max(0, Math.floor((now.getTime() - Date.parse(report.observed_at)) / 1000)),
        stale: isStale(report.source, report.observed_at, now) && report.source !== standbySource(reports),
        own: isOwnSource(report.source),
      })),
    };
  });
}

/** An id is taken as it is, because a history outlives its switch. */
async function ownerOf(db: Queryable, target: HealthTarget | undefined): Promise<HealthOwner> {
  if (!target || !target.switch === !target.rackId) throw invalid("target", "needs either a switch or a rack_id");
  if (target.rackId) return { kind: "rack", id: readRackId("target.rack_id", target.rackId) };
  return { kind: "switch", id: isSwitchId(target.switch) ? target.switch : await switchIdOf(db, target.switch) };
}

export function healthHandlers(context: ApiContext, writes: HealthWrites): RpcHandlers<typeof HealthServiceService> {
  const { db } = context;

  async function healthOf({ kind, id }: HealthOwner): Promise<ObjectHealth | undefined> {
    const heads =
      kind === "switch"
        ? (await findSwitches(db, { ids: [id] })).map(switchHead)
        : (await readRacks(db, [id])).map(rackHead);
    return (await withReports(db, kind, heads))[0];
  }

  return {
    async listSwitchHealth(request) {
      const size = pageSize(request.pageSize);
      const afterId = readPageToken(request.pageToken, isSwitchId);
      const views = await findSwitches(db, { ...(await criteriaOf(db, request.filter)), afterId }, size + 1);
      const { page, nextPageToken } = pageOf(views, size, ({ id }) => id);
      return {
        switches: await withReports(db, "switch", chosen(page.map(switchHead), request.notHealthy)),
        nextPageToken,
      };
    },

    async listRackHealth(request) {
      const { page, nextPageToken } = await rackPage(context, request);
      return { racks: await withReports(db, "rack", chosen(page.map(rackHead), request.notHealthy)), nextPageToken };
    },

    async getHealthHistory(request) {
      const { kind, id } = await ownerOf(db, request.target);
      const entries = await findHealthHistories(db, kind, [id], request);
      const readStates = kind === "switch" ? readHistories : readRackHistories;
      if (entries.length === 0 && !(await readStates(db, [id])).has(id))
        throw notFound(`there has never been a ${kind} ${quoted(id)}`);
      return { entries: entries.map(({ at, health }) => ({ at, health: reportMessage(health) })) };
    },

    async insertHealthReport({ target, report, replace }, call) {
      const owner = await ownerOf(db, target);
      await writes.insert(owner, readReport("report", report, callerOf(call)), replace ? "replace" : "merge", call);
      return { health: await healthOf(owner) };
    },

    async removeHealthReport({ target, source, expected }, call) {
      const owner = await ownerOf(db, target);
      await writes.remove(owner, source, call, expected);
      return { health: await healthOf(owner) };
    },
  };
}
