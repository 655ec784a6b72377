// NICo's rows, as PostgreSQL writes them in JSON. A column that an older NICo lacks is absent, and so is one that is null.

export interface MetadataColumns {
  name: string;
  description: string;
  labels?: Record<string, string>;
}

export interface SwitchRow extends MetadataColumns {
  id: string;
  controller_state?: unknown;
  deleted?: string;
  bmc_mac_address?: string;
  rack_id?: string;
  slot_number?: number;
  tray_index?: number;
  is_primary: boolean;
  switch_reprovisioning_requested?: unknown;
  switch_maintenance_requested?: unknown;
  bmc_credential_rotation_requested?: boolean;
  decommission_requested?: boolean;
}

export interface RackRow extends MetadataColumns {
  id: string;
  controller_state?: unknown;
  deleted?: string;
  rack_profile_id?: string;
  config?: Record<string, unknown>;
}

export interface DeclaredMetadataColumns {
  metadata_name?: string;
  metadata_description?: string;
  metadata_labels?: Record<string, string>;
}

export interface ExpectedSwitchRow extends DeclaredMetadataColumns {
  expected_switch_id?: string;
  bmc_mac_address: string;
  serial_number: string;
  bmc_username: string;
  bmc_password: string;
  nvos_username?: string;
  nvos_password?: string;
  nvos_mac_addresses?: string[];
  bmc_ip_address?: string;
  nvos_ip_address?: string;
  bmc_retain_credentials?: boolean;
  rack_id?: string;
}

export interface ExpectedRackRow extends DeclaredMetadataColumns {
  rack_id: string;
  rack_profile_id?: string;
}

export interface PortRow {
  mac_address: string;
  bmc_mac_address: string;
  is_primary: boolean;
}

/** An interface with one of its addresses. */
export interface AddressRow {
  mac_address: string;
  switch_id?: string;
  hostname?: string;
  address: string;
  allocation_type?: string;
}

export interface SuppressionRow {
  bmc_mac_address: string;
  subsystem: string;
  source?: string;
  reason: string;
  requested_at: string;
  acknowledged_at?: string;
}

export interface TargetRow {
  credential_type: string;
  target_version: number;
  started_at: string;
  request_meta?: unknown;
}

export interface RotationRow {
  device_mac: string;
  credential_type: string;
  current_version?: number;
  rotating_to_version?: number;
  rotate_attempts?: number;
  rotate_last_attempt_at?: string;
  rotate_last_error_redacted?: string;
  rotate_quarantined_until?: string;
}

export interface HistoryRow {
  owner: string;
  /** JSON. */
  state: string;
  version: string;
  micros: string;
}

export interface ControllerActivity {
  controller: "switch" | "rack";
  /** Absent if no pass is on record. */
  secondsSincePass?: number;
  claims: number;
}

/** Everything but the histories, as of one moment. */
export interface NicoSite {
  migrations: { version: number; success: boolean }[];
  /** False for a NICo whose bring-up had no certificate steps. */
  hasCertificateSteps: boolean;
  keepsSecrets: boolean;
  activity: ControllerActivity[];
  switches: SwitchRow[];
  racks: RackRow[];
  expectedSwitches: ExpectedSwitchRow[];
  expectedRacks: ExpectedRackRow[];
  /** Absent where NICo has no such table. Where it has, the table wins over `nvos_mac_addresses`. */
  ports?: PortRow[];
  /** The oldest interface first, and IPv4 before IPv6. */
  addresses: AddressRow[];
  /** For each BMC's address, the serial numbers in what NICo last read from it. */
  reportedSerials: { address: string; serials: unknown[] }[];
  suppressions: SuppressionRow[];
  targets: TargetRow[];
  rotations: RotationRow[];
  stagedImages: { bmc_mac: string; failure?: unknown }[];
  /** Firmware jobs that were sent past the controller so lately that they may still run. */
  recentJobs: { bmc_mac: string }[];
}
