// Settings keep the names that they have in the site file, so one search finds the key, its docs and its uses.
import { BACKEND_NAMES, MTLS_SERVICES, PERSON_ROLES, ROLES } from "@signalbox/model";
import { z } from "zod";
import { oidcSettings } from "./oidc.ts";
import { address, databaseUrl, duration, hostNameTemplate, oneOf, positiveDuration, prefix, url } from "./values.ts";

const path = z.string().optional();
const count = z.int().min(1);
const attributes = z.record(z.string(), z.string()).default({});
/** NICo reads these; nothing here needs them. */
const ignored = z.unknown().optional();

const controller = z
  .object({
    iteration_time: positiveDuration.prefault("30s"),
    max_object_handling_time: positiveDuration.prefault("3m"),
    max_concurrency: count.default(10),
    processor_dispatch_interval: duration.prefault("2s"),
    processor_log_interval: ignored,
    metric_emission_interval: ignored,
    metric_hold_time: ignored,
  })
  .prefault({});

const reachability = z
  .object({
    enabled: z.boolean().optional(),
    run_interval: positiveDuration.optional(),
    probe_timeout: positiveDuration.prefault("5s"),
    unreachable_alert_after: count.default(3),
    max_concurrent_switches: count.default(500),
    nvos_port: count.max(65_535).optional(),
    nmx_t_port: count.max(65_535).default(9352),
  })
  .prefault({});

const rackProfile = z.object({
  product_family: z.string().trim().min(1).optional(),
  rack_hardware_topology: oneOf(
    "gb200_nvl36r1_c2g4_topology",
    "gb200_nvl72r1_c2g4_topology",
    "gb300_nvl36r1_c2g4_topology",
    "gb300_nvl72r1_c2g4_topology",
    "vr_nvl8r1_c2g4_rtf_topology",
    "vr_nvl72r1_c2g4_topology",
  ).optional(),
  rack_hardware_type: z.string().trim().optional(),
  rack_hardware_class: oneOf("dev", "prod").default("prod"),
  attributes,
  firmware_object: z
    .object({
      url: url("http", "https"),
      fetch_timeout: positiveDuration.prefault("30s"),
      access_token_credential: z.string().optional(),
    })
    .optional(),
  rack_capabilities: z.object({
    switch: z.object({
      count: z.int().min(0),
      vendor: z.string().trim().min(1).optional(),
      attributes,
      name: ignored,
      slot_ids: ignored,
      allowed_models: z.array(z.string().trim()).optional(),
      allowed_part_numbers: z.array(z.string().trim()).optional(),
    }),
    compute: ignored,
    power_shelf: ignored,
  }),
});

const componentManager = z.object({
  nv_switch_backend: oneOf(...BACKEND_NAMES).default("rms"),
  nv_switch_use_state_controller: z.boolean().default(false),
  nsm: z
    .object({
      url: url("http", "https"),
      tls: z
        .object({
          cert_dir: path,
          ca_cert_path: path,
          client_cert_path: path,
          client_key_path: path,
          domain: z.string().optional(),
        })
        .optional(),
    })
    .optional(),
  nvos_password_rotation_enabled: ignored,
  compute_tray_backend: ignored,
  compute_tray_use_state_controller: ignored,
  power_shelf_backend: ignored,
  power_shelf_use_state_controller: ignored,
  psm: ignored,
});

// A login in the address is refused, because the NATS client would silently ignore it.
const natsUrl = z
  .string()
  .trim()
  .min(1)
  .refine((text) => !text.includes("@"), "must not hold a login; set user and password beside it");
const natsLogin = { user: z.string().optional(), password: z.string().optional() };

const days = count.max(36_500);

export const KEY_ID = /^[\da-f]{16}$/;

/** Who may call the API. The values of `denied` and `revoked` are notes for people. */
export const accessRules = z.object({
  clients: z.record(z.string(), oneOf(...ROLES)).default({}),
  proxies: z.record(z.string(), oneOf(...PERSON_ROLES)).default({}),
  denied: z.record(z.string(), z.string()).default({}),
  revoked: z
    .record(z.string().regex(KEY_ID), z.string(), {
      error: ({ code }) => (code === "invalid_key" ? "is not a key's id, which is 16 of 0-9 and a-f" : undefined),
    })
    .default({}),
});

