import { Metadata } from "@grpc/grpc-js";
import type { ExpectedSwitch } from "@signalbox/proto/forge";
import { ExpectedSwitch as Message } from "@signalbox/proto/forge";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type Api, aSwitch, bmcMac, nvosMac, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
beforeEach(() => api.clear());
afterAll(() => api.stop());

const ID = { value: "0b5d8f0e-3c1a-4f6b-9a57-2f4f0c7d9e11" };
const OTHER_ID = { value: "7c9e6679-7425-40de-944b-e07fc1f90ae7" };
const get = (n: number) => api.forge.getExpectedSwitch({ bmcMacAddress: bmcMac(n) });
const all = async () => (await api.forge.getAllExpectedSwitches({})).expectedSwitches;
const port = (n: number, isPrimary = false) => ({ macAddress: nvosMac(n), isPrimary });
const labelled = (...labels: { key: string; value?: string }[]) => ({
  metadata: { name: "", description: "", labels },
});
const described = (name: string, description: string) => ({ metadata: { name, description, labels: [] } });

describe("adding and reading", () => {
  test("a record comes back whole, with its passwords and an id made for it", async () => {
    const given = aSwitch(1, { nvosIpAddress: "127.2.0.1", bmcRetainCredentials: false });
    await api.forge.addExpectedSwitch(given);
    const expectedSwitchId = { value: expect.stringMatching(/^[0-9a-f-]{36}$/) };
    expect(await get(1)).toEqual({ ...given, expectedSwitchId, nvosMacAddresses: [nvosMac(1)] });
    expect(await all()).toEqual([await get(1)]);
  });

  test("MACs, addresses and the id come back in one spelling", async () => {
    await api.forge.addExpectedSwitch(
      aSwitch(1, {
        bmcMacAddress: "02-ab-00-01-00-01",
        nvosInterfaces: [{ macAddress: "02ab.0002.0001", isPrimary: false }],
        bmcIpAddress: " FD00:0:0::0A ",
        nvosIpAddress: "",
        expectedSwitchId: { value: ID.value.toUpperCase().replaceAll("-", "") },
      }),
    );
    expect(await api.forge.getExpectedSwitch({ bmcMacAddress: "02ab00010001" })).toMatchObject({
      bmcMacAddress: bmcMac(1),
      nvosInterfaces: [port(1, true)],
      bmcIpAddress: "fd00::a",
      nvosIpAddress: undefined,
      expectedSwitchId: ID,
    });
  });

  test.each([
    ["the newer field, with the primary flagged", { nvosInterfaces: [port(1), port(2, true)] }],
    ["the older field, with the primary first", { nvosInterfaces: [], nvosMacAddresses: [nvosMac(2), nvosMac(1)] }],
    ["both fields, of which the newer wins", { nvosInterfaces: [port(1), port(2, true)], nvosMacAddresses: ["junk"] }],
  ])("ports in %s come back in both, primary first", async (_, ports) => {
    await api.forge.addExpectedSwitch(aSwitch(1, ports));
    expect(await get(1)).toMatchObject({
      nvosInterfaces: [port(2, true), port(1)],
      nvosMacAddresses: [nvosMac(2), nvosMac(1)],
    });
  });

  test("metadata at NICo's limits, and any label key, is kept", async () => {
    const keys = ["__proto__", "k".repeat(255), ...Array.from({ length: 13 }, (_, index) => `key'"${index}`)];
    const labels = [...keys.map((key) => ({ key, value: `${"é".repeat(127)}x` })), { key: "bare", value: undefined }];
    const metadata = { name: "n".repeat(256), description: "é".repeat(512), labels };
    await api.forge.addExpectedSwitch(aSwitch(1, { metadata }));
    expect((await get(1)).metadata).toEqual({ ...metadata, labels: expect.arrayContaining(labels) });
    expect((await api.import([aSwitch(1, { metadata })])).switches[0]?.kind).toBe("CHANGE_KIND_UNCHANGED");
  });

  test("a BMC MAC or an id that is on record is ALREADY_EXISTS", async () => {
    await api.forge.addExpectedSwitch(aSwitch(1, { expectedSwitchId: ID }));
    expect(await outcomeOf(api.forge.addExpectedSwitch(aSwitch(2, { bmcMacAddress: "02ab00010001" })))).toMatch(
      /^ALREADY_EXISTS: bmc_mac_address: .*switch-1/,
    );
    expect(await outcomeOf(api.forge.addExpectedSwitch(aSwitch(2, { expectedSwitchId: ID })))).toMatch(
      /^ALREADY_EXISTS: expected_switch_id: .*switch-1/,
    );
  });

  test.each(["getExpectedSwitch", "deleteExpectedSwitch"] as const)("%s selects by id, else by MAC", async (method) => {
    await api.import([aSwitch(1, { expectedSwitchId: ID }), aSwitch(2)]);
    const ask = (bmcMacAddress: string, expectedSwitchId?: typeof ID) =>
      outcomeOf(api.forge[method]({ bmcMacAddress, expectedSwitchId }));
    expect(await ask("")).toMatch(/^INVALID_ARGUMENT: bmc_mac_address/);
    expect(await ask("junk")).toMatch(/^INVALID_ARGUMENT: bmc_mac_address/);
    expect(await ask("", { value: "junk" })).toMatch(/^INVALID_ARGUMENT: expected_switch_id/);
    expect(await ask(bmcMac(3))).toMatch(/^NOT_FOUND/);
    expect(await ask(bmcMac(2), OTHER_ID)).toMatch(/^NOT_FOUND/);
    expect(await ask(bmcMac(3), ID)).toBe("OK");
    expect(await ask(bmcMac(2))).toBe("OK");
    expect(await all()).toHaveLength(method === "getExpectedSwitch" ? 2 : 0);
  });

  test("a linked row gains the switch id and the BMC's address once the switch has appeared", async () => {
    await api.import([aSwitch(1, { expectedSwitchId: ID }), aSwitch(2, { expectedSwitchId: OTHER_ID })]);
    const id = await api.discover(1);
    const rackId = { id: "rack-01" };
    expect((await api.forge.getAllExpectedSwitchesLinked({})).expectedSwitches).toEqual([
      {
        switchSerialNumber: "SERIAL1",
        bmcMacAddress: bmcMac(1),
        expectedSwitchId: ID,
        rackId,
        switchId: { id },
        exploredEndpointAddress: "127.1.0.1",
      },
      { switchSerialNumber: "SERIAL2", bmcMacAddress: bmcMac(2), expectedSwitchId: OTHER_ID, rackId },
    ]);
  });
});

