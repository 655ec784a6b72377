import { deriveSwitchId } from "@signalbox/model";
import { expect, test } from "vitest";
import { historyEntry } from "./entries.ts";
import { planImport } from "./plan.ts";
import type { NicoSite } from "./rows.ts";

const bmc = (n: number) => `02:00:00:01:00:0${n}`;
const nvos = (n: number) => `02:00:00:02:00:0${n}`;
const RETIRED = { state: "decommissioning", decommissioning_state: { state: "decommissioned" } };
const AT = "2026-08-01T00:00:00+00:00";

/** Two racks of two Ready switches. Each change is to rack-1, or to its first switch. */
function siteWith(change: (site: NicoSite) => unknown = () => {}): NicoSite {
  const numbers = [1, 2, 3, 4];
  const rackOf = (n: number) => `rack-${Math.ceil(n / 2)}`;
  const site: NicoSite = {
    migrations: [{ version: 20260708172302, success: true }],
    hasCertificateSteps: true,
    keepsSecrets: false,
    activity: [],
    switches: numbers.map((n) => ({
      id: deriveSwitchId(`SN${n}`, "NVIDIA"),
      name: `sw${n}`,
      description: "",
      controller_state: { state: "ready" },
      bmc_mac_address: bmc(n),
      rack_id: rackOf(n),
      is_primary: n % 2 === 1,
    })),
    racks: ["rack-1", "rack-2"].map((id) => ({
      id,
      name: "",
      description: "",
      controller_state: { state: "ready" },
      rack_profile_id: "NVL72",
      config: {},
    })),
    expectedSwitches: numbers.map((n) => ({
      bmc_mac_address: bmc(n),
      serial_number: `SN${n}`,
      bmc_username: "root",
      bmc_password: "factory",
      nvos_mac_addresses: [nvos(n)],
      bmc_ip_address: `127.0.1.${n}`,
      nvos_ip_address: `127.0.2.${n}`,
      metadata_name: `sw${n}`,
      rack_id: rackOf(n),
    })),
    expectedRacks: [],
    addresses: [],
    reportedSerials: [],
    suppressions: [],
    targets: [],
    rotations: [],
    stagedImages: [],
    recentJobs: [],
  };
  change(site);
  return site;
}

const onSwitch = (columns: object) => (site: NicoSite) => Object.assign(site.switches[0], columns);
const onExpected = (columns: object) => (site: NicoSite) => Object.assign(site.expectedSwitches[0], columns);
const onRack = (columns: object) => (site: NicoSite) => Object.assign(site.racks[0], columns);
const adding = (table: string, row: object) => (site: NicoSite) => site[table].push(row);
const suppression = (columns: object) => ({
  bmc_mac_address: bmc(1),
  subsystem: "site_explorer",
  reason: "retired",
  requested_at: AT,
  ...columns,
});

function outline(site: NicoSite, choice = {}) {
  const { units, skips } = planImport(site, choice);
  return { moved: units.map(({ names }) => names.join()), skipped: skips.map(({ name, code }) => `${name} ${code}`) };
}

function first(...changes: ((site: NicoSite) => unknown)[]) {
  const [unit] = planImport(siteWith((site) => changes.map((change) => change(site)))).units;
  return { ...unit.switches[0], rack: unit.rack, warnings: unit.warnings };
}

test.each([
  ["midState", onSwitch({ controller_state: { state: "fetchinfo" } })],
  ["midState", onSwitch({ controller_state: { state: "rotatingbmc", retry_count: 0 } })],
  ["midState", onSwitch({ controller_state: undefined })],
  ["midState", onSwitch({ controller_state: { ...RETIRED, decommissioning_state: { state: "factoryresetbmc" } } })],
  ["openRequest", onSwitch({ switch_maintenance_requested: { initiator: "x" } })],
  ["openRequest", onSwitch({ switch_reprovisioning_requested: { initiator: "rack-1" } })],
  ["openRequest", onSwitch({ decommission_requested: true })],
  ["openRequest", onSwitch({ bmc_credential_rotation_requested: true })],
  ["openRequest", adding("suppressions", suppression({ source: "factory_reset_bmc" }))],
  ["openRequest", adding("suppressions", suppression({ reason: "bmc_credential_rotation" }))],
  ["stagedRotation", adding("rotations", { device_mac: bmc(1), credential_type: "nvos", rotating_to_version: 0 })],
  ["stagedImage", adding("stagedImages", { bmc_mac: bmc(1) })],
  ["noNvosPort", onExpected({ nvos_mac_addresses: undefined })],
  ["incomplete", onSwitch({ bmc_mac_address: undefined })],
  ["incomplete", onSwitch({ id: "17" })],
])("a switch that is skipped as %s holds back its rack, and no other (%#)", (code, change) => {
  const { moved, skipped } = outline(siteWith(change));
  expect(moved).toEqual(["sw3,sw4"]);
  expect(skipped.slice(0, 2)).toEqual(["rack-1 memberWaits", `sw1 ${code}`]);
});

