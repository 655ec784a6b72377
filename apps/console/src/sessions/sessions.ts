// A session is a signed cookie, so it outlives a restart and works on every replica. The API keeps a list of those that
// were ended early. A list of the live ones would have been simpler, but then nobody could log in to see an outage.
import { randomUUID } from "node:crypto";
import { rpcFailure } from "@signalbox/client";
import { errorMessage } from "@signalbox/model";
import type { OidcSettings } from "@signalbox/service/settings";
import type { FastifyInstance, FastifyReply } from "fastify";
import type { Logger } from "pino";
import type { Person, SessionState } from "../contract.ts";
import { type Logins, readLogins } from "../logins.ts";
import { Refusal } from "../refusal.ts";
import { cookiesOf } from "./cookies.ts";
import type { EndedSessions, Logout } from "./ended.ts";
import { ENDINGS, type Ending, type Grant, type Session, whyEnded } from "./standing.ts";

/** The cookie outlasts its session by this, so that the login page can say that it has run out. */
const AFTERLIFE_MS = 7 * 86_400_000;

const sessionCookie = cookiesOf<Session>("session");
/** Logouts that the API has not recorded. The browser hands them in again, in case the replica has restarted. */
const logoutCookies = cookiesOf<Logout>("logout");

export interface Sessions {
  /** Goes by the list of ended sessions as it was last read. */
  find(reply: FastifyReply): Promise<Person | undefined>;
  /** The same, but refuses. */
  require(reply: FastifyReply): Promise<Person>;
  /** Reads the list first, and refuses if it cannot. */
  confirm(reply: FastifyReply): Promise<Person>;
  begin(reply: FastifyReply, file: Logins, person: Person, grant: Grant, lifeMs: number): Promise<{ person: Person }>;
}

interface Needs {
  loginsFile: string;
  oidc: OidcSettings | undefined;
  ends: EndedSessions;
  log: Logger;
}

const personOf = ({ name, role }: Person): Person => ({ name, role });

export function addSessions(server: FastifyInstance, { loginsFile, oidc, ends, log }: Needs): Sessions {
  function standing(reply: FastifyReply, file: Logins): { person?: Person; ending?: Ending } {
    const [cookie] = sessionCookie.read(reply, file);
    if (!cookie?.value) return { ending: cookie && "unrecognised" };
    const ending = whyEnded(cookie.value, { file, oidc, ends, now: Date.now() });
    return ending ? { ending } : { person: personOf(cookie.value) };
  }

  const sessions: Sessions = {
    find: async (reply) => standing(reply, await readLogins(loginsFile)).person,
    async require(reply) {
      const { person, ending } = standing(reply, await readLogins(loginsFile));
      if (!person) throw new Refusal(401, ending ? ENDINGS[ending] : "You are not logged in.");
      return person;
    },
    async confirm(reply) {
      await ends.refresh().catch((error: unknown) => {
        const cause = rpcFailure(error)?.message ?? errorMessage(error);
        throw new Refusal(502, `The request was not sent, because the API cannot check your session: ${cause}`);
      });
      return sessions.require(reply);
    },
    async begin(reply, file, person, grant, lifeMs) {
      const beganAt = (await ends.tryRefresh()) ?? Date.now();
      if (ends.shutOut.includes(person.name)) throw new Refusal(403, `${person.name} has been shut out of this site.`);
      const session = { ...personOf(person), id: randomUUID(), grant, beganAt, expiresAt: Date.now() + lifeMs };
      sessionCookie.set(reply, file, "", session, lifeMs + AFTERLIFE_MS);
      return { person: personOf(person) };
    },
  };

  /** Resolves to why one of this browser's logouts is still not recorded. */
  async function handInLogouts(reply: FastifyReply, file: Logins): Promise<string | undefined> {
    const problems = logoutCookies.read(reply, file).map(async ({ id, value }) => {
      const problem = value && (await ends.logOut(value));
      if (value && !problem) logoutCookies.clear(reply, file, id);
      return problem;
    });
    return (await Promise.all(problems)).find(Boolean);
  }

  server.get("/api/session", async (_request, reply): Promise<SessionState> => {
    const file = await readLogins(loginsFile);
    const unrecordedLogout = await handInLogouts(reply, file);
    if (standing(reply, file).person) await ends.tryRefresh();
    const { person, ending } = standing(reply, file);
    return {
      person,
      ended: ending && ENDINGS[ending],
      unrecordedLogout,
      hasLogins: file.logins.length > 0,
      provider: oidc && new URL(oidc.issuer).host,
    };
  });

  server.post("/api/logout", async (_request, reply): Promise<Pick<SessionState, "unrecordedLogout">> => {
    const file = await readLogins(loginsFile);
    const session = sessionCookie.read(reply, file)[0]?.value;
    sessionCookie.clear(reply, file, "");
    if (!session) return {};
    const { id, name, expiresAt } = session;
    const logout = { id, name, expiresAt };
    const unrecordedLogout = await ends.logOut(logout);
    log.info({ audit: true, requester: name, from: reply.request.ip }, "logged out");
    if (unrecordedLogout) logoutCookies.set(reply, file, `-${id}`, logout, expiresAt - Date.now());
    return { unrecordedLogout };
  });
  return sessions;
}
