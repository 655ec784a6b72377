// Logging in through the identity provider. The provider sends the browser back to the page, and the page hands the
// answer in. That request is the page's own, so it carries SameSite=Strict cookies and passes the same guards as any
// other. The server redirects nobody: the page itself remembers which view was asked for.
import type { OidcSettings } from "@signalbox/service/settings";
import type { FastifyInstance, FastifyReply } from "fastify";
import type { Logger } from "pino";
import { z } from "zod";
import { readLogins } from "../logins.ts";
import { Refusal } from "../refusal.ts";
import { cookiesOf } from "../sessions/cookies.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { personFrom } from "./claims.ts";
import type { Challenge, Provider } from "./provider.ts";

const ATTEMPT_MINUTES = 10;
/** The cookie outlasts its attempt, so that a late answer can be told from one that was never asked for. */
const KEEP_ATTEMPT_MS = 86_400_000;
/** Each tab has its own attempt. Abandoned ones must not pile up until the request's headers are too large. */
const MAX_ATTEMPTS_IN_A_BROWSER = 8;
/** Anybody can make the console call the provider, and a provider that hangs holds each call for a while. */
const MAX_STEPS_AT_ONCE = 32;

const attemptCookies = cookiesOf<Challenge & { expiresAt: number }>("sso", "/api/sso");
const callback = z.object({ query: z.string() });

interface Needs {
  sessions: Sessions;
  loginsFile: string;
  oidc: OidcSettings;
  provider: Provider;
  log: Logger;
}

export function addProviderLogin(server: FastifyInstance, { sessions, loginsFile, oidc, provider, log }: Needs): void {
  let running = 0;
  function addStep(path: string, step: (reply: FastifyReply) => Promise<object>): void {
    server.post(path, { bodyLimit: 16_384 }, async (request, reply) => {
      if (running >= MAX_STEPS_AT_ONCE) throw new Refusal(429, "Too many people are logging in. Try again.");
      running++;
      try {
        return await step(reply);
      } catch (error) {
        if (error instanceof Refusal)
          log.warn({ audit: true, from: request.ip, cause: error.message }, "refused a login");
        throw error;
      } finally {
        running--;
      }
    });
  }

  addStep("/api/sso/begin", async (reply) => {
    const { origin } = new URL(oidc.public_url);
    // The provider would send the browser back to an address that has none of this one's cookies.
    if ((reply.request.headers.origin ?? origin) !== origin)
      throw new Refusal(
        400,
        `Single sign-on works only at ${origin}, the console's public_url. Open the console there.`,
      );
    const { url, challenge } = await provider.begin();
    const file = await readLogins(loginsFile);
    const attempts = attemptCookies.read(reply, file).flatMap(({ id, value }) => (value ? id : []));
    for (const id of attempts.slice(0, 1 - MAX_ATTEMPTS_IN_A_BROWSER)) attemptCookies.clear(reply, file, id);
    const attempt = { ...challenge, expiresAt: Date.now() + ATTEMPT_MINUTES * 60_000 };
    attemptCookies.set(reply, file, `-${challenge.state.slice(0, 12)}`, attempt, KEEP_ATTEMPT_MS);
    return { url };
  });

  addStep("/api/sso/finish", async (reply) => {
    const { query } = callback.safeParse(reply.request.body).data ?? {};
    if (query === undefined) throw new Refusal(400, "Give the identity provider's answer.");
    const file = await readLogins(loginsFile);
    const state = new URLSearchParams(query).get("state");
    const { id = "", value: attempt } =
      attemptCookies.read(reply, file).find(({ value }) => value?.state === state) ?? {};
    if (!attempt)
      throw new Refusal(403, "This login was already used, or was not begun in this browser. Log in again.");
    attemptCookies.clear(reply, file, id);
    if (attempt.expiresAt <= Date.now())
      throw new Refusal(403, `This login has expired, because it took over ${ATTEMPT_MINUTES} minutes. Log in again.`);

    const claims = await provider.finish(query, attempt);
    const { group, ...person } = personFrom(claims, oidc);
    const grant = { kind: "provider", issuer: oidc.issuer, group } as const;
    const answer = await sessions.begin(reply, file, person, grant, oidc.session_time);
    const { name: requester, role } = person;
    log.info({ audit: true, requester, role, group, subject: claims.sub, from: reply.request.ip }, "logged in");
    return answer;
  });
}