test.each([
  ["rackInMaintenance", { controller_state: { state: "maintenance", maintenance_state: { PowerSequence: {} } } }],
  ["midState", { controller_state: { state: "discovering" } }],
  ["openRequest", { config: { maintenance_requested: { activities: [] } } }],
  ["deleted", { deleted: AT }],
  ["incomplete", { rack_profile_id: undefined }],
])("a rack is skipped as %s", (code, columns) => {
  expect(outline(siteWith(onRack(columns)))).toEqual({ moved: ["sw3,sw4"], skipped: [`rack-1 ${code}`] });
});

test("a deleted switch, an undiscovered one and a failed image hold nothing back", () => {
  const site = siteWith((site) => {
    site.switches.push({ ...site.switches[0], id: deriveSwitchId("OLD", ""), name: "old", deleted: AT });
    site.expectedSwitches.push({ ...site.expectedSwitches[0], bmc_mac_address: bmc(9), metadata_name: "spare" });
    site.stagedImages.push({ bmc_mac: bmc(1), failure: "no space" });
  });
  expect(outline(site)).toEqual({ moved: ["sw1,sw2", "sw3,sw4"], skipped: ["old deleted", "spare notDiscovered"] });
});

test("two switches with one BMC MAC hold back both of their racks", () => {
  const { moved, skipped } = outline(siteWith(onSwitch({ bmc_mac_address: bmc(3) })));
  expect(moved).toEqual([]);
  expect(skipped).toEqual(expect.arrayContaining(["sw1 duplicateBmcMac", "sw3 duplicateBmcMac"]));
});

test("racks are chosen by id, and a switch in no rack moves alone, and only with the whole site", () => {
  const site = siteWith(onSwitch({ rack_id: undefined }));
  expect(outline(site).moved).toEqual(["sw2", "sw3,sw4", "sw1"]);
  expect(outline(site, { rackIds: ["rack-2"] }).moved).toEqual(["sw3,sw4"]);
  expect(() => planImport(site, { rackIds: ["rack-2", "Rack-1"] })).toThrow('NICo has no rack "Rack-1"');
});

test("where NICo keeps its secrets in PostgreSQL, only a rack whose logins are all supplied moves", () => {
  const nvosPassword = (n: number) => (n === 4 ? undefined : "now");
  const logins = new Map(
    [1, 2, 3, 4].map((n) => [bmc(n), { bmcUsername: "root", bmcPassword: `now-${n}`, nvosPassword: nvosPassword(n) }]),
  );
  const site = { ...siteWith(), keepsSecrets: true };
  expect(outline(site, { logins })).toEqual({
    moved: ["sw1,sw2"],
    skipped: ["rack-2 memberWaits", "sw4 secretsInDatabase"],
  });
  expect(planImport(site, { logins }).units[0].switches[0]).toMatchObject({
    switch: { bmcPassword: "now-1" },
    nico: { loginsAreCurrent: true },
  });
});

test("the table of ports wins over the array, with its primary first", () => {
  const ports =
    (...primary: boolean[]) =>
    (site: NicoSite) => {
      site.ports = [
        ...primary.map((is_primary, n) => ({ mac_address: nvos(7 + n), bmc_mac_address: bmc(1), is_primary })),
        { mac_address: nvos(2), bmc_mac_address: bmc(2), is_primary: false },
      ];
    };
  expect(first(ports(false, true)).switch.nvosInterfaces).toEqual([
    { macAddress: nvos(8), isPrimary: true },
    { macAddress: nvos(7), isPrimary: false },
  ]);
  for (const change of [ports(), ports(false, false)])
    expect(outline(siteWith(change)).skipped).toContain("sw1 noNvosPort");
});

