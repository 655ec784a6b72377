import type { SwitchSpec } from "@signalbox/proto/simulator";

export const SWITCHES_PER_RACK = 9;
export const MAX_RACKS = 6000;

/** Whole racks that fit in one /24. */
const SWITCHES_PER_SUBNET = 28 * SWITCHES_PER_RACK;
/** In an NVL72 rack the switch trays sit above eight compute trays. */
const FIRST_SLOT = 9;

interface Metadata {
  name: string;
  description: string;
  labels: { key: string; value: string }[];
}

export interface ExpectedSwitch {
  bmc_mac_address: string;
  bmc_username: string;
  bmc_password: string;
  switch_serial_number: string;
  nvos_interfaces: { mac_address: string; is_primary: boolean }[];
  nvos_username: string;
  nvos_password: string;
  rack_id: string;
  bmc_ip_address: string;
  nvos_ip_address: string;
  metadata: Metadata;
}

export interface ExpectedRack {
  rack_id: string;
  rack_profile_id: string;
  metadata: Metadata;
}

export interface Site {
  /** For `addSwitches`. */
  switches: SwitchSpec[];
  /** As JSON, these two are NICo's inventory files. */
  expectedSwitches: { expected_switches: ExpectedSwitch[]; expected_switches_count: number };
  expectedRacks: { expected_racks: ExpectedRack[]; expected_racks_count: number };
}

/** A site of identical racks. A larger site begins with the switches of every smaller one. */
export function generateSite(racks: number): Site {
  if (!Number.isInteger(racks) || racks < 1 || racks > MAX_RACKS) {
    throw new RangeError(`a simulated site has 1 to ${MAX_RACKS} racks, not ${racks}`);
  }
  const switches = Array.from({ length: racks * SWITCHES_PER_RACK }, (_, index) => switchAt(index));
  return {
    switches,
    expectedSwitches: { expected_switches: switches.map(expectedSwitch), expected_switches_count: switches.length },
    expectedRacks: {
      expected_racks: Array.from({ length: racks }, (_, index) => expectedRack(rackId(index))),
      expected_racks_count: racks,
    },
  };
}

/** RMS makes the lowest tray the primary, so one that is kept can be told from one that was chosen anew. */
const ADOPTED_PRIMARY_TRAY = 4;

/** The switch as another manager has left it: bound for mTLS, in a rack whose fifth tray runs the fabric. */
export function inService(spec: SwitchSpec, topology = "gb200_nvl72r1_c2g4_topology"): SwitchSpec {
  return {
    ...spec,
    inService: { fabricTopology: spec.tray === ADOPTED_PRIMARY_TRAY ? topology : "", withoutMtls: false },
  };
}

const rackId = (index: number): string => `rack-${String(index + 1).padStart(2, "0")}`;

function switchAt(index: number): SwitchSpec {
  const number = index + 1;
  const tray = index % SWITCHES_PER_RACK;
  const macTail = number.toString(16).padStart(4, "0").replace(/^../, "$&:");
  const ip = (network: number): string =>
    `127.${Math.floor(index / SWITCHES_PER_SUBNET)}.${network}.${(index % SWITCHES_PER_SUBNET) + 1}`;
  return {
    bmcMac: `02:00:00:01:${macTail}`,
    bmcIp: ip(1),
    bmcUsername: "root",
    bmcPassword: `example-bmc-${number}`,
    nvosMac: `02:00:00:02:${macTail}`,
    nvosIp: ip(2),
    nvosUsername: "admin",
    nvosPassword: `example-nvos-${number}`,
    serial: `SIMSW${String(number).padStart(7, "0")}`,
    rackId: rackId(Math.floor(index / SWITCHES_PER_RACK)),
    slot: FIRST_SLOT + tray,
    tray,
  };
}

function expectedSwitch(spec: SwitchSpec, index: number): ExpectedSwitch {
  return {
    bmc_mac_address: spec.bmcMac,
    bmc_username: spec.bmcUsername,
    bmc_password: spec.bmcPassword,
    switch_serial_number: spec.serial,
    nvos_interfaces: [{ mac_address: spec.nvosMac, is_primary: true }],
    nvos_username: spec.nvosUsername,
    nvos_password: spec.nvosPassword,
    rack_id: spec.rackId,
    bmc_ip_address: spec.bmcIp,
    nvos_ip_address: spec.nvosIp,
    metadata: {
      name: `${spec.rackId}-switch-${(index % SWITCHES_PER_RACK) + 1}`,
      description: "",
      labels: [{ key: "environment", value: "simulation" }],
    },
  };
}

function expectedRack(id: string): ExpectedRack {
  return {
    rack_id: id,
    rack_profile_id: "NVL72",
    metadata: {
      name: id,
      description: "Simulated rack with nine NVLink switches",
      labels: [
        { key: "chassis.manufacturer", value: "NVIDIA" },
        { key: "location.datacenter", value: "sim" },
      ],
    },
  };
}
