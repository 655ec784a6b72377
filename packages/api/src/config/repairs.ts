import { parseMac } from "@signalbox/model";
import type { ListDriftRepairsRequest, ListDriftRepairsResponse } from "@signalbox/proto/api";
import { ResourceFilter } from "@signalbox/proto/api";
import { anyOf, type Queryable } from "@signalbox/store";
import { driftRepairs } from "@signalbox/store/site";
import { and, desc, eq, gte, lt } from "drizzle-orm";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { matchOwnerNames } from "../storage/resources.ts";
import { criteriaOf } from "./filter.ts";

export async function listDriftRepairs(
  db: Queryable,
  request: ListDriftRepairsRequest,
): Promise<ListDriftRepairsResponse> {
  const size = pageSize(request.pageSize);
  const before = readPageToken(request.pageToken, (key) => /^\d{1,15}$/.test(key));
  // A switch's records outlive it, and its BMC MAC still finds them.
  const macs = request.switches.flatMap((name) => parseMac(name) ?? []);
  const owners = await matchOwnerNames(db, macs);
  const switches = request.switches.filter((name) => !parseMac(name));
  const { bmcMacs = [], rackId } = await criteriaOf(db, ResourceFilter.create({ switches, rackId: request.rackId }));
  const rows = await db
    .select()
    .from(driftRepairs)
    .where(
      and(
        request.switches.length > 0 ? anyOf(driftRepairs.bmcMac, [...bmcMacs, ...macs, ...owners.flat()]) : undefined,
        rackId === undefined ? undefined : eq(driftRepairs.rackId, rackId),
        request.since && gte(driftRepairs.repairedAt, request.since),
        before === undefined ? undefined : lt(driftRepairs.id, Number(before)),
      ),
    )
    .orderBy(desc(driftRepairs.id))
    .limit(size + 1);
  const { page, nextPageToken } = pageOf(rows, size, ({ id }) => String(id));
  return { repairs: page.map((row) => ({ ...row, rackId: row.rackId ?? "" })), nextPageToken };
}