test("a static address is fixed, and any other is a lease; the interface that is linked to the switch wins", () => {
  const entry = first(onExpected({ bmc_ip_address: undefined, nvos_ip_address: undefined }), (site) => {
    site.addresses = [
      { mac_address: bmc(1), address: "127.9.9.9", allocation_type: "static" },
      { mac_address: bmc(1), address: "127.0.1.1", allocation_type: "static", switch_id: site.switches[0].id },
      { mac_address: nvos(1), address: "127.0.2.1", allocation_type: "slaac", hostname: "n1" },
    ];
  });
  expect(entry.switch).toMatchObject({ bmcIpAddress: "127.0.1.1", nvosIpAddress: undefined });
  expect(entry.nico.leases).toEqual([{ mac: nvos(1), address: "127.0.2.1", hostname: "n1" }]);
  expect(first(onExpected({ bmc_ip_address: "127.0.1.1/24" })).switch.bmcIpAddress).toBe("127.0.1.1");
  expect(first(onExpected({ nvos_ip_address: undefined })).warnings).toEqual([
    expect.stringContaining("has no address"),
  ]);
});

test("metadata counts as edited only where it differs from the inventory's", () => {
  expect(first().nico.editedMetadata).toBeUndefined();
  expect(first().rack.nico.editedMetadata).toBeUndefined();
  expect(first((site) => onSwitch({ name: site.switches[0].id })(site)).nico.editedMetadata).toBeUndefined();
  expect(first(onSwitch({ name: "spine", labels: { pool: "a" } }))).toMatchObject({
    switch: { metadata: { name: "sw1", labels: [] } },
    nico: { editedMetadata: { name: "spine", labels: [{ key: "pool", value: "a" }] } },
  });
});

test("only a decommissioned switch brings its suppressions", () => {
  const suppressed = adding("suppressions", suppression({ bmc_mac_address: nvos(1), subsystem: "dhcp" }));
  expect(first(suppressed).nico.suppressions).toEqual([]);
  expect(first(suppressed, onSwitch({ controller_state: RETIRED })).nico.suppressions).toMatchObject([
    { mac: nvos(1), subsystem: "dhcp", requestedAt: new Date(AT) },
  ]);
});

test("the serial number is the one that NICo's id was made from, and an id that none explains is pointed out", () => {
  expect(first().warnings).toEqual([]);
  const mistyped = onExpected({ serial_number: "SNl" });
  expect(first(mistyped).warnings).toEqual([expect.stringContaining("its id is not the one")]);
  const explained = first(
    mistyped,
    adding("addresses", { mac_address: bmc(1), address: "127.0.1.1" }),
    adding("reportedSerials", { address: "127.0.1.1", serials: ["BOARD", null, "SN1 "] }),
  );
  expect(explained.switch.switchSerialNumber).toBe("SN1");
  expect(explained.warnings).toEqual([expect.stringContaining("declared as SNl, but NICo found the tray SN1")]);
});

test.each([
  [{ migrations: [{ version: 20261101000000, success: true }] }, "is newer than any"],
  [{ hasCertificateSteps: false }, "may not be bound for mTLS"],
  [{ activity: [{ controller: "switch", secondsSincePass: 119, claims: 0 }] }, "switch controller looks active"],
  [{ activity: [{ controller: "rack", claims: 2 }] }, "rack controller looks active"],
  [{ activity: [{ controller: "rack", secondsSincePass: 120, claims: 0 }] }, undefined],
])("a site with %j is warned of: %s", (columns, words) => {
  const { warnings, units } = planImport({ ...siteWith(), ...columns });
  expect(warnings).toEqual(words ? [expect.stringContaining(words)] : []);
  expect(units).toHaveLength(2);
});

test("a history entry always has a version that tells its time, and a size that the API takes", () => {
  const row = { owner: "x", state: '{"state": "ready"}', version: "V3-T5", micros: "7" };
  expect(historyEntry(row)).toEqual({ stateJson: row.state, stateVersion: "V3-T5" });
  expect(historyEntry({ ...row, version: "3" }).stateVersion).toBe("V0-T7");
  expect(Buffer.byteLength(historyEntry({ ...row, state: "€".repeat(9000) }).stateJson)).toBeLessThanOrEqual(16 * 1024);
});
