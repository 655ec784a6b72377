// Reading the audit record.
import type {
  AuditEntry,
  AuditServiceService,
  ListAuditEntriesRequest,
  ListAuditEntriesResponse,
} from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { anyOf, findOperations, type OperationRecord, type Queryable } from "@signalbox/store";
import { auditEntries, auditTargets } from "@signalbox/store/audit";
import { operations } from "@signalbox/store/site";
import { and, type Column, desc, eq, getTableColumns, gte, lt, type SQL, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { invalid } from "../refusals.ts";
import { operationMessages } from "../switches/messages.ts";
import { operationEntries } from "./operation-entries.ts";
import { rackSubject, type Subject, switchSubject } from "./subject.ts";

const MAX_FILTER_BYTES = 1024;

type Entry = typeof auditEntries.$inferSelect;

function entryMessage({ id, isIndexed: _, request, response, ...entry }: Entry): Omit<AuditEntry, "operations"> {
  return { ...entry, requestJson: JSON.stringify(request), responseJson: JSON.stringify(response) };
}

function matching(query: ListAuditEntriesRequest, requester: Column, at: Column, everything: SQL): SQL | undefined {
  const who = readText("requester", query.requester, MAX_FILTER_BYTES);
  const text = readText("contains", query.contains, MAX_FILTER_BYTES);
  return and(
    who ? eq(requester, who) : undefined,
    query.since && gte(at, query.since),
    text ? sql`strpos(lower(${everything}), lower(${text})) > 0` : undefined,
  );
}

function matchingEntries(query: ListAuditEntriesRequest, before: string | undefined): SQL | undefined {
  const { id, at, requester, method, request, response, message } = auditEntries;
  const everything = sql`concat_ws(' ', ${method}, ${request}, ${response}, ${message})`;
  return and(before ? lt(id, BigInt(before)) : undefined, matching(query, requester, at, everything));
}

async function listAll(db: Queryable, query: ListAuditEntriesRequest): Promise<ListAuditEntriesResponse> {
  const size = pageSize(query.pageSize);
  const before = readPageToken(query.pageToken, (key) => /^\d{1,18}$/.test(key));
  const rows = await db
    .select()
    .from(auditEntries)
    .where(matchingEntries(query, before))
    .orderBy(desc(auditEntries.id))
    .limit(size + 1);
  const { page, nextPageToken } = pageOf(rows, size, (row) => String(row.id));
  return { entries: page.map((entry) => ({ ...entryMessage(entry), operations: [] })), nextPageToken };
}

function entriesOf(
  db: Queryable,
  { keys }: Subject,
  where: SQL | undefined,
  limit: number,
): Promise<(Entry & { operationIds: string[] })[]> {
  const own = sql`${auditTargets} as own where ${anyOf(sql`own.target`, keys)}`;
  const operationIds = sql<string[]>`array(
    select distinct unnest(own.operation_ids)::text from ${own} and own.entry_id = ${auditEntries}.id)`;
  return db
    .select({ ...getTableColumns(auditEntries), operationIds })
    .from(auditEntries)
    .where(and(sql`${auditEntries.id} = any(array(select own.entry_id from ${own}))`, where))
    .orderBy(desc(auditEntries.id))
    .limit(limit);
}

/** A call that cancels or abandons an operation does not say how that began. */
function unrequestedOperationsOf(
  db: Queryable,
  { keys, hasOperation }: Subject,
  where: SQL | undefined,
  limit: number,
): Promise<OperationRecord[]> {
  const requested = sql`
    select unnest(own.operation_ids) from ${auditTargets} as own join ${auditEntries} as entry on entry.id = own.entry_id
    where ${anyOf(sql`own.target`, keys)} and entry.method not like 'signalbox.v1.OperationService/%'`;
  return db
    .select()
    .from(operations)
    .where(and(hasOperation, sql`${operations.id} not in (${requested})`, where))
    .orderBy(desc(operations.sequence))
    .limit(limit);
}

/** Entries and operations are merged by time, and a page's token says how far each of the two has come. */
async function listAbout(
  db: Queryable,
  query: ListAuditEntriesRequest,
  subject: Subject,
): Promise<ListAuditEntriesResponse> {
  const size = pageSize(query.pageSize);
  const token = readPageToken(query.pageToken, (key) => /^\d{0,18}\/\d{0,15}$/.test(key));
  let [entryId = "", sequence = ""] = token?.split("/") ?? [];
  const { id, requester, requestedAt, kind, plan, message } = operations;
  const matchingOperations = and(
    sequence ? lt(operations.sequence, Number(sequence)) : undefined,
    matching(query, requester, requestedAt, sql`concat_ws(' ', 'operation/' || ${kind}, ${id}, ${plan}, ${message})`),
  );
  const entries = await entriesOf(db, subject, matchingEntries(query, entryId), size + 1);
  const begun = await unrequestedOperationsOf(db, subject, matchingOperations, size + 1);
  const told = await operationEntries(db, begun);

  const merged: { entry: Omit<AuditEntry, "operations">; operationIds: string[]; key: string }[] = [];
  while (merged.length <= size && entries.length + begun.length > 0) {
    const isEntryNext = !begun[0] || (entries[0] !== undefined && entries[0].at > begun[0].requestedAt);
    if (isEntryNext) {
      const { operationIds, ...entry } = entries.shift() as (typeof entries)[number];
      entryId = String(entry.id);
      merged.push({ entry: entryMessage(entry), operationIds, key: `${entryId}/${sequence}` });
    } else {
      const operation = begun.shift() as OperationRecord;
      sequence = String(operation.sequence);
      const entry = told.get(operation.id) as AuditEntry;
      merged.push({ entry, operationIds: [operation.id], key: `${entryId}/${sequence}` });
    }
  }
  const { page, nextPageToken } = pageOf(merged, size, ({ key }) => key);
  const shown = await findOperations(db, { ids: page.flatMap(({ operationIds }) => operationIds) });
  const byId = new Map((await operationMessages(db, shown)).map((operation) => [operation.id, operation]));
  return {
    entries: page.map(({ entry, operationIds }) => ({
      ...entry,
      operations: operationIds.flatMap((one) => byId.get(one) ?? []),
    })),
    nextPageToken,
  };
}

export function auditHandlers({ db }: ApiContext): RpcHandlers<typeof AuditServiceService> {
  return {
    async listAuditEntries(query) {
      const { switch: name, rackId } = query;
      if (name && rackId) throw invalid("rack_id", "cannot be given together with switch");
      if (name) return listAbout(db, query, await switchSubject(db, name));
      return rackId ? listAbout(db, query, await rackSubject(db, rackId)) : listAll(db, query);
    },
  };
}
