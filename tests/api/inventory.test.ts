import { connect } from "@signalbox/client";
import { bmcLoginPath, EXPECTED_LOGIN_PREFIX, nvosLoginPath } from "@signalbox/model";
import { ImportInventoryRequest, ListExpectedSwitchesRequest } from "@signalbox/proto/api";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { startOrphanCollector } from "../../packages/api/src/inventory/index.ts";
import { type Api, aRack, aSwitch, bmcMac, nvosMac, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
beforeEach(() => api.clear());
afterAll(() => api.stop());

const all = async () => (await api.forge.getAllExpectedSwitches({})).expectedSwitches;
const withPort = (n: number, macAddress: string) => aSwitch(n, { nvosInterfaces: [{ macAddress, isPrimary: true }] });
const list = (request: Partial<ListExpectedSwitchesRequest>) =>
  api.inventory.listExpectedSwitches(ListExpectedSwitchesRequest.create(request));

describe("importing", () => {
  test("a dry run reports what the import then does, and records that it does not name stay", async () => {
    await api.import([aSwitch(1), aSwitch(2), aSwitch(3)], [aRack("r1"), aRack("r2")]);
    const before = [await all(), await api.expectedLoginPaths()];
    const switches = [aSwitch(4), aSwitch(2, { nvosPassword: "new", rackId: { id: "r2" } }), aSwitch(1)];
    const racks = [aRack("r2", "NVL36"), aRack("r3")];
    const changes = {
      racks: [
        { key: "r2", kind: "CHANGE_KIND_UPDATED", fields: ["rack_profile_id"] },
        { key: "r3", kind: "CHANGE_KIND_ADDED", fields: [] },
      ],
      switches: [
        { key: bmcMac(4), kind: "CHANGE_KIND_ADDED", fields: [] },
        { key: bmcMac(2), kind: "CHANGE_KIND_UPDATED", fields: ["nvos_password", "rack_id"] },
        { key: bmcMac(1), kind: "CHANGE_KIND_UNCHANGED", fields: [] },
      ],
      warnings: [
        { code: "unknownRack", origin: "switches.csv: line 2", message: expect.stringContaining('"rack-01"') },
      ],
    };
    expect(await api.import(switches, racks, true)).toEqual(changes);
    expect([await all(), await api.expectedLoginPaths()]).toEqual(before);

    expect(await api.import(switches, racks)).toEqual(changes);
    expect((await all()).map(({ nvosPassword }) => nvosPassword)).toEqual([
      "nvos-secret-1",
      "new",
      "nvos-secret-3",
      "nvos-secret-4",
    ]);
    expect((await api.forge.getAllExpectedRacks({})).expectedRacks).toEqual([aRack("r1"), ...racks]);
  });

  test("only a switch that changed is explored again and woken", async () => {
    await api.import([aSwitch(1), aSwitch(2)]);
    await Promise.all([api.discover(1), api.discover(2)]);
    await api.rows("update site.explorations set due_at = null");
    await api.rows("update site.switches set due_at = null");
    await api.import([aSwitch(1), aSwitch(2, { bmcPassword: "new" })]);
    for (const table of ["explorations", "switches"]) {
      const due = await api.rows(`select bmc_mac from site.${table} where due_at <= now()`);
      expect(due).toEqual([{ bmc_mac: bmcMac(2) }]);
    }
  });

  test("a fault in a rack keeps the switches out too", async () => {
    expect(await outcomeOf(api.import([aSwitch(1)], [aRack("r1"), aRack("r2", "")]))).toMatch(
      /^INVALID_ARGUMENT: racks.json: entry 2: rack_profile_id: is required/,
    );
    expect([await all(), await api.expectedLoginPaths()]).toEqual([[], []]);
  });

  test("an empty entry, and a list past the limit, are refused", async () => {
    const send = (length: number) => {
      const switches = Array.from({ length }, () => ({ origin: "" }));
      return outcomeOf(api.inventory.importInventory(ImportInventoryRequest.create({ switches })));
    };
    expect(await send(1)).toBe("INVALID_ARGUMENT: switches[0]: the entry is empty");
    expect(await send(100_001)).toBe("INVALID_ARGUMENT: switches: has more than 100000 entries, which is the limit");
  });

  test("more logins than fit in one message to the vault each reach their own switch", async () => {
    const switches = Array.from({ length: 900 }, (_, n) => aSwitch(n + 1));
    await api.import(switches);
    const passwords = (found: typeof switches) => found.map((entry) => [entry.bmcPassword, entry.nvosPassword]);
    expect(passwords(await all())).toEqual(passwords(switches));
  });

  test("with the vault down it is UNAVAILABLE, and nothing is on record", async () => {
    await api.withoutVault(async () => {
      expect(await outcomeOf(api.import([aSwitch(1)], [aRack("r1")]))).toBe(
        "UNAVAILABLE: credential-vault is not running",
      );
    });
    expect([await all(), await api.rows("select from site.expected_racks")]).toEqual([[], []]);
  });
});

describe("two claims on one MAC", () => {
  test.each([
    ["an NVOS port on another's port", withPort(2, "02-ab-00-02-00-01"), "nvos_interfaces"],
    ["an NVOS port on another's BMC", withPort(2, "02ab.0001.0001"), "nvos_interfaces"],
    ["a BMC on another's port", aSwitch(2, { bmcMacAddress: "02ab00020001" }), "bmc_mac_address"],
  ])("%s is refused, and told the owner", async (_, second, field) => {
    expect(await outcomeOf(api.import([aSwitch(1), second]))).toMatch(
      new RegExp(`^INVALID_ARGUMENT: switches.csv: line 3: ${field}: .* ${bmcMac(1)} \\(switches.csv: line 2\\)`),
    );
    await api.import([aSwitch(1)]);
    const owned = `${field}: \\S+ already belongs to the expected switch ${bmcMac(1)} \\("switch-1"\\)`;
    expect(await outcomeOf(api.import([second]))).toMatch(
      new RegExp(`^ALREADY_EXISTS: switches.csv: line 2: ${owned}`),
    );
    expect(await outcomeOf(api.forge.addExpectedSwitch(second))).toMatch(new RegExp(`^ALREADY_EXISTS: ${owned}`));
    expect(await all()).toHaveLength(1);
  });

  test("at the same instant, through two replicas, one wins and the rest are told which", async () => {
    const other = connect({ address: await api.startReplica() });
    onTestFinished(other.close);
    await other.forge.version({ displayConfig: false });
    const outcomes = await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        outcomeOf((n % 2 ? api : other).forge.addExpectedSwitch(withPort(n, n % 3 ? nvosMac(99) : "02ab00020063"))),
      ),
    );
    const winner = bmcMac(outcomes.indexOf("OK"));
    expect(outcomes.filter((outcome) => outcome.includes(`belongs to the expected switch ${winner}`))).toHaveLength(11);
    expect(await all()).toMatchObject([{ bmcMacAddress: winner }]);
  });

  test("two switches can trade ports in one import", async () => {
    await api.import([aSwitch(1), aSwitch(2)]);
    await api.import([withPort(1, nvosMac(2)), withPort(2, nvosMac(1))]);
    expect(await outcomeOf(api.import([withPort(3, nvosMac(1))]))).toMatch(`switch ${bmcMac(2)}`);
  });
});

