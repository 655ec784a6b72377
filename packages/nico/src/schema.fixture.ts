// The part of NICo's schema that bears on switches, at three points in its history. Each builds on the one before.

const object = (name: string) => `
  create table ${name} (
    id varchar(64) primary key, name text not null default '', description text not null default '',
    labels jsonb not null default '{}', version varchar(64) not null default 'V1-T1', config jsonb not null default '{}',
    controller_state jsonb not null default '{"state":"initializing"}',
    controller_state_version varchar(64) not null default 'V1-T1', controller_state_outcome jsonb, health_reports jsonb,
    created timestamptz not null default now(), updated timestamptz default now(), deleted timestamptz);`;

const controller = (kind: string, table: string) => `
  create table ${kind}_state_history (
    id bigint generated always as identity primary key, ${kind}_id varchar(64) not null references ${table} on delete cascade,
    state jsonb not null, state_version varchar(64) not null, timestamp timestamptz not null default now());
  create table ${kind}_controller_iteration_ids (id bigserial primary key, started_at timestamptz not null default now());
  create table ${kind}_controller_queued_objects (object_id varchar(64) primary key, processed_by text);`;

const MAY = `
  create table _sqlx_migrations (version bigint primary key, success boolean not null default true, checksum bytea);
  insert into _sqlx_migrations values (20260526120000);
  create table expected_switches (
    expected_switch_id uuid not null unique default gen_random_uuid(), bmc_mac_address macaddr not null unique,
    serial_number text not null, bmc_username varchar(16) not null, bmc_password varchar(16) not null,
    nvos_username text, nvos_password text, nvos_mac_addresses macaddr[], bmc_ip_address inet, nvos_ip_address inet,
    bmc_retain_credentials boolean not null default false, rack_id varchar(64), metadata_name text not null default '',
    metadata_description text not null default '', metadata_labels jsonb not null default '{}');
  create table expected_racks (
    rack_id varchar(128) primary key, rack_profile_id text not null,
    metadata_name text, metadata_description text, metadata_labels jsonb);
  ${object("switches")}
  alter table switches add bmc_mac_address macaddr references expected_switches (bmc_mac_address), add rack_id varchar(64),
    add slot_number int, add tray_index int, add is_primary boolean not null default false, add status jsonb,
    add switch_reprovisioning_requested jsonb, add firmware_upgrade_status jsonb, add nvos_update_status jsonb,
    add fabric_manager_status jsonb;
  ${object("racks")}
  alter table racks add rack_profile_id text, add firmware_upgrade_job jsonb, add nvos_update_job jsonb;
  ${controller("switch", "switches")}
  ${controller("rack", "racks")}
  create table machine_interfaces (
    id uuid primary key default gen_random_uuid(), mac_address macaddr not null,
    segment_id uuid not null default gen_random_uuid(), switch_id varchar(64), interface_type text not null default 'Data',
    association_type text not null default 'None', hostname text not null default '', domain_id uuid,
    primary_interface boolean not null default false, created timestamptz not null default now(), last_dhcp timestamptz);
  create table machine_interface_addresses (
    interface_id uuid not null references machine_interfaces on delete cascade, address inet not null,
    allocation_type text not null default 'dhcp');
  create table explored_endpoints (address inet primary key, exploration_report jsonb not null);`;

const ownerRenamed = (kind: string) => `
  alter table ${kind}_state_history drop constraint ${kind}_state_history_${kind}_id_fkey;
  alter table ${kind}_state_history rename ${kind}_id to object_id;`;

const JULY = `
  insert into _sqlx_migrations values (20260708172302);
  alter table switches add switch_maintenance_requested jsonb;
  ${ownerRenamed("switch")}
  ${ownerRenamed("rack")}
  create type credential_rotation_type as enum ('bmc', 'host_uefi', 'dpu_uefi', 'nvos');
  create table sitewide_credential_rotation (
    credential_type credential_rotation_type primary key, target_version int not null,
    started_at timestamptz not null default now(), request_meta jsonb not null default '{}');
  insert into sitewide_credential_rotation values ('bmc', 0), ('host_uefi', 0);
  create table device_credential_rotation (
    device_mac macaddr, credential_type credential_rotation_type, current_version int, rotating_to_version int,
    rotate_attempts int not null default 0, rotate_last_attempt_at timestamptz, rotate_last_error_redacted text,
    rotate_quarantined_until timestamptz, primary key (device_mac, credential_type));
  create table secrets (path text not null, encrypted_value bytea not null);`;

const OCTOBER = `
  insert into _sqlx_migrations values (20260715120000), (20260722120001), (20260729120000), (20260801001826),
    (20260806171754), (20260904214512), (20260909213700), (20260918052038), (20260921154500), (20260930222546),
    (20261005160144), (20261009130030), (20261009195417);
  alter table device_credential_rotation add rotate_job_id text;
  create table bmc_suppressions (
    bmc_mac_address macaddr, subsystem text, source text default 'decommissioning', reason text not null,
    requested_at timestamptz not null default now(), acknowledged_at timestamptz,
    primary key (bmc_mac_address, subsystem, source));
  alter table switches add bmc_credential_rotation_requested boolean not null default false, add nvlink_domain_uuid uuid,
    add decommission_requested boolean not null default false;
  create table direct_dispatch_firmware_update_jobs (
    bmc_mac macaddr not null, job_id text not null, created timestamptz not null default now(), job_kind text);
  alter table machine_interface_addresses alter interface_id drop not null, add reserved_by_mac macaddr;
  create table switch_staged_system_image_updates (
    bmc_mac macaddr primary key, config_json text not null, claimed timestamptz, failure text);
  alter table racks add rack_group_id text;
  alter table expected_racks add rack_group_id text;
  alter table expected_switches alter bmc_username type text, alter bmc_password type text;
  create table expected_switch_nvos_interfaces (
    mac_address macaddr primary key, bmc_mac_address macaddr not null, is_primary boolean not null default false);
  create unique index on expected_switch_nvos_interfaces (bmc_mac_address) where is_primary;`;

export const SCHEMAS = { may: MAY, july: MAY + JULY, october: MAY + JULY + OCTOBER };
