// One rule for each method. A method that is missing here is denied to everyone.
import type { Role } from "@signalbox/model";
import {
  AuditServiceService,
  ConfigServiceService,
  DhcpServiceService,
  InventoryServiceService,
  OperationServiceService,
  RackServiceService,
  RolloutServiceService,
  SwitchServiceService,
  VaultServiceService,
} from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import type { Service } from "@signalbox/proto/grpc";

export interface Rule {
  /** The least role that may call. Without one, anybody may, even with no certificate. */
  needs?: Role;
  /** Which calls go on the audit record: all, or those of an admin, who is given passwords. */
  audited?: "always" | "forAdmin";
}

const open: Rule = {};
const read: Rule = { needs: "viewer" };
const readPasswords: Rule = { needs: "viewer", audited: "forAdmin" };
const operate: Rule = { needs: "operator", audited: "always" };
const oversee: Rule = { needs: "admin" };
/** Wipes or removes something, or decides where passwords are sent. */
const administer: Rule = { needs: "admin", audited: "always" };
const serveDhcp: Rule = { needs: "dhcp" };
const acknowledge: Rule = { needs: "dhcp", audited: "always" };

function rulesOf<S extends Service>(service: S, rules: Record<keyof S, Rule>): [string, Rule][] {
  return Object.entries(service).map(([name, { path }]) => [path, rules[name] as Rule]);
}

const RULES = new Map([
  ...rulesOf(ForgeService, {
    version: open,
    addExpectedSwitch: administer,
    updateExpectedSwitch: administer,
    patchExpectedSwitch: administer,
    deleteExpectedSwitch: administer,
    getExpectedSwitch: readPasswords,
    getAllExpectedSwitches: readPasswords,
    getAllExpectedSwitchesLinked: read,
    replaceAllExpectedSwitches: administer,
    deleteAllExpectedSwitches: administer,
    addExpectedRack: administer,
    updateExpectedRack: administer,
    deleteExpectedRack: administer,
    getExpectedRack: read,
    getAllExpectedRacks: read,
    replaceAllExpectedRacks: administer,
    deleteAllExpectedRacks: administer,
    findSwitchIds: read,
    findSwitchesByIds: read,
    findSwitches: read,
    deleteSwitch: administer,
    adminForceDeleteSwitch: administer,
    findSwitchStateHistories: read,
    decommissionSwitch: administer,
    findRackIds: read,
    findRacksByIds: read,
    getRack: read,
    deleteRack: administer,
    adminForceDeleteRack: administer,
    findRackStateHistories: read,
    onDemandRackMaintenance: operate,
    terminateRackMaintenance: operate,
    componentPowerControl: operate,
    componentConfigureSwitchCertificate: operate,
    getComponentInventory: read,
    updateComponentFirmware: operate,
    getComponentFirmwareStatus: read,
    listComponentFirmwareVersions: read,
    createCredential: administer,
    deleteCredential: administer,
    findInterfaces: read,
    findMachineIds: read,
    findMachineIdsByBmcIps: read,
    findPowerShelfIds: read,
  }),
  ...rulesOf(SwitchServiceService, {
    getSwitch: read,
    listSwitches: read,
    watchSwitches: read,
    getSwitchHistory: read,
    explainSwitch: read,
    getSiteStatus: read,
    resumeSwitches: operate,
    requestMaintenance: operate,
    updateFirmware: operate,
    pauseSwitch: operate,
    unpauseSwitch: operate,
    resolveSwitch: operate,
    trustBmc: administer,
    trustNvos: administer,
    overrideIdentity: administer,
    decommissionSwitches: administer,
    deleteSwitch: administer,
  }),
  ...rulesOf(RackServiceService, {
    getRack: read,
    listRacks: read,
    watchRacks: read,
    getRackHistory: read,
    explainRack: read,
    requestRackMaintenance: operate,
    terminateRack: operate,
    pauseRack: operate,
    unpauseRack: operate,
  }),
  ...rulesOf(ConfigServiceService, {
    applyResources: operate,
    listResources: read,
    deleteResources: operate,
    pauseResources: operate,
    unpauseResources: operate,
  }),
  ...rulesOf(RolloutServiceService, {
    startRollout: operate,
    getRollout: read,
    listRollouts: read,
    cancelRollout: operate,
  }),
  ...rulesOf(OperationServiceService, {
    getOperation: read,
    listOperations: read,
    waitOperation: read,
    cancelOperation: operate,
    abandonOperation: operate,
  }),
  ...rulesOf(InventoryServiceService, { importInventory: administer, listExpectedSwitches: read }),
  ...rulesOf(DhcpServiceService, {
    // Every renewal is reported, which would bury the rest of the record.
    reportLeases: serveDhcp,
    followSuppressions: serveDhcp,
    confirmSuppressions: acknowledge,
    reportRefusals: acknowledge,
    listLeases: read,
    listSuppressions: read,
    liftSuppressions: administer,
  }),
  ...rulesOf(VaultServiceService, { listVaultKeys: oversee, listVaultAccesses: oversee }),
  ...rulesOf(AuditServiceService, { listAuditEntries: oversee }),
]);

/** These reveal nothing about the site, so anybody may call them. */
const OPEN_SERVICES = /^\/grpc\.(health|reflection)\./;

export function ruleFor(methodPath: string): Rule | undefined {
  return OPEN_SERVICES.test(methodPath) ? open : RULES.get(methodPath);
}
