// Every method of the API, called by every kind of client. What is expected comes from docs/security.md, not from the rules.
import { Client, credentials, status } from "@grpc/grpc-js";
import * as signalbox from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serveApi } from "../../packages/api/src/server.ts";
import { type SecureApi, startSecureApi } from "./secure-api.fixture.ts";

const CALLERS = ["nobody", "unmapped", "dhcp", "scheduler", "health", "viewer", "operator", "admin"];

/** Who may call, whether an admin's call is audited, and the methods. */
const TABLE = [
  [CALLERS, false, { Forge: "Version" }],
  [
    ["health", "viewer", "operator", "admin"],
    false,
    {
      Forge: `GetAllExpectedSwitchesLinked GetExpectedRack GetAllExpectedRacks FindSwitchIds FindSwitchesByIds FindSwitches
        FindSwitchStateHistories FindRackIds FindRacksByIds GetRack FindRackStateHistories GetComponentInventory
        GetComponentFirmwareStatus ListComponentFirmwareVersions GetCredentialRotationStatus FindInterfaces FindMachineIds FindMachineIdsByBmcIps
        FindPowerShelfIds FindMachinesByIds FindPowerShelves ListSwitchHealthReports ListRackHealthReports
        FindSwitchHealthHistories FindRackHealthHistories`,
      HealthService: "ListSwitchHealth ListRackHealth GetHealthHistory",
      SwitchService: "GetSwitch ListSwitches WatchSwitches GetSwitchHistory ExplainSwitch GetSiteStatus",
      PolicyService: "ListPolicies GetPolicy",
      RackService: "GetRackHistory ExplainRack",
      RolloutService: "GetRollout ListRollouts",
      RotationService: "GetRotationStatus ListPasswords",
      CertificateService: "ListCertificates",
      VersionService: "ListVersions",
      RefreshService: "GetRefresh",
      OperationService: "GetOperation ListOperations WaitOperation",
      ConfigService: "ListResources ListDeclarations ListUnready ListDriftRepairs",
      InventoryService: "ListExpectedSwitches GetAdoptions",
      SupportService: "GetSettings",
      DhcpService: "ListLeases ListSuppressions",
      SessionService: "ListEndedSessions",
      AttentionService: "GetAttention",
      DependencyService: "CheckDependencies",
    },
  ],
  [["health", "viewer", "operator", "admin"], true, { Forge: "GetExpectedSwitch GetAllExpectedSwitches" }],
  [
    ["operator", "admin"],
    true,
    {
      Forge: `OnDemandRackMaintenance TerminateRackMaintenance ComponentPowerControl ComponentConfigureSwitchCertificate
        UpdateSwitchMetadata UpdateRackMetadata UpdateComponentFirmware`,
      SwitchService: "ResumeSwitches RequestMaintenance UpdateFirmware PauseSwitch UnpauseSwitch ResolveSwitch",
      SupportService: "GenerateTechSupport",
      RackService: "RequestRackMaintenance TerminateRack PauseRack UnpauseRack",
      MetadataService: "EditSwitchMetadata EditRackMetadata",
      HealthService: "InsertHealthReport RemoveHealthReport",
      PolicyService: "ResumePolicy",
      RolloutService: "StartRollout CancelRollout PauseRollout ResumeRollout RollBackRollout",
      RefreshService: "RefreshSwitches",
      OperationService: "CancelOperation AbandonOperation",
      ConfigService: "ApplyResources CompareResources DeleteResources PauseResources UnpauseResources",
    },
  ],
  [
    ["admin"],
    true,
    {
      Forge: `AddExpectedSwitch UpdateExpectedSwitch PatchExpectedSwitch DeleteExpectedSwitch ReplaceAllExpectedSwitches
        DeleteAllExpectedSwitches AddExpectedRack UpdateExpectedRack DeleteExpectedRack ReplaceAllExpectedRacks
        DeleteAllExpectedRacks DeleteSwitch AdminForceDeleteSwitch DecommissionSwitch DeleteRack AdminForceDeleteRack
        CreateCredential DeleteCredential RotateCredential TriggerBmcCredentialRotation`,
      SwitchService: "TrustBmc TrustNvos OverrideIdentity DecommissionSwitches DeleteSwitch",
      RotationService: "RotatePassword ForceRotation GetBmcLogin",
      NvosLoginService: "SetSiteNvosPassword SetNvosLogin GetNvosLogin",
      InventoryService: "ImportInventory",
      RetirementService: "ReplaceSwitch DecommissionRack RemoveRack",
      SupportService: "CollectBmcDump",
      DhcpService: "LiftSuppressions",
    },
  ],
  [["admin"], false, { AuditService: "ListAuditEntries", VaultService: "ListVaultKeys ListVaultAccesses" }],
  [
    ["scheduler", "health", "viewer", "operator", "admin"],
    false,
    { RackService: "GetRack ListRacks WatchRacks", HoldService: "ListHolds" },
  ],
  [["scheduler", "operator", "admin"], true, { HoldService: "TakeHolds ReleaseHolds" }],
  // An insert is audited only if it is news, which an empty one is not.
  [["health", "operator", "admin"], false, { Forge: "InsertSwitchHealthReport InsertRackHealthReport" }],
  [["health", "operator", "admin"], true, { Forge: "RemoveSwitchHealthReport RemoveRackHealthReport" }],
  [["health", "admin"], true, { Forge: "GetBmcCredentials GetSwitchNvosCredentials" }],
  [["admin"], true, { SessionService: "EndSessionsOf" }],
  // This is only for a proxy, which none of these callers is.
  [[], true, { SessionService: "EndSession" }],
  [["dhcp", "operator", "admin"], false, { CertificateService: "ReportCertificates" }],
  [["dhcp", "admin"], false, { DhcpService: "ReportLeases FollowSuppressions" }],
  [["dhcp", "admin"], true, { DhcpService: "ConfirmSuppressions ReportRefusals" }],
];

