// Guarantee H on a whole site. The simulator says what reached each tray.
import { status } from "@grpc/grpc-js";
import { connect, listAuditEntries, listHolds, rpcFailure, subscribe, watchRacks } from "@signalbox/client";
import {
  MaintenanceAction as Action,
  OperationState,
  ReleaseHoldsRequest,
  RequestMaintenanceRequest,
  TakeHoldsRequest,
  UpdateFirmwareRequest,
} from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { NvSwitchComponent } from "@signalbox/proto/forge";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { inTransaction, requestDrain } from "@signalbox/store";
import { afterAll, describe, expect, test, vi } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { byId, componentCalls } from "./components.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FABRIC, FIRMWARE, has, manifestOf, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks({ dhcp: true });
const { api, sim, ask, device, ingestedRack, start, succeeds, rows } = site;
const { db } = site.servers;
const manifest = manifestOf("3");
const PATIENT = { timeout: 50_000 };
const operator = connect({ address: site.address, requester: "olga", role: "operator" });
afterAll(() => operator.close());

const take = (racks, holder = "job-1", rest = {}, client = api) =>
  client.holds.takeHolds(
    TakeHoldsRequest.create({ rackIds: [racks].flat().map(({ id }) => id), holder, reason: "training", ...rest }),
  );
const release = ({ id }, holder = "job-1", client = api) =>
  client.holds.releaseHolds(ReleaseHoldsRequest.create({ rackIds: [id], holder }));
/** The problem code of a call that is refused as a whole. */
const codeOf = (call) =>
  call.then(
    () => "granted",
    (error) => rpcFailure(error).refusal?.code ?? error.message,
  );
const holders = async ({ id }) =>
  (await Array.fromAsync(listHolds(api, [id]))).flatMap(({ holds }) => holds.map(({ holder }) => holder));
const update = async (one, rest = {}) =>
  (await api.switches.updateFirmware(UpdateFirmwareRequest.create({ filter: site.filter(one), manifest, ...rest })))
    .results[0];
const disruptions = async (rack) =>
  (await site.devices(rack)).map(({ restarts, powerOffs, bmcResets, jobsSubmitted: jobs }) =>
    [restarts, powerOffs, bmcResets, jobs.firmware, jobs.image, jobs.fabric, jobs.factoryReset].join(),
  );
const moveTo = (rack, one, from) =>
  site.importRacks({ ...from, switches: [{ ...one, entry: { ...one.entry, rack_id: rack.id } }] });

