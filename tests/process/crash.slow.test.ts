// One site takes every kill, with a fresh rack for each.
import { FaultKind, JobKind } from "@signalbox/simulator";
import { type RunningSite, type SimulatedSite, simulatedSite } from "@signalbox/testing/site";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import {
  BRING_UP_ONLY,
  BRING_UP_PATH,
  expectEveryTransitionPublished,
  historyOf,
  jobsOf,
  SERVICES,
  untilAllIn,
} from "./site.fixture.ts";

const PROCESSES = [...SERVICES, "postgres", "nats"];
const ONCE = { disableMtls: 1, certificate: 1 };

let site: SimulatedSite;
let running: RunningSite;
let freshRacks: string[];

beforeAll(async () => {
  // An intent's outcome becomes unknown when its call would have timed out.
  const overrides = { ...BRING_UP_ONLY, signalbox: { backend: { call_timeout: "5s" }, bmc: { timeout: "5s" } } };
  site = await simulatedSite({ racks: PROCESSES.length + 2, jobMs: 200, overrides });
  freshRacks = site.inventory.expectedRacks.expected_racks.map(({ rack_id }) => rack_id);
  running = await site.up();
});
afterEach(async () => {
  await site.simulator.clearFaults();
  await expectEveryTransitionPublished(running);
});
afterAll(() => site?.[Symbol.asyncDispose]());

async function importFreshRack() {
  const rack = freshRacks.shift();
  await site.importRacks([rack]);
  return rack;
}

async function untilStruck() {
  await expect.poll(async () => (await site.simulator.listFaults())[0].hits).toBeGreaterThan(0);
}

test("S11 S17 stored job ids are polled again, not resubmitted, after every process has been killed", async () => {
  const rack = freshRacks[0];
  const specs = site.inventory.switches.filter(({ rackId }) => rackId === rack);
  for (const [index, { bmcMac }] of specs.entries()) {
    const jobKind = index % 2 ? JobKind.DISABLE_MTLS : JobKind.CERTIFICATE;
    await site.simulator.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac, jobKind });
  }
  await importFreshRack();
  await expect
    .poll(async () => (await site.simulator.listFaults()).filter(({ hits }) => hits > 0))
    .toHaveLength(specs.length);
  await untilAllIn(running, [BRING_UP_PATH[3], BRING_UP_PATH[5]], 9, rack);

  await Promise.all(PROCESSES.map((name) => running.replace(name, "SIGKILL")));
  await site.simulator.clearFaults();
  for (const each of await untilAllIn(running, ["Ready"], 9, rack)) {
    expect(await jobsOf(site, each)).toEqual(ONCE);
    expect((await historyOf(running, each)).map(({ state }) => state)).toEqual(BRING_UP_PATH);
  }
});

/** A call that each process is waiting on, or that it must pass on the answer to. */
const CAUGHT_IN = {
  "bmc-gateway": { kind: FaultKind.BMC_HANGS },
  "site-explorer": { kind: FaultKind.BMC_HANGS },
  "credential-vault": { kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS },
  "switch-controller": { kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS },
  nats: { kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS },
  postgres: { kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS },
};

test.for(Object.keys(CAUGHT_IN))("a kill of %s in the middle of a call leaves every switch Ready", async (name) => {
  await site.simulator.injectFault(CAUGHT_IN[name]);
  const rack = await importFreshRack();
  await untilStruck();
  const replaced = running.replace(name, "SIGKILL");
  await expect.poll(async () => (await running.describe()).pids[name]).toEqual([]);
  await site.simulator.clearFaults();
  await replaced;
  for (const each of await untilAllIn(running, ["Ready"], 9, rack)) expect(await jobsOf(site, each)).toEqual(ONCE);
});

test("X42 a kill while a generated password is on its way to a fresh tray leaves that password in the vault", async () => {
  const entry = site.inventory.expectedSwitches.expected_switches.find(({ rack_id }) => rack_id === freshRacks[0]);
  const bmcMac = entry.bmc_mac_address;
  entry.nvos_password = "admin";
  await site.simulator.changeSwitch({ bmcMac, factoryFresh: true });
  await site.simulator.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac, jobKind: JobKind.PASSWORD });
  const rack = await importFreshRack();
  await untilStruck();
  const login = () => running.client.nvosLogins.getNvosLogin({ switch: bmcMac });
  const { unconfirmedPassword: password } = await login();
  const involved = ["switch-controller", "component-manager", "credential-vault"];
  await Promise.all(involved.map((name) => running.replace(name, "SIGKILL")));
  await site.simulator.clearFaults();

  // The kill may have caught another switch's submission (S10).
  const switches = await untilAllIn(running, ["Ready", "Error"], 9, rack);
  expect(switches.find((each) => each.bmcMac === bmcMac).state).toBe("Ready");
  expect((await site.simulator.getSwitch(bmcMac)).nvosPassword).toBe(password);
  expect(await login()).toMatchObject({ password, unconfirmedPassword: undefined });
});

test("S10 a kill of component-manager puts in Error only the switches whose submission it had not seen answered", async () => {
  await site.simulator.injectFault({ kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS });
  const rack = await importFreshRack();
  await untilStruck();
  await running.replace("component-manager", "SIGKILL");
  await site.simulator.clearFaults();

  const switches = await untilAllIn(running, ["Ready", "Error"], 9, rack);
  expect(switches.map(({ state }) => state)).toContain("Error");
  for (const each of switches) {
    const jobs = await jobsOf(site, each);
    if (each.state === "Ready") {
      expect(jobs).toEqual(ONCE);
      continue;
    }
    expect(jobs.disableMtls).toBeLessThanOrEqual(1);
    expect(jobs.certificate).toBe(0);
    expect(JSON.parse(each.stateJson).cause).toMatch(/outcome .* is unknown/);
    expect((await historyOf(running, each)).at(-2).state).toBe("Configuring/DisableMtls/Start");
  }
});
