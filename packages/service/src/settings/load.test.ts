import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { componentManagerProblems, loadSettings, nsmTlsFiles, profileOf, SettingsError } from "./index.ts";
import { SITE_FILE } from "./site-file.fixture.ts";

const folder = mkdtempDisposableSync(join(tmpdir(), "signalbox-settings-"));
const path = join(folder.path, "site.toml");
const beside = (name: string) => join(folder.path, name);
afterAll(() => folder.remove());

function load(content: string | Buffer, environment = {}) {
  writeFileSync(path, content);
  const { settings, warnings } = loadSettings(path, environment);
  return { settings, warnings };
}

function refusal(content: string | Buffer, environment = {}) {
  try {
    load(content, environment);
  } catch (error) {
    if (error instanceof SettingsError) return error.message.replace(path, "site.toml");
    throw error;
  }
  return "accepted";
}

test("every key of a NICo site file is read, and foreign ones pass in silence", () => {
  const { settings, warnings } = load(SITE_FILE);
  expect(warnings).toEqual([]);
  expect(settings).toMatchObject({
    sitename: "hall-2",
    listen: { host: "::1", port: 2079 },
    listen_mode: "plaintext_http2",
    metrics_endpoint: { host: "127.0.0.1", port: 2080 },
    database_url: "postgres://site:hunter2@127.0.0.1/site",
    max_database_connections: 20,
    max_find_by_ids: 500,
    tls: {
      identity_pemfile_path: beside("api.crt"),
      identity_keyfile_path: beside("api.key"),
      root_cafile_path: beside("root.crt"),
      admin_root_cafile_path: beside("admin.crt"),
    },
    site_explorer: { create_switches: false, switches_created_per_run: 0 },
    switch_state_controller: {
      switch_mtls_services: ["nvue_api", "scale_up_fabric_manager"],
      controller: {
        iteration_time: 45_000,
        max_object_handling_time: 60_000,
        max_concurrency: 32,
        processor_dispatch_interval: 500,
      },
    },
    rack_state_controller: { controller: { iteration_time: 120_000, max_concurrency: 10 } },
    component_manager: {
      nv_switch_backend: "nsm",
      nv_switch_use_state_controller: true,
      nsm: { url: "https://127.0.0.1:7001", tls: { domain: "nsm.test" } },
    },
    rms: {
      api_url: "http://127.0.0.1:7002",
      root_ca_path: beside("rms-ca.crt"),
      client_cert: beside("rms.crt"),
      client_key: beside("rms.key"),
      enforce_tls: false,
    },
    rack_profiles: {
      Hall2: {
        product_family: "gb300",
        rack_hardware_topology: "gb300_nvl72r1_c2g4_topology",
        rack_hardware_type: "any",
        rack_hardware_class: "dev",
        attributes: { Cooling: "liquid" },
        firmware_object: { fetch_timeout: 5_000, access_token_credential: "downloads" },
        rack_capabilities: { switch: { count: 9, vendor: "NVIDIA", attributes: { Row: "b" } } },
      },
    },
  });
  expect(nsmTlsFiles(settings)).toEqual({
    ca: beside("nsm/ca.crt"),
    cert: beside("nsm/tls.crt"),
    key: beside("keys/nsm.key"),
  });
});

test("what is left out has NICo's default, and without its section there is no component manager", () => {
  const { settings } = load("");
  expect(settings.component_manager).toBeUndefined();
  expect(settings).toMatchObject({
    listen_mode: "tls",
    max_find_by_ids: 100,
    site_explorer: { create_switches: true, switches_created_per_run: 9 },
    switch_state_controller: {
      switch_mtls_services: [],
      controller: { iteration_time: 30_000, max_object_handling_time: 180_000, processor_dispatch_interval: 2_000 },
    },
    rms: { enforce_tls: true },
  });
  expect(load('[component_manager]\n[rms]\napi_url = "https://127.0.0.1"').settings.component_manager).toEqual({
    nv_switch_backend: "rms",
    nv_switch_use_state_controller: false,
  });
});

test("a rack gets the profile that it names, or the only one when it names none", () => {
  const { settings } = load(SITE_FILE);
  const profile = settings.rack_profiles.Hall2;
  expect([null, "Hall2", "other", "constructor"].map((id) => profileOf(settings, id))).toEqual([
    profile,
    profile,
    null,
    null,
  ]);
});