describe.concurrent("a held rack", () => {
  test("X43 refuses disruptive work on every route, naming the holders, until the last has released it", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await take(rack, "job-1");
    await take(rack, "job-2");
    const before = await disruptions(rack);
    const held = { code: "held", refusal: expect.stringMatching(/job-1 .*job-2/), blocker: { rackId: rack.id } };
    for (const dryRun of [true, false]) {
      for (const direct of [true, false]) {
        for (const action of [Action.RESTART, Action.POWER_ON, Action.GRACEFUL_SHUTDOWN])
          expect(await ask(one, action, { direct, dryRun })).toMatchObject(held);
        expect(await update(one, { direct, dryRun })).toMatchObject(held);
      }
      expect(await ask(one, Action.POWER_OFF, { dryRun })).toMatchObject(held);
      const wipe = await api.switches.decommissionSwitches({ filter: site.filter(one), dryRun });
      expect(wipe.results).toMatchObject([held]);
      expect(await codeOf(api.retirement.decommissionRack({ rackId: rack.id, expectedSwitchIds: [], dryRun }))).toBe(
        "held",
      );
      for (const work of [{ manifest }, { activities: [FABRIC] }])
        expect(await codeOf(start(rack, work, { dryRun }))).toBe("held");
    }
    for (const bypassStateController of [true, false]) {
      const results = await componentCalls(api).power(byId(one), SystemPowerControl.FORCE_RESTART, {
        bypassStateController,
      });
      expect(results).toMatchObject([{ error: has("job-1") }]);
    }
    expect(await codeOf(api.forge.decommissionSwitch({ switchId: { id: one.id } }))).toBe("held");
    await succeeds((await ask(one, Action.CERTIFICATE)).operation);

    await release(rack, "job-1");
    expect(await ask(one, Action.RESTART)).toMatchObject({ code: "held" });
    expect(await disruptions(rack)).toEqual(before);
    await release(rack, "job-2");
    await succeeds((await ask(one, Action.RESTART)).operation);
    expect(await device(one)).toMatchObject({ restarts: 1 });
  });

  test("X36 X43 lets through an emergency power-off, and an admin's override, which is audited", async () => {
    const rack = await ingestedRack();
    const [one, two, three] = rack.switches;
    await take(rack);
    const overrideHolds = true;
    const asOperator = (rest) =>
      operator.switches.requestMaintenance(RequestMaintenanceRequest.create({ filter: site.filter(three), ...rest }));
    await expect(asOperator({ action: Action.RESTART, overrideHolds })).rejects.toMatchObject(
      refusal(status.PERMISSION_DENIED, "needs the role admin"),
    );
    for (const direct of [true, false]) {
      const { operation } = await ask(one, Action.RESTART, { direct, overrideHolds });
      expect(operation.overridesHolds).toBe(true);
      await succeeds(operation);
    }
    await succeeds((await update(two, { direct: true, overrideHolds })).operation);
    await succeeds(await start(rack, { manifest: manifestOf("4") }, { overrideHolds }));
    await site.untilAtRest(rack);
    const wipe = await api.switches.decommissionSwitches({ filter: site.filter(two), dryRun: false, overrideHolds });
    await succeeds(wipe.results[0].operation);
    expect(await ask(one, Action.RESTART)).toMatchObject({ code: "held" });
    await asOperator({ action: Action.POWER_OFF, direct: true });
    expect(await site.devices(rack)).toMatchObject([
      { restarts: 2, versions: { bmc: "4" } },
      { nvosResets: 1, bmcResets: 1 },
      { powerOffs: 1, restarts: 0 },
    ]);
    const entries = await Array.fromAsync(listAuditEntries(api, { rackId: rack.id }));
    expect(entries.filter(({ requestJson }) => requestJson.includes('"override_holds"'))).toHaveLength(6);
    expect(entries.find(({ method }) => method.endsWith("TakeHolds")).requestJson).toContain("job-1");
  });

  test("X43 is brought up, but not ingested until its hold ends, which it may have had before its import", async () => {
    const rack = await site.newRack(3, "HOSTED");
    await expect(take(rack)).rejects.toMatchObject(refusal(status.NOT_FOUND, "would protect nothing"));
    expect(await take(rack, "job-1", { beforeImport: true })).toMatchObject({ emptyRackIds: [rack.id] });
    await site.importRacks(rack);
    const waiting = { state: "Discovering", explanation: { code: "held", summary: has("job-1") } };
    expect(await site.untilRack(rack, waiting)).toMatchObject({ attention: undefined, holds: [{ holder: "job-1" }] });
    expect(await disruptions(rack)).toEqual(Array(3).fill("0,0,0,0,0,0,0"));
    await take(rack, "job-1", { duration: { seconds: 0n, nanos: 1e8 } });
    await site.untilAtRest(rack);
    expect(await device(rack.switches[0])).toMatchObject({ jobsSubmitted: { firmware: 1 } });
  });

  test("X43 covers a tray that moves into it, whose waiting restart then fails unsent", async () => {
    const [from, to] = [await ingestedRack(), await ingestedRack()];
    const [one] = from.switches;
    await take(to);
    await site.pause(one);
    const { operation } = await ask(one, Action.RESTART);
    await moveTo(to, one, from);
    await site.unpause(one);
    await eventually(() => site.operation(operation), { state: OperationState.FAILED, code: "held" });
    await site.until(one, { state: "Ready", rackId: to.id, usable: true });
    expect(await device(one)).toMatchObject({ restarts: 0 });
  });

  test("X43 covers a tray that is only expected in it, and one that is only recorded in it", async () => {
    const [from, to] = [await ingestedRack(), await ingestedRack()];
    const [one] = from.switches;
    await rows("update site.expected_switches set rack_id = $1 where bmc_mac = $2", to.id, one.mac);
    for (const rack of [to, from]) {
      await take(rack);
      expect(await ask(one, Action.RESTART, { direct: true })).toMatchObject({ blocker: { rackId: rack.id } });
      await release(rack);
    }
  });

  test("X30 X43 is asked about again before each call, so an update stops at its next flash but sets its password", async () => {
    const [from, to] = [await ingestedRack(), await ingestedRack()];
    const [one] = from.switches;
    await take(to);
    await site.holdJobs(one, JobKind.IMAGE);
    const { operation } = await update(one, { direct: true });
    await moveTo(to, one, from);
    await site.cure(one);
    await eventually(() => site.operation(operation), { message: has("is held by job-1") });
    expect(await device(one)).toMatchObject({ jobsSubmitted: { image: 1, password: 1, firmware: 0 } });
    // The running job may renew, but no other may start beside this update.
    expect([await codeOf(take(to)), await codeOf(take(to, "job-2"))]).toEqual(["granted", "claimed"]);
  });
});

