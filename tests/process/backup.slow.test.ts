import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listOperations, subscribe } from "@signalbox/client";
import { OperationState } from "@signalbox/proto/api";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { startServers } from "@signalbox/testing";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { parse, stringify } from "smol-toml";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { historyOf, switchesOf, untilAllIn } from "./site.fixture.ts";

const DECOMMISSIONED = "Decommissioning/Decommissioned";
const overrides = { rack_profiles: { NVL72: { rack_capabilities: { switch: { count: 4 } } } } };
const site = await simulatedSite({ racks: 2, overrides });
afterAll(() => site[Symbol.asyncDispose]());
const { simulator, inventory } = site;
inventory.expectedSwitches.expected_switches = inventory.expectedSwitches.expected_switches.filter(
  (_, index) => index % 9 < 4,
);
const path = (name: string) => join(site.dir, name);
const macOf = (rack: number, tray: number) => inventory.switches[9 * (rack - 1) + tray - 1].bmcMac;
const stick = (bmcMac: string, jobKind: JobKind) =>
  simulator.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac, jobKind });
const struck = async () => (await simulator.listFaults()).filter(({ hits }) => hits > 0).length;

let running = await site.up();
const rackState = async (rackId: string) => (await running.client.racks.getRack({ rackId })).rack.state;
const show = async (name: string) => (await running.client.switches.getSwitch({ switch: name })).switch;
const stateOf = async (name: string) => (await show(name)).state;

const directUpdate = async () =>
  (await Array.fromAsync(listOperations(running.client, { switch: "rack-01-switch-4" })))[0];

async function cli(...words: string[]) {
  const result = await site.cli(...words);
  expect(result, result.stderr).toMatchObject({ status: 0 });
  return result.stdout;
}

let lost = 0;
async function loseSite() {
  await running.stop();
  await rename(site.data, path(`lost-${++lost}`));
}

const newest = async () =>
  Array.fromAsync(await subscribe({ ...(await running.describe()).events, from: "newest", follow: false }));
const microsOf = ({ version }) => Number(version.split("-T")[1]);

/** A stopped site moves whole, and its upgrade and decommissioning go on. */
async function moveStoppedSite() {
  await site.importRacks();
  await untilAllIn(running, ["Ready"], 8);
  for (const rack of ["rack-01", "rack-02"]) await expect.poll(() => rackState(rack)).toBe("Ready");
  await untilAllIn(running, ["Ready"], 8);
  await stick(macOf(1, 1), JobKind.FACTORY_RESET);
  await stick(macOf(2, 1), JobKind.FIRMWARE);
  await writeFile(path("manifest.json"), firmwareManifest("9", { bmc: "9" }));
  await cli("switch", "decommission", "rack-01-switch-1", "--yes");
  await cli(
    "rack",
    "upgrade",
    "rack-02",
    "--manifest",
    path("manifest.json"),
    "--activity",
    "firmware",
    "--force",
    "--yes",
  );
  await expect.poll(struck).toBe(2);
  const idle = await show("rack-01-switch-3");
  const history = await historyOf(running, idle);

  await running.stop();
  await cli("backup", path("stopped"));
  expect((await stat(path("stopped"))).mode & 0o777).toBe(0o600);
  await loseSite();
  await cli("restore", path("stopped"), "--config", site.config, "--nothing-ran-since");
  running = await site.up();
  expect(await historyOf(running, idle)).toEqual(history);

  // What remains needs the stored passwords, which the simulated hardware checks.
  await simulator.clearFaults();
  await expect.poll(() => stateOf("rack-01-switch-1")).toBe(DECOMMISSIONED);
  await expect.poll(() => rackState("rack-02")).toBe("Ready");
  await untilAllIn(running, ["Ready"], 4, "rack-02");
  expect(await simulator.getSwitch(macOf(1, 1))).toMatchObject({ nvosResets: 1, restarts: 1, bmcResets: 1 });
  expect((await simulator.getSwitch(macOf(2, 1))).jobsSubmitted.firmware).toBe(1);
}