describe("logins", () => {
  const paths = async () => (await api.rows("select bmc_login_path, nvos_login_path from site.expected_switches"))[0];

  test("no table holds a password in clear", async () => {
    await api.import([aSwitch(1)]);
    await api.discover(1);
    const tables = await api.rows(
      "select schemaname || '.' || tablename as name from pg_tables where schemaname !~ '^(pg_|information)'",
    );
    const dump = await Promise.all(tables.map(({ name }) => api.rows(`select whole::text from ${name} as whole`)));
    expect(JSON.stringify(dump)).toContain("SERIAL1");
    expect(JSON.stringify(dump)).not.toContain("-secret-1");
  });

  test("a changed login gets a fresh path, and an unchanged one keeps its own", async () => {
    await api.import([aSwitch(1)]);
    const first = await paths();
    await api.import([aSwitch(1, { bmcPassword: "new" })]);
    const second = await paths();
    expect(second.nvos_login_path).toBe(first.nvos_login_path);
    expect(await api.vault.read(first.bmc_login_path)).toEqual({ username: "root", password: "bmc-secret-1" });
    expect(await api.vault.read(second.bmc_login_path)).toEqual({ username: "root", password: "new" });
  });

  test.each([
    ["BMC", bmcLoginPath, "root", "bmc-secret-1"],
    ["NVOS", nvosLoginPath, "admin", "nvos-secret-1"],
  ])("a managed %s login follows the expected one only if it was a copy", async (_, pathOf, username, mistyped) => {
    const numbers = [1, 2, 3];
    await api.import(numbers.map((n) => aSwitch(n)));
    await api.vault.write(pathOf(bmcMac(1)), { username, password: mistyped });
    await api.vault.write(pathOf(bmcMac(2)), { username, password: "rotated" });
    await api.import(numbers.map((n) => aSwitch(n, { bmcPassword: "right", nvosPassword: "right" })));
    const managed = await Promise.all(numbers.map((n) => api.vault.read(pathOf(bmcMac(n)))));
    expect(managed.map((login) => login?.password)).toEqual(["right", "rotated", undefined]);
  });

  test.each([
    ["BMC", bmcLoginPath, "root", "bmc-secret-1"],
    ["NVOS", nvosLoginPath, "admin", "nvos-secret-1"],
  ])("a managed %s login goes with its expected switch only if it was a copy", async (_, pathOf, username, copied) => {
    await api.import([aSwitch(1), aSwitch(2)]);
    await api.vault.write(pathOf(bmcMac(1)), { username, password: copied });
    await api.vault.write(pathOf(bmcMac(2)), { username, password: "rotated" });
    await api.forge.deleteAllExpectedSwitches({});
    const managed = await Promise.all([1, 2].map((n) => api.vault.read(pathOf(bmcMac(n)))));
    expect(managed.map((login) => login?.password)).toEqual([undefined, "rotated"]);
  });

  test("a login that the vault has lost comes back with the next import", async () => {
    await api.import([aSwitch(1)]);
    await api.vault.delete((await paths()).bmc_login_path);
    expect((await api.import([aSwitch(1)])).switches[0]?.fields).toEqual(["bmc_username", "bmc_password"]);
    expect(await all()).toMatchObject([{ bmcPassword: "bmc-secret-1" }]);
  });

  test("orphans are collected, while logins in use and managed ones stay", async () => {
    await api.import([aSwitch(1), aSwitch(2)]);
    await api.import([aSwitch(1, { bmcPassword: "new" })]);
    await api.forge.deleteExpectedSwitch({ bmcMacAddress: bmcMac(2) });
    await api.vault.write(bmcLoginPath(bmcMac(2)), { username: "root", password: "managed" });
    expect(await api.expectedLoginPaths()).toHaveLength(5);

    onTestFinished(startOrphanCollector(api.context, 10));
    await expect.poll(api.expectedLoginPaths).toEqual(Object.values(await paths()).toSorted());
    expect(await api.vault.read(bmcLoginPath(bmcMac(2)))).toBeDefined();
  });

  test("the collector spares the logins of an import that has not committed yet", async () => {
    const waitersFor = async (lock: string) =>
      (await api.rows("select from pg_stat_activity where datname = current_database() and wait_event = $1", lock))
        .length;
    const blocker = await api.servers.db.$client.connect();
    onTestFinished(() => blocker.release(true));
    await blocker.query("begin; lock table site.expected_switches in share mode");
    const importing = api.import([aSwitch(1)]);
    await expect.poll(() => waitersFor("relation")).toBe(1);
    const pending = await api.expectedLoginPaths();
    expect(pending).toHaveLength(2);

    await api.vault.write(`${EXPECTED_LOGIN_PREFIX}orphan`, { username: "root", password: "old" });
    onTestFinished(startOrphanCollector(api.context, 10));
    await expect.poll(() => waitersFor("advisory")).toBe(1);
    await blocker.query("commit");
    await importing;
    await expect.poll(api.expectedLoginPaths).toEqual(pending);
  });
});