const BAD: [string, Partial<ExpectedSwitch>][] = [
  ["bmc_mac_address: .* is not a MAC", { bmcMacAddress: "02:00:00:01:00" }],
  ["expected_switch_id: .* is not a UUID", { expectedSwitchId: { value: "7" } }],
  ["bmc_ip_address: .* is not an IP address", { bmcIpAddress: "10.0.0.1:443" }],
  ["bmc_ip_address: .* is not an IP address", { bmcIpAddress: "fe80::1%eth0" }],
  ...["0.0.0.0", "::", "224.0.0.1", "ff02::1", "255.255.255.255", "::ffff:224.0.0.1"].map(
    (nvosIpAddress): (typeof BAD)[number] => ["nvos_ip_address: .* unspecified, multicast or", { nvosIpAddress }],
  ),
  ["nvos_interfaces: has 17 ports", { nvosInterfaces: Array.from({ length: 17 }, (_, n) => port(n, n === 0)) }],
  ["nvos_interfaces: exactly one .* not 0", { nvosInterfaces: [port(1), port(2)] }],
  ["nvos_interfaces: exactly one .* not 2", { nvosInterfaces: [port(1, true), port(2, true)] }],
  ["nvos_interfaces\\[1\\]: .* twice", { nvosInterfaces: [port(1, true), { ...port(1), macAddress: "02ab00020001" }] }],
  ["nvos_interfaces\\[0\\]: .* BMC MAC", { nvosInterfaces: [{ macAddress: bmcMac(1), isPrimary: true }] }],
  ["nvos_mac_addresses\\[0\\]: .* is not a MAC", { nvosInterfaces: [], nvosMacAddresses: ["junk"] }],
  ["nvos_ip_address: needs exactly one", { nvosInterfaces: [port(1, true), port(2)], nvosIpAddress: "127.2.0.1" }],
  ["nvos_password: is empty", { nvosPassword: undefined }],
  ["nvos_username: is empty", { nvosUsername: undefined }],
  ["nvos_username: is empty", { nvosUsername: "", nvosPassword: "" }],
  ["bmc_password: is longer than 1024 bytes$", { bmcPassword: "x".repeat(1025) }],
  ["rack_id: must not be empty", { rackId: { id: "" } }],
  ["rack_id: is longer than 256", { rackId: { id: "r".repeat(257) } }],
  ["metadata.name: .* is not ASCII", described("é", "")],
  ["metadata.name: is longer than 256", described("n".repeat(257), "")],
  ["metadata.description: is longer than 1024", described("", "é".repeat(513))],
  ["metadata.labels: has 17", labelled(...Array.from({ length: 17 }, (_, n) => ({ key: `k${n}` })))],
  ["labels\\[0\\].key: must not be empty", labelled({ key: "" })],
  ["labels\\[0\\].key: .* is not ASCII", labelled({ key: "é" })],
  ["labels\\[0\\].key: is longer than 255", labelled({ key: "k".repeat(256) })],
  ["labels\\[0\\].value: is longer than 255", labelled({ key: "k", value: "é".repeat(128) })],
  ["labels\\[1\\].key: .* twice", labelled({ key: "k", value: "1" }, { key: "k", value: "2" })],
];

