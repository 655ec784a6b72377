// A release's stored site, with its hardware as the release left it, and what must hold once today's code runs it.
// The checks use only the public API and the simulator, so they stay valid whatever a migration does.
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, listOperations, listRacks, listResources, listSwitches } from "@signalbox/client";
import {
  EditSwitchMetadataRequest,
  MaintenanceAction,
  OperationState,
  RequestMaintenanceRequest,
  Resolution,
  ResumeSwitchesRequest,
} from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import { launchCli, whenServing } from "@signalbox/testing/site";
import { stringify } from "smol-toml";
import { expect } from "vitest";
import { merge } from "../../packages/testing/src/tables.ts";
import { startHardware } from "./hardware.fixture.ts";
import { readRecorded } from "./releases.fixture.ts";
import {
  macOf,
  NEW_VERSION,
  plain,
  RACKS,
  readEverything,
  SITE_FILE,
  SWITCHES,
  switchesIn,
  TRAYS,
} from "./scenario.fixture.ts";

const SLOWLY = { interval: 250, timeout: 90_000 };
const DECOMMISSIONED = "Decommissioning/Decommissioned";

const pick = (from: object, ...keys: string[]) =>
  Object.fromEntries(Object.entries(from).filter(([key]) => keys.includes(key)));
const byName = <Value>(make: (name: string) => Value) =>
  Object.fromEntries([...TRAYS.keys()].map((name) => [name, make(name)]));
const trayIn = (trays, name: string) => trays.find(({ spec }) => spec.bmcMac === macOf(name));

