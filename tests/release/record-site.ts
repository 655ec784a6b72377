// Runs a release's own `up` on the simulator, leaves work in every state, and stores what the release wrote.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdir, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { connect, listOperations, listResources, readSite } from "@signalbox/client";
import { OperationState } from "@signalbox/proto/api";
import { locate } from "@signalbox/servers";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { stringify } from "smol-toml";
import { merge } from "../../packages/testing/src/tables.ts";
import { type PackedFolder, packFolder, withDatabaseOf } from "./folders.fixture.ts";
import { bmcKey, startHardware } from "./hardware.fixture.ts";
import {
  CONSOLE_LOGIN,
  macOf,
  NEW_VERSION,
  plain,
  RACKS,
  readEverything,
  SESSION_KEY,
  SITE_FILE,
  SWITCHES,
  switchesIn,
  TRAYS,
  VAULT_KEY,
} from "./scenario.fixture.ts";

const run = promisify(execFile);

export async function until(what: string, isSo: () => Promise<unknown>): Promise<void> {
  console.error(`Waiting until ${what}`);
  while (!(await isSo().catch(() => false))) await sleep(200);
}

async function leaveWorkInEveryState({ cli, file, client, hardware }): Promise<void> {
  const { control, simulator } = hardware;
  const fault = (kind: FaultKind, name: string, jobKind: JobKind, times = 0) =>
    control("injectFault", { kind, bmcMac: macOf(name), jobKind, times });
  const hold = (name: string, jobKind: JobKind) => fault(FaultKind.JOB_STUCK, name, jobKind);
  const release = (name: string) => control("clearFaults", { bmcMac: macOf(name) });
  const untilHeld = () =>
    until("every fault has struck", async () => (await simulator.listFaults()).every(({ hits }) => hits > 0));
  const first = (rackId: string) => switchesIn(rackId)[0];
  const show = async (name: string) => (await client.switches.getSwitch({ switch: name })).switch;
  const rack = async (rackId: string) => (await client.racks.getRack({ rackId })).rack;

  await control(
    "addSwitches",
    [...TRAYS.values()].map(({ spec }) => spec),
  );
  await hold(SWITCHES.inBringUp, JobKind.CERTIFICATE);
  await fault(FaultKind.JOB_FAILS, SWITCHES.inError, JobKind.CERTIFICATE, 1);
  const expected_switches = [...TRAYS.values()].map(({ entry }) => entry);
  const expected_racks = [...new Set(expected_switches.map(({ rack_id }) => rack_id))].map((rack_id) => ({
    rack_id,
    rack_profile_id: Object.values(RACKS).includes(rack_id) ? "PAIR" : "INCOMPLETE",
  }));
  await cli(
    "import",
    await file("racks.json", JSON.stringify({ expected_racks })),
    await file("switches.json", JSON.stringify({ expected_switches })),
  );
  for (const id of Object.values(RACKS)) await until(`${id} is Ready`, async () => (await rack(id)).state === "Ready");
  await until("the switches are up", async () => (await client.switches.getSiteStatus({})).usable === TRAYS.size - 2);

  // This password is in no inventory, so only the vault can supply it.
  const bmcPassword = "example-changed-bmc-password";
  await control("changeSwitch", { bmcMac: macOf(SWITCHES.inDecommissioning), bmcPassword });
  await cli("credential", "set", "bmc", SWITCHES.inDecommissioning, "--from-file", await file("bmc", bmcPassword));
  const { name, password } = CONSOLE_LOGIN;
  await cli("console", "add-login", name, "--role", "admin", "--password-file", await file("login", password));

  const documents = [SWITCHES.configured, SWITCHES.inBringUp].map((name) => ({
    kind: "NvosSettings",
    switch: name,
    spec: { hostname: "{name}" },
  }));
  await cli("apply", "-f", await file("resources.json", JSON.stringify(documents)));
  await until("the resource is applied", async () => {
    const [{ status }] = await Array.fromAsync(listResources(client, { switches: [SWITCHES.configured] }));
    return status.conditions.some(({ reason }) => reason === "Applied");
  });
  const { appliedJson } = await simulator.getSwitch(macOf(SWITCHES.configured));
  await control("changeSwitch", { bmcMac: macOf(SWITCHES.configured), configJson: appliedJson });

  const manifest = firmwareManifest(NEW_VERSION, { bmc: NEW_VERSION, nvos: NEW_VERSION });
  const token = ["--token-file", await file("token", "example-download-token")];
  // With --force, a job that is sent twice flashes twice.
  const work = ["--manifest", await file("manifest.json", manifest), ...token, "--force", "--yes"];
  const update = (name: string, ...more: string[]) =>
    cli("switch", "firmware", "update", name, "--direct", ...work, ...more);

  await cli("switch", "decommission", SWITCHES.decommissioned, "--yes", "--wait");
  await hold(SWITCHES.inDecommissioning, JobKind.FACTORY_RESET);
  await cli("switch", "decommission", SWITCHES.inDecommissioning, "--yes");
  await fault(FaultKind.REPLY_LOST, SWITCHES.unknownReset, JobKind.FACTORY_RESET, 1);
  await cli("switch", "decommission", SWITCHES.unknownReset, "--yes");
  await until("the reset is in doubt", async () => (await show(SWITCHES.unknownReset)).explanation.needsOperator);
  await fault(FaultKind.REPLY_LOST, SWITCHES.unknownFlash, JobKind.FIRMWARE, 1);
  await update(SWITCHES.unknownFlash, "--component", "bmc").catch(() => {});
  await until("the flash is in doubt", async () => {
    const [{ state }] = await Array.fromAsync(listOperations(client, { switch: SWITCHES.unknownFlash }));
    return state === OperationState.FAILED;
  });

  await hold(SWITCHES.inDirectUpdate, JobKind.IMAGE);
  await update(SWITCHES.inDirectUpdate);
  await hold(SWITCHES.inMaintenance, JobKind.CERTIFICATE);
  await cli("switch", "renew-certificate", SWITCHES.inMaintenance, "--yes");
  await hold(SWITCHES.awaitingMaintenance, JobKind.FIRMWARE);
  await update(SWITCHES.awaitingMaintenance, "--component", "bmc");
  await cli("switch", "reset", SWITCHES.awaitingMaintenance, "--yes");
  await cli("switch", "pause", SWITCHES.paused, "--reason", "recabling");

  await hold(first(RACKS.inFirmware), JobKind.FIRMWARE);
  await hold(first(RACKS.inImage), JobKind.IMAGE);
  await hold(first(RACKS.beforePassword), JobKind.IMAGE);
  await hold(first(RACKS.inPassword), JobKind.PASSWORD);
  await hold(first(RACKS.paused), JobKind.FIRMWARE);
  await fault(FaultKind.JOB_FAILS, first(RACKS.inError), JobKind.FIRMWARE, 1);
  await hold(first(RACKS.inRollout), JobKind.FIRMWARE);
  const inRollout = [RACKS.rolledOut, RACKS.inRollout, RACKS.awaitingRollout];
  for (const id of Object.values(RACKS)) if (!inRollout.includes(id)) await cli("rack", "upgrade", id, ...work);
  await cli("rollout", "start", ...inRollout, ...work);
  await untilHeld();
  await until("the rack has failed", async () => (await rack(RACKS.inError)).state === "Error");
  await cli("rack", "pause", RACKS.paused, "--reason", "a job is draining");
  await release(first(RACKS.paused));

  // While RMS refuses new jobs, a rack whose images are installed stays before its password jobs.
  const passwordCalls = async () => (await simulator.getStats()).calls.UpdateSwitchSystemPassword;
  const before = await passwordCalls();
  await control("injectFault", { kind: FaultKind.RMS_SHUTTING_DOWN });
  await release(first(RACKS.beforePassword));
  await until("a password job has been refused", async () => (await passwordCalls()) > before);
}