test("every write refuses the same faults, naming the field and the cause, and changes nothing", async () => {
  await api.forge.addExpectedSwitch(aSwitch(1));
  const before = [await all(), await api.expectedLoginPaths()];
  for (const [cause, fault] of BAD) {
    const bad = aSwitch(1, fault);
    const refused = (origin: string) => new RegExp(`^INVALID_ARGUMENT: ${origin}\\S*${cause}`);
    expect(await outcomeOf(api.forge.addExpectedSwitch(bad))).toMatch(refused(""));
    expect(await outcomeOf(api.forge.updateExpectedSwitch(bad))).toMatch(refused(""));
    expect(await outcomeOf(api.import([aSwitch(9), bad]))).toMatch(refused("switches.csv: line 3: "));
    expect(await outcomeOf(api.forge.replaceAllExpectedSwitches({ expectedSwitches: [aSwitch(9), bad] }))).toMatch(
      refused("expected_switches\\[1\\]: "),
    );
  }
  expect([await all(), await api.expectedLoginPaths()]).toEqual(before);
});

describe("without NVOS ports, as NICo's older CLI sends it", () => {
  const portless = (n: number, more = {}) => aSwitch(n, { nvosInterfaces: [], ...more });
  const update = (given: Partial<ExpectedSwitch>) =>
    api.forge.updateExpectedSwitch(Message.create({ bmcMacAddress: bmcMac(1), metadata: {}, ...given }));

  test("a record is added and updated, but not imported, and takes no NVOS address", async () => {
    expect(await outcomeOf(api.import([portless(1)]))).toMatch(/nvos_interfaces: needs at least one/);
    const withAddress = api.forge.addExpectedSwitch(portless(1, { nvosIpAddress: "127.2.0.1" }));
    expect(await outcomeOf(withAddress)).toMatch(/nvos_ip_address: needs exactly one NVOS port, and there are 0/);
    await api.forge.addExpectedSwitch(portless(1, { expectedSwitchId: ID }));
    await update({ switchSerialNumber: "NEW" });
    expect(await get(1)).toEqual(portless(1, { expectedSwitchId: ID, switchSerialNumber: "NEW" }));
  });

  test("an update changes only what it holds", async () => {
    await api.forge.addExpectedSwitch(aSwitch(1, { nvosIpAddress: "127.2.0.1", bmcRetainCredentials: true }));
    let wanted = await get(1);
    const changes = [
      { bmcUsername: "new", bmcPassword: "new-bmc" },
      { nvosUsername: "new", nvosPassword: "new-nvos" },
      { bmcRetainCredentials: false },
    ];
    for (const change of changes) {
      await update(change);
      wanted = { ...wanted, ...change };
      expect(await get(1)).toEqual(wanted);
    }
  });

  test("replacing all keeps the stored ports, which no other entry may then claim", async () => {
    await api.forge.addExpectedSwitch(aSwitch(1, { nvosIpAddress: "127.2.0.1" }));
    const replace = (...expectedSwitches: ExpectedSwitch[]) =>
      api.forge.replaceAllExpectedSwitches({ expectedSwitches });
    const claiming = replace(portless(1), aSwitch(2, { nvosInterfaces: [port(1, true)] }));
    expect(await outcomeOf(claiming)).toMatch(/^INVALID_ARGUMENT: expected_switches\[1\].* already declared/);
    await replace(portless(1, { switchSerialNumber: "NEW" }), portless(2));
    expect(await all()).toMatchObject([
      { switchSerialNumber: "NEW", nvosMacAddresses: [nvosMac(1)], nvosIpAddress: "127.2.0.1" },
      { bmcMacAddress: bmcMac(2), nvosMacAddresses: [] },
    ]);
  });
});

