// The site as server-sent events: all of it, and then what changes.
import { finished, pipeline, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { constants, createGzip } from "node:zlib";
import type { Client } from "@signalbox/client";
import { Tally } from "@signalbox/model";
import type { FastifyInstance } from "fastify";
import type { LiveUpdate } from "./contract.ts";
import { Mirror } from "./mirror.ts";
import { Refusal } from "./refusal.ts";
import type { EndedSessions } from "./sessions/ended.ts";
import type { Sessions } from "./sessions/sessions.ts";

const GATHER_MS = 250;
/** The page takes a longer silence for a lost connection. */
const HEARTBEAT_MS = 2000;
/** The site is followed for this long after the last page has gone. */
const LINGER_MS = 10 * 60_000;
const MAX_PAGES = { person: 64, all: 1024 };

async function* events(mirror: Mirror, ends: EndedSessions, isAllowed: () => Promise<boolean>): AsyncGenerator<string> {
  const { switches, missing, racks } = mirror;
  let seen: number[] | undefined;
  for (let sentAt = 0; ; await sleep(GATHER_MS)) {
    const revisions = (): number[] => [switches.revision, missing.revision, racks.revision];
    const hasNews = mirror.isWhole && String(seen) !== String(revisions());
    if (!hasNews && Date.now() - sentAt < HEARTBEAT_MS) continue;
    if (!(await isAllowed())) return;
    const update: LiveUpdate = {
      site: ends.isKnown ? mirror.site : undefined,
      problem: mirror.problem,
      now: Date.now(),
    };
    if (hasNews) {
      const [found, absent] = [switches.since(seen?.[0] ?? 0), missing.since(seen?.[1] ?? 0)];
      update.changes = {
        whole: !seen,
        switches: { rows: [...found.rows, ...absent.rows], removed: [...found.removed, ...absent.removed] },
        racks: racks.since(seen?.[2] ?? 0),
      };
      seen = revisions();
    }
    yield `data: ${JSON.stringify(update)}\n\n`;
    sentAt = Date.now();
  }
}

export function addLive(server: FastifyInstance, sessions: Sessions, ends: EndedSessions, api: () => Client): void {
  let mirror: Mirror | undefined;
  let readers = 0;
  const pages = new Tally();
  const forget = (): void => {
    mirror?.[Symbol.dispose]();
    mirror = undefined;
  };
  const idle = setTimeout(() => readers === 0 && forget(), LINGER_MS).unref();
  server.addHook("onClose", async () => forget());

  server.get("/api/live", { exposeHeadRoute: false }, async (request, reply) => {
    if (await sessions.find(reply)) await ends.tryRefresh();
    const { name } = await sessions.require(reply);
    const shares = [
      { key: `of ${name}`, most: MAX_PAGES.person, whose: "one person" },
      { key: "all", most: MAX_PAGES.all, whose: "the console" },
    ];
    const full = pages.full(shares);
    if (full) throw new Refusal(429, `Too many pages are open. The limit for ${full.whose} is ${full.most}.`);
    finished(reply.raw, pages.take(shares));
    mirror ??= new Mirror(api, () => ends.refresh());
    readers++;
    const isAllowed = async (): Promise<boolean> => (await sessions.find(reply)) !== undefined;
    const text = Readable.from(events(mirror, ends, isAllowed), { objectMode: false }).on("close", () => {
      readers--;
      idle.refresh();
    });
    // A proxy such as nginx would hold the events back in its buffer unless it is told not to.
    reply.headers({ "content-type": "text/event-stream", "x-accel-buffering": "no" });
    if (!request.headers["accept-encoding"]?.includes("gzip")) return text;
    reply.header("content-encoding", "gzip");
    return pipeline(text, createGzip({ flush: constants.Z_SYNC_FLUSH }), () => {});
  });
}
