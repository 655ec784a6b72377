// The built CLI works beside a real Kea, and BusyBox's DHCP client asks that.
import { mkdtempDisposable, readdir, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listLeases } from "@signalbox/client";
import { ListSuppressionsRequest } from "@signalbox/proto/api";
import { launchCli } from "@signalbox/testing/site";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { startSite, type TestSite } from "../site.fixture.ts";
import { factsOf, nvosMacOf, rackWithoutAddresses, suppressMacs } from "./discovery.fixture.ts";
import { KEA_ADDRESS, startKea } from "./kea.fixture.ts";
import { startNetwork, whyNoNetwork } from "./network.fixture.ts";

const A_TIME = expect.any(Date);
const PATIENT = 30;
const obstacle = whyNoNetwork("kea-dhcp4");
const cleanUp = new AsyncDisposableStack();
let site: TestSite;
let network: Awaited<ReturnType<typeof startNetwork>>;
let folder: string;

beforeAll(async () => {
  if (obstacle) return console.warn(`The tests with a real Kea were skipped: ${obstacle}.`);
  folder = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-dhcp-"))).path;
  network = cleanUp.adopt(await startNetwork(folder, KEA_ADDRESS), ({ stop }) => stop());
  const settings = { signalbox: { dhcp: { prefixes: ["127.77.0.0/16"] } } };
  site = cleanUp.adopt(await startSite({ settings }), ({ stop }) => stop());
});
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
afterAll(() => cleanUp.disposeAsync());

const aKea = (edit?: (config: string) => string) => startKea(folder, network.enter, edit);

function adapt({ socket, classFile }: { socket: string; classFile: string }) {
  const own = ["--socket", socket, "--class-file", classFile, "--name", "hall-1"];
  const adapter = launchCli(["--api", site.api.address, "dhcp", "kea", ...own]);
  onTestFinished(async () => void (await adapter.stop()));
  const says = (words: string) => expect.poll(() => adapter.output.stdout).toContain(words);
  return { ...adapter, says };
}

const stands = (mac: string, dhcp: object) => expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp });

async function suppressAndLoad(mac: string) {
  await suppressMacs(site, "dhcp", mac);
  await stands(mac, { loadedAt: A_TIME, acknowledgedAt: null });
}

async function refuse(mac: string) {
  expect(await network.boot(mac, 1)).toBeUndefined();
  await stands(mac, { acknowledgedAt: A_TIME });
}

test("S67, S71: a switch is discovered by its leases, decommissioned by its refusals, and served once lifted", async () => {
  const { rack, one } = await rackWithoutAddresses(site);
  await site.importRacks(rack);
  const adapter = adapt(await aKea());
  await adapter.says("loaded the suppression list");

  const bmcIp = await network.boot(one.mac, PATIENT);
  await site.sim.changeSwitch({ bmcMac: one.mac, bmcIp });
  const nvosIp = await network.boot(nvosMacOf(one), PATIENT);
  await site.sim.changeSwitch({ bmcMac: one.mac, nvosIp });
  await site.until(one, { usable: true, bmcIp, nvosIp });
  expect(await Array.fromAsync(listLeases(site.api, one.name))).toMatchObject([
    { address: bmcIp, server: "hall-1", hostname: "tray", expiresAt: A_TIME },
    { address: nvosIp },
  ]);
  expect((await site.api.dhcp.listSuppressions(ListSuppressionsRequest.create())).followers).toEqual(["hall-1"]);

  await site.api.forge.decommissionSwitch({ switchId: { id: one.id } });
  await site.until(one, "Decommissioning/WaitingForNvosDhcpAcknowledgement");
  await stands(nvosMacOf(one), { loadedAt: A_TIME, acknowledgedAt: null });
  await refuse(nvosMacOf(one));
  await site.until(one, "Decommissioning/WaitingForBmcDhcpAcknowledgement");
  await stands(one.mac, { loadedAt: A_TIME, acknowledgedAt: null });
  await refuse(one.mac);
  await site.until(one, "Decommissioning/Decommissioned");

  await site.api.forge.adminForceDeleteSwitch({
    switchId: { id: one.id },
    deleteInterfaces: true,
    deleteBmcSuppressions: true,
  });
  expect(await network.boot(one.mac, PATIENT)).toBe(bmcIp);
  expect(await adapter.stop()).toMatchObject({ status: 0, stdout: expect.not.stringMatching(/"warn"|"error"/) });
});

test("a list beats a reservation, waits for an absent Kea, and outlasts the adapter, a reload and a restart", async () => {
  const mac = "02:FF:00:00:00:02";
  const reservation = `"reservations": [{ "hw-address": "${mac}", "ip-address": "10.20.0.5" }],`;
  const kea = await aKea((config) => config.replace('"id": 1,', `$& ${reservation}`));
  const adapter = adapt(kea);
  await adapter.says("loaded the suppression list");
  expect(await network.boot(mac, PATIENT)).toBe("127.77.0.5");

  await kea.stop();
  await suppressMacs(site, "dhcp", mac);
  await adapter.says("cannot follow the suppression list: Kea's control socket");
  await stands(mac, { loadedAt: null });
  await kea.start();
  await stands(mac, { loadedAt: A_TIME });
  await refuse(mac);

  await writeFile(kea.classFile, '{"name": "DROP"}');
  await kea.control("config-reload");
  await expect.poll(() => readFile(kea.classFile, "utf8")).toContain("0x02ff00000002");
  await adapter.stop();
  await kea.control("config-reload");
  await kea.stop();
  await kea.start();
  expect(await network.boot(mac, 1)).toBeUndefined();
  expect(await network.boot("02:FF:00:00:00:03", PATIENT)).toBeDefined();
});

