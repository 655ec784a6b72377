import { listLeases } from "@signalbox/client";
import { Lease, ListLeasesRequest } from "@signalbox/proto/api";
import { CredentialCreationRequest, CredentialType } from "@signalbox/proto/forge";
import { messagesOf } from "@signalbox/proto/grpc";
import { FaultKind, generateSite } from "@signalbox/simulator";
import { inTransaction, readSwitches, renewFollower, suppress } from "@signalbox/store";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startSite, type TestSite, type TestSwitch } from "../site.fixture.ts";
import {
  factsOf,
  lease,
  lookAgain,
  nvosMacOf,
  struck,
  suppressionsOf,
  suppressMacs,
  untilProblem,
} from "./discovery.fixture.ts";

let site: TestSite;
beforeAll(async () => {
  site = await startSite({ dhcp: true });
});
afterAll(() => site.stop());

const A_TIME = expect.any(Date);
const readySwitch = async (on = site) => (await on.readyRack(1)).switches[0] as TestSwitch;
const revisionOf = async ({ id }: TestSwitch) => (await readSwitches(site.servers.db, [id])).get(id)?.revision ?? 0;
const acknowledgedAt = async (on: TestSite, mac: string) => (await factsOf(on, mac))?.siteExplorer?.acknowledgedAt;
const forceDelete = ({ id }: TestSwitch, deleteBmcSuppressions: boolean) =>
  site.api.forge.adminForceDeleteSwitch({ switchId: { id }, deleteInterfaces: true, deleteBmcSuppressions });

async function hangProbe(on: TestSite, one: TestSwitch) {
  await on.sim.injectFault({ kind: FaultKind.BMC_HANGS, bmcMac: one.mac });
  await lookAgain(on, one);
  await expect.poll(() => struck(on, one)).toBe(1);
}

describe("the explorer's handshake", () => {
  test("S58: no replica acknowledges while one is probing, and none probes afterwards", async () => {
    const [busy, idle, witness] = (await site.readyRack(3)).switches as [TestSwitch, TestSwitch, TestSwitch];
    await hangProbe(site, busy);
    const second = await site.startReplica("site-explorer");
    await suppressMacs(site, "site_explorer", busy.mac, idle.mac);
    await expect.poll(() => acknowledgedAt(site, idle.mac)).toEqual(A_TIME);
    // A replica begins by acknowledging what it can, and its stop waits for that.
    await second.stop();
    onTestFinished((await site.startReplica("site-explorer")).stop);
    await suppressMacs(site, "site_explorer", "02:FF:00:00:00:01");
    await expect.poll(() => acknowledgedAt(site, "02:FF:00:00:00:01")).toEqual(A_TIME);
    expect(await acknowledgedAt(site, busy.mac)).toBeNull();

    const revision = await revisionOf(busy);
    await site.sim.clearFaults({ bmcMac: busy.mac });
    await expect.poll(() => acknowledgedAt(site, busy.mac)).toEqual(A_TIME);
    expect(await revisionOf(busy)).toBeGreaterThan(revision);

    const { bmcRequests } = await site.sim.getSwitch(busy.mac);
    await site.sim.changeSwitch({ bmcMac: witness.mac, powerOn: false });
    for (const one of [busy, witness]) await lookAgain(site, one);
    await site.until(witness, { powerState: "off" });
    await untilProblem(site, busy, "suppressed", { nextAttemptAt: undefined });
    expect(await site.sim.getSwitch(busy.mac)).toMatchObject({ bmcRequests });
  });

  test("S58: a probe whose replica has gone counts until the gateway has given up", async () => {
    const timeoutMs = 4_000;
    const own = await startSite({ settings: { signalbox: { bmc: { timeout: `${timeoutMs}ms` } } } });
    try {
      const one = await readySwitch(own);
      const askedAt = Date.now();
      await hangProbe(own, one);
      await suppressMacs(own, "site_explorer", one.mac);
      await own.restartService("site-explorer");

      await expect.poll(() => acknowledgedAt(own, one.mac)).toEqual(A_TIME);
      expect(Number(await acknowledgedAt(own, one.mac)) - askedAt).toBeGreaterThanOrEqual(timeoutMs);
    } finally {
      await own.stop();
    }
  });

  test("a repeat changes only the reason", async () => {
    const mac = "02:FF:00:00:00:02";
    await suppressMacs(site, "site_explorer", mac, mac);
    await expect.poll(() => acknowledgedAt(site, mac)).toEqual(A_TIME);
    const [before] = await suppressionsOf(site, mac);

    await inTransaction(site.servers.db, (tx) => suppress(tx, [{ mac, subsystem: "site_explorer", reason: "new" }]));
    expect(await suppressionsOf(site, mac)).toEqual([{ ...before, source: "decommissioning", reason: "new" }]);
  });
});

