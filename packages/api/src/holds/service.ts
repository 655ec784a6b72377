import { status } from "@grpc/grpc-js";
import type { HoldServiceService, TakeHoldsRequest } from "@signalbox/proto/api";
import { RpcError, type RpcHandlers } from "@signalbox/proto/grpc";
import { readRackHolds } from "@signalbox/store";
import pLimit from "p-limit";
import { callerOf } from "../access/guard.ts";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { readPlain, readRackId, readText } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { invalid } from "../refusals.ts";
import { findHeldRackIds, findTrays } from "../storage/holds.ts";
import { holdFields, holdMessage } from "./messages.ts";
import { releaseHolds, takeHolds } from "./requests.ts";

const MAX_RACKS = 2_000;
const MAX_HOLDER_BYTES = 128;
const MAX_REASON_BYTES = 256;
const MAX_DURATION_MS = 366 * 24 * 3_600_000;
/** Taking a hold waits for an import, and must not use up the pool's few connections meanwhile. */
const TAKEN_AT_ONCE = 2;

function readLine(field: string, given: string, maxBytes: number): string {
  if (given.trim() === "") throw invalid(field, "is required");
  return readPlain(field, readText(field, given.trim(), maxBytes));
}

function readRackIds(given: string[]): string[] {
  if (given.length > MAX_RACKS) throw invalid("rack_ids", `has more than ${MAX_RACKS} racks`);
  return [...new Set(given)].map((id) => readRackId("rack_ids", id));
}

function readDuration(duration: TakeHoldsRequest["duration"]): number | undefined {
  if (!duration) return undefined;
  const ms = Number(duration.seconds) * 1000 + Math.ceil(duration.nanos / 1e6);
  if (ms <= 0 || ms > MAX_DURATION_MS) throw invalid("duration", "must be more than 0, and at most a year");
  return ms;
}

export function holdHandlers({ db }: ApiContext): RpcHandlers<typeof HoldServiceService> {
  const inTurn = pLimit(TAKEN_AT_ONCE);
  return {
    async takeHolds(request, call) {
      if (request.rackIds.length === 0) throw invalid("rack_ids", "is required");
      const taking = {
        ...request,
        rackIds: readRackIds(request.rackIds),
        holder: readLine("holder", request.holder, MAX_HOLDER_BYTES),
        reason: readLine("reason", request.reason, MAX_REASON_BYTES),
        durationMs: readDuration(request.duration),
      };
      const taken = await inTurn(() => {
        // A caller that has given up may have released already, and would never release this.
        if (call.cancelled) throw new RpcError(status.CANCELLED, "the caller has gone");
        return takeHolds(db, taking, callerOf(call));
      });
      return { ...taken, holds: taken.holds.map(holdMessage) };
    },

    async releaseHolds({ rackIds: named, holder: given, allRacks, dryRun }, call) {
      if (allRacks === named.length > 0) throw invalid("rack_ids", "give either these or all_racks");
      const rackIds = allRacks ? undefined : readRackIds(named);
      const holder = readLine("holder", given, MAX_HOLDER_BYTES);
      const released = await releaseHolds(db, { rackIds, holder, dryRun }, callerOf(call));
      noteTargets({ racks: rackIds ?? released.map(({ rackId }) => rackId) });
      return { released: released.map(holdMessage) };
    },

    async listHolds(request) {
      const size = pageSize(request.pageSize);
      const afterId = readPageToken(request.pageToken, (key) => !/[\0\ufffd]/.test(key));
      const ids = request.rackIds.length > 0 ? readRackIds(request.rackIds) : undefined;
      const { page, nextPageToken } = pageOf(await findHeldRackIds(db, { ids, afterId }, size + 1), size, (id) => id);
      const current = await readRackHolds(db, page);
      const trays = await findTrays(db, page);
      const racks = page.flatMap((rackId) => {
        const found = current.get(rackId);
        return found ? { rackId, ...holdFields(found), empty: !trays.has(rackId) } : [];
      });
      return { racks, nextPageToken };
    },
  };
}