describe("updating", () => {
  let stored: ExpectedSwitch;
  beforeEach(async () => {
    await api.forge.addExpectedSwitch(aSwitch(1, { expectedSwitchId: ID, bmcRetainCredentials: true }));
    stored = await get(1);
  });

  const withHeader = (mask: string[], request: Partial<ExpectedSwitch>) => {
    const metadata = new Metadata();
    metadata.set("x-nico-expected-switch-update-mask", mask.join(", "));
    return api.forge.updateExpectedSwitch(Message.create({ bmcMacAddress: bmcMac(1), ...request }), { metadata });
  };
  const patch = (updateMask: string[] | undefined, request: Partial<ExpectedSwitch>) =>
    api.forge.patchExpectedSwitch({ expectedSwitch: Message.create({ expectedSwitchId: ID, ...request }), updateMask });

  test("an update replaces all but the BMC MAC, the id and an absent bmc_retain_credentials", async () => {
    const update = aSwitch(2, {
      expectedSwitchId: ID,
      nvosUsername: undefined,
      nvosPassword: undefined,
      rackId: undefined,
    });
    await api.forge.updateExpectedSwitch(update);
    const kept = { bmcMacAddress: bmcMac(1), bmcRetainCredentials: true };
    expect(await all()).toEqual([{ ...update, ...kept, nvosMacAddresses: [nvosMac(2)] }]);

    await api.forge.updateExpectedSwitch(aSwitch(1));
    expect(await all()).toEqual([stored]);
    expect(await outcomeOf(api.forge.updateExpectedSwitch(aSwitch(3)))).toMatch(/^NOT_FOUND/);
  });

  describe.each([
    ["the mask header", withHeader],
    ["a patch", patch],
  ])("%s", (_, update) => {
    const everything = {
      ...aSwitch(2, { bmcUsername: "bmc", nvosUsername: "nvos", rackId: { id: "r2" }, nvosIpAddress: "127.2.0.2" }),
      bmcMacAddress: bmcMac(1),
      expectedSwitchId: ID,
      bmcRetainCredentials: false,
      metadata: { name: "new", description: "new", labels: [{ key: "new", value: "new" }] },
    };
    const ports = { nvosInterfaces: [port(2, true)], nvosMacAddresses: [nvosMac(2)] };
    const metadata = { name: "switch-1", description: "", labels: [{ key: "row", value: "a" }] };

    test("changes only the field that it names", async () => {
      for (const [name, change] of Object.entries({
        bmc_username: { bmcUsername: "bmc" },
        bmc_password: { bmcPassword: "bmc-secret-2" },
        switch_serial_number: { switchSerialNumber: "SERIAL2" },
        nvos_username: { nvosUsername: "nvos" },
        nvos_password: { nvosPassword: "nvos-secret-2" },
        nvos_interfaces: ports,
        nvos_mac_addresses: ports,
        rack_id: { rackId: { id: "r2" } },
        bmc_ip_address: { bmcIpAddress: "127.1.0.2" },
        nvos_ip_address: { nvosIpAddress: "127.2.0.2" },
        bmc_retain_credentials: { bmcRetainCredentials: false },
        "metadata.name": { metadata: { ...metadata, name: "new" } },
        "metadata.description": { metadata: { ...metadata, description: "new" } },
        "metadata.labels": { metadata: { ...metadata, labels: everything.metadata.labels } },
      })) {
        await update([name], everything);
        expect(await get(1), name).toEqual({ ...stored, ...change });
        await api.forge.updateExpectedSwitch(stored);
      }
    });

    test("clears a named field that is absent, and reads ports of the older form", async () => {
      const mask = ["rack_id", "metadata.labels", "bmc_retain_credentials", "nvos_mac_addresses"];
      await update(mask, { nvosMacAddresses: [nvosMac(2)] });
      const cleared = { rackId: undefined, bmcRetainCredentials: undefined, metadata: { ...metadata, labels: [] } };
      expect(await get(1)).toEqual({ ...stored, ...ports, ...cleared });
    });

    test("with an empty mask only tests that the record exists", async () => {
      await update([], everything);
      expect(await get(1)).toEqual(stored);
      expect(await outcomeOf(update([], { expectedSwitchId: OTHER_ID }))).toMatch(/^NOT_FOUND/);
    });

    test("refuses an unknown name, and a result that is not valid", async () => {
      expect(await outcomeOf(update(["constructor"], {}))).toMatch(/^INVALID_ARGUMENT: \S+mask: "constructor" is not/);
      expect(await outcomeOf(update(["nvos_interfaces"], {}))).toMatch(/^INVALID_ARGUMENT: nvos_interfaces: needs/);
      expect(await get(1)).toEqual(stored);
    });
  });

  test("a patch needs the id and a mask, and refuses another BMC MAC or an empty credential", async () => {
    const byMac = { expectedSwitchId: undefined, bmcMacAddress: bmcMac(1) };
    expect(await outcomeOf(patch([], byMac))).toMatch(/^INVALID_ARGUMENT: \S*expected_switch_id: is required/);
    expect(await outcomeOf(patch(undefined, {}))).toBe("INVALID_ARGUMENT: update_mask: is required");
    expect(await outcomeOf(patch(["rack_id"], { bmcMacAddress: bmcMac(2) }))).toMatch(/^INVALID_ARGUMENT: bmc_mac_/);
    for (const name of ["bmc_username", "bmc_password", "nvos_username", "nvos_password"]) {
      expect(await outcomeOf(patch([name], {}))).toMatch(`INVALID_ARGUMENT: ${name}: is in the update mask`);
    }
    expect(await get(1)).toEqual(stored);
  });

  test("patches of different fields at the same instant all take effect", async () => {
    await Promise.all([
      patch(["bmc_password"], { bmcPassword: "new" }),
      patch(["bmc_username"], { bmcUsername: "other" }),
      patch(["rack_id"], { rackId: { id: "r2" } }),
    ]);
    expect(await get(1)).toEqual({ ...stored, bmcPassword: "new", bmcUsername: "other", rackId: { id: "r2" } });
  });
});