describe("DHCP's handshake", () => {
  test("S67: a suppression is loaded, and acknowledged by the first refusal; each wakes its switch", async () => {
    const one = await readySwitch();
    const mac = nvosMacOf(one);
    const refuse = () => site.api.dhcp.reportRefusals({ server: "test", macs: [one.spec.nvosMac, one.mac] });
    expect(await refuse()).toEqual({ acknowledged: 0 });

    const first = await revisionOf(one);
    await suppressMacs(site, "dhcp", mac);
    await expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp: { loadedAt: A_TIME, acknowledgedAt: null } });
    const second = await revisionOf(one);
    expect(second).toBeGreaterThan(first);

    expect(await refuse()).toEqual({ acknowledged: 1 });
    expect(await revisionOf(one)).toBeGreaterThan(second);
    const facts = await factsOf(site, mac);
    expect(facts).toMatchObject({ dhcp: { acknowledgedAt: A_TIME }, hasFollower: true });
    expect(await refuse()).toEqual({ acknowledged: 0 });
    expect(await factsOf(site, mac)).toEqual(facts);
  });

  test("a suppression is loaded only once every follower has it, or has gone", async () => {
    const [confirmed, abandoned] = ["02:FF:00:00:01:01", "02:FF:00:00:01:02"];
    const lists = messagesOf(site.api.dhcp.followSuppressions({ server: "second" }));
    const loadedAt = async (mac: string) => (await factsOf(site, mac))?.dhcp?.loadedAt;
    const untilSimulatorHas = async (mac: string) => {
      const query = "select loaded_by from site.bmc_suppressions where mac = $1";
      const loadedBy = async () => (await site.servers.db.$client.query(query, [mac])).rows[0].loaded_by;
      await expect.poll(loadedBy).toEqual(["simulator"]);
    };
    await lists.next();

    await suppressMacs(site, "dhcp", confirmed);
    const { macs, unconfirmedIds: ids } = (await lists.next()).value;
    expect(macs).toContain(confirmed);
    await untilSimulatorHas(confirmed);
    expect(await loadedAt(confirmed)).toBeNull();
    await site.api.dhcp.confirmSuppressions({ server: "second", ids });
    expect(await loadedAt(confirmed)).toEqual(A_TIME);

    await suppressMacs(site, "dhcp", abandoned);
    await untilSimulatorHas(abandoned);
    await site.api.dhcp.confirmSuppressions({ server: "second", ids });
    expect(await loadedAt(abandoned)).toBeNull();
    await lists.return(undefined);
    await renewFollower(site.servers.db, "second", -1);
    expect(await loadedAt(abandoned)).toEqual(A_TIME);
  });

  test("the facts tell a fixed address from a lease that has not ended", async () => {
    const one = await readySwitch();
    const [stranger, ended] = ["02:FF:00:00:02:01", "02:FF:00:00:02:02"];
    await lease(site, [one.mac, one.spec.bmcIp], [one.spec.nvosMac, "127.210.0.1"], [stranger, "127.210.0.2"]);
    const leases = [Lease.create({ mac: ended, address: "127.210.0.3", expiresAt: new Date(1_000) })];
    await site.api.dhcp.reportLeases({ server: "test", leases });

    const addressesOf = async (mac: string) => (await factsOf(site, mac))?.addresses;
    expect(await addressesOf(one.mac)).toEqual([{ address: one.spec.bmcIp, isStatic: true }]);
    expect(await addressesOf(nvosMacOf(one))).toEqual([
      { address: one.spec.nvosIp, isStatic: true },
      { address: "127.210.0.1", isStatic: false },
    ]);
    expect(await addressesOf(stranger)).toEqual([{ address: "127.210.0.2", isStatic: false }]);
    expect(await addressesOf(ended)).toEqual([]);
  });

  test("a simulated switch reports its leases, and is refused when it comes up suppressed", async () => {
    const spec = { ...generateSite(500).switches.at(-1), reportsLeases: true };
    const mac = spec.bmcMac?.toUpperCase() as string;
    await site.sim.addSwitches([spec]);
    const leases = () => Array.fromAsync(listLeases(site.api, mac));
    await expect.poll(leases).toMatchObject([{ mac, address: spec.bmcIp, server: "simulator" }]);

    await suppressMacs(site, "dhcp", mac);
    await expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp: { loadedAt: A_TIME, acknowledgedAt: null } });
    await site.sim.changeSwitch({ bmcMac: mac, bmcIp: "127.211.0.1" });
    await expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp: { acknowledgedAt: A_TIME } });
    expect(await leases()).toMatchObject([{ address: spec.bmcIp }]);

    await site.api.dhcp.liftSuppressions({ switch: mac });
    await expect.poll(leases).toMatchObject([{ address: "127.211.0.1" }]);
  });
});