describe("listing", () => {
  test("pages come in order of BMC MAC, and the last has no token", async () => {
    await api.import([4, 2, 1, 3].map((n) => aSwitch(n)));
    const first = await list({ pageSize: 2 });
    const second = await list({ pageSize: 2, pageToken: first.nextPageToken });
    const macs = [first, second].map((page) => page.expectedSwitches.map((entry) => entry.bmcMac));
    expect(macs).toEqual([[1, 2].map(bmcMac), [3, 4].map(bmcMac)]);
    expect(second.nextPageToken).toBe("");
    expect(await outcomeOf(list({ pageToken: "junk" }))).toMatch(/^INVALID_ARGUMENT: page_token/);
  });

  test("a missing switch says why", async () => {
    await api.import([aSwitch(1), aSwitch(2), aSwitch(3, { rackId: { id: "r2" } })]);
    const id = await api.discover(1);
    const since = new Date("2026-01-01T00:00:00Z");
    await api.rows(
      "update site.explorations set problem = 'login refused', problem_since = $1, needs_operator = true, due_at = null",
      since,
    );
    expect((await list({ onlyMissing: true, rackId: "rack-01" })).expectedSwitches).toEqual([
      {
        bmcMac: bmcMac(2),
        name: "switch-2",
        serialNumber: "SERIAL2",
        rackId: "rack-01",
        bmcIp: "127.1.0.2",
        switchId: "",
        problem: "login refused",
        problemSince: since,
        needsOperator: true,
        attention: "missing",
      },
    ]);
    expect((await list({})).expectedSwitches.map(({ switchId }) => switchId)).toEqual([id, "", ""]);
  });
});
