// Logging in with a name and a password from the file of logins.
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { z } from "zod";
import { checkPassword, findLogin, foldName, MAX_PASSWORD_LENGTH, readLogins } from "./logins.ts";
import { Refusal } from "./refusal.ts";
import type { Sessions } from "./sessions/sessions.ts";
import { stampOf } from "./sessions/standing.ts";

const ATTEMPTS_A_MINUTE = 10;
/** Hashing shares Node's four worker threads with the reading of files, so only a few logins are checked at once. */
const MAX_CHECKS_AT_ONCE = 3;

const attempt = z.object({ name: z.string().max(256), password: z.string().max(MAX_PASSWORD_LENGTH) });

interface Needs {
  sessions: Sessions;
  loginsFile: string;
  lifeMs: number;
  log: Logger;
}

export function addPasswordLogin(server: FastifyInstance, { sessions, loginsFile, lifeMs, log }: Needs): void {
  const rateLimit = {
    max: ATTEMPTS_A_MINUTE,
    timeWindow: 60_000,
    hook: "preHandler" as const,
    keyGenerator: ({ ip, body }: FastifyRequest) => `${ip} ${foldName(attempt.safeParse(body).data?.name ?? "")}`,
    errorResponseBuilder: () => new Refusal(429, "Too many attempts. Try again in a minute."),
  };
  let checking = 0;
  server.post("/api/login", { bodyLimit: 8192, config: { rateLimit } }, async (request, reply) => {
    const { data: given } = attempt.safeParse(request.body);
    if (!given) throw new Refusal(400, "Give a name and a password.");
    const file = await readLogins(loginsFile);
    const login = findLogin(file, given.name);
    if (checking >= MAX_CHECKS_AT_ONCE) throw new Refusal(429, "Too many people are logging in. Try again.");
    checking++;
    const isRight = await checkPassword(login, given.password).finally(() => checking--);
    // An unknown name is not logged, because it may be a password that was typed in the wrong field.
    const entry = { audit: true, requester: login?.name, from: request.ip };
    try {
      if (!login || !isRight) throw new Refusal(403, "The name or the password is wrong.");
      const answer = await sessions.begin(
        reply,
        file,
        login,
        { kind: "password", stamp: stampOf(file, login) },
        lifeMs,
      );
      log.info(entry, "logged in");
      return answer;
    } catch (error) {
      log.info(entry, "refused a login");
      throw error;
    }
  });
}
