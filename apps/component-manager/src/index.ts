import { type Devices, type Hardware, REQUEST_ID_DAYS, startApi } from "@signalbox/api";
import { serveRequests, type Vault, vaultClient } from "@signalbox/bus";
import { ComponentServiceService } from "@signalbox/proto/internal";
import { type ServiceContext, type ServiceMain, startPruning } from "@signalbox/service";
import { type Database, openReserve } from "@signalbox/store";
import { abandon } from "./abandon.ts";
import { startPublishingAttention } from "./attention.ts";
import { logBackendCheck } from "./backends/check.ts";
import { createBackend } from "./backends/index.ts";
import { emergencyPowerOff } from "./direct/emergency.ts";
import { startDirectOperations } from "./direct/operations.ts";
import { watchForFailover } from "./failover.ts";
import { startLeakPowerOffs } from "./health/leak/responder.ts";
import { startPortMonitor } from "./health/ports/monitor.ts";
import { startHoldTimers } from "./hold-timers.ts";
import { identify } from "./identity/identify.ts";
import { callHandlers } from "./jobs/call-handlers.ts";
import { startJobs } from "./jobs/jobs.ts";
import { readingHandlers } from "./jobs/reading-handlers.ts";
import { createDiagnostics } from "./support/diagnostics.ts";

async function startDevices(context: ServiceContext, vault: Vault, reserve: Database): Promise<Devices | undefined> {
  const backend = createBackend(context.settings);
  if (!backend) return undefined;
  await logBackendCheck(context.settings, context.log);
  const jobs = await startJobs(context, backend, vault);
  const handlers = { ...callHandlers(jobs, vault), ...readingHandlers(jobs, context.log) };
  context.onStop(await serveRequests(context.bus, ComponentServiceService, handlers));
  const direct = startDirectOperations(context, jobs, vault, emergencyPowerOff(context, backend, reserve));
  if (!context.settings.listen_only) {
    startLeakPowerOffs(context, backend, direct);
    startPortMonitor(context);
  }
  context.onStop(jobs.stopSending);
  const diagnostics = createDiagnostics(context, vault, jobs.reader);
  return {
    backend,
    direct,
    diagnostics,
    survey: jobs.inService.survey,
    identify: (switchIds) => identify(jobs, switchIds),
  };
}

export const main: ServiceMain = async (context) => {
  await watchForFailover(context);
  const { retention, access } = context.settings.signalbox;
  startPruning(context, {
    switchHistory: retention.history_days,
    rackHistory: retention.history_days,
    healthHistory: retention.history_days,
    removedSwitches: Math.max(retention.history_days, retention.operation_days, access.audit_retention_days),
    attention: retention.history_days,
    driftRepairs: retention.drift_days,
    operations: retention.operation_days,
    requests: REQUEST_ID_DAYS,
    rollouts: retention.operation_days,
    manifests: retention.operation_days,
    calls: retention.ledger_days,
    audit: access.audit_retention_days,
  });
  startPublishingAttention(context);
  startHoldTimers(context);
  const vault = vaultClient(context.bus);
  const reserve = openReserve(context.db, context.log);
  context.onStop(() => reserve.$client.end());
  const hardware: Hardware = {
    devices: await startDevices(context, vault, reserve),
    reserve,
    abandon: (request) => abandon(context.db, vault, request),
  };
  await startApi({ ...context, vault, hardware });
};
