// The built CLI runs a real dnsmasq, and BusyBox's DHCP client asks it.
import { chmod, mkdir, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchCli, runCli } from "@signalbox/testing/site";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { startSite, type TestSite } from "../site.fixture.ts";
import { expectedStatus, factsOf, rackWithoutAddresses, suppressMacs } from "./discovery.fixture.ts";
import { startNetwork, whyNoNetwork } from "./network.fixture.ts";

const A_TIME = expect.any(Date);
const PATIENT = 30;
const obstacle = whyNoNetwork();
const cleanUp = new AsyncDisposableStack();
let site: TestSite;
let network: Awaited<ReturnType<typeof startNetwork>>;
let folder: string;

beforeAll(async () => {
  if (obstacle) return console.warn(`The tests with a real dnsmasq were skipped: ${obstacle}.`);
  folder = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-dhcp-"))).path;
  // dnsmasq gives up root.
  await chmod(folder, 0o755);
  network = cleanUp.adopt(await startNetwork(folder), ({ stop }) => stop());
  site = cleanUp.adopt(await startSite(), ({ stop }) => stop());
});
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
afterAll(() => cleanUp.disposeAsync());

const cli = (...words: string[]) => runCli(["--api", site.api.address, ...words]);

function serve(dir: string, ...options: string[]) {
  const own = ["--dir", join(folder, dir), "--name", "hall-1", "--dnsmasq", network.dnsmasq];
  const adapter = launchCli(["--api", site.api.address, "dhcp", "serve", ...own, "--", ...network.options, ...options]);
  onTestFinished(async () => void (await adapter.stop()));
  return adapter;
}

async function suppressAndLoad(mac: string) {
  await suppressMacs(site, "dhcp", mac);
  await expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp: { loadedAt: A_TIME, acknowledgedAt: null } });
}

test("S67, S71: a lease is learned, and then a request is refused and acknowledged, until that is lifted", async () => {
  const { rack, one } = await rackWithoutAddresses(site);
  await site.importRacks(rack);
  const adapter = serve("first");

  const address = await network.boot(one.mac, PATIENT);
  expect(address).toMatch(/^192\.0\.2\./);
  // Every connection to a BMC goes to the simulator, so the address is only a name here.
  await site.sim.changeSwitch({ bmcMac: one.mac, bmcIp: address });
  await expect.poll(() => expectedStatus(site, one)).toMatchObject({ switchId: one.id, bmcIp: address });
  const leases = await cli("dhcp", "leases", one.name);
  expect(leases.stdout).toMatch(new RegExp(`${one.mac} +${address} +${one.name} +bmc +\\w+ +hall-1 +tray`));

  await suppressAndLoad(one.mac);
  expect(await network.boot(one.mac, 2)).toBeUndefined();
  await expect.poll(() => factsOf(site, one.mac)).toMatchObject({ dhcp: { acknowledgedAt: A_TIME } });
  expect(await network.boot("02:FF:00:00:00:01", PATIENT)).toBeDefined();
  const listed = await cli("suppression", "list");
  expect(listed.stdout).toMatch(new RegExp(`${one.mac} +${one.name} +dhcp +acknowledged`));
  expect(listed.stderr).toContain("follow the list: hall-1");

  expect(await cli("suppression", "lift", one.name, "--yes")).toMatchObject({ status: 0 });
  expect(await network.boot(one.mac, PATIENT)).toBe(address);
  expect(await adapter.stop()).toMatchObject({ status: 0 });
});

test("a suppression beats the site's reservation, and outlasts a killed adapter and an absent API", async () => {
  const mac = "02:FF:00:00:00:02";
  const reservations = join(folder, "reservations");
  await writeFile(reservations, `${mac},192.0.2.200\n`, { mode: 0o644 });
  const start = () => serve("second", `--dhcp-hostsfile=${reservations}`);
  const first = start();
  expect(await network.boot(mac, PATIENT)).toBe("192.0.2.200");
  await suppressAndLoad(mac);

  const orphan = await readFile(join(folder, "second/dnsmasq.pid"), "utf8");
  await first.stop("SIGKILL");
  await site.stopService("component-manager");
  const second = start();
  await expect.poll(() => second.output.stdout + second.output.stderr).toMatch(/read \S+suppressed\.hosts/);
  expect(await readFile(`/proc/${orphan}/cmdline`, "utf8").catch(() => "")).toBe("");
  expect(await network.boot(mac, 2)).toBeUndefined();
  expect(await network.boot("02:FF:00:00:00:03", PATIENT)).toBeDefined();

  await site.startService("component-manager", { listen: site.api.address });
  await expect.poll(() => factsOf(site, mac)).toMatchObject({ dhcp: { acknowledgedAt: A_TIME } });
  await expect.poll(async () => (await factsOf(site, "02:FF:00:00:00:03"))?.addresses).toHaveLength(1);
});

test.each([
  ["--quiet-dhcp", "--quiet-dhcp cannot be used"],
  ["--dhcp-range=nonsense", "dnsmasq ended with status 1"],
])("the adapter ends with the cause when given %s", async (option, cause) => {
  expect(await serve("bad", option).ended).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
});

test("the adapter ends if dnsmasq cannot read the list", async () => {
  await mkdir(join(folder, "private"), { mode: 0o700 });
  expect(await serve("private").ended).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Permission denied"),
  });
});