export async function storedSite(release: string) {
  await using cleanUp = new AsyncDisposableStack();
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-release-")));
  const recorded = readRecorded(release, "site.json.gz");
  const hardware = cleanUp.use(await startHardware(dir, recorded.bmcCertificate));
  const { simulator } = hardware;

  await hardware.replay(recorded.hardware.events);
  const replayed = plain(await simulator.listSwitches());
  const essentials = (tray) => pick(tray, "jobsSubmitted", "versions", "boundServices", "nvosPassword", "nvosResets");
  expect(replayed.map(essentials)).toMatchObject(recorded.hardware.switches.map(essentials));
  await simulator.clearFaults({ kind: FaultKind.RMS_SHUTTING_DOWN });

  const config = join(dir, "site.toml");
  const data = join(dir, "data");
  await writeFile(config, stringify(merge(SITE_FILE, hardware.settings)));

  const running = cleanUp.move();
  return {
    dir,
    config,
    data,
    recorded,
    simulator,
    /** Stops something before the hardware goes. */
    defer: (stop: () => Promise<void>) => running.defer(stop),
    async up() {
      const supervisor = launchCli(["up", "--config", config, "--data", data]);
      running.defer(async () => void (await supervisor.stop()));
      return running.adopt(await whenServing(supervisor, data), ({ client }) => client.close());
    },
    /** By switch, everything destructive that the release and today's code have sent it between them. */
    async harm() {
      const trays = await simulator.listSwitches();
      return byName((name) => {
        const [now, atStart, stored] = [trays, replayed, recorded.hardware.switches].map((all) => trayIn(all, name));
        // What went to a BMC is not replayed, so the release's share comes from its own count.
        const total = (counter: string) => stored[counter] + now[counter] - atStart[counter];
        const counts = {
          ...pick(now.jobsSubmitted, "firmware", "image", "factoryReset"),
          restarts: total("restarts"),
          bmcResets: total("bmcResets"),
        };
        return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
      });
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

export type StoredSite = Awaited<ReturnType<typeof storedSite>>;

/** The only change that a test makes to what was stored. Without it every step would be years past its deadline. */
export const RENEW_DEADLINES = ["switches", "racks"]
  .map((table) => `update site.${table} set sla_ends_at = now() + interval '1 hour' where sla_ends_at is not null`)
  .join(";");

/** Work has gone on since the site started, so lists may have grown. Sentences may be worded differently. */
export async function expectNothingLost({ recorded: { api: then } }: StoredSite, client: Client) {
  const now = await readEverything(client);
  const facts = {
    switches: ["id", "rackId", "labels", "serialNumber", "bmcMac", "bmcIp", "nvosMac", "nvosIp", "slotNumber", "pause"],
    racks: ["name", "profileId", "wantedSwitches", "pause"],
    operations: ["switchId", "rackId", "kind", "direct", "requester", "requestedAt", "endedAt"],
    rollouts: ["requester", "maxConcurrent", "maxFailures", "requestedAt"],
  };
  for (const [list, fields] of Object.entries(facts)) {
    for (const [key, item] of Object.entries(then[list])) {
      const ending = item.endedAt ? ["state", "message"] : [];
      expect(now[list][key], `${list} ${key}`).toMatchObject(pick(item, ...fields, ...ending));
      if (item.history) expect(now[list][key].history.slice(0, item.history.length)).toMatchObject(item.history);
    }
  }
  expect(now.audit.slice(-then.audit.length)).toMatchObject(then.audit);
  expect(now.expectedSwitches).toMatchObject(
    then.expectedSwitches.map((each) => pick(each, "bmcMac", "name", "serialNumber", "rackId", "switchId")),
  );
  expect(now.resources).toMatchObject(then.resources.map(({ status: _status, ...resource }) => resource));
  expect(now.vaultKeys.map(({ id }) => id)).toEqual(then.vaultKeys.map(({ id }) => id));
}

/** X46: a selector takes over what the release stored, and changes nothing of it. */
export async function expectSelectorTakesOver(client: Client) {
  const read = () => Array.fromAsync(listResources(client));
  const before = await read();
  const [edit, filter] = [
    { setLabels: { named: "1" }, removeLabels: [] },
    { switches: before.map((one) => one.switchId) },
  ];
  await client.metadata.editSwitchMetadata(EditSwitchMetadataRequest.fromPartial({ filter, edit }));
  const json = JSON.stringify({ kind: "NvosSettings", selector: { labels: "named" }, spec: { hostname: "{name}" } });
  const { changes } = await client.config.applyResources({ documents: [{ origin: "", json }], dryRun: false });
  expect(changes).toMatchObject([{ action: "unchanged", switches: before.map((one) => one.switchName) }]);
  expect(await read()).toMatchObject(
    before.map((one) => ({ ...pick(one, "specJson", "generation", "changedAt"), selector: "labels:named" })),
  );
}

/** The jobs that the release started are still running, so their switches must still be locked. */
export async function expectRunningJobsProtected({ simulator }: StoredSite, client: Client) {
  for (const name of [SWITCHES.inDirectUpdate, switchesIn(RACKS.inFirmware)[0], switchesIn(RACKS.inImage)[0]]) {
    const request = { filter: { switches: [name] }, action: MaintenanceAction.RESTART, direct: true };
    const { results } = await client.switches.requestMaintenance(RequestMaintenanceRequest.fromPartial(request));
    const [{ refusal, operation }] = results;
    if (!refusal) {
      const state = async () => (await client.operations.getOperation({ id: operation.id })).operation.state;
      await expect.poll(state, { message: `the restart of ${name}` }).toBe(OperationState.FAILED);
    }
    expect((await simulator.getSwitch(macOf(name))).restarts).toBe(0);
  }
}

async function statesOf(client: Client) {
  const switches = (await Array.fromAsync(listSwitches(client))).map(({ name, state }) => [name, state]);
  const racks = (await Array.fromAsync(listRacks(client))).map(({ id, state }) => [id, state]);
  return Object.fromEntries([...switches, ...racks.filter(([id]) => Object.values(RACKS).includes(id))]);
}

const UPGRADED = { firmware: 1, image: 1 };
const WIPED = { factoryReset: 1, restarts: 1, bmcResets: 1 };
const inRack = (rackId: string, value: unknown) => Object.fromEntries(switchesIn(rackId).map((name) => [name, value]));

/** Lets the held jobs end, and does what an operator must for the work that waits for one. */
export async function expectWorkFinishes(site: StoredSite, client: Client) {
  const { simulator, recorded } = site;
  const atRest = {
    ...byName(() => "Ready"),
    ...Object.fromEntries(Object.values(RACKS).map((id) => [id, "Ready"])),
    [SWITCHES.inDecommissioning]: DECOMMISSIONED,
    [SWITCHES.decommissioned]: DECOMMISSIONED,
    [SWITCHES.unknownReset]: DECOMMISSIONED,
    [RACKS.inError]: "Error",
  };
  const failedSwitches = [SWITCHES.inError, switchesIn(RACKS.inError)[0]];
  const waiting = [...failedSwitches, SWITCHES.unknownReset, RACKS.paused];
  const stateThen = (name: string) => (recorded.api.switches[name] ?? recorded.api.racks[name]).state;
  expect(await statesOf(client)).toMatchObject(Object.fromEntries(waiting.map((name) => [name, stateThen(name)])));

  const explained = await Promise.all([
    client.switches.explainSwitch({ switch: SWITCHES.inError }),
    client.racks.explainRack({ rackId: RACKS.inError }),
  ]);
  const old = { code: "unclassified" };
  expect(explained).toMatchObject([{ explanation: { ...old, failure: old } }, { explanation: old }]);

  await simulator.clearFaults();
  await client.racks.unpauseRack({ rackId: RACKS.paused });
  const resolution = { switch: SWITCHES.unknownReset, resolution: Resolution.HAPPENED, early: false };
  await client.switches.resolveSwitch(resolution);
  await client.switches.resumeSwitches(ResumeSwitchesRequest.fromPartial({ filter: { switches: failedSwitches } }));

  await expect.poll(() => statesOf(client), SLOWLY).toEqual(atRest);
  const wereOpen = Object.values(recorded.api.operations).flatMap(({ id, endedAt }) => (endedAt ? [] : id));
  const unfinished = async () =>
    (await Array.fromAsync(listOperations(client, { ids: wereOpen }))).filter(
      ({ state }) => state !== OperationState.SUCCEEDED,
    );
  await expect.poll(unfinished, SLOWLY).toEqual([]);
  const [id] = Object.keys(recorded.api.rollouts);
  await expect
    .poll(async () => (await client.rollouts.getRollout({ id })).rollout, SLOWLY)
    .toMatchObject({ state: "succeeded", counts: { succeeded: 3 } });
  const isApplied = ({ status }) => status.conditions.some(({ reason }) => reason === "Applied");
  await expect
    .poll(async () => (await Array.fromAsync(listResources(client))).map(isApplied), SLOWLY)
    .toEqual([true, true]);

  const harm = await site.harm();
  expect(harm).toEqual({
    ...byName(() => ({})),
    ...Object.assign({}, ...Object.values(RACKS).map((rackId) => inRack(rackId, UPGRADED))),
    ...inRack(RACKS.inError, { firmware: 1 }),
    [SWITCHES.inDirectUpdate]: UPGRADED,
    [SWITCHES.awaitingMaintenance]: { firmware: 1, restarts: 1 },
    [SWITCHES.unknownFlash]: { firmware: 1 },
    [SWITCHES.inDecommissioning]: WIPED,
    [SWITCHES.decommissioned]: WIPED,
    [SWITCHES.unknownReset]: WIPED,
  });

  // An image leaves the factory password, and only the vault has the one to put back.
  const trays = await simulator.listSwitches();
  for (const [name, { spec }] of TRAYS) {
    if (!harm[name].image) continue;
    const versions = { bmc: NEW_VERSION, nvos: NEW_VERSION };
    expect(trayIn(trays, name), name).toMatchObject({ versions, nvosPassword: spec.nvosPassword });
  }
  // The release had already submitted these certificate jobs.
  expect(trayIn(trays, SWITCHES.inBringUp).jobsSubmitted.certificate).toBe(1);
  expect(trayIn(trays, SWITCHES.inMaintenance).jobsSubmitted.certificate).toBe(2);
  expect(trayIn(trays, SWITCHES.inBringUp).appliedJson).toContain(SWITCHES.inBringUp);
}