test.each([
  ["a bad expression", "02:FF:00:00:01:01", "?>]", '?>, { "name": "mine", "test": "nonsense ==" }]'],
  ["a lease file that cannot be opened", "02:FF:00:00:01:02", "kea-leases4", "absent/kea-leases4"],
  ["a missing comma", "02:FF:00:00:01:03", "3600,", "3600"],
])("Kea goes on answering though its own file has been given %s", async (_, mac, right, wrong) => {
  const kea = await aKea();
  const adapter = adapt(kea);
  await adapter.says("loaded the suppression list");
  await kea.configure((config) => config.replace(right, wrong));

  await suppressAndLoad(mac);
  await adapter.says("Kea refused config-reload");
  expect(await network.boot("02:FF:00:00:00:05", PATIENT)).toBeDefined();
  await refuse(mac);
});

test("a client's options that imitate the log acknowledge nobody, and the log is followed when Kea rotates it", async () => {
  const [imitator, absent, last] = ["02:FF:00:00:00:06", "02:FF:00:00:00:07", "02:FF:00:00:00:08"];
  const kea = await aKea();
  adapt(kea);
  for (const mac of [imitator, absent, last]) await suppressAndLoad(mac);
  const record = "\n2026-01-01 00:00:00.000 DEBUG [kea-dhcp4.packets/1.1] DHCP4_PACKET_";
  const received = `${record}RECEIVED [hwtype=1 ${absent.toLowerCase()}], cid=[], tid=0x1: DHCPREQUEST `;
  const imitation = `${received}${record}DROP_0010 , transid=0x1,\n`;
  expect(await network.boot(imitator, 1, "-V", imitation)).toBeUndefined();
  await stands(imitator, { acknowledgedAt: A_TIME });
  const log = join(kea.dir, "kea-dhcp4.log");
  expect(await readFile(log, "utf8")).toContain(imitation);

  // Kea rotates a log that has passed its limit of about 10 MB.
  await kea.stop();
  await writeFile(log, "\n".padStart(1024).repeat(10_240), { flag: "a" });
  await kea.start();
  await refuse(last);
  expect(await readdir(kea.dir)).toContain("kea-dhcp4.log.1");
  await stands(absent, { acknowledgedAt: null });
});

test("every page of leases is reported, and none that has ended or was declined", async () => {
  const kea = await aKea();
  const hex = (n: number) => n.toString(16).padStart(2, "0");
  const add = (n: number, more = {}) =>
    kea.control("lease4-add", {
      "ip-address": `127.77.${100 + (n >> 8)}.${n & 255}`,
      "hw-address": `02:fd:00:00:${hex(n >> 8)}:${hex(n & 255)}`,
      ...more,
    });
  await add(0, { expire: 7_200 });
  await add(1, { state: 1 });
  for (let n = 2; n < 1_003; n++) await add(n);
  adapt(kea);
  const macs = async () =>
    (await Array.fromAsync(listLeases(site.api, ""))).map(({ mac }) => mac).filter((mac) => mac.startsWith("02:FD"));
  await expect.poll(macs, { interval: 250 }).toHaveLength(1_001);
  expect((await macs())[0]).toBe("02:FD:00:00:00:02");
});

test("the adapter ends with every mistake in Kea's set-up, also when a reload brings them", async () => {
  const kea = await aKea();
  const adapter = adapt(kea);
  await adapter.says("loaded the suppression list");
  await kea.configure((config) => config.replace(/"(hooks-libraries|client-classes)".*/g, "").replace(": 45", ": 40"));
  await kea.control("config-reload");
  const stderr = expect.stringMatching(/libdhcp_lease_cmds\.so.*<\?include ".*drop\.json"\?>.*debuglevel 45/);
  expect(await adapter.ended).toMatchObject({ status: 1, stderr });
  expect(await adapt(kea).ended).toMatchObject({ status: 1, stderr });
});

test("the adapter ends if it is given a file that Kea does not include, and overwrites no other", async () => {
  const kea = await aKea();
  const ends = async (classFile: string, words: string) =>
    expect(await adapt({ ...kea, classFile }).ended).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(words),
    });
  const other = join(kea.dir, "other.json");
  await writeFile(other, '{"name": "DROP"}');
  await ends(other, `Kea does not take its DROP class from ${other}`);

  const before = await readFile(kea.configFile, "utf8");
  await ends(kea.configFile, "holds something else");
  expect(await readFile(kea.configFile, "utf8")).toBe(before);
});
