// The Redfish tree of an NVLink switch tray, model N5110_LD, with its traps: the first chassis, which is also the one
// that the system links to, is the BMC's board and has a serial of its own.
import { crc32 } from "node:zlib";
import { FaultKind } from "@signalbox/proto/simulator";
import { DETECTORS } from "../health.ts";
import { RESET_TYPES, type Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { SESSION_TIMEOUT_SECONDS } from "./account.ts";
import { detectorId, hasDetectors, isUnreadable, LEAK_CHASSIS, leakDetector, SENSORS, sensorHealth } from "./health.ts";

export const ROOT = "/redfish/v1";
export const SYSTEM = `${ROOT}/Systems/System_0`;
export const MANAGER = `${ROOT}/Managers/BMC_0`;
export const SESSIONS = `${ROOT}/SessionService/Sessions`;
export const ACCOUNT_SERVICE = `${ROOT}/AccountService`;
export const ACCOUNTS = `${ACCOUNT_SERVICE}/Accounts`;
export const TASKS = `${ROOT}/TaskService/Tasks`;
export const TRAY_CHASSIS = `${ROOT}/Chassis/MGX_NVSwitch_0`;
export const FIRMWARE_INVENTORY = `${ROOT}/UpdateService/FirmwareInventory`;
const FABRIC = `${ROOT}/Fabrics/MGX_NVLinkFabric_0`;
export const ASICS = ["NVSwitch_0", "NVSwitch_1"].map((id) => `${FABRIC}/Switches/${id}`);

export const MANAGER_RESET_TYPES = ["GracefulRestart", "ForceRestart", "GracefulShutdown"];
export const PASSWORD_LENGTH = { min: 12, max: 64 };

export type Resource = Record<string, unknown>;
type Build = (tray: Tray, world: World) => Resource;

const link = (path: string): Resource => ({ "@odata.id": path });
const lastSegment = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const timestamp = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}+00:00`;
const status = (Health = "OK"): Resource => ({ Health, HealthRollup: Health, State: "Enabled" });
const powerState = (tray: Tray): string => (tray.powerOn ? "On" : "Off");

function resource(path: string, type: string, properties: Resource): Resource {
  const id = lastSegment(path);
  return { "@odata.id": path, "@odata.type": `#${type}.v1_0_0.${type}`, Id: id, Name: id, ...properties };
}

function collection(path: string, type: string, ids: string[]): Resource {
  return {
    "@odata.id": path,
    "@odata.type": `#${type}Collection.${type}Collection`,
    Name: `${type} Collection`,
    Members: ids.map((id) => link(`${path}/${id}`)),
    "Members@odata.count": ids.length,
  };
}

const tree = new Map<string, Build>();

function define(path: string, type: string, build: Build): void {
  tree.set(path, (tray, world) => resource(path, type, build(tray, world)));
}

function defineCollection(path: string, type: string, members: Record<string, Build>): void {
  tree.set(path, () => collection(path, type, Object.keys(members)));
  for (const [id, build] of Object.entries(members)) define(`${path}/${id}`, type, build);
}

const each = (ids: string[], build: (id: string) => Build): Record<string, Build> =>
  Object.fromEntries(ids.map((id) => [id, build(id)]));

/** Defines the ActionInfo that lists the reset types, and returns the action that points to it. */
function resetAction(owner: string, name: string, types: readonly string[]): Resource {
  const info = `${owner}/ResetActionInfo`;
  define(info, "ActionInfo", () => ({
    Parameters: [{ Name: "ResetType", DataType: "String", Required: true, AllowableValues: types }],
  }));
  return { [`#${name}`]: { target: `${owner}/Actions/${name}`, "@Redfish.ActionInfo": info } };
}

const OUTER_CHASSIS = `${ROOT}/Chassis/Chassis_0`;
const veraRubin = (tray: Tray, { faults }: World): { message: string } | undefined =>
  faults.strike(FaultKind.BMC_SERIAL_ON_CHASSIS, { trays: [tray] });

function serialOf(tray: Tray, { faults }: World): string {
  const filler = faults.strike(FaultKind.BMC_SERIAL_NA, { trays: [tray] });
  return filler ? filler.message || "NA" : tray.spec.serial;
}

