// Reading the audit record.
import type { AuditEntry, AuditServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { auditEntries } from "@signalbox/store/audit";
import { and, desc, eq, gte, lt, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";

const MAX_FILTER_BYTES = 1024;

function entryMessage({ id, isIndexed: _, request, response, ...entry }: typeof auditEntries.$inferSelect): AuditEntry {
  return { ...entry, requestJson: JSON.stringify(request), responseJson: JSON.stringify(response), operations: [] };
}

export function auditHandlers({ db }: ApiContext): RpcHandlers<typeof AuditServiceService> {
  const { id, at, requester, method, request, response, message } = auditEntries;
  return {
    async listAuditEntries(query) {
      const size = pageSize(query.pageSize);
      const before = readPageToken(query.pageToken, (key) => /^\d{1,18}$/.test(key));
      const who = readText("requester", query.requester, MAX_FILTER_BYTES);
      const text = readText("contains", query.contains, MAX_FILTER_BYTES);
      const everything = sql`concat_ws(' ', ${method}, ${request}, ${response}, ${message})`;
      const where = and(
        before ? lt(id, BigInt(before)) : undefined,
        who ? eq(requester, who) : undefined,
        query.since && gte(at, query.since),
        text ? sql`strpos(lower(${everything}), lower(${text})) > 0` : undefined,
      );
      const rows = await db
        .select()
        .from(auditEntries)
        .where(where)
        .orderBy(desc(id))
        .limit(size + 1);
      const { page, nextPageToken } = pageOf(rows, size, (row) => String(row.id));
      return { entries: page.map(entryMessage), nextPageToken };
    },
  };
}