describe.concurrent("a hold", () => {
  test("X43 is refused, for all its racks, while work waits, runs, outlives a termination or is lost", async () => {
    const [idle, rack] = [await ingestedRack(), await ingestedRack()];
    const [one] = rack.switches;
    await site.pause(one);
    const waiting = (await ask(one, Action.RESTART)).operation;
    await expect(take([idle, rack])).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, waiting.id));
    expect(await holders(idle)).toEqual([]);
    await site.cancel(waiting);
    await site.unpause(one);

    await site.holdJobs(one, JobKind.FIRMWARE);
    const cycle = await start(rack, { manifest, activities: [FIRMWARE] });
    expect(await codeOf(take(rack))).toBe("claimed");
    await site.untilRack(rack, "Maintenance/FirmwareUpgrade/WaitForComplete");
    await api.racks.terminateRack({ rackId: rack.id });
    await site.fails(cycle);
    expect(await codeOf(take(rack))).toBe("claimed");
    await site.cure(one);
    await eventually(() => codeOf(take(rack)), "granted");

    const [other] = idle.switches;
    await sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: other.mac, jobKind: JobKind.FIRMWARE, times: 1 });
    await update(other, { direct: true, components: ["BMC"] });
    expect(await codeOf(take(idle, "job-1", { dryRun: true }))).toBe("outcomeUnknown");
  });

  /** Starts a flash that lasts until it is cured, and gives the tray. */
  const flashes = {
    async "a direct update"() {
      const [one] = (await ingestedRack()).switches;
      await site.holdJobs(one, JobKind.FIRMWARE);
      await update(one, { direct: true, components: ["BMC"] });
      return one;
    },
    async "a cycle that was terminated"() {
      const rack = await ingestedRack();
      const [one] = rack.switches;
      await site.holdJobs(one, JobKind.FIRMWARE);
      const cycle = await start(rack, { manifest, activities: [FIRMWARE] });
      await site.untilRack(rack, "Maintenance/FirmwareUpgrade/WaitForComplete");
      await api.racks.terminateRack({ rackId: rack.id });
      await site.fails(cycle);
      return one;
    },
    async "an update that it was moved in"() {
      const [from, to] = [await ingestedRack(), await ingestedRack()];
      const [one] = from.switches;
      await site.holdJobs(one, JobKind.FIRMWARE);
      await update(one, { direct: true, components: ["BMC"] });
      await moveTo(to, one, from);
      return { ...one, entry: { rack_id: to.id } };
    },
    async "an update before its discovery"() {
      const one = await site.undiscoveredSwitch();
      await site.holdJobs(one, JobKind.FIRMWARE);
      await componentCalls(api).update(one.mac, manifest, { components: [NvSwitchComponent.BMC] });
      return one;
    },
  };

  test.for(Object.keys(flashes))("X43 is refused while a tray that has been removed flashes for %s", async (name) => {
    const one = await flashes[name]();
    const hold = () => codeOf(take({ id: one.entry.rack_id }, "job-1", { beforeImport: true }));
    if (name.endsWith("discovery")) await api.forge.deleteExpectedSwitch({ bmcMacAddress: one.mac });
    else await api.switches.deleteSwitch({ switch: one.id, force: true, deleteExpected: true });
    // What is left of the rack may still be at work, and must not be what refuses the hold.
    await eventually(
      () =>
        rows(
          "select from site.claims join site.expected_switches using (bmc_mac) where rack_id = $1 and holder_id is not null",
          one.entry.rack_id,
        ),
      [],
    );
    expect(await hold()).toBe("claimed");
    await site.cure(one);
    await eventually(hold, "granted");
  });

  test("X43 is renewed and released only by the identity that took it, or by an admin", async () => {
    const rack = await ingestedRack();
    const [first] = (await take(rack, "job-1", { duration: { seconds: 60n, nanos: 0 } })).holds;
    expect(first.endsAt - first.takenAt).toBe(60_000);
    expect(await take(rack)).toMatchObject({ renewedRackIds: [rack.id], holds: [{ ...first, endsAt: undefined }] });
    for (const call of [() => take(rack, "job-1", {}, operator), () => release(rack, "job-1", operator)])
      await expect(call()).rejects.toMatchObject(refusal(status.PERMISSION_DENIED, "tester took"));
    await take(rack, "job-2", {}, operator);
    expect((await release(rack, "job-2")).released).toMatchObject([{ takenBy: "olga" }]);
    expect((await release(rack, "job-2")).released).toEqual([]);
    expect(await holders(rack)).toEqual(["job-1"]);
  });

  test("X43 is given with a warning on a rack that is waited for, which says DrainRequested until nobody waits", async () => {
    const rack = await ingestedRack();
    const watching = new AbortController();
    const seen = { watch: undefined, events: [] };
    const subscription = await subscribe({ ...site.servers.subscriber, topics: ["holds"] });
    const following = Promise.all([
      (async () => {
        for await (const { racks } of watchRacks(api, { rackIds: [rack.id] }, watching.signal)) [seen.watch] = racks;
      })(),
      (async () => {
        for await (const { event } of subscription)
          if (event.rack_id === rack.id)
            seen.events.push([event.holds.length, event.drain_requests.map(({ id }) => id)]);
      })(),
    ]);
    const waitFor = (id, rackIds) =>
      inTransaction(db, (tx) => requestDrain(tx, { kind: "rollout", id, requester: "ada" }, rackIds));

    await take(rack);
    for (const id of ["a", "a", "b"]) await waitFor(id, [rack.id]);
    const condition = { type: "DrainRequested", status: "True", message: has("the rollout a of ada") };
    await eventually(async () => seen.watch, { conditions: [condition], drainRequests: [{ id: "a" }, { id: "b" }] });
    const polite = (holder: string) => codeOf(take(rack, holder, { unlessDraining: true }));
    expect([await polite("job-2"), await polite("job-1")]).toEqual(["drainRequested", "granted"]);
    expect(await take(rack, "job-2")).toMatchObject({ holds: [{ holder: "job-2" }], drainingRackIds: [rack.id] });
    await release(rack, "job-2");
    await release(rack);
    await waitFor("a", []);
    // Stands in for the minutes after which a waiter that is gone no longer counts.
    await rows("update site.drain_requests set lapses_at = now() where rack_id = $1", rack.id);
    await rows("update site.hold_subjects set due_at = now() where rack_id = $1", rack.id);
    await eventually(async () => seen.watch, { conditions: [], drainRequests: [] });
    await eventually(
      async () => seen.events,
      [
        [1, []],
        [1, ["a"]],
        [1, ["a", "b"]],
        [2, ["a", "b"]],
        [1, ["a", "b"]],
        [0, ["a", "b"]],
        [0, ["b"]],
        [0, []],
      ],
    );
    expect(await take(rack, "job-2", { unlessDraining: true })).toMatchObject({ drainingRackIds: [] });
    watching.abort();
    await subscription.close();
    await following;
  });
});