const trayIdentity: Build = (tray, world) => ({
  Manufacturer: "NVIDIA",
  Model: "N5110_LD",
  SerialNumber: veraRubin(tray, world) ? undefined : serialOf(tray, world),
  PowerState: powerState(tray),
  Status: status(
    world.faults.strike(FaultKind.BMC_HEALTH_CRITICAL, { trays: [tray] }) ? "Critical" : sensorHealth(tray),
  ),
});

define(ROOT, "ServiceRoot", () => ({
  Id: "RootService",
  Name: "Root Service",
  Vendor: "NVIDIA",
  Product: "P3809",
  RedfishVersion: "1.17.0",
  ...Object.fromEntries(
    ["AccountService", "Chassis", "Fabrics", "Managers", "SessionService", "Systems", "UpdateService"].map((name) => [
      name,
      link(`${ROOT}/${name}`),
    ]),
  ),
  Tasks: link(`${ROOT}/TaskService`),
  Links: { Sessions: link(SESSIONS), ManagerProvidingService: link(MANAGER) },
  ProtocolFeaturesSupported: {
    ExpandQuery: { ExpandAll: false, Levels: false, Links: false, NoLinks: false },
    FilterQuery: false,
    OnlyMemberQuery: true,
    SelectQuery: true,
  },
}));

const systemActions = resetAction(SYSTEM, "ComputerSystem.Reset", RESET_TYPES);
defineCollection(`${ROOT}/Systems`, "ComputerSystem", {
  System_0: (tray, world) => ({
    ...trayIdentity(tray, world),
    ...(veraRubin(tray, world)?.message && { SerialNumber: veraRubin(tray, world)?.message }),
    LastResetTime: timestamp(tray.systemResetAt),
    Actions: systemActions,
    Links: { Chassis: [link(`${ROOT}/Chassis/BMC_eeprom`)], ManagedBy: [link(MANAGER)] },
  }),
});

const managerActions = {
  ...resetAction(MANAGER, "Manager.Reset", MANAGER_RESET_TYPES),
  "#Manager.ResetToDefaults": {
    target: `${MANAGER}/Actions/Manager.ResetToDefaults`,
    "ResetType@Redfish.AllowableValues": ["ResetAll"],
  },
};
defineCollection(`${ROOT}/Managers`, "Manager", {
  BMC_0: (tray) => ({
    ManagerType: "BMC",
    Model: "OpenBmc",
    LogServices: link(`${MANAGER}/LogServices`),
    FirmwareVersion: tray.versions.bmc,
    LastResetTime: timestamp(tray.bmcResetAt),
    PowerState: "On",
    Status: status(),
    EthernetInterfaces: link(`${MANAGER}/EthernetInterfaces`),
    Actions: managerActions,
    Links: { ManagerForServers: [link(SYSTEM)] },
  }),
});

defineCollection(`${MANAGER}/EthernetInterfaces`, "EthernetInterface", {
  eth0: ({ spec }) => ({
    MACAddress: spec.bmcMac,
    DHCPv4: { DHCPEnabled: true },
    IPv4Addresses: [{ Address: spec.bmcIp, AddressOrigin: "DHCP" }],
  }),
  eth1: ({ spec }) => ({ MACAddress: `f6${spec.bmcMac.slice(2)}`, DHCPv4: { DHCPEnabled: true }, IPv4Addresses: [] }),
  usb0: ({ spec }) => ({ MACAddress: `fa${spec.bmcMac.slice(2)}`, DHCPv4: { DHCPEnabled: false }, IPv4Addresses: [] }),
});

const ROOTS_OF_TRUST = ["BMC_0", "CPU_0", "FPGA_0", "NVSwitch_0", "NVSwitch_1"].map((part) => `ERoT_${part}`);
const macDigits = (tray: Tray): string => tray.spec.bmcMac.replaceAll(":", "").toUpperCase();

