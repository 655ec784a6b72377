// What may be asked of racks, through either API, and how the rest is refused.

import { status } from "@grpc/grpc-js";
import { connect } from "@signalbox/client";
import { ListOperationsRequest, MaintenanceAction, RackWork, StartRolloutRequest } from "@signalbox/proto/api";
import {
  ComponentManagerStatusCode as Code,
  FirmwareUpdateState,
  NvSwitchComponent,
  RackMaintenanceOnDemandRequest,
  RackSearchFilter,
  UpdateComponentFirmwareRequest,
} from "@signalbox/proto/forge";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../site.fixture.ts";
import { componentCalls } from "./components.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FABRIC, FIRMWARE, has, manifestOf, NEWER, NVOS, operateRacks, PROFILE_TOKEN } from "./racks.fixture.ts";

const site = await operateRacks();
const { api, ingestedRack, untilRack, untilAtRest, request, start, succeeds, fails, devices } = site;
const { forge } = api;
const components = componentCalls(api);
const { INVALID_ARGUMENT, FAILED_PRECONDITION, NOT_FOUND, UNAVAILABLE } = status;
const { FW_STATE_QUEUED, FW_STATE_IN_PROGRESS, FW_STATE_COMPLETED, FW_STATE_FAILED, FW_STATE_UNKNOWN } =
  FirmwareUpdateState;

/** Nothing is ever run on the first, and the second is only named. */
const [quiet, neighbour] = await Promise.all([ingestedRack(), ingestedRack()]);
const manifest = manifestOf("3");
const padded = (bytes: number) => `{"pad":"${"x".repeat(bytes - manifest.length - 9)}",${manifest.slice(1)}`;

const operationsOf = async ({ id }) =>
  (await api.operations.listOperations(ListOperationsRequest.create({ rackId: id }))).operations;
const refused = (call: Promise<unknown>, code: number, text: string | RegExp) =>
  expect(call).rejects.toMatchObject(refusal(code, text));
const onDemand = ({ id }, scope = {}) =>
  forge.onDemandRackMaintenance(RackMaintenanceOnDemandRequest.create({ rackId: { id }, scope }));
const activity = ($case: string, value = {}) => ({ activity: { $case, value } });
const routed = (switches, targetVersion: string, rest = {}) =>
  components.update(switches, targetVersion, { bypassStateController: false, ...rest });
const rackIds = (...racks) => ({ rackIds: racks.map(({ id }) => ({ id })) });
const rackStatus = async (rack) =>
  (await forge.getComponentFirmwareStatus({ target: { $case: "rackIds", value: rackIds(rack) } })).statuses[0];

