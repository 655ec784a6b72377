// A service as a process of its own: telemetry, probes and signals around whatever starts it.
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { logCertificates } from "@signalbox/certificates";
import { describeOutage, errorMessage, Outage } from "@signalbox/model";
import { type Gauge, gauge, reportGauges, stalledLoops } from "@signalbox/telemetry";
import { type FastifyInstance, fastify } from "fastify";
import { createLogger } from "./log.ts";
import type { RunningService } from "./service.ts";
import { formatAddress, type Settings } from "./settings/index.ts";
import { startTelemetry, type Telemetry } from "./telemetry.ts";

/** What a service that was started with an IPC channel sends over it, once it is serving. */
export interface ServingMessage {
  addresses: Record<string, string>;
}

const RETRY_START_MS = 2_000;
const NOT_SERVING = "starting or stopping";

/** The service while it serves, and otherwise why it does not. */
type State = RunningService | string;

/** Why work does not pass through this replica, if it does not. */
async function whyNotReady(state: State): Promise<string | undefined> {
  if (typeof state === "string") return state;
  try {
    await state.checkReady();
  } catch (error) {
    return error instanceof Outage ? `${error.code}: ${describeOutage(error.code)}` : errorMessage(error);
  }
  const stalled = stalledLoops();
  return stalled.length > 0 ? `stalled: no progress in ${stalled.join(", ")}; the log has the cause` : undefined;
}

function probeServer(telemetry: Telemetry, state: () => State): FastifyInstance {
  const server = fastify({ forceCloseConnections: true });
  const probe = (path: string, whyNot: (now: State) => Promise<string | undefined> | string | undefined): unknown =>
    server.get(path, async (_request, reply) => {
      const cause = await whyNot(state());
      return reply.code(cause ? 503 : 200).send(`${cause ?? "ok"}\n`);
    });
  // No restart cures a server's outage, and the API is what explains one. So only the last of these looks at the servers.
  probe("/healthz", () => undefined);
  probe("/servingz", (now) => (typeof now === "string" ? now : undefined));
  probe("/readyz", whyNotReady);
  server.get("/metrics", (request, reply) => {
    reply.hijack();
    telemetry.serveMetrics(request.raw, reply.raw);
  });
  return server;
}

async function processGauges(component: string, state: State): Promise<Gauge[]> {
  const isReady = (await whyNotReady(state)) === undefined;
  return [
    gauge("signalbox_ready", "1 while this replica is serving and its work passes", [[Number(isReady), { component }]]),
    gauge("signalbox_resident_memory_bytes", "This replica's memory", [[process.memoryUsage.rss(), { component }]]),
  ];
}

/** Tries again for as long as a server is out. Gives undefined if a stop is requested first. */
async function startWhenPossible(
  start: () => Promise<RunningService>,
  stopRequested: Promise<unknown>,
  onOutage: (outage: Outage) => void,
): Promise<RunningService | undefined> {
  const stopped = stopRequested.then(() => true);
  do {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      onOutage(error);
    }
  } while (!(await Promise.race([stopped, sleep(RETRY_START_MS, false)])));
  return undefined;
}

/** Serves until SIGTERM or SIGINT, or until the parent that holds its IPC channel is gone; then drains and returns. */
export async function runService(
  name: string,
  settings: Settings,
  start: () => Promise<RunningService>,
): Promise<void> {
  const stopRequested = new Promise((resolve) => {
    for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, resolve);
  });
  const log = createLogger(name, settings.signalbox.log_level);
  logCertificates(log);
  const telemetry = startTelemetry(name, log);
  let state: State = NOT_SERVING;
  const probes = probeServer(telemetry, () => state);
  reportGauges(() => processGauges(name, state));
  try {
    await probes.listen(settings.metrics_endpoint ?? { host: "127.0.0.1", port: 0 });
    const { address: host, port } = probes.server.address() as AddressInfo;
    const service = await startWhenPossible(start, stopRequested, (outage) => {
      if (!settings.signalbox.wait_for_servers) throw outage;
      state = `${outage.code}: ${describeOutage(outage.code)}`;
      log.warn({ err: outage }, "waiting for a server");
    });
    if (!service) return;
    const addresses = { ...service.addresses, metrics: formatAddress({ host, port }) };
    state = service;
    log.info({ addresses }, "serving");
    if (process.connected) process.send?.({ addresses } satisfies ServingMessage);

    await stopRequested;
    state = NOT_SERVING;
    log.info("stopping");
    await service.stop();
  } finally {
    await probes.close();
    await telemetry.stop();
  }
}