/** The folder's cluster is too large to keep, so its roles and its database are kept as SQL. */
async function dumpCluster(data: string, url: string) {
  const bin = dirname(await locate("postgres"));
  async function dump(program: string, ...args: string[]): Promise<string> {
    const { stdout } = await run(join(bin, program), [...args, `--dbname=${url}`], { maxBuffer: 2 ** 26 });
    // These lines are commands for psql.
    return stdout.replace(/^\\(un)?restrict .*/gm, "");
  }
  return {
    version: await readFile(join(data, "postgres/PG_VERSION"), "utf8"),
    roles: await dump("pg_dumpall", "--roles-only", "--no-role-passwords"),
    database: await dump("pg_dump", "--rows-per-insert=1000"),
  };
}

/** Leaves out the cluster, the logs and the key, and replaces each generated password. */
async function packDataFolder(data: string): Promise<PackedFolder> {
  const files = await packFolder(data, /^(postgres\/|logs\/|vault\.key$)/);
  for (const name of ["postgres.json", "nats.json"]) {
    for (const [user, password] of Object.entries(JSON.parse(files[name]).passwords)) {
      for (const path in files) files[path] = files[path].replaceAll(password as string, `example-${user}`);
    }
  }
  return files;
}

/** `entry` is the release's signalbox.js, and `out` the folder of its set. */
export async function recordSite(entry: string, out: string): Promise<void> {
  await using dir = await mkdtempDisposable(join(tmpdir(), "signalbox-record-"));
  const data = join(dir.path, "data");
  async function file(name: string, text: string): Promise<string> {
    await writeFile(join(dir.path, name), text);
    return join(dir.path, name);
  }
  const cli = (...words: string[]) => run(process.execPath, [entry, ...words, "--data", data]);

  const subject = ["-subj", "/CN=testhost", "-days", "36500"];
  const { stdout: bmcCertificate } = await run("openssl", [
    "req",
    "-x509",
    "-key",
    await file("key", bmcKey()),
    ...subject,
  ]);
  await using hardware = await startHardware(dir.path, bmcCertificate);
  const config = await file("site.toml", stringify(merge(SITE_FILE, hardware.settings)));
  await mkdir(data);
  await writeFile(join(data, "vault.key"), VAULT_KEY);
  await writeFile(join(data, "console-logins.json"), JSON.stringify({ session_key: SESSION_KEY, logins: [] }));

  const up = spawn(process.execPath, [entry, "up", "--config", config, "--data", data], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const ended = once(up, "exit");
  let api: unknown;
  try {
    await until("the site serves", () => readSite(data));
    const client = connect({ address: (await readSite(data)).api });
    await leaveWorkInEveryState({ cli, file, client, hardware });
    api = await readEverything(client);
    client.close();
  } finally {
    up.kill();
    await ended;
  }

  await cli("backup", join(dir.path, "backup"));
  await copyFile(join(dir.path, "backup"), join(out, "site.backup"));
  const recorded = {
    api,
    bmcCertificate,
    hardware: { events: hardware.recording, switches: plain(await hardware.simulator.listSwitches()) },
    cluster: await withDatabaseOf(data, (_owner, url) => dumpCluster(data, url)),
    dataFolder: await packDataFolder(data),
  };
  await writeFile(join(out, "site.json.gz"), gzipSync(JSON.stringify(recorded), { level: 9 }));
}