/** An older backup repeats no reset or flash, and its states are news to subscribers. */
async function restoreOlderBackup() {
  // Each of these has a call still to come when the backup is taken.
  await stick(macOf(1, 2), JobKind.FACTORY_RESET);
  await stick(macOf(1, 3), JobKind.CERTIFICATE);
  await stick(macOf(2, 1), JobKind.FIRMWARE);
  await writeFile(path("manifest.json"), firmwareManifest("10", { bmc: "10", nvos: "10" }));
  await cli("switch", "decommission", "rack-01-switch-2", "--yes");
  await cli("switch", "renew-certificate", "rack-01-switch-3", "--yes");
  await cli(
    "rollout",
    "start",
    "rack-02",
    "--manifest",
    path("manifest.json"),
    "--activity",
    "firmware,nvos",
    "--force",
    "--yes",
  );
  await stick(macOf(1, 4), JobKind.IMAGE);
  await cli(
    "switch",
    "firmware",
    "update",
    "rack-01-switch-4",
    "--direct",
    "--manifest",
    path("manifest.json"),
    "--force",
    "--yes",
  );
  await expect.poll(struck).toBe(4);
  await cli("backup", path("older"), "--without-key");
  const key = await readFile(join(site.data, "vault.key"), "utf8");
  expect((await readFile(path("older"))).includes(key.trim())).toBe(false);

  await simulator.clearFaults();
  await expect.poll(() => stateOf("rack-01-switch-2")).toBe(DECOMMISSIONED);
  await expect.poll(() => rackState("rack-02")).toBe("Ready");
  await untilAllIn(running, ["Ready", DECOMMISSIONED], 8);
  await expect.poll(directUpdate).toMatchObject({ state: OperationState.SUCCEEDED });
  const harm = async () =>
    (await simulator.listSwitches()).map((one) => [one.nvosResets, one.restarts, one.bmcResets, one.flashes]);
  const done = await harm();
  const seen = await newest();
  expect(seen.filter(({ kind }) => kind.endsWith(".state"))).toHaveLength(10);
  await loseSite();

  await writeFile(path("key"), key);
  const held = JSON.parse(await cli("restore", path("older"), "--config", site.config, "--key", path("key"), "--json"));
  expect(held).toEqual({
    paused_switches: ["rack-01-switch-2"],
    paused_racks: ["rack-02"],
    cancelled_rollouts: [expect.any(String)],
    stopped_updates: [expect.any(String)],
  });
  running = await site.up();
  await expect.poll(() => stateOf("rack-01-switch-3")).toBe("Ready");
  await expect
    .poll(async () => {
      const now = new Map((await newest()).map(({ subject, event }) => [subject, microsOf(event)]));
      return seen.filter(({ subject, event }) => !(now.get(subject) > microsOf(event))).map(({ subject }) => subject);
    })
    .toEqual([]);
  await expect.poll(directUpdate).toMatchObject({ message: expect.stringContaining("restored from a backup") });
  // A whole operation later, whatever was going to be sent has been.
  await cli("switch", "renew-certificate", "rack-01-switch-3", "--yes", "--wait");
  expect(await harm()).toEqual(done);
  expect(await stateOf("rack-01-switch-2")).toBe("Decommissioning/WaitingForNvosFactoryReset");
  expect((await show("rack-01-switch-2")).explanation.summary).toContain("restored from a backup");

  // The ways out.
  await cli("switch", "delete", "rack-01-switch-2", "--force", "--expected", "--yes");
  await cli("rack", "unpause", "rack-02");
  await expect.poll(() => rackState("rack-02")).toBe("Ready");
  expect(await switchesOf(running, "rack-02")).toHaveLength(4);
}

