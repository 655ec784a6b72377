// The built CLI's rack and rollout commands, against one site of real processes with two racks.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { operatorOf } from "./operator.fixture.ts";

const site = await simulatedSite({ racks: 2, overrides: { signalbox: { log_level: "debug" } } });
afterAll(() => site[Symbol.asyncDispose]());
const running = await site.up();
const { sh, ok, json, refused } = operatorOf(site);
const { simulator } = site;

const TOKEN = "token-0f3a9c";
const SIGNATURE = "signature-77b1";
const macOf = (rack: number, tray: number) => site.inventory.switches[(rack - 1) * 9 + tray - 1].bmcMac;
const stored = async (rackId: string) => (await running.client.racks.getRack({ rackId })).rack;

async function untilAtRest(rackId: string) {
  const isAtRest = ({ cycle, switches }) => cycle?.open === false && switches.every(({ usable }) => usable);
  await vi.waitUntil(() => stored(rackId).then(isAtRest, () => false), { timeout: 100_000, interval: 200 });
}

beforeAll(async () => {
  const manifest = firmwareManifest("3", { bmc: "3", nvos: "3" }).replaceAll(
    '","LocationType',
    `?${SIGNATURE}","LocationType`,
  );
  // As an editor on Windows would save them.
  const files = {
    "manifest.json": `\ufeff${manifest}\r\n`,
    "token.txt": `${TOKEN}\r\n`,
    "list.json": "[]",
    "empty.json": "",
  };
  for (const [name, content] of Object.entries(files)) await writeFile(join(site.dir, name), content);
  await site.importRacks();
  for (const rackId of ["rack-01", "rack-02"]) await untilAtRest(rackId);
});

test("racks are listed, shown and explained", async () => {
  expect(await ok("rack list")).toMatch(/^RACK .*\nrack-01 +NVL72 +9\/9 +rack-01-switch-1 +Ready .*\nrack-02 .*\n$/);
  expect(await ok("rack show rack-01")).toMatch(
    /Skipped: .*no firmware_object.*rack-01-switch-1 +primary +Ready +completed/s,
  );
  expect(await ok("rack history rack-01")).toMatch(/Created.*Discovering.*ConfigureNmxCluster\/Start.*Ready/s);
  expect(await json("rack explain rack-01")).toMatchObject({ explanation: { summary: "Ready" } });
});

test("an upgrade that cannot work, or was not agreed to, says why and starts nothing", async () => {
  const before = await stored("rack-01");
  const upgrade = "rack upgrade rack-01 --manifest";
  expect(await refused(`${upgrade} list.json -y`)).toContain("not a JSON object");
  expect(await refused(`${upgrade} empty.json -y`)).toContain("empty.json: the file is empty");
  expect(await refused(`${upgrade} manifest.json --switch rack-02-switch-1 -y`)).toContain("is not in the rack");
  expect(await refused(`${upgrade} manifest.json`)).toContain("--yes");
  expect(await refused("rollout start --manifest manifest.json -y")).toContain("--all");
  expect(await ok(`${upgrade} manifest.json --activity nvos --dry-run`)).toBe("rack-01: would run NvosUpdate\n");
  expect(await stored("rack-01")).toEqual(before);
});

test("an upgrade shows each switch's progress and its failure, and the advice that follows works", async () => {
  const message = `GET http://127.0.0.1/nvos.bin?${SIGNATURE} with ${TOKEN}: 403`;
  await simulator.injectFault({
    kind: FaultKind.JOB_FAILS,
    bmcMac: macOf(1, 4),
    jobKind: JobKind.IMAGE,
    times: 1,
    message,
  });
  const upgrade = "signalbox rack upgrade rack-01 --manifest manifest.json --token-file token.txt -y -w";
  const failed = await sh(upgrade);
  expect(failed.status).toBe(1);
  expect(failed.stderr).toContain("rack-01-switch-9: firmware completed");
  expect(failed.stdout).toMatch(
    /rack-01-switch-4 +- +Error +completed +failed +not-run +the image job failed: .*403 \(job /,
  );

  const { explanation } = await json("rack explain rack-01");
  expect(await sh(`${explanation.command} -w && ${upgrade}`)).toMatchObject({ status: 0 });
  expect((await simulator.getSwitch(macOf(1, 4))).versions).toMatchObject({ bmc: "3", nvos: "3" });
});

test("a fabric's configuration is terminated", async () => {
  await simulator.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac: macOf(2, 1), jobKind: JobKind.FABRIC });
  expect(await ok("rack configure-fabric rack-02 -y")).toMatch(/^rack-02: accepted \S+: ConfigureNmxCluster\n$/);
  await expect.poll(async () => (await stored("rack-02")).state).toContain("WaitForScaleUpFabricManagerJob");
  expect(await ok("rack terminate rack-02 -y")).toContain("Not stopped: the switch rack-02-switch-1");
  await untilAtRest("rack-02");
  expect(await ok("rack list --state error")).toMatch(/\nrack-02 .* Error .*needs-operator/);
  await simulator.clearFaults();
});

test("a rollout is started, cancelled and followed", async () => {
  await simulator.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac: macOf(1, 1), jobKind: JobKind.FIRMWARE });
  const begin = "rollout start --all --manifest manifest.json --activity firmware --token-file token.txt -y";
  const { id } = await json(begin);
  await expect.poll(async () => (await stored("rack-01")).cycle.rolloutId).toBe(id);
  expect(await ok(`rollout cancel ${id}`)).toMatch(/rack-01 +running/);
  await simulator.clearFaults();
  const cancelled = await sh("signalbox rollout status --wait");
  expect(cancelled).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/rack-01 +succeeded.*rack-02 +skipped/s),
  });

  const whole = await sh(`signalbox ${begin} --max-concurrent 2 --wait`);
  expect(whole).toMatchObject({ status: 0, stderr: expect.stringMatching(/\[2\/2\] rack-0\d: succeeded/) });
  expect(await ok("rollout list")).toMatch(/ succeeded .*\n.* cancelled /);
});

test("a switch's update goes through its rack, unless it is direct", async () => {
  await untilAtRest("rack-02");
  const update = "switch firmware update rack-02-switch-3 --manifest manifest.json --component bmc -y -w";
  const state = "OPERATION_STATE_SUCCEEDED";
  expect(await json(`${update} --direct`)).toMatchObject([{ operation: { kind: "firmware", state } }]);
  expect(await json(update)).toMatchObject([{ operation: { kind: "rack-maintenance", state } }]);
});

test("no manifest or token has reached an event, a history, an operation or a log", async () => {
  const told = await sh(
    "signalbox events --json && signalbox rack history rack-01 --json && signalbox switch history rack-01-switch-4 --json && signalbox operation list --json",
  );
  const { stdout, stderr } = running.supervisor.output;
  expect(told).toMatchObject({ status: 0, stdout: expect.stringContaining("nvos.bin?[redacted] with [redacted]") });
  expect(stdout).toContain("a rollout was started");
  for (const secret of [TOKEN, SIGNATURE, "BoardSKUs"]) expect(told.stdout + stdout + stderr).not.toContain(secret);
});

test("a rack is deleted, and its switches stay", async () => {
  expect(await ok("rack delete rack-02 -y")).toContain("marked for deletion");
  await expect.poll(() => stored("rack-02").catch(({ details }) => details)).toContain("there is no rack");
  expect(await json("switch list --rack rack-02")).toHaveLength(9);
});