test("X30 X43 a restart through the BMC that is being retried waits, once its tray is in a held rack", async () => {
  const [from, to] = [await ingestedRack(), await ingestedRack()];
  const [one] = from.switches;
  await take(to);
  await site.holdJobs(one, JobKind.FACTORY_RESET);
  const [{ operation }] = (await api.switches.decommissionSwitches({ filter: site.filter(one), dryRun: false }))
    .results;
  await site.until(one, "Decommissioning/WaitingForNvosFactoryReset");
  await site.stopService("bmc-gateway");
  try {
    await site.cure(one);
    await site.until(one, { state: "Decommissioning/RebootingSwitch", explanation: { summary: has("bmc-gateway") } });
    await rows("update site.expected_switches set rack_id = $1 where bmc_mac = $2", to.id, one.mac);
  } finally {
    await site.startService("bmc-gateway");
  }
  await site.until(one, { explanation: { summary: has("is held by job-1") } });
  expect(await device(one)).toMatchObject({ restarts: 0, bmcResets: 0 });
  await release(to);
  await succeeds(operation);
  expect(await device(one)).toMatchObject({ restarts: 1, bmcResets: 1 });
});

/** Stops `first` at its write to a table, after its checks. It goes on once `second` has ended, or waits for it. */
async function race(table: string, first, second) {
  const blocker = await db.$client.connect();
  const blockedBy = async (pid, query = "%") =>
    (
      await rows("select pid from pg_stat_activity where $1 = any(pg_blocking_pids(pid)) and query like $2", pid, query)
    )[0]?.pid;
  try {
    await blocker.query("begin");
    await blocker.query(`lock table site.${table} in share mode`);
    const [{ pid }] = (await blocker.query("select pg_backend_pid() as pid")).rows;
    const firstAnswer = first();
    // The services' timers update the same tables, and wait too.
    const firstPid = await vi.waitUntil(() => blockedBy(pid, "insert into%"), PATIENT);
    let hasEnded = false;
    const secondAnswer = second().finally(() => {
      hasEnded = true;
    });
    await vi.waitUntil(async () => hasEnded || (await blockedBy(firstPid)), PATIENT);
    return Promise.all([firstAnswer, secondAnswer]);
  } finally {
    blocker.release(true);
  }
}

