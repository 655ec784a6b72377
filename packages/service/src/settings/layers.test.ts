import { mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { rmsTlsFiles, rmsWarnings } from "./backends.ts";
import { variableOf } from "./keys.ts";
import { loadSettings, settingsFrom } from "./load.ts";
import { NICO_KEYS } from "./nico-keys.ts";

const folder = mkdtempDisposableSync(join(tmpdir(), "signalbox-layers-"));
afterAll(() => folder.remove());
const at = (name: string) => join(folder.path, name);
const [BASE, SITE] = [at("base/base.toml"), at("site/site.toml")];

function write(path: string, content = "") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const load = (base: string, site: string, environment = {}) =>
  loadSettings([write(BASE, base), write(SITE, site)], environment);

describe("a base file and a site file", () => {
  test("are merged by table, in any spelling, and a list is replaced", () => {
    const { settings, warnings } = load(
      `sitename = "base"
       switch_state_controller.switch_mtls_services = ["nvue_api", "scale_up_fabric_manager"]
       rms = { api_url = "https://127.0.0.1:1", enforce_tls = false }
       rack_profiles.A = { product_family = "gb200", rack_capabilities.switch = { count = 9, vendor = "N" } }
       [component_manager]`,
      `switch_state_controller.switch_mtls_services = ["nvue_api"]
       RMS.api-url = "http://127.0.0.1:2"
       rack_profiles.A.rack_capabilities.switch.count = 2`,
    );
    expect(warnings).toEqual([]);
    expect(settings).toMatchObject({
      sitename: "base",
      component_manager: { nv_switch_backend: "rms" },
      switch_state_controller: { switch_mtls_services: ["nvue_api"] },
      rms: { api_url: "http://127.0.0.1:2", enforce_tls: false },
      rack_profiles: { A: { product_family: "gb200", rack_capabilities: { switch: { count: 2, vendor: "N" } } } },
    });
  });

  test("let the later one take a value away", () => {
    expect(
      load('database_url = "postgres://127.0.0.1/nico"', 'database_url = ""').settings.database_url,
    ).toBeUndefined();
  });

  test("mean unset by an empty text also where no earlier file has the key, though an attribute may be empty", () => {
    const profile = 'rack_profiles.A = { attributes.note = "", rack_capabilities.switch.count = 9 }';
    const { settings, warnings } = load(profile, 'database_url = ""\nsignalbox.nats.url = ""\nauth = ""');
    expect([settings.database_url, settings.signalbox.nats.url, warnings]).toEqual([undefined, undefined, []]);
    expect(settings.rack_profiles.A.attributes).toEqual({ note: "" });
    expect(settingsFrom({ database_url: "" }, "site.toml").settings.database_url).toBeUndefined();
  });

  test("each have their own relative paths, and free text is no path", () => {
    const { settings } = load(
      'rms.root_ca_path = "ca.crt"\nsignalbox.access.clients.log_file = "viewer"',
      'rms = { client_cert = "../tls.crt", client_key = "/etc/tls.key" }',
    );
    expect(rmsTlsFiles(settings)).toEqual({ ca: at("base/ca.crt"), cert: at("tls.crt"), key: "/etc/tls.key" });
    expect(settings.signalbox.access.clients).toEqual({ log_file: "viewer" });
  });

  test.each([
    ["max_find_by_ids = 0", "sitename = 'a'", `${BASE}: max_find_by_ids: must be at least 1`],
    ["max_find_by_ids = 5", "max_find_by_ids = 0", `${SITE}: max_find_by_ids: must be at least 1`],
    ["rms.colour = 1", "deny_unknown_fields = true", `${BASE}: rms.colour: is unknown`],
    ["[component_manager]\n[rms]", "", `${BASE}: rms.api_url: is required`],
    ["[component_manager]", "", `${BASE} with ${SITE}: rms.api_url: is required`],
    ["title", "", `${BASE}: line 1`],
  ])("%j under %j is refused by the file at fault", (base, site, message) => {
    expect(() => load(base, site)).toThrow(expect.objectContaining({ message: expect.stringMatching(`^${message}`) }));
  });

  test("each get their own warnings, and none for a value that is overridden", () => {
    const base = "rms.colour = 1\nlisten_only = true\nbypass_rbac = true";
    expect(load(base, "listen_only = false\ntls.size = 1").warnings).toEqual([
      `${BASE}: ignoring the unknown key rms.colour`,
      `${SITE}: ignoring the unknown key tls.size`,
      expect.stringContaining(`${BASE}: bypass_rbac is ignored`),
    ]);
  });
});

test("a single site file still finds a path from the working folder, with a warning", () => {
  const ca = write(at("ca.crt"));
  const file = write(at("a/b/c/d/e/f/g/site.toml"), `rms.root_ca_path = "${relative(".", ca)}"`);
  const { settings, warnings } = loadSettings(file, {});
  expect(settings.rms.root_ca_path).toBe(ca);
  expect(warnings).toEqual([expect.stringContaining(`rms.root_ca_path: using ${ca} from the working folder`)]);
});

describe("NICo's other keys", () => {
  const VALUES = {
    true: ["true", "false"],
    false: ["false", "true"],
    postgres: ['["postgres"]', '["vault"]'],
    any: ['"hunter2"'],
  };

  test.each(NICO_KEYS)(
    "$key gets a warning with the value $when, from a file or a variable",
    ({ key, when, effect }) => {
      const [value, harmless] = VALUES[when];
      const warning = (origin: string) => expect.stringMatching(`^${origin}: ${key} is \\w+: ${effect}$`);
      const backend = 'component_manager.nv_switch_backend = "mock"';
      expect(load(`deny_unknown_fields = true\n${key} = ${value}`, backend).warnings).toEqual([warning(BASE)]);
      expect(load("", backend, { [variableOf(key)]: value }).warnings).toEqual([warning(variableOf(key))]);
      if (harmless) expect(load(`${key} = ${value}`, `${backend}\n${key} = ${harmless}`).warnings).toEqual([]);
    },
  );

  test("docs/settings.md has the table", () => {
    const page = readFileSync(new URL("../../../../docs/settings.md", import.meta.url), "utf8");
    expect(page.match(/^\|.*\| (obeyed|ignored) \|.*/gm)).toEqual(
      NICO_KEYS.map(
        ({ key, when, isObeyed, effect }) =>
          `| \`${key}\` | ${when} | ${isObeyed ? "obeyed" : "ignored"} | ${effect} |`,
      ),
    );
  });
});

describe("RMS's default certificates", () => {
  const [ca, cert, key] = ["ca.crt", "tls.crt", "tls.key"].map((name) => write(at(`pod/${name}`)));
  write(at("half/tls.crt"));
  const settings = (rms = {}) =>
    settingsFrom({ component_manager: {}, rms: { api_url: "https://127.0.0.1", ...rms } }, "site.toml").settings;
  const own = { client_cert: "/own/tls.crt", client_key: "/own/tls.key" };

  test.each([
    ["fill in what is left out", {}, "pod", { ca, cert, key }, []],
    ["give way to a named CA", { root_ca_path: "/own/ca.crt" }, "pod", { ca: "/own/ca.crt", cert, key }, []],
    ["add the CA to a pair of theirs", { client_cert: cert, client_key: key }, "pod", { ca, cert, key }, []],
    [
      "leave another identity with Node's roots",
      own,
      "pod",
      { cert: own.client_cert, key: own.client_key },
      ["rms.root_ca_path"],
    ],
    ["are not used by halves", {}, "half", {}, ["rms.client_cert", "rms.root_ca_path"]],
    ["are not missed in plaintext", { api_url: "http://127.0.0.1", enforce_tls: false }, "none", {}, []],
  ])("%s", (_, rms, dir, files, warned) => {
    expect(rmsTlsFiles(settings(rms), at(dir))).toEqual(files);
    expect([...rmsWarnings(settings(rms), at(dir))].map(([name]) => name)).toEqual(warned);
  });

  test("are named where they are missing", () => {
    const [[, cause]] = rmsWarnings(settings(), at("none"));
    expect(cause).toContain(`${at("none")} lacks tls.crt or tls.key`);
  });
});
