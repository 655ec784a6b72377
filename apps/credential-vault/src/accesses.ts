// The record of who read or changed which path. A large site reads millions of logins a day, so a caller's reads of
// a path share a row for each day. Every change and every refusal has a row of its own.
import { createBatcher } from "@signalbox/batch";
import { foreignText } from "@signalbox/model";
import type { Access, ListAccessesRequest } from "@signalbox/proto/internal";
import type { Database } from "@signalbox/store";
import { accesses } from "@signalbox/store/vault";
import { and, desc, lt, sql } from "drizzle-orm";

const MAX_PAGE = 500;
const MAX_CALLER_LENGTH = 64;

type Action = typeof accesses.$inferSelect.action;

export interface AccessRecord {
  /** Resolves once the entries are committed. */
  add(caller: string, action: Action, paths: string[]): Promise<void>;
  list(request: ListAccessesRequest): Promise<Access[]>;
}

export function accessRecord(db: Database): AccessRecord {
  const insert = createBatcher<{ caller: string; action: Action; path: string }[], void>({
    maxSize: 50,
    async run(requests) {
      // Sorted, so that replicas lock shared rows in the same order.
      await db.execute(sql`
        insert into ${accesses} as known (path, caller, action, read_day, count)
        select path, caller, action, case when action = 'read' then date_trunc('day', now(), 'UTC') end, count(*)
        from json_to_recordset(${JSON.stringify(requests.flat())}) as entry (path text, caller text, action text)
        group by path, caller, action
        order by path, caller, action
        on conflict (path, caller, read_day) do update set count = known.count + excluded.count, last_at = now()`);
      return requests.map(() => undefined);
    },
  });

  return {
    async add(name, action, paths) {
      // Where services share a login, nobody vouches for the name.
      const caller = foreignText(name.slice(0, MAX_CALLER_LENGTH));
      if (paths.length > 0) await insert(paths.map((path) => ({ caller, action, path })));
    },
    list: ({ pathPrefix, beforeId, limit }) =>
      db
        .select()
        .from(accesses)
        .where(and(sql`starts_with(${accesses.path}, ${pathPrefix})`, beforeId ? lt(accesses.id, beforeId) : undefined))
        .orderBy(desc(accesses.id))
        .limit(Math.min(limit || MAX_PAGE, MAX_PAGE)),
  };
}