const trayChassis: Build = (tray, world) => ({ ...trayIdentity(tray, world), PartNumber: "920-9K36F-00MV-GS0" });
const bmcBoard: Build = (tray) => ({
  Manufacturer: "NVIDIA",
  Model: "P3809",
  PartNumber: "692-13809-1404-000",
  SerialNumber: `BMC${macDigits(tray)}`,
  PowerState: "On",
  Status: status(),
});
const chassisActions = resetAction(TRAY_CHASSIS, "Chassis.Reset", ["PowerCycle"]);
defineCollection(`${ROOT}/Chassis`, "Chassis", {
  BMC_eeprom: bmcBoard,
  CPLD_0: (tray) => ({
    Manufacturer: "Lattice",
    PartNumber: "",
    SerialNumber: "CPLDSerialNumber",
    PowerState: powerState(tray),
    Status: status(),
  }),
  MGX_BMC_0: bmcBoard,
  ...each(
    ROOTS_OF_TRUST.map((id) => `MGX_${id}`),
    (id) => (tray) => ({
      Manufacturer: "NVIDIA",
      SerialNumber: `0x${macDigits(tray)}${crc32(id).toString(16).toUpperCase()}`,
      Status: status(),
    }),
  ),
  MGX_NVSwitch_0: (tray, world) => ({ ...trayChassis(tray, world), Actions: chassisActions }),
  MGX_NVSwitch_1: trayChassis,
  SYS_eeprom: trayChassis,
  System_0: trayChassis,
});

/** Adds to a resource that is already defined. */
function extend(path: string, more: Build): void {
  const base = tree.get(path) as Build;
  tree.set(path, (tray, world) => ({ ...base(tray, world), ...more(tray, world) }));
}

for (const [id, sensors] of Map.groupBy(SENSORS, ({ chassis }) => chassis)) {
  const chassis = `${ROOT}/Chassis/${id}`;
  const members = sensors.map(({ id, read }): [string, Build] => [id, (tray, { clock }) => read(tray, clock.now)]);
  defineCollection(`${chassis}/Sensors`, "Sensor", Object.fromEntries(members));
  extend(chassis, () => ({ Sensors: link(`${chassis}/Sensors`) }));
}

const THERMAL = `${ROOT}/Chassis/${LEAK_CHASSIS}/ThermalSubsystem`;
const LEAK_DETECTION = `${THERMAL}/LeakDetection`;
const LEAK_DETECTORS = `${LEAK_DETECTION}/LeakDetectors`;
extend(`${ROOT}/Chassis/${LEAK_CHASSIS}`, (tray) => ({
  Status: status(sensorHealth(tray, LEAK_CHASSIS)),
  ThermalSubsystem: link(THERMAL),
}));
define(THERMAL, "ThermalSubsystem", (tray) => ({
  Status: status(),
  ...(hasDetectors(tray) && { LeakDetection: link(LEAK_DETECTION) }),
}));
define(LEAK_DETECTION, "LeakDetection", () => ({
  // bmcweb gives this constant, whatever the detectors show.
  Status: status(),
  LeakDetectors: link(LEAK_DETECTORS),
}));
defineCollection(
  LEAK_DETECTORS,
  "LeakDetector",
  Object.fromEntries(DETECTORS.map((name) => [detectorId(name), (tray: Tray) => leakDetector(tray, name)])),
);

/** Whether a GET of a resource that exists fails. */
export function cannotRead(path: string, tray: Tray): boolean {
  if (!path.startsWith(LEAK_DETECTORS) || !hasDetectors(tray)) return false;
  return DETECTORS.some((name) => detectorId(name) === lastSegment(path) && isUnreadable(tray, name));
}

/** Each entry of the firmware inventory, and how to read its version. */
export const FIRMWARE: Record<string, (tray: Tray) => string> = {
  // A real tray reports this whatever its CPLDs run.
  CPLD_0: () => "0.00",
  MGX_FW_BMC_0: (tray) => tray.versions.bmc,
  MGX_FW_CPU_0: (tray) => tray.versions.bios,
  ...Object.fromEntries(ROOTS_OF_TRUST.map((id) => [`MGX_FW_${id}`, (tray: Tray) => tray.minorVersions.EROT])),
  MGX_FW_FPGA_0: (tray) => tray.minorVersions.FPGA,
  MGX_FW_NVSwitch_0: () => "35_2014_4652",
  MGX_FW_NVSwitch_1: () => "35_2014_4652",
};
define(`${ROOT}/UpdateService`, "UpdateService", () => ({ FirmwareInventory: link(FIRMWARE_INVENTORY) }));
defineCollection(
  FIRMWARE_INVENTORY,
  "SoftwareInventory",
  each(Object.keys(FIRMWARE), (id) => (tray) => ({
    Version: FIRMWARE[id]?.(tray),
    Updateable: true,
    Status: status(),
    ...(id !== "CPLD_0" && { Manufacturer: "NVIDIA", SoftwareId: `0x${(crc32(id) & 0xffff).toString(16)}` }),
  })),
);

