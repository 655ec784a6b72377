// Inserts and removes reports, for both APIs. A health service repeats its reports for every switch each minute, so
// inserts share transactions, and only those that are news go on the audit record.

import { createBatcher, isolatingFailures } from "@signalbox/batch";
import {
  afterRemoval,
  type HealthKind,
  type HealthReports,
  hasSameAlerts,
  isOwnSource,
  listReports,
  type NewReport,
  type ReportMode,
  reportOf,
  withReport,
} from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import type { RpcCall, RpcError } from "@signalbox/proto/grpc";
import { type Database, editHealth, inTransaction, isRowError, wakeRacks } from "@signalbox/store";
import { putOnRecord } from "../access/audited.ts";
import { denied } from "../access/caller.ts";
import { callerOf } from "../access/guard.ts";
import { describeBytes, KIB } from "../intake/limits.ts";
import { exhausted, notFound, quoted } from "../refusals.ts";
import { changedError } from "../requests/expected.ts";
import { readName } from "./given-report.ts";

/** Of the reports of one object, without Signalbox's own, so that other programs cannot crowd those out. */
const MAX_SOURCES = 32;
const MAX_BYTES = 256 * KIB;

export interface HealthOwner {
  kind: HealthKind;
  id: string;
}

export function noSuchOwner({ kind, id }: HealthOwner): RpcError {
  return notFound(`there is no ${kind} ${quoted(id)}`);
}

interface Insert extends HealthOwner {
  report: NewReport;
  mode: ReportMode;
  isOnRecord: boolean;
}

/** News that is not yet on the audit record has not been stored. */
type Inserted = "stored" | "news" | RpcError;

function whyFull(reports: HealthReports, kind: HealthKind): RpcError | undefined {
  const given = listReports(reports).flatMap(({ report }) => (isOwnSource(report.source) ? [] : report));
  if (given.length > MAX_SOURCES)
    return exhausted(`the ${kind} already has reports of ${MAX_SOURCES} sources; remove one first`);
  if (Buffer.byteLength(JSON.stringify(given)) <= MAX_BYTES) return undefined;
  return exhausted(`the ${kind}'s reports would be larger than ${describeBytes(MAX_BYTES)} as JSON; remove one first`);
}

/** Whether the source's alerts have changed, or which report replaces the others. */
function isNews(before: HealthReports, after: HealthReports, source: string): boolean {
  const alertsOf = (reports: HealthReports) => reportOf(reports, source) ?? { alerts: [] };
  return before.replace?.source !== after.replace?.source || !hasSameAlerts(alertsOf(before), alertsOf(after));
}

function insertAll(db: Database, kind: HealthKind, inserts: Insert[]): Promise<Inserted[]> {
  const byId = Map.groupBy(inserts, ({ id }) => id);
  return inTransaction(db, async (tx) => {
    const results = new Map<Insert, Inserted>();
    await editHealth(tx, kind, [...byId.keys()], (stored, id, now) =>
      (byId.get(id) ?? []).reduce((before, insert) => {
        const after = withReport(before, insert.report, insert.mode, now);
        const isHeld = !insert.isOnRecord && isNews(before, after, insert.report.source);
        const result = whyFull(after, kind) ?? (isHeld ? "news" : "stored");
        results.set(insert, result);
        return result === "stored" ? after : before;
      }, stored),
    );
    return inserts.map((insert) => results.get(insert) ?? noSuchOwner(insert));
  });
}

export interface HealthWrites {
  insert(owner: HealthOwner, report: NewReport, mode: ReportMode, call: RpcCall): Promise<void>;
  remove(owner: HealthOwner, source: string, call: RpcCall, expected?: Expected): Promise<void>;
}

export function healthWrites(db: Database): HealthWrites {
  const batcher = (kind: HealthKind) =>
    createBatcher<Insert, Inserted>({
      maxSize: 250,
      run: isolatingFailures((inserts) => insertAll(db, kind, inserts), isRowError),
    });
  const batchers = { switch: batcher("switch"), rack: batcher("rack") };

  return {
    async insert(owner, report, mode, call) {
      const attempt = (isOnRecord: boolean) => batchers[owner.kind]({ ...owner, report, mode, isOnRecord });
      if ((await attempt(false)) === "stored") return;
      await putOnRecord(call);
      await attempt(true);
    },

    async remove(owner, given, call, expected) {
      const source = readName("source", given);
      if (isOwnSource(source) && callerOf(call).role === "health")
        throw denied(`${quoted(source)} is one of Signalbox's own sources, whose reports only an operator may remove`);
      await inTransaction(db, async (tx) => {
        const [change] = await editHealth(tx, owner.kind, [owner.id], (reports, _id, now) => {
          if (!reportOf(reports, source)) throw notFound(`the ${owner.kind} has no report of ${quoted(source)}`);
          const unseen =
            expected &&
            reportOf(reports, source)?.alerts.find(
              ({ id, target }) => !expected.alerts.includes(`${id}/${target ?? ""}`),
            );
          if (unseen) throw changedError(`the report has the alert ${unseen.id}: ${unseen.message}`);
          return afterRemoval(reports, source, now);
        });
        if (!change) throw noSuchOwner(owner);
        if (owner.kind === "rack" && isOwnSource(source)) await wakeRacks(tx, [owner.id]);
      });
    },
  };
}
