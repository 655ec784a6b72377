import { bmcLoginPath, deriveSwitchId, type SwitchRecord, type SwitchState } from "@signalbox/model";
import { DeletedFilter, type Switch, SwitchSearchFilter } from "@signalbox/proto/forge";
import { appendHistory, editSwitches, lockSwitches } from "@signalbox/store";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type Api, aSwitch, bmcMac, nvosMac, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
let one: string;
let two: string;
let three: string;
const UNKNOWN = deriveSwitchId("NOBODY", "NVIDIA");

beforeAll(async () => {
  api = await startApi();
});
beforeEach(async () => {
  await api.clear();
  await api.import([
    aSwitch(1, { nvosInterfaces: [], nvosMacAddresses: [nvosMac(11), nvosMac(1)] }),
    aSwitch(2, { metadata: undefined }),
    aSwitch(3, { rackId: { id: "rack-02" } }),
  ]);
  [one, two, three] = await Promise.all([api.discover(1), api.discover(2), api.discover(3)]);
});
afterAll(() => api.stop());

const wrapped = (...ids: string[]) => ({ switchIds: ids.map((id) => ({ id })) });
const get = async (id: string) => (await api.forge.findSwitchesByIds(wrapped(id))).switches[0] as Switch;
const set = (id: string, edit: Partial<SwitchRecord>) => editSwitches(api.servers.db, [{ id, ...edit }]);
const link = (id: string, kind: string, mac: string, address: string) =>
  api.rows(
    "insert into site.interfaces (switch_id, kind, mac, address) values ($1, $2, $3, $4)",
    id,
    kind,
    mac,
    address,
  );

describe("state on the wire", () => {
  test("all three state fields hold the whole state as compact JSON, in NICo's key order", async () => {
    for (const json of [
      '{"state":"ready"}',
      '{"state":"error","cause":"a \\"job\\" failed"}',
      '{"state":"initializing","initializing_state":"WaitForOsMachineInterface"}',
      '{"state":"configuring","config_state":{"ConfigureCertificate":{"configure_certificate":{"WaitForComplete":{"job_id":"j1"}}}}}',
      '{"state":"maintenance","operation":{"operation":"poweroff","graceful":true}}',
      '{"state":"maintenance","operation":{"operation":"reconfigurecertificate"},"configure_certificate":"Start"}',
      '{"state":"decommissioning","decommissioning_state":{"state":"waitingfornvosfactoryreset","job_id":"j2"}}',
    ]) {
      await set(one, { state: JSON.parse(json) });
      const { controllerState, status } = await get(one);
      expect([controllerState, status?.controllerState, status?.lifecycle?.state]).toEqual([json, json, json]);
    }
  });

  test("the state's version is apart from the record's", async () => {
    await set(one, { stateVersion: "V7-T1790000000000000" });
    expect(await get(one)).toMatchObject({
      stateVersion: "V7-T1790000000000000",
      status: { lifecycle: { version: "V7-T1790000000000000" } },
      version: expect.stringMatching(/^V1-T\d{16}$/),
    });
  });

  test("the last pass is the state's reason, in both places", async () => {
    for (const [outcome, stateReason] of [
      [null, undefined],
      [{ outcome: "transition" }, { outcome: "TRANSITION" }],
      [{ outcome: "donothing" }, { outcome: "DO_NOTHING" }],
      [
        { outcome: "wait", reason: "job runs" },
        { outcome: "WAIT", outcomeMsg: "job runs" },
      ],
      [
        { outcome: "error", err: "RMS is down" },
        { outcome: "ERROR", outcomeMsg: "RMS is down" },
      ],
    ] as const) {
      await set(one, { outcome });
      expect((await get(one)).status).toMatchObject({ stateReason, lifecycle: { stateReason } });
    }
  });

  test("the SLA gives the time allowed and whether it has run out, and Ready has none", async () => {
    await set(two, { slaEndsAt: new Date(0) });
    await set(three, { state: { state: "ready" }, slaEndsAt: null });
    for (const [id, sla] of [
      [one, { sla: { seconds: 300n }, timeInStateAboveSla: false }],
      [two, { sla: { seconds: 300n }, timeInStateAboveSla: true }],
      [three, { sla: undefined, timeInStateAboveSla: false }],
    ] as const) {
      expect((await get(id)).status).toMatchObject({ stateSla: sla, lifecycle: { sla } });
    }
  });

  test("ports are listed by MAC, and nvos_info waits for the primary one", async () => {
    await link(one, "nvos", nvosMac(1), "fd00::1");
    expect((await get(one)).nvosInfo).toBeUndefined();
    await link(one, "nvos", nvosMac(11), "127.2.0.11");
    await link(one, "bmc", bmcMac(1), "127.1.0.1");
    expect(await get(one)).toMatchObject({
      bmcInfo: { mac: bmcMac(1), ip: "127.1.0.1" },
      nvosInfo: { mac: nvosMac(11), ip: "127.2.0.11" },
      status: {
        nvosPorts: [
          {
            mac: nvosMac(1),
            isPrimary: false,
            addresses: [{ address: "fd00::1", addressFamily: "ADDRESS_FAMILY_V6" }],
          },
          { mac: nvosMac(11), isPrimary: true, addresses: [{ addressFamily: "ADDRESS_FAMILY_V4" }] },
        ],
      },
    });
  });

  test("placement is always there; power and fabric status only once reported", async () => {
    const fresh = await get(one);
    expect(fresh.placementInRack).toEqual({});
    expect(fresh.status).toMatchObject({ powerState: undefined, fabricManagerStatus: undefined });
    await set(one, { slotNumber: 11, trayIndex: 0 });
    await api.rows("update site.explorations set power_state = 'poweringon'");
    expect(await get(one)).toMatchObject({
      placementInRack: { slotNumber: 11, trayIndex: 0 },
      status: { powerState: "poweringon" },
    });
  });

  test("config.name is the expected name, or else the expected serial number", async () => {
    expect(await get(one)).toMatchObject({
      config: { name: "switch-1" },
      metadata: { name: "switch-1", labels: [{ key: "row", value: "a" }] },
      rackId: { id: "rack-01" },
      status: { serialNumber: "TRAY1" },
    });
    expect((await get(two)).config?.name).toBe("SERIAL2");
  });
});

