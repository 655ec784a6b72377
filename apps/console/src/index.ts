// The console has no database and no bus. It serves the page, and is a client of the API.
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fastifyCookie } from "@fastify/cookie";
import { fastifyRateLimit } from "@fastify/rate-limit";
import { fastifyStatic } from "@fastify/static";
import { reportLoaded, watchTls } from "@signalbox/certificates";
import { createLogger, type RunningService } from "@signalbox/service";
import { formatAddress, required, type Settings } from "@signalbox/service/settings";
import { type FastifyError, fastify } from "fastify";
import { addCalls } from "./calls.ts";
import { openClients } from "./clients.ts";
import { addGuards } from "./guards.ts";
import { addLive } from "./live.ts";
import { readLogins, requireLogins } from "./logins.ts";
import { addPasswordLogin } from "./password-login.ts";
import { EndedSessions } from "./sessions/ended.ts";
import { addSessions } from "./sessions/sessions.ts";
import { addProviderLogin } from "./sso/login.ts";
import { CALLBACK_PATH, openProvider } from "./sso/provider.ts";

/** Where scripts/bundle.ts puts the page, seen from the bundle. */
const PAGE = join(import.meta.dirname, "../console");
const VIEWS = ["/", "/switches", "/switch", "/rack", "/rollouts", "/rollout", "/operations", CALLBACK_PATH];

export async function startConsole(settings: Settings): Promise<RunningService> {
  const {
    listen = { host: "127.0.0.1", port: 8080 },
    tls,
    logins_file,
    session_time,
    oidc,
  } = settings.signalbox.console;
  const log = createLogger("console", settings.signalbox.log_level);
  const loginsFile = required(logins_file, "signalbox.console.logins_file");
  // Without local logins the file is still needed, for the key that signs the sessions of single sign-on.
  const checkLogins = async (): Promise<void> => void (await (oidc ? requireLogins : readLogins)(loginsFile));
  await checkLogins();

  await using steps = new AsyncDisposableStack();
  const clients = steps.use(openClients(settings));
  const ends = steps.use(new EndedSessions(clients.as, log));
  const identity = tls && steps.use(watchTls("console", { cert: tls.cert_file, key: tls.key_file }));
  const https = identity ? { ...identity.pem } : null;
  // A page's stream never ends by itself. The page opens it again, on another replica if there is one.
  const server = steps.use(fastify({ https, forceCloseConnections: true, requestTimeout: 120_000 }));
  identity?.onChange(() => server.server.setSecureContext({ ...identity.pem }));
  server.setErrorHandler(({ statusCode, message, stack }: FastifyError, _request, reply) => {
    if (!statusCode) log.error({ message, stack }, "a request failed");
    return reply.code(statusCode ?? 500).send({ message: statusCode ? message : "The console failed. See its log." });
  });
  await addGuards(server);
  await server.register(fastifyCookie);
  await server.register(fastifyRateLimit, { global: false });
  await server.register(fastifyStatic, { root: PAGE, prefix: "/assets/", index: false });

  const sessions = addSessions(server, { loginsFile, oidc, ends, log });
  addPasswordLogin(server, { sessions, loginsFile, lifeMs: session_time, log });
  if (oidc) addProviderLogin(server, { sessions, loginsFile, oidc, provider: steps.use(openProvider(oidc)), log });
  addCalls(server, sessions, clients.as);
  addLive(server, sessions, ends, () => clients.as({ name: "console", role: "viewer" }));
  for (const path of VIEWS) server.get(path, (_request, reply) => reply.sendFile("index.html"));

  await server.listen(listen);
  const asConsole = { name: "console", role: "operator" } as const;
  steps.use(
    reportLoaded(
      (replica, certificates) => clients.as(asConsole).certificates.reportCertificates({ replica, certificates }),
      log,
    ),
  );
  const { address: host, port } = server.server.address() as AddressInfo;
  const running = steps.move();
  return {
    addresses: { console: formatAddress({ host, port }) },
    // Ready without the API too: the page then says that its data is stale, which is better than no page.
    checkReady: checkLogins,
    stop: () => running.disposeAsync(),
  };
}
