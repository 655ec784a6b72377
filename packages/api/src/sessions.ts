// The console's sessions that were ended before their time. The API only keeps the list, and the console enforces it.
import type { SessionServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { MAX_DURATION_MS } from "@signalbox/service/settings";
import type { Queryable } from "@signalbox/store";
import { endedSessions } from "@signalbox/store/audit";
import { lt, sql } from "drizzle-orm";
import { denied } from "./access/caller.ts";
import { callerOf } from "./access/guard.ts";
import type { ApiContext } from "./context.ts";
import { readPlain, readText, readTime, readUuid } from "./fields.ts";
import { invalid } from "./refusals.ts";

const MAX_NAME_BYTES = 1024;

/** Resolves to the time of the end. */
async function record(db: Queryable, row: typeof endedSessions.$inferInsert): Promise<Date | undefined> {
  // The extra day allows for a console whose clock is behind.
  await db.delete(endedSessions).where(lt(endedSessions.expiresAt, sql`now() - interval '1 day'`));
  const [saved] = await db
    .insert(endedSessions)
    .values(row)
    .onConflictDoUpdate({
      target: [endedSessions.name, endedSessions.sessionId],
      set: { endedAt: sql`now()`, expiresAt: row.expiresAt },
    })
    .returning();
  return saved?.endedAt;
}

export function sessionHandlers({ db, settings }: ApiContext): RpcHandlers<typeof SessionServiceService> {
  const { name, sessionId, endedAt } = endedSessions;
  return {
    async endSession(request, call) {
      const caller = callerOf(call);
      if (settings.listen_mode === "tls" && !caller.via)
        throw denied(`only a proxy may report a logout, and ${caller.name} is not under [signalbox.access.proxies]`);
      const id = readUuid("session_id", request.sessionId);
      const expiresAt = readTime("expires_at", request.expiresAt);
      if (!expiresAt) throw invalid("expires_at", "is required");
      await record(db, { name: caller.name, sessionId: id, expiresAt });
      return {};
    },

    async endSessionsOf(request) {
      const person = readPlain("name", readText("name", request.name.trim(), MAX_NAME_BYTES));
      if (!person) throw invalid("name", "is required");
      // The API does not know the console's `session_time`, but no setting can be longer than this.
      const expiresAt = new Date(Date.now() + MAX_DURATION_MS);
      return { endedAt: await record(db, { name: person, sessionId: "", expiresAt }) };
    },

    async listEndedSessions({ knownVersion }) {
      // The version is read before the rows, so a write between the two is only sent twice, and never missed.
      const [{ version, now } = { version: "" }] = await db
        .select({
          version: sql<string>`concat(count(*), '/', sum(extract(epoch from ${endedAt})))`,
          now: sql`now()`.mapWith(endedAt),
        })
        .from(endedSessions);
      const ended = version === knownVersion ? [] : await db.select({ name, sessionId, endedAt }).from(endedSessions);
      // The console reads the site in its own name, so the API alone could not keep these people from watching it.
      const shutOut = settings.listen_mode === "tls" ? Object.keys(settings.signalbox.access.denied) : [];
      return { version, now, ended, shutOut };
    },
  };
}
