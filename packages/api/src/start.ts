import {
  AttentionServiceService,
  AuditServiceService,
  CertificateServiceService,
  ConfigServiceService,
  DependencyServiceService,
  DhcpServiceService,
  HealthServiceService,
  HoldServiceService,
  InventoryServiceService,
  MetadataServiceService,
  NvosLoginServiceService,
  OperationServiceService,
  PolicyServiceService,
  RackServiceService,
  RefreshServiceService,
  RetirementServiceService,
  RolloutServiceService,
  RotationServiceService,
  SessionServiceService,
  SupportServiceService,
  SwitchServiceService,
  VaultServiceService,
  VersionServiceService,
} from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import { repeat, type ServiceContext } from "@signalbox/service";
import { reportGauges } from "@signalbox/telemetry";
import { attentionHandlers } from "./attention.ts";
import { indexEarlierEntries } from "./audit/earlier-entries.ts";
import { auditHandlers } from "./audit/service.ts";
import { recordClients } from "./certificates/clients.ts";
import { certificateHandlers } from "./certificates/service.ts";
import { configHandlers } from "./config/service.ts";
import type { ApiContext } from "./context.ts";
import { dependencyCheck, dependencyHandlers } from "./dependencies.ts";
import { dhcpHandlers } from "./dhcp.ts";
import { withReserve } from "./emergency.ts";
import { firmwareHandlers } from "./forge/component-firmware.ts";
import { firmwareStatusHandlers } from "./forge/component-firmware-status.ts";
import { componentInventoryHandlers } from "./forge/component-inventory.ts";
import { maintenanceHandlers } from "./forge/component-maintenance.ts";
import { credentialHandlers } from "./forge/credentials.ts";
import { deviceLoginHandlers } from "./forge/device-logins.ts";
import { forgeHealthHandlers } from "./forge/health.ts";
import { rackMaintenanceHandlers } from "./forge/rack-maintenance.ts";
import { forgeRackHandlers } from "./forge/racks.ts";
import { forgeRotationHandlers } from "./forge/rotation.ts";
import { siteHandlers } from "./forge/site.ts";
import { switchHandlers } from "./forge/switches.ts";
import { healthHandlers } from "./health/service.ts";
import { healthWrites } from "./health/writes.ts";
import { holdHandlers } from "./holds/service.ts";
import { expectedHandlers, inventoryHandlers, startOrphanCollector } from "./inventory/index.ts";
import { forgeMetadataHandlers, metadataHandlers } from "./metadata-edits.ts";
import { nvosLoginHandlers } from "./nvos-logins.ts";
import { operationHandlers } from "./operations.ts";
import { policyHandlers } from "./policies/service.ts";
import { rolloutHandlers } from "./racks/rollouts.ts";
import { rackHandlers } from "./racks/service.ts";
import { withRequestIds } from "./requests/once.ts";
import { retirementHandlers } from "./retirement/service.ts";
import { rotationHandlers } from "./rotation/service.ts";
import { rotationGauges } from "./rotation/status.ts";
import { type AddService, serveApi } from "./server.ts";
import { sessionHandlers } from "./sessions.ts";
import { siteGauges, startPublishingSiteAttention } from "./site-attention.ts";
import { supportHandlers } from "./support.ts";
import { actionHandlers } from "./switches/actions.ts";
import { decommissionHandlers, forgeDecommissionHandlers } from "./switches/decommission.ts";
import { deleteHandlers, forgeDeleteHandlers } from "./switches/delete.ts";
import { pauseHandlers } from "./switches/pause.ts";
import { readHandlers } from "./switches/reads.ts";
import { refreshHandlers } from "./switches/refresh.ts";
import { trustHandlers } from "./switches/trust.ts";
import { watchHandlers } from "./switches/watch.ts";
import { vaultHandlers } from "./vault.ts";
import { versionHandlers } from "./versions/observed.ts";

const HOUR_MS = 3_600_000;

export async function startApi(context: ApiContext & ServiceContext): Promise<void> {
  const stopping = new AbortController();
  const reports = healthWrites(context.db);
  const checkDependencies = dependencyCheck(context);
  context.onStop(reportGauges(() => siteGauges(context, checkDependencies)));
  context.onStop(reportGauges(() => rotationGauges(context)));
  startPublishingSiteAttention(context, checkDependencies);
  const api = await serveApi(context, (serve, peers) => {
    const add: AddService = (service, handlers) => serve(service, withRequestIds(context, service, handlers));
    add(ForgeService, {
      ...siteHandlers(context),
      ...expectedHandlers(context),
      ...credentialHandlers(context),
      ...forgeRotationHandlers(context),
      ...deviceLoginHandlers(context),
      ...forgeHealthHandlers(context, reports),
      ...switchHandlers(context),
      ...componentInventoryHandlers(context),
      ...withReserve(context, ForgeService, maintenanceHandlers),
      ...firmwareHandlers(context),
      ...firmwareStatusHandlers(context),
      ...forgeDecommissionHandlers(context),
      ...forgeDeleteHandlers(context),
      ...forgeMetadataHandlers(context),
      ...forgeRackHandlers(context),
      ...rackMaintenanceHandlers(context),
    });
    add(RackServiceService, rackHandlers(context));
    add(HoldServiceService, holdHandlers(context));
    add(MetadataServiceService, metadataHandlers(context));
    add(VersionServiceService, versionHandlers(context));
    add(RefreshServiceService, refreshHandlers(context));
    add(RolloutServiceService, rolloutHandlers(context));
    add(PolicyServiceService, policyHandlers(context));
    add(RetirementServiceService, retirementHandlers(context));
    add(InventoryServiceService, inventoryHandlers(context));
    add(SwitchServiceService, {
      ...readHandlers(context),
      ...watchHandlers(context),
      ...withReserve(context, SwitchServiceService, actionHandlers),
      ...pauseHandlers(context),
      ...trustHandlers(context),
      ...decommissionHandlers(context),
      ...deleteHandlers(context),
    });
    add(HealthServiceService, healthHandlers(context, reports));
    add(CertificateServiceService, certificateHandlers(context, peers));
    add(AuditServiceService, auditHandlers(context));
    add(SessionServiceService, sessionHandlers(context));
    add(ConfigServiceService, configHandlers(context));
    add(SupportServiceService, supportHandlers(context, stopping.signal));
    add(VaultServiceService, vaultHandlers(context));
    add(NvosLoginServiceService, nvosLoginHandlers(context));
    add(RotationServiceService, rotationHandlers(context));
    add(DependencyServiceService, dependencyHandlers(checkDependencies));
    add(AttentionServiceService, attentionHandlers(context, checkDependencies));
    add(DhcpServiceService, dhcpHandlers(context));
    add(OperationServiceService, operationHandlers(context, stopping.signal));
  });
  context.listensOn("api", api.address);
  recordClients(context, api.peers);
  repeat(context, "index earlier audit entries", HOUR_MS, (ending) =>
    indexEarlierEntries(context.db, context.settings.signalbox.access.audit_retention_days, ending),
  );
  context.onStop(startOrphanCollector(context));
  context.onStop(() => {
    stopping.abort();
    return api.stop();
  });
}
