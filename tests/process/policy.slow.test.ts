// Twenty racks of two switches go through a bad release, a good one and a rollback, as real processes and in service.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Activity } from "@signalbox/proto/api";
import { BUNDLES, FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { afterAll, expect, test } from "vitest";
import { startScheduler } from "./scheduler.fixture.ts";

const RACKS = 20;
const AT_ONCE = 6;
const SLOWLY = { interval: 200, timeout: 200_000 };
const FACTORY = BUNDLES.get("1.0.0");
const GOOD = BUNDLES.get("2.0.0");
const BAD = { bmc: "6.6", cpld: "6.6", bios: "6.6", nvos: "66.06.6666" };

const overrides = { rack_profiles: { NVL72: { rack_capabilities: { switch: { count: 2 } } } } };
const site = await simulatedSite({ racks: RACKS, overrides });
afterAll(() => site[Symbol.asyncDispose]());
const running = await site.up();
const { client } = running;
const { simulator, inventory } = site;
const rackIds = inventory.expectedRacks.expected_racks.map(({ rack_id }) => rack_id);
const [canary] = rackIds;

const devices = async () => (await simulator.listSwitches()).filter(({ spec }) => spec.tray < 2);
const versions = async () => (await devices()).map((one) => one.versions);
const everywhere = (value: unknown) => Array(2 * RACKS).fill(value);
const flashes = async () =>
  (await devices()).map(({ jobsSubmitted: { firmware, image }, flashes }) => [firmware, image, flashes]);
/** Jobs that have installed nothing: those that run, and those that failed. */
const unfinished = async () =>
  (await flashes()).reduce((sum, [firmware, image, done]) => sum + firmware + image - done, 0);
const policy = async () => (await client.policies.getPolicy({ name: "fleet" })).policy;
const rollout = async (id: string) => (await client.rollouts.getRollout({ id })).rollout;
const rollouts = async () => (await client.rollouts.listRollouts({ pageSize: 0, pageToken: "", rackId: "" })).rollouts;
const kill = (...names: string[]) => Promise.all(names.map((name) => running.replace(name, "SIGKILL")));

async function cli(...words: string[]) {
  const result = await site.cli(...words);
  expect(result, `${words.join(" ")}: ${result.stderr}`).toMatchObject({ status: 0 });
  return result.stdout;
}

async function apply(mode: string, wanted: object, ...flags: string[]) {
  const file = join(site.dir, "fleet.yaml");
  await writeFile(join(site.dir, "manifest.json"), firmwareManifest(wanted.bmc, wanted));
  await writeFile(
    file,
    `kind: FirmwarePolicy
name: fleet
selector: { all: true }
spec:
  mode: ${mode}
  manifest: { file: manifest.json }
  rollout: { waves: "1,10%,rest", soak: 0, max_concurrent: ${AT_ONCE} }
`,
  );
  return site.cli("apply", "-f", file, ...flags);
}

async function rollBack(id: string) {
  const { id: back } = JSON.parse(await cli("rollout", "rollback", id, "--yes", "--json"));
  await expect.poll(() => rollout(back), SLOWLY).toMatchObject({ state: expect.not.stringMatching("running") });
  expect(await rollout(back)).toMatchObject({ state: "succeeded" });
}

/** Kills services while so many racks have jobs of this kind running, and gives the jobs that were then unfinished. */
async function killDuring(jobKind: JobKind, id: string, racks: number, ...services: string[]) {
  const activity = jobKind === JobKind.FIRMWARE ? Activity.FIRMWARE : Activity.NVOS;
  const isAtIt = ({ progress }) => progress.some((one) => one.activity === activity && one.status === "running");
  async function underWay() {
    const open = (await rollout(id)).racks.filter(({ state }) => state === "running");
    const shown = await Promise.all(open.map(async ({ rackId }) => (await client.racks.getRack({ rackId })).rack));
    return shown.filter(({ switches }) => switches.every(isAtIt)).length;
  }
  await expect.poll(underWay, SLOWLY).toBe(racks);
  const before = await unfinished();
  await kill(...services);
  expect(await unfinished()).toBe(before);
  return before;
}

test("X43 X44 X45: a policy upgrades 20 racks around a scheduler's holds and through kills; a bad canary stops it; a rollback restores them", async () => {
  const { expectedSwitches, switches } = inventory;
  expectedSwitches.expected_switches = expectedSwitches.expected_switches.filter((_, at) => switches[at].tray < 2);
  await site.importRacks();
  const ready = { filter: { rackIds: [], labelSelector: "", states: ["ready"] }, pageSize: RACKS, pageToken: "" };
  await expect.poll(async () => (await client.racks.listRacks(ready)).racks, SLOWLY).toHaveLength(RACKS);
  expect(await apply("report", FACTORY, "--wait")).toMatchObject({ status: 0 });

  // The canary is among the racks whose job never ends by itself.
  const endless = rackIds.filter((_, at) => at % 4 === 0);
  await using scheduler = startScheduler(client, simulator, rackIds, endless);
  await expect.poll(scheduler.holdsEndless, SLOWLY).toBe(true);

  // The bad release's firmware installs, and its image would fail on any switch.
  await simulator.injectFault({ kind: FaultKind.JOB_FAILS, jobKind: JobKind.IMAGE });
  await apply("enforce", BAD);
  await expect.poll(policy, SLOWLY).toMatchObject({ reason: "Stopped", stop: { cause: "failed" } });
  await kill("rack-controller");
  expect(await apply("enforce", BAD, "--wait")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Stopped"),
  });
  expect(await rollouts()).toMatchObject([{ state: "failed", counts: { failed: 1, skipped: RACKS - 1 } }]);
  expect((await versions()).slice(0, 2)).toEqual(Array(2).fill({ ...BAD, nvos: FACTORY.nvos }));
  expect((await flashes()).slice(2)).toEqual(everywhere([0, 0, 0]).slice(2));

  await simulator.clearFaults();
  await cli("switch", "resume", "--rack", canary, "--wait", "--yes");
  await rollBack((await policy()).rolloutId);
  expect(await versions()).toEqual(everywhere(FACTORY));

  const [before, failed] = [await flashes(), await unfinished()];
  const stick = (jobKind: JobKind) => simulator.injectFault({ kind: FaultKind.JOB_STUCK, jobKind });
  await stick(JobKind.FIRMWARE);
  expect(await apply("enforce", GOOD)).toMatchObject({ status: 0 });
  await expect.poll(policy, SLOWLY).toMatchObject({ reason: "Updating" });
  const { rolloutId: id } = await policy();
  const flashing = [await killDuring(JobKind.FIRMWARE, id, 1, "rack-controller", "component-manager")];
  await simulator.clearFaults();
  await expect.poll(async () => (await rollout(id)).counts.succeeded, SLOWLY).toBeGreaterThanOrEqual(3);
  await stick(JobKind.IMAGE);
  const services = ["rack-controller", "component-manager", "switch-controller", "credential-vault", "bmc-gateway"];
  flashing.push(await killDuring(JobKind.IMAGE, id, AT_ONCE, ...services));
  await simulator.clearFaults();
  expect(flashing).toEqual([failed + 2, failed + 2 * AT_ONCE]);

  await expect.poll(policy, SLOWLY).toMatchObject({ reason: expect.stringMatching(/Matches|Stopped/) });
  expect(await rollout(id)).toMatchObject({ state: "succeeded", waves: 3, counts: { succeeded: RACKS } });
  expect(await versions()).toEqual(everywhere(GOOD));
  expect(await flashes()).toEqual(before.map(([firmware, image, all]) => [firmware + 1, image + 1, all + 2]));

  await rollBack(id);
  expect(await versions()).toEqual(everywhere(FACTORY));
  await expect.poll(policy, SLOWLY).toMatchObject({ stop: { cause: "rolledBack" }, counts: { differs: RACKS } });
  expect(await rollouts()).toHaveLength(4);

  await scheduler[Symbol.asyncDispose]();
  expect(scheduler.jobs.filter((job) => job.after !== job.before)).toEqual([]);
  // Each endless job stood in the way of the upgrade and of its rollback, and holds were refused while racks were at work.
  const drained = (rack: string) => scheduler.jobs.filter((job) => job.rackId === rack && job.wasDrained).length;
  expect(endless.filter((rack) => drained(rack) < 2)).toEqual([]);
  expect(scheduler.counts.refused).toBeGreaterThan(0);
}, 900_000);