describe("finding", () => {
  const ids = async (filter: Partial<SwitchSearchFilter>) =>
    new Set((await api.forge.findSwitchIds(SwitchSearchFilter.create(filter))).ids.map(({ id }) => id));

  test("filters combine with AND, and a MAC that does not parse is ignored", async () => {
    await set(one, { state: { state: "error", cause: "ready" } });
    await set(two, { state: { state: "ready" } });
    await set(three, { state: { state: "ready" } });
    expect(await ids({ controllerState: "ready" })).toEqual(new Set([two, three]));
    expect(await ids({ controllerState: "ready", rackId: { id: "rack-01" } })).toEqual(new Set([two]));
    expect(await ids({ bmcMac: bmcMac(3).toLowerCase() })).toEqual(new Set([three]));
    expect(await ids({ nvosMac: nvosMac(1).toLowerCase() })).toEqual(new Set([one]));
    expect(await ids({ nvosMac: bmcMac(1) })).toEqual(new Set());
    expect(await ids({ bmcMac: "junk", nvosMac: "junk" })).toEqual(new Set([one, two, three]));
    expect(await ids({ onlyWithHealthAlert: "any" })).toEqual(new Set());
  });

  test("a deleted switch is hidden unless asked for, but is still found by id", async () => {
    await api.forge.deleteSwitch({ id: { id: one } });
    expect(await ids({})).toEqual(new Set([two, three]));
    expect(await ids({ deleted: DeletedFilter.ONLY })).toEqual(new Set([one]));
    expect(await ids({ deleted: DeletedFilter.INCLUDE })).toEqual(new Set([one, two, three]));
    expect((await get(one)).deleted).toBeInstanceOf(Date);
  });

  test.each(["findSwitchesByIds", "findSwitchStateHistories"] as const)(
    "%s takes 1 to max_find_by_ids well-formed ids, and leaves unknown ones out",
    async (method) => {
      const ask = (...given: string[]) => outcomeOf(api.forge[method](wrapped(...given)));
      expect(await ask()).toMatch(/^INVALID_ARGUMENT: switch_ids: has 0 ids/);
      expect(await ask(...Array(6).fill(one))).toMatch(/^INVALID_ARGUMENT: switch_ids: has 6 ids; give from 1 to 5/);
      expect(await ask(one, "junk")).toBe('INVALID_ARGUMENT: switch_ids[1]: "junk" is not a switch id');
      const reply = await api.forge[method](wrapped(one, ...Array(4).fill(UNKNOWN)));
      expect("switches" in reply ? reply.switches.map(({ id }) => id?.id) : Object.keys(reply.histories)).toEqual([
        one,
      ]);
    },
  );

  test("FindSwitches goes by id, else by name, else gives everything", async () => {
    const found = async (name?: string, id?: string) =>
      (await api.forge.findSwitches({ name, switchId: id ? { id } : undefined })).switches.map((each) => each.id?.id);
    expect(await found("switch-1", three)).toEqual([three]);
    expect(await found("switch-1")).toEqual([one]);
    expect(await found("SERIAL2")).toEqual([two]);
    expect(await found()).toEqual([one, two, three].toSorted());
    expect([await found("nobody"), await found(undefined, UNKNOWN)]).toEqual([[], []]);
  });

  test("a history has the last 250 states, oldest first, each with its time", async () => {
    const [record] = (await lockSwitches(api.servers.db, [one])) as [SwitchRecord];
    const state: SwitchState = { state: "ready" };
    const versions = Array.from({ length: 260 }, (_, n) => `V${n + 2}-T${1790000000000000 + n * 1000}`);
    await appendHistory(
      api.servers.db,
      versions.map((stateVersion) => ({ ...record, state, stateVersion })),
    );
    const records = (await api.forge.findSwitchStateHistories(wrapped(one))).histories[one]?.records;
    expect(records?.map(({ version }) => version)).toEqual(versions.slice(10));
    expect(records?.[0]).toMatchObject({ state: '{"state":"ready"}', time: new Date(1790000000010) });
  });

  test("FindInterfaces lists the known interfaces, or one by id or address", async () => {
    await link(one, "bmc", bmcMac(1), "127.1.0.1");
    await link(one, "nvos", nvosMac(11), "fd00::b");
    const { interfaces } = await api.forge.findInterfaces({});
    const switchId = { id: one };
    expect(interfaces).toMatchObject([
      { macAddress: bmcMac(1), address: ["127.1.0.1"], switchId, interfaceType: "INTERFACE_TYPE_BMC" },
      { macAddress: nvosMac(11), primaryInterface: true, switchId, interfaceType: "INTERFACE_TYPE_DATA" },
    ]);
    expect((await api.forge.findInterfaces({ id: interfaces[0]?.id })).interfaces).toEqual([interfaces[0]]);
    expect((await api.forge.findInterfaces({ ip: "FD00:0::B" })).interfaces).toEqual([interfaces[1]]);
    expect(await outcomeOf(api.forge.findInterfaces({ id: { value: "junk" } }))).toMatch(/^INVALID_ARGUMENT: id/);
  });

  test("the lookups of hosts and power shelves answer with empty lists", async () => {
    expect(await api.forge.findMachineIds({})).toEqual({ machineIds: [] });
    expect(await api.forge.findMachineIdsByBmcIps({ bmcIps: ["127.1.0.1"] })).toEqual({ pairs: [] });
    expect(await api.forge.findPowerShelfIds({})).toEqual({ ids: [] });
  });
});

