// The JSON of SwitchDetailsEvent and RackDetailsEvent in proto/signalbox/v1/details.proto.
import type { Finding } from "./switch-record.ts";

export interface SwitchDetails {
  switch_id: string;
  switch_name: string;
  rack_id: string | null;
  description: string;
  labels: Record<string, string>;
  serial_number: string;
  bmc_mac: string | null;
  bmc_ip: string | null;
  nvos_mac: string | null;
  nvos_ip: string | null;
  slot_number: number | null;
  tray_index: number | null;
  is_primary: boolean;
  findings: Finding[];
}

export interface RackDetails {
  rack_id: string;
  rack_name: string;
  description: string;
  labels: Record<string, string>;
  profile_id: string | null;
}

interface Stamp {
  timestamp: string;
  version: string;
  removed?: true;
}

export interface SwitchDetailsEvent extends SwitchDetails, Stamp {}
export interface RackDetailsEvent extends RackDetails, Stamp {}