/** The first backup, changed, with a checksum that fits. */
async function resealed(change: (text: string) => string) {
  const body = Buffer.from(change((await readFile(path("stopped"), "latin1")).slice(0, -32)), "latin1");
  return Buffer.concat([body, createHash("sha256").update(body).digest()]);
}

const BAD_FILES = {
  "is not a Signalbox backup": async () => "",
  "is cut short or damaged": async () => (await readFile(path("stopped"))).subarray(0, -1000),
  "has backup format 2": () => resealed((text) => text.replace("backup 1", "backup 2")),
  "is from a newer Signalbox": () => resealed((text) => text.replace('"schema":', '"schema":9')),
  "was made without the vault key": () => readFile(path("older")),
};

async function expectRefusal(message: string, ...words: string[]) {
  expect(await runCli(words)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
}

async function expectBadFilesRefused() {
  for (const [message, content] of Object.entries(BAD_FILES)) {
    await writeFile(path("bad"), await content());
    await expectRefusal(message, "restore", path("bad"), "--config", site.config, "--data", path("new"));
    expect(existsSync(path("new")), message).toBe(false);
  }
}

/** A wrong key, a folder in use and a file that exists are refused, and a failed restore leaves nothing. */
async function expectBadRequestsRefused() {
  const restore = (file: string, data: string) => ["restore", path(file), "--config", site.config, "--data", data];
  await writeFile(path("wrong-key"), randomBytes(32).toString("base64"));
  await expectRefusal("holds the wrong key", ...restore("older", path("new")), "--key", path("wrong-key"));
  await expectRefusal("is not empty", ...restore("stopped", site.data));
  await expectRefusal("never replaces a file", "backup", path("stopped"), "--data", site.data);
  await expectRefusal("holds no site", "backup", path("none"), "--data", path("new"));
  await rename(path("wrong-key"), path("lost-1/vault.key"));
  await expectRefusal("holds the wrong key", "backup", path("none"), "--data", path("lost-1"));
  expect((await readdir(site.dir)).filter((name) => /^(none|new)/.test(name))).toEqual([]);

  await writeFile(path("bad"), await resealed((text) => text.slice(0, -1000)));
  await expectRefusal("nothing was restored: pg_restore failed", ...restore("bad", path("new")));
  expect(await readdir(path("new"))).toEqual([]);
  expect(await stateOf("rack-01-switch-3")).toBe("Ready");
}

/** A site's own database and key file are filled only when they are empty, and are backed up in turn. */
async function restoreIntoOwnDatabase() {
  await loseSite();
  const servers = await startServers();
  onTestFinished(servers.stop);
  const file = parse(await readFile(site.config, "utf8"));
  const signalbox = { ...file.signalbox, vault: { key_file: path("own.key") } };
  await writeFile(site.config, stringify({ ...file, signalbox, database_url: servers.settings().database_url }));
  const restore = ["restore", path("stopped"), "--config", site.config];
  await expectRefusal("the database already has the schema", ...restore, "--data", site.data);

  await servers.db.$client.query("drop schema site, ledger, gateway, vault, audit, signalbox cascade");
  await cli(...restore);
  // As after a restore by other means. The work is held already, and a second marking finds the same.
  const held = JSON.parse(await cli("migrate", "--config", site.config, "--restored", "--json"));
  expect(held).toMatchObject({ paused_switches: ["rack-01-switch-1"], paused_racks: ["rack-02"] });
  running = await site.up();
  await cli("switch", "renew-certificate", "rack-01-switch-3", "--yes", "--wait");
  await cli("backup", path("own"));
  await running.stop();
  expect((await readFile(path("own"))).includes((await readFile(path("own.key"), "utf8")).trim())).toBe(true);
}

// Each step works on the site and the backups that the steps before it made.
test("a site is moved, set back to an older backup and restored into its own database, and bad restores are refused", async () => {
  await moveStoppedSite();
  await restoreOlderBackup();
  await expectBadFilesRefused();
  await expectBadRequestsRefused();
  await restoreIntoOwnDatabase();
}, 900_000);