const EXPECTED = TABLE.flatMap(([allowed, audited, services]) =>
  Object.entries(services).flatMap(([service, methods]) =>
    methods.split(/\s+/).map((method) => ({
      path: `/${service === "Forge" ? "forge" : "signalbox.v1"}.${service}/${method}`,
      allowed,
      audited,
    })),
  ),
);

let api: SecureApi;
beforeAll(async () => {
  api = await startSecureApi();
});
afterAll(() => api.stop());

const asIs = (bytes: Buffer) => bytes;

/** Sends an empty request. Whatever the handler makes of that, the call was let through. */
async function verdict(caller: string, path: string, address = api.address) {
  const { ca, key, cert } = api.tlsOf(caller === "nobody" ? undefined : caller);
  const options = { "grpc.enable_http_proxy": 0, "grpc.ssl_target_name_override": "localhost" };
  const channel = new Client(address, credentials.createSsl(ca, key, cert), options);
  onTestFinished(() => channel.close());
  const call = channel.makeServerStreamRequest(path, asIs, asIs, Buffer.alloc(0));
  const code = await new Promise((resolve) => {
    call.on("data", () => resolve(status.OK)).on("error", (error) => resolve(error.code));
  });
  call.cancel();
  return /^(OK|INVALID_ARGUMENT|NOT_FOUND|FAILED_PRECONDITION)$/.test(status[code]) ? "allowed" : status[code];
}

test("the table has every method of the .proto files, once", () => {
  const services = [
    ForgeService,
    ...Object.entries(signalbox).flatMap(([name, value]) => (/Service$/.test(name) ? value : [])),
  ];
  const paths = services.flatMap((service) => Object.values(service).map(({ path }) => path));
  expect(EXPECTED.map(({ path }) => path).sort()).toEqual(paths.sort());
});

test.for(EXPECTED)("$path is for $allowed", async ({ path, allowed, audited }) => {
  const refusal = (caller) => (caller === "nobody" ? "UNAUTHENTICATED" : "PERMISSION_DENIED");
  const found = await Promise.all(CALLERS.map(async (caller) => [caller, await verdict(caller, path)]));
  expect(found).toEqual(CALLERS.map((caller) => [caller, allowed.includes(caller) ? "allowed" : refusal(caller)]));

  const recorded = "select from audit.entries where method = $1 and requester = 'admin'";
  expect((await api.servers.db.$client.query(recorded, [path.slice(1)])).rowCount).toBe(audited ? 1 : 0);
});

test("a method that has no rule is denied even to an admin", async () => {
  const { db, bus, settings } = api.servers;
  const path = "/forge.Forge/BrandNew";
  const server = await serveApi({ settings: settings(api.settings), db, bus, log: bus.log }, (add) =>
    add({ brandNew: { ...ForgeService.findPowerShelfIds, path } }, { brandNew: () => ({ ids: [] }) }),
  );
  onTestFinished(server.stop);
  expect(await verdict("admin", path, server.address)).toBe("PERMISSION_DENIED");
});