describe("bad input", () => {
  // None of it may open an operation, or take a switch out of Ready.
  afterEach(async () => {
    expect(await operationsOf(quiet)).toMatchObject([{ kind: "rack-ingestion" }]);
    for (const history of await site.histories(quiet)) {
      expect(history.filter((state) => state.endsWith("WaitingForRackFirmwareUpgrade"))).toHaveLength(1);
    }
  });

  test.for([
    ["text", "version 2", "is not JSON"],
    ["a list", "[]", "is not a JSON object"],
    ["null", "null", "is not a JSON object"],
    ["blank", " \n", "is blank"],
    ["a byte over 16 MiB", padded(16 * 2 ** 20 + 1), "is larger than 16 MiB"],
  ])("a manifest that is %s", async ([, text, cause]) => {
    await refused(request(quiet, { manifest: text }), INVALID_ARGUMENT, `work.manifest.*${cause}`);
    await refused(
      onDemand(quiet, { activities: [activity("nvosUpdate", { configJson: text })] }),
      INVALID_ARGUMENT,
      cause,
    );
  });

  test("a manifest that is larger than RMS takes", async () => {
    await refused(
      request(quiet, { manifest: padded(4_000_001) }),
      FAILED_PRECONDITION,
      "RMS takes no manifest of more",
    );
    expect(await request(quiet, { manifest: padded(4_000_000) }, { dryRun: true })).toMatchObject({
      plan: has("FirmwareUpgrade"),
    });
  });

  test.for([
    ["HANGS", UNAVAILABLE, /\/hangs: it did not answer within 0.3 s$/],
    ["LIST", FAILED_PRECONDITION, "/list: the manifest is not a JSON object"],
    ["HUGE", FAILED_PRECONDITION, "/huge: the manifest is larger than 16 MiB"],
    ["TOKEN_MISSING", FAILED_PRECONDITION, 'token "absent", which has not been stored'],
    ["NO_TOPOLOGY", FAILED_PRECONDITION, "no rack_hardware_topology"],
    ["PLAIN", FAILED_PRECONDITION, "no firmware_object"],
  ])("an upgrade from the profile %s", async ([profile, code, cause]) => {
    onTestFinished(async () => void (await site.importRacks(quiet)));
    await site.importRacks({ ...quiet, profile });
    await refused(request(quiet, { activities: [FIRMWARE, FABRIC] }), code, cause);
    if (profile !== "NO_TOPOLOGY") await refused(routed(quiet.switches, ""), code, cause);
  });

  test("a switch from another rack, and a rack that does not exist", async () => {
    const [{ id }] = neighbour.switches;
    const cause = `${id} is not in the rack "${quiet.id}"`;
    await refused(request(quiet, { manifest }, { switches: [id] }), INVALID_ARGUMENT, cause);
    await refused(onDemand(quiet, { switchIds: [id] }), INVALID_ARGUMENT, cause);
    await refused(request({ id: "nowhere" }), NOT_FOUND, "nowhere");
    await refused(onDemand({ id: "nowhere" }), NOT_FOUND, "nowhere");
  });

  test("X20 a switch that cannot take part", async () => {
    const [one] = quiet.switches;
    await site.pause(one);
    onTestFinished(async () => void (await site.unpause(one)));
    await refused(request(quiet, { activities: [FABRIC] }), FAILED_PRECONDITION, `${one.name}.*is paused by tester`);
    await refused(onDemand(quiet), INVALID_ARGUMENT, "is paused by tester");
  });

  test("requests that contradict themselves", async () => {
    await refused(request(quiet, { activities: [FABRIC], manifest }), INVALID_ARGUMENT, "only for an update");
    await refused(request(quiet, { activities: [NVOS], manifest, force: true }), INVALID_ARGUMENT, "only for firmware");
    await refused(request(quiet, { manifest, components: ["FPGA"] }), INVALID_ARGUMENT, "work.components");
    await refused(onDemand({ id: "" }), INVALID_ARGUMENT, "rack_id");
    await refused(onDemand(quiet, { switchIds: ["sw1"] }), INVALID_ARGUMENT, "scope.switch_ids");
    await refused(onDemand(quiet, { activities: [{}] }), INVALID_ARGUMENT, "has nothing set");
    const activities = [
      activity("firmwareUpgrade", { firmwareVersion: manifest, accessToken: "one" }),
      activity("nvosUpdate", { configJson: manifest, accessToken: "two" }),
    ];
    await refused(onDemand(quiet, { activities }), INVALID_ARGUMENT, "another access token");
    await refused(forge.terminateRackMaintenance({ rackId: quiet }), INVALID_ARGUMENT, "not in maintenance");
  });
});

