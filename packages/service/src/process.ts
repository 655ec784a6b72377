// A service as a process of its own: telemetry, probes and signals around whatever starts it.
import type { AddressInfo } from "node:net";
import { logCertificates } from "@signalbox/certificates";
import { errorMessage } from "@signalbox/model";
import { type Gauge, gauge, reportGauges } from "@signalbox/telemetry";
import { type FastifyInstance, fastify } from "fastify";
import { createLogger } from "./log.ts";
import type { RunningService } from "./service.ts";
import { formatAddress, type Settings } from "./settings/index.ts";
import { startTelemetry, type Telemetry } from "./telemetry.ts";

/** What a service that was started with an IPC channel sends over it, once it is serving. */
export interface ServingMessage {
  addresses: Record<string, string>;
}

function probeServer(telemetry: Telemetry, serving: () => RunningService | undefined): FastifyInstance {
  const server = fastify({ forceCloseConnections: true });
  server.get("/healthz", () => "ok\n");
  server.get("/readyz", async (_request, reply) => {
    try {
      const service = serving();
      if (!service) throw new Error("starting or stopping");
      await service.checkReady();
      return "ok\n";
    } catch (error) {
      return reply.code(503).send(`${errorMessage(error)}\n`);
    }
  });
  server.get("/metrics", (request, reply) => {
    reply.hijack();
    telemetry.serveMetrics(request.raw, reply.raw);
  });
  return server;
}

async function processGauges(component: string, service: RunningService | undefined): Promise<Gauge[]> {
  const isReady = await service?.checkReady().then(
    () => 1,
    () => 0,
  );
  return [
    gauge("signalbox_ready", "1 while this replica is serving and reaches PostgreSQL and NATS", [
      [isReady ?? 0, { component }],
    ]),
    gauge("signalbox_resident_memory_bytes", "This replica's memory", [[process.memoryUsage.rss(), { component }]]),
  ];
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
  let serving: RunningService | undefined;
  const probes = probeServer(telemetry, () => serving);
  reportGauges(() => processGauges(name, serving));
  try {
    await probes.listen(settings.metrics_endpoint ?? { host: "127.0.0.1", port: 0 });
    const { address: host, port } = probes.server.address() as AddressInfo;
    const service = await start();
    const addresses = { ...service.addresses, metrics: formatAddress({ host, port }) };
    serving = service;
    log.info({ addresses }, "serving");
    if (process.connected) process.send?.({ addresses } satisfies ServingMessage);

    await stopRequested;
    serving = undefined;
    log.info("stopping");
    await service.stop();
  } finally {
    await probes.close();
    await telemetry.stop();
  }
}