defineCollection(`${ROOT}/Fabrics`, "Fabric", { MGX_NVLinkFabric_0: () => ({ Switches: link(`${FABRIC}/Switches`) }) });
defineCollection(
  `${FABRIC}/Switches`,
  "Switch",
  each(ASICS.map(lastSegment), (id) => {
    const Actions = resetAction(`${FABRIC}/Switches/${id}`, "Switch.Reset", ["ForceRestart"]);
    return () => ({ Model: "NA", PartNumber: "NA", SerialNumber: "NA", Status: status(), Actions });
  }),
);

define(`${ROOT}/SessionService`, "SessionService", () => ({
  SessionTimeout: SESSION_TIMEOUT_SECONDS,
  Sessions: link(SESSIONS),
}));
tree.set(SESSIONS, (tray, { clock }) => collection(SESSIONS, "Session", tray.bmc.sessionIds(clock.now)));

define(ACCOUNT_SERVICE, "AccountService", (tray) => ({
  ...tray.bmc.lockout,
  MinPasswordLength: PASSWORD_LENGTH.min,
  MaxPasswordLength: PASSWORD_LENGTH.max,
  Accounts: link(ACCOUNTS),
}));
tree.set(ACCOUNTS, (tray) => collection(ACCOUNTS, "ManagerAccount", [tray.bmc.username]));

define(`${ROOT}/TaskService`, "TaskService", () => ({ Tasks: link(TASKS) }));
tree.set(TASKS, (tray) => collection(TASKS, "Task", [...tray.bmcTasks.keys()]));

export const resourcePaths = (): string[] => [...tree.keys(), OUTER_CHASSIS];

export function readResource(path: string, tray: Tray, world: World): Resource | undefined {
  if (path === `${ROOT}/Chassis` && world.faults.strike(FaultKind.BMC_NOT_A_SWITCH, { trays: [tray] })) {
    return collection(path, "Chassis", ["BMC_eeprom", "MGX_BMC_0"]);
  }
  if (path.startsWith(LEAK_DETECTION) && !hasDetectors(tray)) return undefined;
  const build = tree.get(path);
  if (path === `${ROOT}/Chassis` && veraRubin(tray, world)) {
    const listed = build?.(tray, world).Members as Resource[];
    return collection(path, "Chassis", [...listed.map((one) => lastSegment(String(one["@odata.id"]))), "Chassis_0"]);
  }
  if (path === OUTER_CHASSIS && veraRubin(tray, world))
    return resource(path, "Chassis", { ...trayChassis(tray, world), SerialNumber: serialOf(tray, world) });
  if (build) return build(tray, world);

  const { bmc } = tray;
  const { now } = world.clock;
  const id = lastSegment(path);
  if (path === `${ACCOUNTS}/${bmc.username}`) {
    return resource(path, "ManagerAccount", {
      UserName: bmc.username,
      RoleId: "Administrator",
      Locked: bmc.isLocked(now),
      PasswordChangeRequired: bmc.passwordChangeRequired,
    });
  }
  if (path === `${SESSIONS}/${id}` && bmc.sessionIds(now).includes(id)) {
    return resource(path, "Session", { UserName: bmc.username });
  }
  const task = path === `${TASKS}/${id}` ? tray.bmcTasks.get(id) : undefined;
  if (!task) return undefined;
  const running = now < task.endsAt;
  const failed = !running && task.failure !== "";
  return resource(path, "Task", {
    TaskState: running ? "Running" : failed ? "Exception" : "Completed",
    TaskStatus: failed ? "Critical" : "OK",
    TaskMonitor: `${path}/Monitor`,
    Messages: failed ? [{ MessageId: "TaskEvent.1.0.3.TaskAborted", Message: task.failure }] : [],
  });
}
