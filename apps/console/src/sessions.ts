// A session is a signed cookie, so it outlives a restart and works on every replica. The signature covers the login's
// hash: a new password, or the login's removal, ends its sessions at once.
import { createHash } from "node:crypto";
import { sign, unsign } from "@fastify/cookie";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { z } from "zod";
import type { Person } from "./contract.ts";
import {
  checkPassword,
  findLogin,
  foldName,
  type Login,
  type Logins,
  MAX_PASSWORD_LENGTH,
  readLogins,
} from "./logins.ts";
import { Refusal } from "./refusal.ts";

const ATTEMPTS_A_MINUTE = 10;
/** Hashing shares Node's four worker threads with the reading of files, so only a few logins are checked at once. */
const MAX_CHECKS_AT_ONCE = 3;

const attempt = z.object({ name: z.string().max(256), password: z.string().max(MAX_PASSWORD_LENGTH) });

export interface Sessions {
  find(request: FastifyRequest): Promise<Person | undefined>;
  require(request: FastifyRequest): Promise<Person>;
}

/** Cookies ignore ports, so sites on one host need different names. */
function cookieName({ session_key }: Logins): string {
  return `signalbox-${createHash("sha256").update(session_key).digest("hex").slice(0, 8)}`;
}

const secretOf = ({ session_key }: Logins, { scrypt }: Login): string => `${session_key}.${scrypt}`;
const personOf = ({ name, role }: Login): Person => ({ name, role });

export function addSessions(server: FastifyInstance, loginsFile: string, lifeMs: number, log: Logger): Sessions {
  const sessions: Sessions = {
    async find(request) {
      const file = await readLogins(loginsFile);
      const cookie = request.cookies[cookieName(file)] ?? "";
      const [name = "", endsAt] = cookie.split(":");
      const login = findLogin(file, name);
      const isValid = login && Number(endsAt) > Date.now() && unsign(cookie, secretOf(file, login)).valid;
      return isValid ? personOf(login) : undefined;
    },
    async require(request) {
      const person = await sessions.find(request);
      if (!person) throw new Refusal(401, "Your session has ended. Log in again.");
      return person;
    },
  };

  server.get("/api/session", async (request) => ({
    person: await sessions.find(request),
    hasLogins: (await readLogins(loginsFile)).logins.length > 0,
  }));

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
    log.info({ audit: true, requester: login?.name, from: request.ip }, isRight ? "logged in" : "refused a login");
    if (!login || !isRight) throw new Refusal(403, "The name or the password is wrong.");

    reply.setCookie(cookieName(file), sign(`${login.name}:${Date.now() + lifeMs}:`, secretOf(file, login)), {
      path: "/",
      httpOnly: true,
      sameSite: "strict",
      // The origin says whether the browser uses TLS, even behind a proxy that ends it.
      secure: request.headers.origin?.startsWith("https:") ?? request.protocol === "https",
      maxAge: Math.ceil(lifeMs / 1000),
    });
    return { person: personOf(login) };
  });

  server.post("/api/logout", async (_request, reply) => {
    reply.clearCookie(cookieName(await readLogins(loginsFile)), { path: "/" });
    return {};
  });
  return sessions;
}
