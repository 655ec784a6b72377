import { type Edge, edgeChecker, edges } from "./edges.ts";
import { type RackState, rackStateLabel } from "./rack-state.ts";

const FIRMWARE_START = "Maintenance/FirmwareUpgrade/Start";
const FIRMWARE_WAIT = "Maintenance/FirmwareUpgrade/WaitForComplete";
const NVOS_START = "Maintenance/NVOSUpdate/Start";
const NVOS_WAIT = "Maintenance/NVOSUpdate/WaitForComplete";
const FABRIC_START = "Maintenance/ConfigureNmxCluster/Start";
const CERTIFICATES = "Maintenance/ConfigureNmxCluster/WaitForSwitchCertificateJob";
const FABRIC = "Maintenance/ConfigureNmxCluster/WaitForScaleUpFabricManagerJob";
const TELEMETRY = "Maintenance/ConfigureNmxCluster/WaitForPrimarySwitchCertificateJob";
const RETIRED = "Maintenance/ConfigureNmxCluster/Retired";
const COMPLETED = "Maintenance/Completed";

const FIRST = [FIRMWARE_START, NVOS_START, FABRIC_START, COMPLETED];
const WORKING = [FIRMWARE_START, FIRMWARE_WAIT, NVOS_START, NVOS_WAIT, FABRIC_START, CERTIFICATES, FABRIC, TELEMETRY];

/** Every transition that the rack controller may commit, grouped as the docs draw them. */
export const RACK_EDGES: Readonly<Record<string, readonly Edge[]>> = {
  racks: [
    ...edges("Created", "Discovering", "R03"),
    ...edges("Discovering", FIRMWARE_START, "R04"),
    ...edges("Discovering", ["Ready", "Error"], "X41"),
    ...edges("Discovering", NVOS_START, "X48"),
    ...edges("Ready", FIRST, "R07"),
    ...edges("Ready", "Error", "R08"),
    ...edges("Error", FIRST, "R10"),
    ...edges("Error", "Ready", "R11"),
    ...edges(COMPLETED, "Validating", "R15"),
    ...edges("Validating", "Ready", "R16"),
  ],
  cycle: [
    ...edges(FIRMWARE_START, FIRMWARE_WAIT, "R21"),
    ...edges(FIRMWARE_START, FIRST.slice(1), "R14 R18"),
    ...edges(FIRMWARE_WAIT, FIRST.slice(1), "R25"),
    ...edges(NVOS_START, NVOS_WAIT, "R30"),
    ...edges(NVOS_START, FIRST.slice(2), "R14 R27"),
    ...edges(NVOS_WAIT, FIRST.slice(2), "R35"),
    ...edges([NVOS_START, NVOS_WAIT], FIRMWARE_START, "X48"),
    ...edges(FABRIC_START, CERTIFICATES, "R39"),
    ...edges(FABRIC_START, COMPLETED, "R14 R36"),
    ...edges(CERTIFICATES, FABRIC, "R41"),
    ...edges(FABRIC, FABRIC, "R42"),
    ...edges(FABRIC, [TELEMETRY, COMPLETED], "R46"),
    ...edges(TELEMETRY, COMPLETED, "R47"),
  ],
  "failure-and-delete": [
    ...edges([...WORKING, RETIRED, COMPLETED], "Error", "R13 X23"),
    ...edges(
      ["Created", "Discovering", ...WORKING, RETIRED, COMPLETED, "Validating", "Ready", "Error"],
      "Deleting",
      "R01",
    ),
  ],
};

const allows = edgeChecker(Object.values(RACK_EDGES).flat());

export function isRackEdge(from: RackState, to: RackState): boolean {
  return allows(rackStateLabel(from), rackStateLabel(to));
}