describe.concurrent("requests", () => {
  test("a busy rack joins the same request, refuses any other, and keeps direct calls off its switches", async () => {
    const rack = await ingestedRack();
    const [one, other] = rack.switches;
    await site.holdJobs(one, JobKind.FIRMWARE);
    const operation = await start(rack, { manifest });
    await untilRack(rack, "Maintenance/FirmwareUpgrade/WaitForComplete");

    expect(await request(rack, { manifest })).toMatchObject({ joined: true, operation: { id: operation.id } });
    await refused(request(rack, { manifest: manifestOf("4") }), FAILED_PRECONDITION, "busy: it is in Maintenance");
    await refused(onDemand(rack), INVALID_ARGUMENT, "busy");
    expect(await routed([other], manifest)).toMatchObject([{ status: Code.INVALID_ARGUMENT, error: has("busy") }]);
    expect(await components.update([other], manifest)).toMatchObject([{ error: has(operation.id) }]);
    expect(await forge.findRacksByIds(rackIds(rack))).toMatchObject({
      racks: [{ rackState: "Maintenance(FirmwareUpgrade/WaitForComplete)" }],
    });

    await forge.terminateRackMaintenance({ rackId: rack });
    await fails(operation);
    expect((await forge.getRack({ id: rack.id })).rack).toMatchObject([
      { rackState: has("Error(maintenance was terminated") },
    ]);
  });

  test("OnDemandRackMaintenance runs its scope, and one that names only machines touches no switch", async () => {
    const rack = await ingestedRack();
    const update = activity("firmwareUpgrade", { firmwareVersion: manifest, components: ["CPLD"] });
    for (const scope of [
      { machineIds: ["a-host"], activities: [update, activity("configureNmxCluster")] },
      { switchIds: [rack.switches[2].id], activities: [activity("powerSequence"), update] },
    ]) {
      await onDemand(rack, scope);
      await succeeds((await operationsOf(rack))[0]);
    }
    const done = (await devices(rack)).map(({ flashesByComponent, jobsSubmitted }) => [
      flashesByComponent,
      jobsSubmitted.fabric,
    ]);
    expect(done).toEqual([
      [{}, 1],
      [{}, 1],
      [{ cpld: 1 }, 1],
    ]);
  });

  test("NICo's clients can find racks, and read their state and history", async () => {
    const { id } = neighbour;
    expect((await forge.findRackIds(RackSearchFilter.create())).rackIds).toContainEqual({ id });
    expect(await forge.findRackIds(RackSearchFilter.create({ label: { key: "absent" } }))).toEqual({ rackIds: [] });
    await refused(forge.findRackIds(RackSearchFilter.create({ label: {} })), INVALID_ARGUMENT, "label");
    const { racks } = await forge.findRacksByIds(rackIds(neighbour, { id: "nowhere" }));
    expect(racks).toMatchObject([
      { id: { id }, rackState: "Ready", status: { lifecycle: { state: '{"state":"ready"}' } } },
    ]);
    await refused(forge.findRacksByIds({ rackIds: [] }), INVALID_ARGUMENT, "rack_ids");
    expect(await forge.getRack({ id: "nowhere" })).toEqual({ rack: [] });
    const { histories } = await forge.findRackStateHistories(rackIds(neighbour));
    const states = (await site.rackHistory(neighbour)).map(({ stateJson }) => ({ state: stateJson }));
    expect(histories[id].records).toMatchObject(states);
    await refused(forge.deleteRack({ id: "nowhere" }), NOT_FOUND, "nowhere");
    await refused(forge.adminForceDeleteRack({}), INVALID_ARGUMENT, "rack_id");
  });
});

describe.concurrent("routed firmware", () => {
  test("the status is that of the newest request, from when it is accepted to its end", async () => {
    const rack = await ingestedRack();
    const [one, other] = rack.switches;
    expect(await routed([one], manifest)).toMatchObject([{ componentId: one.id, status: Code.SUCCESS }]);
    await eventually(() => components.status(one), {
      state: FW_STATE_COMPLETED,
      targetVersion: "firmware_object_json:3",
    });
    await untilAtRest(rack);
    expect((await devices(rack)).map(({ versions }) => versions.nvos === "3")).toEqual([true, false, false]);
    expect(await components.status(other)).toMatchObject({ state: FW_STATE_UNKNOWN });

    await site.holdJobs(one, JobKind.FIRMWARE);
    await site.failJob(one, JobKind.FIRMWARE);
    await routed([one, other], manifestOf("4"), { components: [NvSwitchComponent.BMC] });
    const targetVersion = "firmware_object_json:4";
    expect(await components.status(one)).toMatchObject({
      targetVersion,
      state: expect.toBeOneOf([FW_STATE_QUEUED, FW_STATE_IN_PROGRESS]),
    });
    await eventually(() => components.status(other), { state: FW_STATE_COMPLETED });
    expect(await rackStatus(rack)).toMatchObject({ targetVersion, state: FW_STATE_IN_PROGRESS });
    await site.sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: one.mac });
    const failure = {
      state: FW_STATE_FAILED,
      result: { status: Code.INTERNAL_ERROR, error: has("the switch said no") },
    };
    await eventually(() => rackStatus(rack), failure);
    expect(await components.status(one)).toMatchObject(failure);
    expect(await components.status(other)).toMatchObject({
      state: FW_STATE_COMPLETED,
      result: { status: Code.SUCCESS },
    });
  });

  test("a rack as the target gets firmware alone, with a result for each rack", async () => {
    const rack = await ingestedRack();
    const update = (rest) =>
      forge.updateComponentFirmware(
        UpdateComponentFirmwareRequest.create({
          target: { $case: "racks", value: { rackIds: rackIds(rack, { id: "nowhere" }) } },
          ...rest,
        }),
      );
    expect(await rackStatus(rack)).toMatchObject({ state: FW_STATE_UNKNOWN, result: { status: Code.SUCCESS } });
    await refused(update({ targetVersion: "" }), INVALID_ARGUMENT, "blank");
    await refused(update({ targetVersion: manifest, bypassStateController: true }), INVALID_ARGUMENT, "bypass");
    expect((await update({ targetVersion: manifest })).results).toMatchObject([
      { status: Code.SUCCESS },
      { status: Code.NOT_FOUND },
    ]);
    await eventually(() => rackStatus(rack), { state: FW_STATE_COMPLETED });
    for (const { flashesByComponent } of await devices(rack))
      expect(flashesByComponent).toEqual({ bmc: 1, cpld: 1, bios: 1 });
  });

  // Only a token that was sent can be recognised in the reason.
  test("the profile's manifest goes with the profile's token by every route, and a failure quotes no secret", async () => {
    const rack = await ingestedRack("TOKEN");
    const [a, b, c] = rack.switches;
    for (const { mac, spec } of rack.switches) {
      const message = `${PROFILE_TOKEN} and ${spec.nvosPassword} were refused`;
      await site.sim.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: mac, jobKind: JobKind.FIRMWARE, message });
    }
    const redacted = "[redacted] and [redacted] were refused";
    expect(await fails(await start(rack, { activities: [FIRMWARE] }, { switches: [a.id] }))).toContain(redacted);
    await Promise.all([routed([b], ""), components.update([c], "")]);
    for (const one of [b, c]) await eventually(() => components.status(one), { result: { error: has(redacted) } });
  });
});