describe("removing", () => {
  const mark = (id?: string) => api.forge.deleteSwitch({ id: id ? { id } : undefined });
  const force = (id?: string, deleteInterfaces = false) =>
    api.forge.adminForceDeleteSwitch({
      switchId: id ? { id } : undefined,
      deleteInterfaces,
      deleteBmcSuppressions: true,
    });

  test.each([
    ["DeleteSwitch", mark],
    ["AdminForceDeleteSwitch", force],
  ])("%s refuses a missing, malformed or unknown id", async (_, remove) => {
    expect(await outcomeOf(remove())).toMatch(/^INVALID_ARGUMENT: \w*id: is required/);
    expect(await outcomeOf(remove("junk"))).toMatch(/^INVALID_ARGUMENT: .* is not a switch id/);
    expect(await outcomeOf(remove(UNKNOWN))).toMatch(/^NOT_FOUND/);
  });

  test("DeleteSwitch only marks and wakes the switch, and a repeat keeps the first time", async () => {
    await api.rows("update site.switches set due_at = null");
    await mark(one);
    const marked = await get(one);
    expect(marked).toMatchObject({ controllerState: '{"state":"created"}', deleted: expect.any(Date) });
    expect(await api.rows("select id from site.switches where due_at <= now()")).toEqual([{ id: one }]);
    await mark(one);
    // The aggregate of health is observed at each reading (H06).
    marked.status.health.observedAt = expect.any(Date);
    expect(await get(one)).toEqual(marked);
  });

  test("a forced removal keeps history, logins and the expected record, and lets discovery look again", async () => {
    await api.vault.write(bmcLoginPath(bmcMac(1)), { username: "root", password: "managed" });
    await api.rows("update site.explorations set due_at = null");
    await link(one, "bmc", bmcMac(1), "127.1.0.1");
    expect(await force(one)).toEqual({ switchId: one, interfacesDeleted: 0 });

    expect(await get(one)).toBeUndefined();
    expect((await api.forge.findSwitchStateHistories(wrapped(one))).histories[one]?.records).toHaveLength(1);
    expect(await api.vault.read(bmcLoginPath(bmcMac(1)))).toBeDefined();
    expect(await outcomeOf(api.forge.getExpectedSwitch({ bmcMacAddress: bmcMac(1) }))).toBe("OK");
    expect((await api.forge.findInterfaces({})).interfaces).toMatchObject([{ switchId: undefined }]);
    const due = await api.rows("select bmc_mac from site.explorations where due_at is not null");
    expect(due).toEqual([{ bmc_mac: bmcMac(1) }]);
  });

  test("delete_interfaces removes that switch's BMC and NVOS interfaces, and counts them", async () => {
    await link(one, "bmc", bmcMac(1), "127.1.0.1");
    await link(one, "nvos", nvosMac(1), "127.2.0.1");
    await link(two, "bmc", bmcMac(2), "127.1.0.2");
    expect(await force(one, true)).toEqual({ switchId: one, interfacesDeleted: 2 });
    expect((await api.forge.findInterfaces({})).interfaces).toMatchObject([{ macAddress: bmcMac(2) }]);
  });
});