describe("a file as people save it", () => {
  const respell = (change: (key: string) => string) => SITE_FILE.replace(/^\w+(?= =)|(?<=^\[)\w+/gm, change);

  test.each(
    Object.entries({
      "a byte-order mark": `\uFEFF${SITE_FILE}`,
      CRLF: SITE_FILE.replaceAll("\n", "\r\n"),
      "empty lines and indentation": `\n\n${SITE_FILE.replaceAll("\n", " \n\n\t")}`,
      "keys in upper case": respell((key) => key.toUpperCase()),
      "keys with hyphens": respell((key) => key.replaceAll("_", "-")),
      "keys in camel case": respell((key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase())),
      "words in upper case": SITE_FILE.replace(/(?<=[=,] \[?)"(nvue_api|dev|plaintext_http2)"/g, (word) =>
        word.toUpperCase(),
      ),
    }),
  )("%s changes nothing", (_, content) => {
    expect(content).not.toBe(SITE_FILE);
    expect(load(content)).toEqual(load(SITE_FILE));
  });

  test("a title line is refused by its number", () => {
    expect(refusal(`Settings of hall 2\n${SITE_FILE}`)).toMatch(/^site.toml: line 1: Invalid TOML/);
  });

  test("another encoding is named as the cause", () => {
    expect(refusal(Buffer.from(`\uFEFF${SITE_FILE}`, "utf16le"))).toMatch(/^site.toml: .*utf-8/);
  });

  test("a file that is not there is named", () => {
    expect(() => loadSettings(`${path}.missing`, {})).toThrow(/site.toml.missing: ENOENT/);
  });
});

const RMS = '[component_manager]\n[rms]\napi_url = "https://127.0.0.1"\n';

test.each([
  ['max_find_by_ids = "100"', "max_find_by_ids: must be a whole number"],
  ["max_find_by_ids = 1.5", "max_find_by_ids: must be a whole number"],
  ["max_find_by_ids = 18446744073709551615", "max_find_by_ids: must be a whole number"],
  ["max_find_by_ids = 0", "max_find_by_ids: must be at least 1"],
  ["sitename = 2026-01-01", "sitename: must be text in quotes"],
  ['sitename = "a"\nSiteName = "b"', "sitename: is set twice"],
  ['listen = "1079"', 'listen: "1079" is not an address'],
  ["[[rms]]", "rms: must be a table"],
  ['rms.enforce_tls = "no"', "rms.enforce_tls: must be true or false"],
  ['rms.api_url = "localhost:8801"', "rms.api_url: must be a URL that starts with http:// or https://"],
  ['rms.scale_up_fabric_manager_api_version = "v3"', 'rms.scale_up_fabric_manager_api_version: "v3" is not one of'],
  ['switch_state_controller.switch_mtls_services = ["ssh"]', 'switch_state_controller.switch_mtls_services: "ssh" is'],
  ["signalbox.bmc.timeout = 0", "signalbox.bmc.timeout: must be longer than zero"],
  ["signalbox.bmc.port = 70000", "signalbox.bmc.port: must be at most 65535"],
  ['signalbox.bmc.tls = "ca"', "signalbox.bmc.ca_file: is required"],
  ["[component_manager]", "rms.api_url: is required"],
  ['component_manager.nv_switch_backend = "nsm"', "component_manager.nsm.url: is required"],
  [RMS.replace("https", "http"), "rms.api_url: is plaintext, but enforce_tls is on"],
  [`${RMS}client_key = "a"`, "rms.client_cert: and client_key come together"],
  [`${RMS}[rack_profiles.A.rack_capabilities.switch]\ncount = 9`, "rack_profiles.A.product_family: is required"],
  ["[rack_profiles.A.rack_capabilities.switch]", "rack_profiles.A.rack_capabilities.switch.count: is required"],
  ["deny_unknown_fields = true\nrms.colour = 1", "rms.colour: is unknown"],
])("%j is refused with file, key and cause", (content, message) => {
  expect(refusal(content)).toContain(`site.toml: ${message}`);
});

test.each([
  ['database_url = "mysql://site:hunter2@127.0.0.1/site"', "database_url: must be a URL"],
  ['database_url = "postgres://site:hunter2#@127.0.0.1/site"', "percent-encode"],
  ['database_url = "postgres://site:hunter2@127.0.0.1/site', "line 1"],
  ["signalbox.nats.password = hunter2", "line 1"],
  ['signalbox.nats.password = ["hunter2"]', "signalbox.nats.password: must be text"],
  ['signalbox.nats.url = "nats://site:hunter2@127.0.0.1"', "signalbox.nats.url: must not hold a login"],
  ['signalbox.bmc.connect_to = "site:hunter2@127.0.0.1:443"', "signalbox.bmc.connect_to: the value is not an address"],
])("the refusal of %j keeps the password out", (content, cause) => {
  expect(refusal(content)).toContain(cause);
  expect(refusal(content)).not.toContain("hunter2");
});

test.each([
  ["rms.colour = 1", "ignoring the unknown key rms.colour"],
  ["[component_manger]", "component_manger (did you mean component_manager?)"],
  ["site_explorer.create_switch = false", "site_explorer.create_switch (did you mean create_switches?)"],
  ["rack_management_enabled = false", "rack_management_enabled is deprecated"],
])("%j loads with a warning", (content, warning) => {
  expect(load(content).warnings).toEqual([expect.stringContaining(warning)]);
});

test("the component manager names what its TLS lacks", () => {
  const problems = (content: string) => [...componentManagerProblems(load(content).settings)];
  expect(problems('listen_mode = "plaintext_http2"')).toEqual([]);
  expect(problems(`tls.root_cafile_path = "${path}.missing"`)).toEqual([
    ["listen_mode", expect.stringContaining("identity_pemfile_path")],
    ["tls.root_cafile_path", `cannot read ${path}.missing (ENOENT)`],
  ]);
});

describe("the environment", () => {
  test("overrides keys of every type, at any depth", () => {
    const { settings, warnings } = load(SITE_FILE, {
      CARBIDE_API_SITENAME: "7",
      CARBIDE_API_MAX_FIND_BY_IDS: "7",
      CARBIDE_API_RMS__ENFORCE_TLS: "True",
      CARBIDE_API_RACK_STATE_CONTROLLER__CONTROLLER__ITERATION_TIME: "7",
      CARBIDE_API_RACK_PROFILES__HALL2__RACK_CAPABILITIES__SWITCH__COUNT: "7",
      SIGNALBOX_NATS__EVENTS__PASSWORD: "007",
      CARBIDE_API_ASN: "7",
      SIGNALBOX_DATA: "folder",
    });
    expect(warnings).toEqual([]);
    expect(settings).toMatchObject({
      sitename: "7",
      max_find_by_ids: 7,
      rms: { enforce_tls: true, client_key: beside("rms.key") },
      rack_state_controller: { controller: { iteration_time: 7_000 } },
      rack_profiles: { Hall2: { rack_capabilities: { switch: { count: 7 } } } },
      signalbox: { nats: { events: { password: "007" } } },
    });
  });

  const SERVICES = "CARBIDE_API_SWITCH_STATE_CONTROLLER__SWITCH_MTLS_SERVICES";

  test.each([
    '["nvue_api", "scale_up_fabric_telemetry"]',
    "[nvue_api,scale_up_fabric_telemetry]",
    "nvue_api, scale_up_fabric_telemetry",
  ])("gives a list as %s", (text) => {
    const { switch_mtls_services } = load("", { [SERVICES]: text }).settings.switch_state_controller;
    expect(switch_mtls_services).toEqual(["nvue_api", "scale_up_fabric_telemetry"]);
  });

  test("is named, in place of the file, for a value of its own", () => {
    expect(refusal("", { SIGNALBOX_BMC__PORT: "many" })).toBe(
      "SIGNALBOX_BMC__PORT: signalbox.bmc.port: must be a whole number",
    );
    expect(refusal("", { [SERVICES]: "ssh" })).toMatch(new RegExp(`^${SERVICES}: `));
  });

  test("gets a warning for a variable that is nearly a key", () => {
    expect(load("", { SIGNALBOX_NATS__PASWORD: "hunter2" }).warnings).toEqual([
      "ignoring the unknown variable SIGNALBOX_NATS__PASWORD (did you mean PASSWORD?)",
    ]);
  });
});
