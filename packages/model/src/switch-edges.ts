import { type Edge, edgeChecker, edges } from "./edges.ts";
import { type SwitchState, switchStateLabel } from "./switch-state.ts";

const INITIALIZING = "Initializing/WaitForOsMachineInterface";
const DISABLE_START = "Configuring/DisableMtls/Start";
const DISABLE_WAIT = "Configuring/DisableMtls/WaitForComplete";
const CERTIFICATE_START = "Configuring/ConfigureCertificate/Start";
const CERTIFICATE_WAIT = "Configuring/ConfigureCertificate/WaitForComplete";
const PASSWORD = "Configuring/RotateOsPassword";
const VALIDATING = "Validating/ValidationComplete";
const BOM_VALIDATING = "BomValidating/BomValidationComplete";
const POWER = ["Maintenance/PowerOn", "Maintenance/PowerOff", "Maintenance/Reset"];
const RENEW_START = "Maintenance/ReconfigureCertificate/Start";
const RENEW_WAIT = "Maintenance/ReconfigureCertificate/WaitForComplete";
const RESUMABLE = [INITIALIZING, DISABLE_START, CERTIFICATE_START, PASSWORD, VALIDATING];
const FIRMWARE = "ReProvisioning/WaitingForRackFirmwareUpgrade";
const NVOS = "ReProvisioning/WaitingForNVOSUpgrade";
const FABRIC = "ReProvisioning/WaitingForNMXCConfigure";

const retiring = (step: string): string => `Decommissioning/${step}`;
const retires = (from: string, to: string, rules: string): Edge[] => edges(retiring(from), retiring(to), rules);