test.for(["direct", "routed", "rack"])("X43 of a hold and a %s request that race, only one succeeds", async (route) => {
  const rack = await ingestedRack();
  const hold = () => codeOf(take(rack));
  const request = async () =>
    route === "rack"
      ? codeOf(start(rack, { activities: [FABRIC] }))
      : ((await ask(rack.switches[0], Action.RESTART, { direct: route === "direct" })).code ?? "granted");
  const before = await disruptions(rack);
  expect(await race("hold_subjects", hold, request)).toEqual(["granted", "held"]);
  expect(await disruptions(rack)).toEqual(before);
  await release(rack);
  expect(await race("operations", request, hold)).toEqual(["granted", "claimed"]);
  await eventually(hold, "granted");
});

test("X43 from the command line, with the usual mistakes", async () => {
  const { ok, refused, run } = operatorOf(site);
  const rack = await ingestedRack();
  const { id } = rack;
  expect(await refused("rack hold rack01 --holder j --reason r")).toContain("check its name");
  expect(await refused(`rack hold ${id} --holder j --reason r --for 0s`)).toContain("more than 0");
  expect(await refused(`rack hold ${id} --holder ${"j".repeat(129)} --reason r`)).toContain("longer than 128");
  expect(await refused("rack release --holder j")).toContain("name the racks");
  expect(await ok(`rack hold ${id} --holder j --reason r --dry-run`)).toContain("would be held");
  expect(await holders(rack)).toEqual([]);
  await ok(`rack hold ${id} --holder job-7 --reason 'big model' --for 2h`);
  for (const view of ["show", "explain", "holds"]) expect(await ok(`rack ${view} ${id}`)).toMatch(/job-7 .*big model/);
  expect(await ok(`rack list ${id}`)).toContain("held");
  const { name } = rack.switches[0];
  expect(await refused(`switch reset ${name} --yes`)).toContain("held by job-7");
  await ok(`switch reset ${name} --yes --wait --override-holds`);
  expect((await run(`rack release ${id} --holder job7`)).stderr).toContain("job7 has no hold");
  expect(await ok("rack release --all --holder job-7")).toContain(id);
  expect(await holders(rack)).toEqual([]);
});