describe.concurrent("UpdateFirmware", () => {
  const update = async (switches, rest = {}) =>
    (await api.switches.updateFirmware({ filter: site.filter(...switches), manifest, components: [], ...rest }))
      .results;

  test("a bad request is refused whole, and a dry run opens nothing", async () => {
    const [one] = quiet.switches;
    await refused(update([]), INVALID_ARGUMENT, "^filter:");
    await refused(update([one], { manifest: "" }), INVALID_ARGUMENT, "^manifest:");
    await refused(update([one], { bundle: "2.0.0" }), INVALID_ARGUMENT, "^bundle:");
    await refused(update([one], { components: ["psu"] }), INVALID_ARGUMENT, "^components:");
    await refused(update([one], { manifest: undefined, bundle: "2.0.0" }), status.UNIMPLEMENTED, "RMS cannot");
    await refused(update([one, neighbour.switches[0]], { manifest: undefined }), FAILED_PRECONDITION, "in one rack");
    const planned = (plan: string) => [{ operation: undefined, refusal: "", plan: has(plan) }];
    expect(await update([one], { dryRun: true })).toMatchObject(planned(`in a cycle of the rack ${quiet.id}`));
    expect(await update([one], { dryRun: true, direct: true, components: ["bmc"] })).toMatchObject(
      planned("flash BMC from firmware_object_json:3, straight to the backend"),
    );
    expect(await operationsOf(quiet)).toMatchObject([{ kind: "rack-ingestion" }]);
    expect(await site.operationsOf(one.id)).toEqual([]);
  });

  test("updates of one rack at the same time each get their own operation, and the audit record gets no token", async () => {
    const rack = await ingestedRack();
    const [a, b, c] = rack.switches;
    const bmc = { components: ["BMC"], accessToken: "token-of-this-update" };
    await site.holdJobs(a, JobKind.FIRMWARE);
    const [[ofA], [ofB]] = await Promise.all([update([a], bmc), update([b], { ...bmc, direct: true })]);
    expect([ofA, ofB]).toMatchObject([
      { switchId: a.id, joined: false, operation: { kind: "rack-maintenance", rackId: rack.id } },
      { switchId: b.id, joined: false, operation: { kind: "firmware", switchId: b.id } },
    ]);
    expect(await update([a], bmc)).toMatchObject([{ joined: true, operation: { id: ofA.operation.id } }]);
    expect(await update([c], bmc)).toMatchObject([{ operation: undefined, refusal: expect.stringMatching(/./) }]);

    await site.cure(a);
    await Promise.all([succeeds(ofA.operation), succeeds(ofB.operation)]);
    const flashed = (await devices(rack)).map(({ flashesByComponent }) => flashesByComponent);
    expect(flashed).toEqual([{ bmc: 1 }, { bmc: 1 }, {}]);
    const audited = JSON.stringify(await site.rows("select * from audit.entries where method like '%/UpdateFirmware'"));
    expect(audited).toContain(ofA.operation.id);
    expect(audited).not.toContain(bmc.accessToken);
  });

  test("of two callers who race to update one switch, each is given its own operation and not the newest", async () => {
    const filter = site.filter((await ingestedRack()).switches[0]);
    async function updateAs(requester: string) {
      const client = connect({ address: site.address, requester });
      const request = { filter, manifest: manifestOf(requester), components: ["BMC"], direct: true };
      const accepted = async () => (await client.switches.updateFirmware(request)).results[0].operation;
      return vi.waitUntil(accepted, { timeout: 60_000 }).finally(client.close);
    }
    const operations = await Promise.all(["ada", "bob"].map(updateAs));
    expect(operations).toMatchObject([{ requester: has("ada") }, { requester: has("bob") }]);
    for (const operation of operations) await succeeds(operation);
  });
});