describe("replacing and clearing", () => {
  const replace = (...expectedSwitches: ExpectedSwitch[]) => api.forge.replaceAllExpectedSwitches({ expectedSwitches });

  test("the set is swapped by MAC, so a record in use stays, and a removed one's port and id are free", async () => {
    await replace(aSwitch(1, { bmcRetainCredentials: true }), aSwitch(2, { expectedSwitchId: ID }));
    const { expectedSwitchId } = await get(1);
    await api.discover(1);
    await replace(aSwitch(1, { bmcPassword: "new" }), aSwitch(3, { nvosInterfaces: [port(2)], expectedSwitchId: ID }));
    expect(await all()).toMatchObject([
      { bmcMacAddress: bmcMac(1), bmcPassword: "new", expectedSwitchId, bmcRetainCredentials: undefined },
      { bmcMacAddress: bmcMac(3), nvosMacAddresses: [nvosMac(2)], expectedSwitchId: ID },
    ]);
  });

  test.each([
    ["an empty list", () => replace()],
    ["DeleteAllExpectedSwitches", () => api.forge.deleteAllExpectedSwitches({})],
  ])("%s clears the set", async (_, clear) => {
    await replace(aSwitch(1), aSwitch(2));
    await clear();
    expect(await all()).toEqual([]);
  });

  test("removing a record in use is FAILED_PRECONDITION, names the switch, and changes nothing", async () => {
    await replace(aSwitch(1), aSwitch(2));
    const id = await api.discover(2);
    const before = [await all(), await api.expectedLoginPaths()];
    const refusal = new RegExp(`^FAILED_PRECONDITION: .*${bmcMac(2)}.*${id}`);
    expect(await outcomeOf(api.forge.deleteExpectedSwitch({ bmcMacAddress: bmcMac(2) }))).toMatch(refusal);
    expect(await outcomeOf(api.forge.deleteAllExpectedSwitches({}))).toMatch(refusal);
    expect(await outcomeOf(replace(aSwitch(3)))).toMatch(refusal);
    expect([await all(), await api.expectedLoginPaths()]).toEqual(before);
  });
});