describe("lifting", () => {
  test("X10 X42: a switch that was decommissioned and deleted says how to come back, and does with no manual login", async () => {
    const one = await readySwitch();
    await site.api.forge.decommissionSwitch({ switchId: { id: one.id } });
    await site.until(one, "Decommissioning/Decommissioned");
    expect(await suppressionsOf(site, one.mac)).toMatchObject(Array(3).fill({ acknowledgedAt: A_TIME }));
    await expect(site.api.dhcp.liftSuppressions({ switch: one.name })).rejects.toThrow("delete it first");

    await site.api.forge.deleteSwitch({ id: { id: one.id } });
    await untilProblem(site, one, `signalbox suppression lift ${one.mac}`, { switchId: "", needsOperator: true });
    expect(await suppressionsOf(site, one.name)).toMatchObject(Array(3).fill({ switchName: one.name }));

    // The reset left NVOS with an expired login, and the BMC demanding a new password.
    expect((await site.sim.getSwitch(one.mac)).nvosPassword).toBe("admin");
    await site.api.forge.createCredential(
      CredentialCreationRequest.create({
        credentialType: CredentialType.SiteWideBmcRoot,
        password: "example-site-wide",
      }),
    );
    expect(await site.api.dhcp.liftSuppressions({ switch: one.spec.nvosMac })).toEqual({ lifted: 3 });
    await site.until(one, { usable: true, identity: { nvosSerialNumber: one.spec.serial, nvosProblem: "" } });
    expect(await site.sim.getSwitch(one.mac)).toMatchObject({
      nvosPassword: one.spec.nvosPassword,
      bmcPassword: "example-site-wide",
    });
  });

  test("a forced removal can take the suppressions of all the switch's ports with it, and no others", async () => {
    const [one, other] = (await site.readyRack(2)).switches as [TestSwitch, TestSwitch];
    await suppressMacs(site, "site_explorer", one.mac);
    await suppressMacs(site, "dhcp", one.mac, nvosMacOf(one), other.mac);
    await forceDelete(one, true);
    expect(await suppressionsOf(site, one.mac)).toEqual([]);
    expect(await suppressionsOf(site, other.mac)).toHaveLength(1);
  });
});

describe("reports", () => {
  const good = Lease.create({ mac: "02:ff:00:00:03:01", address: "127.212.0.1" });

  test.each([
    ["server: is required", " ", []],
    ['leases[1].mac: "nope" is not a MAC', "test", [{ ...good, mac: "nope" }]],
    ["leases[1].address: is required", "test", [{ ...good, address: "" }]],
    ["leases[1].hostname: is longer", "test", [{ ...good, hostname: "x".repeat(256) }]],
    ["leases[1].expires_at", "test", [{ ...good, expiresAt: new Date(8e15) }]],
    ["give at most 10000", "test", Array(10_000).fill(good)],
  ])("a bad one is refused whole: %s", async (message, server, rest) => {
    await expect(site.api.dhcp.reportLeases({ server, leases: [good, ...rest] })).rejects.toThrow(message);
    expect(await Array.fromAsync(listLeases(site.api, good.mac))).toEqual([]);
  });

  test("of two leases for one MAC or one address the later holds, and pages leave none out", async () => {
    const [a, b, c] = ["02:FE:00:00:00:01", "02:FE:00:00:00:02", "02:FE:00:00:00:03"];
    await lease(site, [a, "127.213.0.1"], [b, "127.213.0.2"], [a, "127.213.0.3"], [c, "127.213.0.2"]);
    const all = [];
    let pageToken = "";
    do {
      const page = await site.api.dhcp.listLeases(ListLeasesRequest.create({ pageSize: 1, pageToken }));
      all.push(...page.leases.filter(({ mac }) => mac.startsWith("02:FE")));
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect(all).toMatchObject([
      { mac: a, address: "127.213.0.3" },
      { mac: c, address: "127.213.0.2" },
    ]);
  });
});