describe.concurrent("rollouts", () => {
  const rollOut = async (racks, rest = {}) => {
    const asked = {
      filter: { rackIds: racks.map(({ id }) => id) },
      work: RackWork.create({ activities: [FIRMWARE], manifest }),
    };
    return (await api.rollouts.startRollout(StartRolloutRequest.create({ ...asked, ...rest }))).rollout;
  };
  const reaches = ({ id }, wanted) => eventually(async () => (await api.rollouts.getRollout({ id })).rollout, wanted);
  const states = (...words: string[]) => ({ racks: words.map((state) => ({ state })) });

  test("X27 a busy rack is passed over, and a cancel lets the rack under way finish", async () => {
    const racks = await Promise.all([ingestedRack(), ingestedRack()]);
    const [busy, free] = racks;
    await site.holdJobs(busy.switches[0], JobKind.FABRIC);
    await site.holdJobs(free.switches[0], JobKind.FIRMWARE);
    await start(busy, { activities: [FABRIC] });
    const rollout = await rollOut(racks);
    await reaches(rollout, states("waiting", "running"));

    await api.rollouts.cancelRollout({ id: rollout.id });
    await reaches(rollout, { state: "running", ...states("skipped", "running") });
    await site.cure(free.switches[0]);
    await reaches(rollout, {
      state: "cancelled",
      message: has("cancelled by tester"),
      ...states("skipped", "succeeded"),
    });
    expect((await devices(busy)).map(({ flashes }) => flashes)).toEqual([0, 0, 0]);
  });

  test("X27 a rack waits for a switch's certificate renewal, which is no failure", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await site.holdJobs(one, JobKind.CERTIFICATE);
    await site.ask(one, MaintenanceAction.CERTIFICATE);
    const rollout = await rollOut([rack]);
    await reaches(rollout, { racks: [{ state: "waiting", message: has("claimed by the certificate operation") }] });
    await site.cure(one);
    await reaches(rollout, { state: "succeeded" });
  });

  test("X27 a rack that cannot take part refuses the rollout, unless it may be skipped", async () => {
    const racks = await Promise.all([ingestedRack("HOSTED"), ingestedRack()]);
    const fromProfile = { work: RackWork.create({ activities: [NVOS] }) };
    await refused(rollOut(racks, fromProfile), FAILED_PRECONDITION, `1 of 2 racks cannot take part: "${racks[1].id}"`);
    await refused(rollOut([{ id: "nowhere" }]), NOT_FOUND, "nowhere");
    await refused(rollOut(racks, { filter: undefined }), INVALID_ARGUMENT, "filter");
    const rollout = await rollOut(racks, { ...fromProfile, skipUnavailable: true });
    await reaches(rollout, { state: "succeeded", ...states("succeeded", "skipped") });
    expect((await devices(racks[0]))[0].versions.nvos).toBe(NEWER.nvos);
    await refused(api.rollouts.cancelRollout({ id: rollout.id }), FAILED_PRECONDITION, "already succeeded");
  });
});
