// One rule for each method. A method that is missing here is denied to everyone.
import type { Role } from "@signalbox/model";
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
import type { Service } from "@signalbox/proto/grpc";

export interface Rule {
  /** The least role that may call. Without one, anybody may, even with no certificate. */
  needs?: Role;
  /** Another role that may, though it does not include that one. */
  alsoFor?: Role;
  /** Which calls go on the audit record: all; those of an admin, who is given passwords; or those that the handler picks. */
  audited?: "always" | "forAdmin" | "byHandler";
  /** Lets the request be larger than one that only lists its targets. */
  carries?: "manifest" | "resources" | "inventory";
  /** Its large requests wait only while another of its own is read, since it may be an emergency power-off. */
  hasOwnLane?: true;
}

const open: Rule = {};
const read: Rule = { needs: "viewer" };
const readPasswords: Rule = { needs: "viewer", audited: "forAdmin" };
const operate: Rule = { needs: "operator", audited: "always" };
const oversee: Rule = { needs: "admin" };
/** Wipes or removes something, or decides where passwords are sent. */
const administer: Rule = { needs: "admin", audited: "always" };
const power: Rule = { ...operate, hasOwnLane: true };
const upgrade: Rule = { ...operate, carries: "manifest" };
/** A FirmwarePolicy starts rollouts, so this must need no less than `upgrade`. */
const configure: Rule = { ...operate, carries: "resources" };
const declare: Rule = { ...administer, carries: "inventory" };
const serveDhcp: Rule = { needs: "dhcp" };
const acknowledge: Rule = { needs: "dhcp", audited: "always" };
const report: Rule = { needs: "operator", alsoFor: "health", audited: "byHandler" };
const withdraw: Rule = { ...operate, alsoFor: "health" };
const fetchLogin: Rule = { needs: "health", audited: "byHandler" };
const readRacks: Rule = { ...read, alsoFor: "scheduler" };
const hold: Rule = { ...operate, alsoFor: "scheduler" };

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
    replaceAllExpectedSwitches: declare,
    deleteAllExpectedSwitches: administer,
    addExpectedRack: administer,
    updateExpectedRack: administer,
    deleteExpectedRack: administer,
    getExpectedRack: read,
    getAllExpectedRacks: read,
    replaceAllExpectedRacks: declare,
    deleteAllExpectedRacks: administer,
    findSwitchIds: read,
    findSwitchesByIds: read,
    findSwitches: read,
    deleteSwitch: administer,
    adminForceDeleteSwitch: administer,
    findSwitchStateHistories: read,
    decommissionSwitch: administer,
    updateSwitchMetadata: operate,
    updateRackMetadata: operate,
    findRackIds: read,
    findRacksByIds: read,
    getRack: read,
    deleteRack: administer,
    adminForceDeleteRack: administer,
    findRackStateHistories: read,
    onDemandRackMaintenance: upgrade,
    terminateRackMaintenance: operate,
    componentPowerControl: power,
    componentConfigureSwitchCertificate: operate,
    getComponentInventory: read,
    updateComponentFirmware: upgrade,
    getComponentFirmwareStatus: read,
    listComponentFirmwareVersions: read,
    listSwitchHealthReports: read,
    insertSwitchHealthReport: report,
    removeSwitchHealthReport: withdraw,
    findSwitchHealthHistories: read,
    listRackHealthReports: read,
    insertRackHealthReport: report,
    removeRackHealthReport: withdraw,
    findRackHealthHistories: read,
    getBmcCredentials: fetchLogin,
    getSwitchNvosCredentials: fetchLogin,
    createCredential: administer,
    deleteCredential: administer,
    rotateCredential: administer,
    getCredentialRotationStatus: read,
    triggerBmcCredentialRotation: administer,
    findInterfaces: read,
    findMachineIds: read,
    findMachineIdsByBmcIps: read,
    findMachinesByIds: read,
    findPowerShelves: read,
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
    requestMaintenance: power,
    updateFirmware: upgrade,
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
    getRack: readRacks,
    listRacks: readRacks,
    watchRacks: readRacks,
    getRackHistory: read,
    explainRack: read,
    requestRackMaintenance: upgrade,
    terminateRack: operate,
    pauseRack: operate,
    unpauseRack: operate,
  }),
  ...rulesOf(HoldServiceService, { takeHolds: hold, releaseHolds: hold, listHolds: readRacks }),
  ...rulesOf(HealthServiceService, {
    listSwitchHealth: read,
    listRackHealth: read,
    getHealthHistory: read,
    insertHealthReport: operate,
    removeHealthReport: operate,
  }),
  ...rulesOf(ConfigServiceService, {
    applyResources: configure,
    listResources: read,
    listDeclarations: read,
    listUnready: read,
    listDriftRepairs: read,
    compareResources: configure,
    deleteResources: configure,
    pauseResources: operate,
    unpauseResources: operate,
  }),
  ...rulesOf(RolloutServiceService, {
    startRollout: upgrade,
    getRollout: read,
    listRollouts: read,
    cancelRollout: operate,
    pauseRollout: operate,
    resumeRollout: upgrade,
    rollBackRollout: upgrade,
  }),
  ...rulesOf(PolicyServiceService, { listPolicies: read, getPolicy: read, resumePolicy: operate }),
  ...rulesOf(RetirementServiceService, {
    replaceSwitch: { ...administer, carries: "manifest" },
    decommissionRack: administer,
    removeRack: administer,
  }),
  ...rulesOf(VersionServiceService, { listVersions: { ...read, carries: "manifest" } }),
  ...rulesOf(RefreshServiceService, { refreshSwitches: operate, getRefresh: read }),
  ...rulesOf(OperationServiceService, {
    getOperation: read,
    listOperations: read,
    waitOperation: read,
    cancelOperation: operate,
    abandonOperation: operate,
  }),
  ...rulesOf(MetadataServiceService, { editSwitchMetadata: operate, editRackMetadata: operate }),
  ...rulesOf(InventoryServiceService, { importInventory: declare, listExpectedSwitches: read, getAdoptions: read }),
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
  ...rulesOf(SessionServiceService, {
    endSession: { ...read, audited: "always" },
    endSessionsOf: administer,
    listEndedSessions: read,
  }),
  // Each process reports once a minute, which would bury the record too.
  ...rulesOf(CertificateServiceService, {
    listCertificates: read,
    reportCertificates: { needs: "operator", alsoFor: "dhcp" },
  }),
  ...rulesOf(AttentionServiceService, { getAttention: read }),
  ...rulesOf(DependencyServiceService, { checkDependencies: read }),
  // What a device puts in its dump is not screened, and may be secret.
  ...rulesOf(SupportServiceService, { getSettings: read, collectBmcDump: administer, generateTechSupport: operate }),
  ...rulesOf(NvosLoginServiceService, {
    setSiteNvosPassword: administer,
    setNvosLogin: administer,
    getNvosLogin: { needs: "admin", audited: "byHandler" },
  }),
  ...rulesOf(RotationServiceService, {
    rotatePassword: administer,
    getRotationStatus: read,
    listPasswords: read,
    forceRotation: administer,
    getBmcLogin: { needs: "admin", audited: "byHandler" },
  }),
  ...rulesOf(VaultServiceService, { listVaultKeys: oversee, listVaultAccesses: oversee }),
  ...rulesOf(AuditServiceService, { listAuditEntries: oversee }),
]);

/** These reveal nothing about the site, so anybody may call them. */
const OPEN_SERVICES = /^\/grpc\.(health|reflection)\./;

export function ruleFor(methodPath: string): Rule | undefined {
  return OPEN_SERVICES.test(methodPath) ? open : RULES.get(methodPath);
}
