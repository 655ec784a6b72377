// What two replicas of every service must not do during a rotation: exceed its limits, or log in beside it.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { historyOf } from "../process/site.fixture.ts";
import { PATIENTLY, startRotatingSite } from "./site.fixture.ts";

const LIMIT = 3;
const signalbox = {
  rotation: { max_concurrent: LIMIT },
  // Everything that logs in does so all the time, and a held call is waited for.
  health: { interval: "1s" },
  versions: { interval: "1s" },
  config: { check_interval: "1s" },
  backend: { call_timeout: "2m" },
  bmc: { timeout: "2m" },
};
const site = await startRotatingSite({ racks: LIMIT + 1, perRack: 3, replicas: 2, signalbox });
afterAll(site[Symbol.asyncDispose]);
const { simulator, switches, running } = site;
afterEach(() => simulator.clearFaults());

/** The most that were rotating at one time. */
function peak(rotations: { from: Date; to: Date }[]) {
  return Math.max(...rotations.map(({ from: at }) => rotations.filter(({ from, to }) => from <= at && at < to).length));
}

test("X47 the site's limit and one to a rack hold over both families and both replicas, and through a crash", async () => {
  const since = new Date();
  await simulator.injectFault({ kind: FaultKind.JOB_STUCK, jobKind: JobKind.PASSWORD });
  const versions = { nvos: await site.publish("nvos", false), bmc: await site.publish("bmc", true) };
  await vi.waitUntil(async () => (await simulator.listFaults())[0].hits >= LIMIT, PATIENTLY);
  await running.replace("switch-controller", "SIGKILL");
  expect((await simulator.listFaults())[0].hits).toBe(LIMIT);
  await simulator.clearFaults();
  for (const [family, version] of Object.entries(versions)) await site.expectConverged(family, version);

  const rotations = [];
  for (const one of switches) {
    const history = await historyOf(running, one);
    for (const [index, { state, enteredAt: from }] of history.entries())
      if (/Rotat/.test(state) && from > since) rotations.push({ ...one, from, to: history[index + 1].enteredAt });
  }
  expect(rotations.length).toBeGreaterThanOrEqual(2 * switches.length);
  expect(peak(rotations)).toBe(LIMIT);
  expect([...Map.groupBy(rotations, ({ rackId }) => rackId).values()].map(peak)).toEqual(Array(LIMIT + 1).fill(1));
});

/** With these the device has its new password, and the vault's login is still the old one. */
const CHANGES = [
  {
    family: "nvos",
    requests: "nvueRequests",
    dump: "--tech-support",
    fault: { kind: FaultKind.REPLY_HANGS, jobKind: JobKind.PASSWORD },
  },
  {
    family: "bmc",
    requests: "bmcRequests",
    dump: "--bmc-dump",
    fault: { kind: FaultKind.BMC_REPLY_HANGS, rpc: "Account.Password" },
  },
];

test.for(CHANGES)(
  "X47 nothing else logs in while a $family password is being changed",
  async ({ family, requests, dump, fault }) => {
    const file = join(site.site.dir, "settings.json");
    await writeFile(
      file,
      JSON.stringify({ kind: "NvosSettings", selector: { all: true }, spec: { hostname: "{name}" } }),
    );
    await site.cli("apply", "-f", file);
    const [changing] = switches;
    const others = switches.filter(({ rackId }) => rackId !== changing.rackId);
    const { password: old } = await site.observe(family, changing);
    await simulator.injectFault({ ...fault, bmcMac: changing.bmcMac });
    const version = await site.publish(family, true);
    await vi.waitUntil(async () => (await site.observe(family, changing)).password !== old, PATIENTLY);
    await site.expectConverged(family, version, others);
    const before = await site.observe(family, changing);
    expect(before.inVault).toEqual([old, before.password]);

    const ask = ({ name }) =>
      Promise.all([
        site.cli("switch", "refresh", name, "--yes"),
        site.cli("support-bundle", name, dump, "-o", join(site.site.dir, `${name}-${family}.zip`)),
      ]);
    // These may wait for the change to end. Meanwhile a switch that is not rotating answers them, and its probes.
    const asking = ask(changing);
    await ask(others[0]);
    const requestsTo = async ({ bmcMac }) => (await simulator.getSwitch(bmcMac))[requests];
    for (let rounds = 0; rounds < 3; rounds++) {
      const counted = await requestsTo(others[0]);
      await vi.waitUntil(async () => (await requestsTo(others[0])) > counted, { ...PATIENTLY, interval: 1_000 });
    }
    const after = await site.observe(family, changing);
    expect(after.inVault).toEqual(before.inVault);
    expect(after.device).toMatchObject({
      [requests]: before.device[requests],
      failedLogins: before.device.failedLogins,
    });

    await simulator.clearFaults();
    await asking;
    await site.expectConverged(family, version);
  },
);