/** Every transition that the switch controller may commit, grouped as the docs draw them. */
export const SWITCH_EDGES: Readonly<Record<string, readonly Edge[]>> = {
  "bring-up": [
    ...edges("Created", INITIALIZING, "S02"),
    ...edges(INITIALIZING, DISABLE_START, "S05"),
    ...edges(INITIALIZING, "FetchInfo", "X41"),
    ...edges(INITIALIZING, "Error", "S03 S04"),
    ...edges(DISABLE_START, INITIALIZING, "X41"),
    ...edges(DISABLE_START, DISABLE_WAIT, "S11 X42"),
    ...edges(DISABLE_START, CERTIFICATE_START, "S07 S09"),
    ...edges(DISABLE_START, "Error", "S08 S10"),
    ...edges(DISABLE_WAIT, CERTIFICATE_START, "S12"),
    ...edges(DISABLE_WAIT, DISABLE_START, "X04 X42"),
    ...edges(DISABLE_WAIT, "Error", "S13 X42"),
    ...edges(CERTIFICATE_START, CERTIFICATE_WAIT, "S17"),
    ...edges(CERTIFICATE_START, PASSWORD, "S15 X02"),
    ...edges(CERTIFICATE_START, "Error", "S16"),
    ...edges(CERTIFICATE_WAIT, PASSWORD, "S20"),
    ...edges(CERTIFICATE_WAIT, CERTIFICATE_START, "X03 X04 X05"),
    ...edges(CERTIFICATE_WAIT, "Error", "S19"),
    ...edges(PASSWORD, "FetchInfo", "S23 S25 S26 W13 W20"),
    ...edges(PASSWORD, "Error", "S22 S24"),
    ...edges("FetchInfo", VALIDATING, "S27"),
    ...edges(VALIDATING, BOM_VALIDATING, "S28"),
    ...edges(BOM_VALIDATING, "Ready", "S29"),
    ...edges([VALIDATING, BOM_VALIDATING], "Error", "X11"),
  ],
  maintenance: [
    ...edges("Ready", POWER, "S32"),
    ...edges("Ready", RENEW_START, "S33"),
    ...edges("Error", [...POWER, RENEW_START], "S38"),
    ...edges(POWER, "Ready", "S40"),
    ...edges(POWER, "Error", "S39 S41"),
    ...edges(RENEW_START, RENEW_WAIT, "S45"),
    ...edges(RENEW_START, "Ready", "S43"),
    ...edges(RENEW_START, "Error", "S42 S44"),
    ...edges(RENEW_WAIT, "Ready", "S47"),
    ...edges(RENEW_WAIT, RENEW_START, "X03 X04 X05"),
    ...edges(RENEW_WAIT, "Error", "S46"),
  ],
  reprovisioning: [
    ...edges("Ready", FIRMWARE, "S34"),
    ...edges("Ready", "Error", "S35"),
    ...edges(FIRMWARE, NVOS, "S50"),
    ...edges(FIRMWARE, "Ready", "S49 S51 S57"),
    ...edges(FIRMWARE, "Error", "S52"),
    ...edges(NVOS, FABRIC, "S53"),
    ...edges(NVOS, "Ready", "S49 S57"),
    ...edges(NVOS, "Error", "S54"),
    ...edges("Ready", NVOS, "X48"),
    ...edges(NVOS, FIRMWARE, "X48"),
    ...edges(FIRMWARE, FABRIC, "X48"),
    ...edges(FABRIC, "Ready", "S49 S55 S57"),
    ...edges(FABRIC, "Error", "S56"),
  ],
  "nvos-rotation": [...edges("Ready", PASSWORD, "W12"), ...edges(PASSWORD, "Ready", "W17 W18 W20")],
  "bmc-rotation": [
    ...edges("Ready", "RotatingBmc", "W22"),
    ...edges("RotatingBmc", "RotatingBmc", "W31"),
    ...edges("RotatingBmc", "Ready", "W30"),
  ],
  decommissioning: [
    ...edges("Ready", retiring("SuppressingSiteExplorer"), "S31"),
    ...retires("SuppressingSiteExplorer", "FactoryResetNvos", "S58"),
    ...retires("FactoryResetNvos", "WaitingForNvosFactoryReset", "S59"),
    ...retires("FactoryResetNvos", "NvosFactoryResetOutcomeUnknown", "S60"),
    ...retires("WaitingForNvosFactoryReset", "SuppressingNvosDhcp", "S63 X06"),
    ...retires("WaitingForNvosFactoryReset", "FactoryResetNvos", "X06"),
    ...retires("NvosFactoryResetOutcomeUnknown", "SuppressingNvosDhcp", "X06"),
    ...retires("NvosFactoryResetOutcomeUnknown", "FactoryResetNvos", "X06"),
    ...retires("SuppressingNvosDhcp", "RebootingSwitch", "S65"),
    ...retires("RebootingSwitch", "WaitingForNvosDhcpAcknowledgement", "S66"),
    ...retires("WaitingForNvosDhcpAcknowledgement", "SuppressingBmcDhcp", "S68"),
    ...retires("SuppressingBmcDhcp", "FactoryResetBmc", "S69"),
    ...retires("FactoryResetBmc", "WaitingForBmcDhcpAcknowledgement", "S70"),
    ...retires("WaitingForBmcDhcpAcknowledgement", "DeletingManagedCredentials", "S72"),
    ...retires("DeletingManagedCredentials", "Decommissioned", "S73"),
    ...edges(retiring("Decommissioned"), "Deleting", "X10"),
  ],
  "resume-and-delete": [
    ...edges("Error", [...RESUMABLE, "Ready"], "X05"),
    ...edges("Ready", RESUMABLE, "X07"),
    ...edges("Ready", "Ready", "X31"),
    ...edges("Ready", "Deleting", "S30"),
    ...edges("Error", "Deleting", "S37"),
    ...edges(INITIALIZING, "Deleting", "X10"),
  ],
};

const allows = edgeChecker(Object.values(SWITCH_EDGES).flat());

export function isSwitchEdge(from: SwitchState, to: SwitchState): boolean {
  return allows(switchStateLabel(from), switchStateLabel(to));
}
