// What a caller declares about a switch or a rack, checked as far as it can be without the stored inventory.
import type { Adoption, Metadata } from "@signalbox/model";
import type { ExpectedRack, ExpectedSwitch } from "@signalbox/proto/forge";
import type { Login } from "@signalbox/proto/internal";
import type { Settings } from "@signalbox/service/settings";
import type { ExpectedSwitchRecord } from "@signalbox/store";
import { readAddress, readLoginPart, readMac, readRackId, readText, readUuid } from "../fields.ts";
import { readMetadata } from "../metadata.ts";
import { invalid, quoted } from "../refusals.ts";

const MAX_SERIAL_BYTES = 256;
const MAX_NVOS_PORTS = 16;

export interface Logins {
  bmcLogin?: Login;
  nvosLogin?: Login;
}

interface Intent {
  /** Absent to keep the stored one, so that no edit turns an adoption into a bring-up in passing (X41). */
  adoption?: Adoption | null;
}

export interface SwitchDeclaration
  extends Omit<ExpectedSwitchRecord, "id" | "bmcRetainCredentials" | "bmcLoginPath" | "nvosLoginPath" | "adoption">,
    Intent,
    Logins {
  /** Absent to keep the stored one, or to have one made. */
  id?: string;
  /** Absent to keep the stored one. */
  bmcRetainCredentials?: boolean | null;
  bmcLogin: Login;
  /** The field that the ports came in, for refusals. */
  portsField: string;
}

export interface RackDeclaration extends Metadata, Intent {
  rackId: string;
  /** Absent to keep the stored one. */
  rackProfileId?: string;
}

export interface Leniency {
  /** NICo's older clients declare a switch without NVOS ports. It then waits in Error until it has one (S04). */
  mayLackPorts?: boolean;
}

export function hasPorts({ nvosInterfaces, nvosMacAddresses }: ExpectedSwitch): boolean {
  return nvosInterfaces.length + nvosMacAddresses.length > 0;
}

function readPorts(message: ExpectedSwitch, bmcMac: string): Pick<SwitchDeclaration, "nvosMacs" | "portsField"> {
  const { nvosInterfaces, nvosMacAddresses } = message;
  const isOlderForm = nvosInterfaces.length === 0 && nvosMacAddresses.length > 0;
  const field = isOlderForm ? "nvos_mac_addresses" : "nvos_interfaces";
  const ports = isOlderForm
    ? nvosMacAddresses.map((macAddress, index) => ({ macAddress, isPrimary: index === 0 }))
    : nvosInterfaces;
  if (ports.length > MAX_NVOS_PORTS) throw invalid(field, `has ${ports.length} ports; the limit is ${MAX_NVOS_PORTS}`);
  const primaries = ports.filter(({ isPrimary }) => isPrimary).length;
  if (ports.length > 1 && primaries !== 1) throw invalid(field, `exactly one port must be primary, not ${primaries}`);

  const nvosMacs: string[] = [];
  for (const [index, { macAddress, isPrimary }] of ports.entries()) {
    const place = `${field}[${index}]`;
    const mac = readMac(place, macAddress);
    if (mac === bmcMac) throw invalid(place, `${mac} is this switch's BMC MAC`);
    if (nvosMacs.includes(mac)) throw invalid(place, `${mac} is given twice`);
    if (isPrimary) nvosMacs.unshift(mac);
    else nvosMacs.push(mac);
  }
  return { nvosMacs, portsField: field };
}

function readNvosLogin({ nvosUsername, nvosPassword }: ExpectedSwitch): Login | undefined {
  if (nvosUsername === undefined && nvosPassword === undefined) return undefined;
  const read = (field: string, text: string | undefined): string => {
    if (!text) throw invalid(field, "is empty; give both nvos_username and nvos_password, or neither");
    return readLoginPart(field, text);
  };
  return { username: read("nvos_username", nvosUsername), password: read("nvos_password", nvosPassword) };
}

export function readSwitch(message: ExpectedSwitch, { mayLackPorts }: Leniency = {}): SwitchDeclaration {
  const bmcMac = readMac("bmc_mac_address", message.bmcMacAddress);
  if (!mayLackPorts && !hasPorts(message))
    throw invalid("nvos_interfaces", "needs at least one NVOS port (or give nvos_mac_addresses)");
  const ports = readPorts(message, bmcMac);
  const nvosIp = readAddress("nvos_ip_address", message.nvosIpAddress);
  if (nvosIp && ports.nvosMacs.length !== 1) {
    throw invalid("nvos_ip_address", `needs exactly one NVOS port, and there are ${ports.nvosMacs.length}`);
  }
  const bmcIp = readAddress("bmc_ip_address", message.bmcIpAddress);
  if (bmcIp && bmcIp === nvosIp) throw invalid("nvos_ip_address", `${nvosIp} is this switch's BMC address`);
  return {
    bmcMac,
    id: message.expectedSwitchId && readUuid("expected_switch_id", message.expectedSwitchId.value),
    serialNumber: readText("switch_serial_number", message.switchSerialNumber, MAX_SERIAL_BYTES),
    ...readMetadata(message.metadata),
    rackId: message.rackId ? readRackId("rack_id", message.rackId.id) : null,
    bmcIp,
    nvosIp,
    ...ports,
    bmcRetainCredentials: message.bmcRetainCredentials,
    bmcLogin: {
      username: readLoginPart("bmc_username", message.bmcUsername),
      password: readLoginPart("bmc_password", message.bmcPassword),
    },
    nvosLogin: readNvosLogin(message),
  };
}

export function readRack(message: ExpectedRack, { rack_profiles: profiles }: Settings): RackDeclaration {
  const rackId = readRackId("rack_id", message.rackId?.id);
  const rackProfileId = message.rackProfileId?.id || undefined;
  if (rackProfileId && !Object.hasOwn(profiles, rackProfileId)) {
    const known = Object.keys(profiles).slice(0, 20).join(", ") || "none";
    throw invalid(
      "rack_profile_id",
      `${quoted(rackProfileId)} is not in the site's [rack_profiles], which has: ${known}`,
    );
  }
  return { rackId, rackProfileId, ...readMetadata(message.metadata) };
}
