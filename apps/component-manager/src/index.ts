import { type Devices, type Hardware, startApi } from "@signalbox/api";
import { serveRequests, type Vault, vaultClient } from "@signalbox/bus";
import { ComponentServiceService, LockServiceService, RackCallServiceService } from "@signalbox/proto/internal";
import { type ServiceContext, type ServiceMain, startPruning } from "@signalbox/service";
import { createBackend } from "./backends/index.ts";
import { startDirectOperations } from "./direct/operations.ts";
import { startJobs } from "./jobs/jobs.ts";
import { describeHolder, findHolders, withdraw } from "./jobs/ledger.ts";
import { lockHandlers } from "./jobs/locks.ts";
import { rackCallHandlers } from "./jobs/rack-calls.ts";
import { switchCallHandlers } from "./jobs/switch-calls.ts";

async function startDevices(context: ServiceContext, vault: Vault): Promise<Devices | undefined> {
  const backend = createBackend(context.settings);
  if (!backend) return undefined;
  const jobs = startJobs(context, backend, vault);
  context.onStop(await serveRequests(context.bus, ComponentServiceService, switchCallHandlers(jobs)));
  context.onStop(await serveRequests(context.bus, RackCallServiceService, rackCallHandlers(jobs, vault)));
  return { backend, direct: startDirectOperations(context, jobs, vault) };
}

export const main: ServiceMain = async (context) => {
  const { retention, access } = context.settings.signalbox;
  startPruning(context, {
    switchHistory: retention.history_days,
    rackHistory: retention.history_days,
    operations: retention.operation_days,
    rollouts: retention.operation_days,
    manifests: retention.operation_days,
    calls: retention.ledger_days,
    audit: access.audit_retention_days,
  });
  const vault = vaultClient(context.bus);
  context.onStop(await serveRequests(context.bus, LockServiceService, lockHandlers(context.db)));
  const hardware: Hardware = {
    devices: await startDevices(context, vault),
    withdraw,
    async describeHolders(db, bmcMacs) {
      return new Map([...(await findHolders(db, bmcMacs))].map(([mac, holder]) => [mac, describeHolder(holder)]));
    },
  };
  await startApi({ ...context, vault, hardware });
};
