// What a person may send to the API through the console. The console parses it first, so it needs limits of its own.
import { finished } from "node:stream";
import { includesRole, Tally, whyJsonTooLarge } from "@signalbox/model";
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteShorthandOptionsWithHandler } from "fastify";
import { Refusal } from "./refusal.ts";
import type { Sessions } from "./sessions/sessions.ts";

const MIB = 2 ** 20;
/** 100,000 switch ids take 6 MiB, and a manifest of 16 MiB grows when it is escaped as JSON. */
const MAX_BYTES = { lists: 8 * MIB, manifest: 40 * MIB };
const JSON_LIMITS = { depth: 32, values: 200_000 };
const LARGE_BYTES = 64 * 1024;
/** Each role has its own allowance, so viewers cannot keep an operator out. */
const LARGE_AT_ONCE = { person: 2, role: 4 };

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<unknown>;

/** Returns the function that gives a route's options. */
export function limitBodies(
  server: FastifyInstance,
  sessions: Sessions,
): (takesManifest: boolean, handler: Handler) => RouteShorthandOptionsWithHandler {
  const parseJson = server.getDefaultJsonParser("error", "error");
  server.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, text, done) => {
    const excess = whyJsonTooLarge(text, JSON_LIMITS);
    if (excess) done(new Refusal(413, `The request ${excess}.`));
    else parseJson(request, text, done);
  });

  const large = new Tally();
  const answers = new WeakMap<FastifyRequest, Promise<unknown>>();
  return (takesManifest, handler) => ({
    bodyLimit: takesManifest ? MAX_BYTES.manifest : MAX_BYTES.lists,
    // This comes before the body is read, so that only people who are logged in can send a large one.
    async onRequest(request, reply): Promise<void> {
      const { name, role } = await sessions.require(reply);
      const most = takesManifest && includesRole(role, "operator") ? MAX_BYTES.manifest : MAX_BYTES.lists;
      // A body of unstated length counts as a large one, and is cut off at `bodyLimit`.
      const stated = Number(request.headers["content-length"]);
      if (stated > most) throw new Refusal(413, `The request is larger than ${most / MIB} MiB.`);
      if (stated <= LARGE_BYTES) return;
      const shares = [
        { key: `of ${name}`, most: LARGE_AT_ONCE.person, whose: "one person" },
        { key: role, most: LARGE_AT_ONCE.role, whose: "one role" },
      ];
      const full = large.full(shares);
      if (full) throw new Refusal(429, `Too many large requests at once. The limit for ${full.whose} is ${full.most}.`);
      const giveBack = large.take(shares);
      // A browser that hangs up does not end the call to the API, which still holds the request.
      finished(reply.raw, () => Promise.allSettled([answers.get(request)]).then(giveBack));
    },
    handler(request, reply): Promise<unknown> {
      const answer = handler(request, reply);
      answers.set(request, answer);
      return answer;
    },
  });
}
