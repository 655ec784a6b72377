/** A site file that sets every one of NICo's keys that concerns switches, none to its default, among foreign ones. */
export const SITE_FILE = `# Hall 2
sitename = "hall-2"
listen = "[::1]:2079"
listen_mode = "plaintext_http2"
metrics_endpoint = "127.0.0.1:2080"
database_url = "postgres://site:hunter2@127.0.0.1/site"
max_database_connections = 20
max_find_by_ids = 500
asn = 64999
largest_id = 18446744073709551615

[tls]
identity_pemfile_path = "api.crt"
identity_keyfile_path = "api.key"
root_cafile_path = "root.crt"
admin_root_cafile_path = "admin.crt"

[dsx_exchange_event_bus]
enabled = true

[site_explorer]
create_switches = false
switches_created_per_run = 0
machines_created_per_run = 4

[switch_state_controller]
switch_mtls_services = ["nvue_api", "scale_up_fabric_manager"]

[switch_state_controller.controller]
iteration_time = "45s"
max_object_handling_time = "1m"
max_concurrency = 32
processor_dispatch_interval = "500ms"
processor_log_interval = "10s"
metric_emission_interval = "10s"
metric_hold_time = "1m"

[rack_state_controller]
nmx_cluster_switch_mtls_services = ["no_longer_read"]

[rack_state_controller.controller]
iteration_time = "2m"

[component_manager]
nv_switch_backend = "nsm"
nv_switch_use_state_controller = true
nvos_password_rotation_enabled = true
compute_tray_backend = "core"
compute_tray_use_state_controller = true
power_shelf_backend = "psm"
power_shelf_use_state_controller = true

[component_manager.psm.tls]

[component_manager.nsm]
url = "https://127.0.0.1:7001"

[component_manager.nsm.tls]
cert_dir = "nsm"
client_key_path = "keys/nsm.key"
domain = "nsm.test"

[rms]
api_url = "http://127.0.0.1:7002"
root_ca_path = "rms-ca.crt"
client_cert = "rms.crt"
client_key = "rms.key"
enforce_tls = false
scale_up_fabric_manager_api_version = "v1"

[rack_profiles.Hall2]
product_family = "gb300"
rack_hardware_topology = "gb300_nvl72r1_c2g4_topology"
rack_hardware_type = "any"
rack_hardware_class = "dev"
attributes = { Cooling = "liquid" }

[rack_profiles.Hall2.firmware_object]
url = "http://127.0.0.1:7003/manifest.json"
fetch_timeout = "5s"
access_token_credential = "downloads"

[rack_profiles.Hall2.rack_capabilities]
switch = { count = 9, name = "tray", vendor = "NVIDIA", slot_ids = [1, 2], attributes = { Row = "b" } }
compute = { count = 18 }
power_shelf = { count = 6 }
`;