const signalbox = z.object({
  log_level: oneOf("trace", "debug", "info", "warn", "error", "silent").default("info"),
  wait_for_servers: z.boolean().default(false),
  access: accessRules.extend({ audit_retention_days: days.default(400) }).prefault({}),
  retention: z
    .object({
      history_days: days.default(400),
      operation_days: days.default(400),
      drift_days: days.default(90),
      ledger_days: days.default(90),
      events_per_subject: count.max(1_000_000).default(250),
    })
    .prefault({}),
  database: z
    .object({ ca_file: path, direct_url: databaseUrl.optional(), hold_after_failover: z.boolean().default(true) })
    .prefault({}),
  nats: z
    .object({
      url: natsUrl.optional(),
      ...natsLogin,
      events: z.object(natsLogin).optional(),
      ca_file: path,
      cert_file: path,
      key_file: path,
      stream_replicas: count.max(5).default(1),
    })
    .prefault({}),
  vault: z
    .object({
      backend: oneOf("built-in", "hashicorp").default("built-in"),
      key_file: path,
      access_retention_days: days.default(90),
      hashicorp: z
        .object({
          address: url("http", "https").optional(),
          mount: z.string().trim().min(1).optional(),
          ca_file: path,
          token_file: path,
          kubernetes_role: z.string().trim().min(1).optional(),
          kubernetes_mount: z.string().trim().min(1).default("kubernetes"),
          kubernetes_token_file: z.string().default("/var/run/secrets/kubernetes.io/serviceaccount/token"),
        })
        .prefault({}),
    })
    .prefault({}),
  bmc: z
    .object({
      port: count.max(65_535).default(443),
      tls: oneOf("pinned", "ca", "unverified").default("pinned"),
      ca_file: path,
      connect_to: address.optional(),
      timeout: positiveDuration.prefault("60s"),
    })
    .prefault({}),
  backend: z
    .object({
      call_timeout: positiveDuration.prefault("20s"),
      nvue_port: z.int().min(0).max(65_535).default(0),
      host_name: hostNameTemplate.optional(),
    })
    .prefault({}),
  console: z
    .object({
      listen: address.optional(),
      logins_file: path,
      session_time: positiveDuration.prefault("12h"),
      oidc: oidcSettings.optional(),
      tls: z.object({ cert_file: z.string(), key_file: z.string() }).optional(),
      api: z
        .object({
          address: address.optional(),
          ca_file: path,
          cert_file: path,
          key_file: path,
          server_name: z.string().trim().min(1).optional(),
        })
        .prefault({}),
    })
    .prefault({}),
  nvue: z
    .object({
      tls: oneOf("ca", "unverified").default("ca"),
      ca_file: path,
      server_name: z.string().trim().min(1).optional(),
      client_cert: path,
      client_key: path,
      proxy: address.optional(),
      timeout: positiveDuration.prefault("20s"),
    })
    .prefault({}),
  config: z
    .object({ check_interval: positiveDuration.prefault("15m"), max_concurrency: count.default(100) })
    .prefault({}),
  dhcp: z.object({ prefixes: z.array(prefix).default([]) }).prefault({}),
  explorer: z.object({ interval: positiveDuration.prefault("5m") }).prefault({}),
  health: z
    .object({
      interval: positiveDuration.prefault("90s"),
      boot_time: duration.prefault("10m"),
      on_leak: oneOf("report", "power-off").default("report"),
    })
    .prefault({}),
  metrics: z.object({ per_object: z.boolean().default(false) }).prefault({}),
  switch: z.object({ attempts: count.default(1) }).prefault({}),
  versions: z
    .object({ interval: positiveDuration.prefault("4h"), verify_timeout: duration.prefault("5m") })
    .prefault({}),
  validation: z.object({ mode: oneOf("warn", "enforce").default("warn") }).prefault({}),
  rack: z
    .object({
      start_deadline: positiveDuration.prefault("5m"),
      // RMS allows one firmware task 3 h, and an image's upload alone 1 h. The download and the restarts come on top.
      firmware_deadline: positiveDuration.prefault("4h"),
      nvos_deadline: positiveDuration.prefault("4h"),
      fabric_deadline: positiveDuration.prefault("30m"),
      nvos_first: z.boolean().default(false),
    })
    .prefault({}),
  rotation: z
    .object({
      max_concurrent: count.default(20),
      per_switch: z.boolean().default(false),
      quarantine: positiveDuration.prefault("15m"),
      turn_timeout: positiveDuration.prefault("15m"),
    })
    .prefault({}),
  rollouts: z
    .object({
      max_racks_in_maintenance: z.int().min(1).optional(),
      check_timeout: positiveDuration.prefault("10m"),
    })
    .prefault({}),
});

export const settingsSchema = z.object({
  sitename: z.string().optional(),
  /** Absent means NICo's `[::]:1079` to a lone service, and a free loopback port to `up`. */
  listen: address.optional(),
  listen_only: z.boolean().default(false),
  listen_mode: oneOf("tls", "plaintext_http2", "plaintext_http1").default("tls"),
  metrics_endpoint: address.optional(),
  database_url: databaseUrl.optional(),
  max_database_connections: count.default(1000),
  max_find_by_ids: count.default(100),
  deny_unknown_fields: z.boolean().default(false),
  rack_management_enabled: ignored,
  bmc_rotation_enabled: z.boolean().default(false),
  tls: z
    .object({
      identity_pemfile_path: path,
      identity_keyfile_path: path,
      root_cafile_path: path,
      admin_root_cafile_path: path,
    })
    .prefault({}),
  // Unknown keys are allowed, because most of NICo's section is about hosts.
  site_explorer: z
    .looseObject({
      enabled: z.boolean().default(true),
      create_switches: z.boolean().default(true),
      switches_created_per_run: z.int().min(0).default(9),
    })
    .prefault({}),
  // The rest of this section is about NMX-C.
  nvlink_config: z.looseObject({ switch_reachability: reachability }).prefault({}),
  switch_state_controller: z
    .object({ switch_mtls_services: z.array(oneOf(...MTLS_SERVICES)).default([]), controller })
    .prefault({}),
  rack_state_controller: z.object({ nmx_cluster_switch_mtls_services: ignored, controller }).prefault({}),
  component_manager: componentManager.optional(),
  rms: z
    .object({
      api_url: url("http", "https").optional(),
      root_ca_path: path,
      client_cert: path,
      client_key: path,
      enforce_tls: z.boolean().default(true),
      scale_up_fabric_manager_api_version: oneOf("v1", "v2").optional(),
    })
    .prefault({}),
  rack_profiles: z.record(z.string(), rackProfile).default({}),
  signalbox: signalbox.prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type RackProfile = z.output<typeof rackProfile>;
