// Requests whose reply is lost, and confirmations that a colleague overtakes.
import { connect, rpcFailure } from "@signalbox/client";
import {
  Expected,
  MaintenanceAction,
  RackWork,
  RequestMaintenanceRequest,
  StartRolloutRequest,
} from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { ComponentPowerControlRequest } from "@signalbox/proto/forge";
import { JobKind } from "@signalbox/simulator";
import { cuttingProxy } from "@signalbox/testing";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { operatorOf, terminalTest } from "../cli/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { FABRIC, FIRMWARE, has, manifestOf, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks();
const { api, rows, ask, device } = site;
const { run, ok, json, refused, typed, save } = operatorOf(site);
const proxy = await cuttingProxy(site.address);
afterAll(() => proxy[Symbol.asyncDispose]());
const { RESTART, POWER_OFF, POWER_ON } = MaintenanceAction;

function clientOf(options = {}) {
  const client = connect({ address: site.address, requester: "tester", ...options });
  onTestFinished(() => client.close());
  return client;
}

const failure = (call: Promise<unknown>) => call.then(() => "accepted", rpcFailure);
const changed = (now: string) => ({ refusal: { code: "changed" }, message: has(now) });
const restartOf = (one, rest = {}) =>
  RequestMaintenanceRequest.create({ filter: site.filter(one), action: RESTART, ...rest });
const rolloutsOf = async ({ id }) =>
  (await api.rollouts.listRollouts({ rackId: id, pageSize: 0, pageToken: "" })).rollouts.map((rollout) => rollout.id);
const cyclesOf = async ({ id }) => (await rows("select id from site.operations where target = $1", id)).length;

/** Until the function that it gives is called, `action` happens in each write of the table that meets the condition. */
async function trap(table: string, event: string, when: string, action: string) {
  await rows(
    `create or replace function trap() returns trigger language plpgsql as $$ begin ${action}; return new; end $$`,
  );
  await rows(`create trigger trap before ${event} on ${table} for each row when (${when}) execute function trap()`);
  const remove = () => rows(`drop trigger if exists trap on ${table}`);
  onTestFinished(async () => void (await remove()));
  return remove;
}

/** Leaves the database as a crash between the work's commit and the reply would, and gives the reply that nobody got. */
async function dyingAfterCommit<Answer>(call: () => Promise<Answer>) {
  const remove = await trap("ledger.requests", "update", "new.status is not null", "raise 'gone'");
  const answer = await call();
  await remove();
  expect(await rows("update ledger.requests set lease_ends_at = now() where status is null returning id")).toHaveLength(
    1,
  );
  return answer;
}

describe("request ids", () => {
  test("the CLI repeats a rollout whose reply was cut, and the rack is cycled once", async () => {
    const rack = await site.ingestedRack();
    const [before, cuts] = [await cyclesOf(rack), proxy.cuts()];
    proxy.cut("StartRollout", { times: 2 });
    const { status, stderr } = await run(`rollout start ${rack.id} --activity fabric -y --wait --api ${proxy.address}`);
    expect({ status, stderr }).toEqual({ status: 0, stderr: has("The reply was lost") });
    expect(proxy.cuts()).toBe(cuts + 2);
    expect(await rolloutsOf(rack)).toHaveLength(1);
    expect(await cyclesOf(rack)).toBe(before + 1);
  });

  test("the same rollout under new ids is refused while the first is open, also when both arrive at once", async () => {
    const rack = await site.ingestedRack();
    await api.racks.pauseRack({ rackId: rack.id, reason: "keeps it open" });
    const before = await cyclesOf(rack);
    const request = StartRolloutRequest.create({ filter: { rackIds: [rack.id] }, work: { activities: [FABRIC] } });
    const outcomes = await Promise.all([1, 2, 3].map(() => failure(api.rollouts.startRollout(request))));
    const [id, ...more] = await rolloutsOf(rack);
    expect(more).toEqual([]);
    const twin = { refusal: { code: "claimed", blocker: { rolloutId: id } } };
    expect(outcomes.filter((outcome) => outcome !== "accepted")).toMatchObject([twin, twin]);
    expect(await refused(`rollout start ${rack.id} --activity fabric -y`)).toContain(
      `the open rollout ${id} of tester`,
    );

    const haltOf = async () => (await api.rollouts.getRollout({ id })).rollout.haltId;
    await ok(`rollout pause ${id} --reason first`);
    const first = await haltOf();
    await ok(`rollout resume ${id} --request-id resume`);
    await ok(`rollout pause ${id} --reason second --requester bo`);
    await ok(`rollout resume ${id} --request-id resume`);
    expect(await refused(`rollout resume ${id} --expect ${first}`)).toContain("paused by bo: second");
    await api.racks.unpauseRack({ rackId: rack.id });
    await ok(`rollout resume ${id} --wait`);
    expect(await cyclesOf(rack)).toBe(before + 1);
  });

  test("the line that the CLI prints when it gives up starts nothing, and asks nothing", async () => {
    const one = await site.readySwitch();
    proxy.cut("RequestMaintenance", { times: Number.POSITIVE_INFINITY });
    const said = await refused(`--api ${proxy.address} switch reset ${one.name} --direct -y`);
    proxy.cut("nothing");
    const [, line] = /safe to run.*\n +signalbox (.* --request-id \S+)\n/.exec(said);
    const [first] = await site.operationsOf(one.id);
    expect(await ok(line)).toContain(first.id);
    expect(await ok(line.replace("--yes ", ""))).toContain(first.id);
    expect(await refused(line.replace("reset", "power-on"))).toContain("was used for another request");
    expect((await device(one)).restarts).toBe(1);
  });

  test("a site that was never reached is reported at once, with nothing to repeat", async () => {
    const closed = await cuttingProxy(site.address);
    await closed[Symbol.asyncDispose]();
    const said = await refused(`--api ${closed.address} switch reset any -y`);
    expect(said).toContain("is the site running?");
    expect(said).not.toContain("--request-id");
  });

  test("repeats on two replicas wait for the first call, and later ones get its answer too", async () => {
    const one = await site.readySwitch();
    const replica = await site.startReplica("component-manager");
    onTestFinished(() => replica.stop());
    const clients = [api, clientOf({ address: replica.addresses.api })];
    const request = restartOf(one, { direct: true, requestId: "twice" });
    const lock = await site.servers.db.$client.connect();
    await lock.query("begin; lock site.operations in share mode");
    const calls = [...clients, ...clients].map((client) => client.switches.requestMaintenance(request));
    await eventually(() => rows("select status from ledger.requests where id = 'twice'"), [{ status: null }]);
    await lock.query("commit").finally(() => lock.release());
    const [first, ...others] = await Promise.all(calls);
    await site.succeeds(first.results[0].operation);
    expect([...others, await clients[1].switches.requestMaintenance(request)]).toEqual([first, first, first, first]);
    expect((await device(one)).restarts).toBe(1);

    await site.succeeds(
      (await clientOf({ requester: "bo" }).switches.requestMaintenance(request)).results[0].operation,
    );
    expect((await device(one)).restarts).toBe(2);
  });

  test("a dry run or a refusal leaves an id free, and an id is forgotten after a week", async () => {
    const one = await site.readySwitch();
    const again = (rest = {}) => ask(one, RESTART, { direct: true, requestId: "free", ...rest });
    await again({ dryRun: true });
    await site.pause(one);
    expect(await again()).toMatchObject({ code: "paused" });
    await site.unpause(one);
    await site.succeeds((await again()).operation);
    expect(await failure(again({ direct: false }))).toMatchObject({ refusal: { code: "requestIdUsed" } });
    expect(await failure(again({ requestId: "a b" }))).toMatchObject({ code: "INVALID_ARGUMENT" });
    expect((await device(one)).restarts).toBe(1);

    await rows("update ledger.requests set created_at = now() - interval '7 days 1 minute' where id = 'free'");
    await rows("update ledger.requests set created_at = now() - interval '6 days 23 hours' where id <> 'free'");
    const replica = await site.startReplica("component-manager");
    onTestFinished(() => replica.stop());
    await eventually(() => rows("select from ledger.requests where id = 'free'"), []);
  });

  test("a request that joined another stays joined to it, after that one has ended", async () => {
    const one = await site.readySwitch();
    await site.pause(one);
    const { operation } = await ask(one, RESTART);
    const join = () => ask(one, RESTART, { requestId: "joins" });
    await join();
    await site.unpause(one);
    await site.succeeds(operation);
    expect(await join()).toMatchObject({ joined: true, operation: { id: operation.id } });
    expect(await site.operationsOf(one.id)).toHaveLength(1);
  });

  test("after a crash before the reply, a repeat gets the work that was committed, by every route", async () => {
    const [one, rack] = await Promise.all([site.readySwitch(), site.ingestedRack()]);
    const work = RackWork.create({ activities: [FABRIC] });
    const routes = {
      direct: async (requestId) => (await ask(one, RESTART, { direct: true, requestId })).operation,
      routed: async (requestId) => (await ask(one, RESTART, { requestId })).operation,
      cycle: (requestId) => site.start(rack, work, { requestId }),
    };
    for (const [name, send] of Object.entries(routes)) {
      const lost = await dyingAfterCommit(() => send(name));
      await site.succeeds(lost);
      expect((await send(name)).id).toBe(lost.id);
    }
    const power = ComponentPowerControlRequest.create({
      target: { $case: "switchBmcMacs", value: { macAddresses: [one.mac] } },
      action: SystemPowerControl.FORCE_RESTART,
      bypassStateController: true,
    });
    const byHeader = () => api.forge.componentPowerControl(power, { headers: { "x-signalbox-request-id": "forge" } });
    const lost = await dyingAfterCommit(byHeader);
    expect(await byHeader()).toEqual(lost);
    expect((await device(one)).restarts).toBe(3);

    await site.untilAtRest(rack);
    const request = StartRolloutRequest.create({ filter: { rackIds: [rack.id] }, work, requestId: "rollout" });
    const { rollout } = await dyingAfterCommit(() => api.rollouts.startRollout(request));
    expect((await api.rollouts.startRollout(request)).rollout.id).toBe(rollout.id);
    expect(await rolloutsOf(rack)).toEqual([rollout.id]);
  });

  test("a request that failed between two racks names what it left, and starts no more", async () => {
    const racks = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
    const [first, second] = racks.map(({ switches }) => switches[0]).sort((a, b) => (a.id < b.id ? -1 : 1));
    const left = racks.find(({ switches }) => switches.includes(second));
    const before = await cyclesOf(left);
    const accessToken = "token-5e1f";
    const request = { filter: site.filter(first, second), manifest: manifestOf("7"), components: ["bmc"], accessToken };
    const update = () => api.switches.updateFirmware({ ...request, requestId: "half" });
    const remove = await trap("site.operations", "insert", `new.target = '${left.id}'`, "raise 'gone'");
    expect(await failure(update())).toMatchObject({ code: "INTERNAL", requestId: "half" });
    await remove();
    const results = new Map((await update()).results.map((result) => [result.switchId, result]));
    expect(results.get(second.id)).toMatchObject({ code: "interrupted", operation: undefined });
    await site.succeeds(results.get(first.id).operation);
    expect(await cyclesOf(left)).toBe(before);
    const kept = await rows(
      "select own::text || encode(answer, 'escape') as text from ledger.requests as own where id = 'half'",
    );
    expect(kept).toEqual([{ text: expect.not.stringContaining(accessToken) }]);
  });

  test("a call that has lost its id to a repeat can commit no work", async () => {
    const one = await site.readySwitch();
    const lock = await site.servers.db.$client.connect();
    await lock.query("begin");
    await lock.query("select from site.switches where id = $1 for update", [one.id]);
    const send = () => ask(one, RESTART, { requestId: "stalled" });
    const stalled = send();
    await eventually(() => rows("select target from ledger.request_work where target = $1", one.id), [{}]);
    await rows("update ledger.requests set attempt = gen_random_uuid(), lease_ends_at = now() where id = 'stalled'");
    await lock.query("commit").finally(() => lock.release());
    const { operation } = await stalled;
    await site.succeeds(operation);
    expect((await send()).operation.id).toBe(operation.id);
    expect((await device(one)).restarts).toBe(1);
  });

  test("a direct request that the database refuses fails alone, though others share its batch", async () => {
    const all = await Promise.all([1, 2, 3, 4, 5, 6].map(() => site.readySwitch()));
    const lost = all[3];
    const when = `new.target = '${lost.id}' and new.work_id is not null`;
    await trap("ledger.request_work", "insert", when, "raise foreign_key_violation");
    const request = RequestMaintenanceRequest.create({ filter: site.filter(...all), action: RESTART, direct: true });
    await api.switches.requestMaintenance(request);
    const restarts = async () => (await Promise.all(all.map(device))).map((state) => state.restarts);
    await eventually(restarts, [1, 1, 1, 0, 1, 1]);
  });

  test("X36 an emergency power-off is sent whatever its id has been used for", async () => {
    const one = await site.readySwitch();
    await site.succeeds((await ask(one, POWER_ON, { direct: true, requestId: "leak" })).operation);
    await ask(one, POWER_OFF, { direct: true, requestId: "leak" });
    expect(await site.operationsOf(one.id)).toMatchObject([{ kind: "power-off" }, { kind: "power-on" }]);
  });

  test("a late repeat of an apply does not undo a newer one", async () => {
    const one = await site.readySwitch();
    for (const banner of ["old", "new"]) await save(`${banner}.yaml`, settings(one, "a", banner));
    const first = await json("apply -f old.yaml --request-id apply");
    await ok("apply -f new.yaml");
    expect(await json("apply -f old.yaml --request-id apply")).toEqual(first);
    expect(await ok(`get --switch ${one.name} --yaml`)).toContain('login_banner: "new"');
  });
});

function settings({ name: target }, name: string, banner = "") {
  const spec = banner ? { login_banner: banner } : { ntp_servers: ["192.0.2.1"] };
  return JSON.stringify({ kind: "NvosSettings", name, switch: target, spec });
}

describe("what a request expects", () => {
  /** Does `change` while the question is on the screen, and then agrees. */
  const overtaken = (line: string, change: () => Promise<unknown>) =>
    typed(line, ["Go on?", () => change().then(() => "y\r")]);

  terminalTest("terminate and delete leave a colleague's later cycle alone", async () => {
    const rack = await site.ingestedRack();
    const [one] = rack.switches;
    let version = 10;
    let operation: { id: string };
    async function nextCycle() {
      await site.cure(one);
      if (operation) await site.succeeds(operation);
      await site.untilAtRest(rack);
      await site.holdJobs(one, JobKind.FIRMWARE);
      operation = await site.start(rack, { activities: [FIRMWARE], manifest: manifestOf(`${version++}`) });
      await site.untilRack(rack, { state: has("Maintenance") });
    }
    await nextCycle();
    for (const line of [
      `rack terminate ${rack.id}`,
      `rack delete ${rack.id} --force`,
      `switch delete ${one.name} --force --keep-expected`,
    ]) {
      const outcome = await overtaken(line, nextCycle);
      expect(outcome).toEqual({ status: 1, screen: has(`operation ${operation.id} of tester is open`) });
    }
    expect((await typed(`rack terminate ${rack.id}`, ["Go on?", "y\r"])).status).toBe(0);
    expect(await site.ended(operation)).toMatchObject({ code: "terminated" });
    await site.cure(one);
  });

  terminalTest("a selector that matches another switch after the question leaves that one alone", async () => {
    const [seen, late] = await Promise.all([site.readySwitch(), site.readySwitch()]);
    await ok(`switch label ${seen.name} --set batch=1`);
    const outcome = await overtaken("switch reset -l batch=1 --wait", () =>
      ok(`switch label ${late.name} --set batch=1`),
    );
    expect(outcome).toEqual({ status: 1, screen: has("now matches this switch too") });
    expect([(await device(seen)).restarts, (await device(late)).restarts]).toEqual([1, 0]);
  });

  terminalTest("a rollout takes no rack that came to match after the question", async () => {
    const [seen, late] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
    await ok(`rack label ${seen.id} --set wave=1`);
    const line = "rollout start -l wave=1 --activity fabric --request-id wave";
    const outcome = await overtaken(line, () => ok(`rack label ${late.id} --set wave=1`));
    expect(outcome).toEqual({ status: 1, screen: has(`would now also take "${late.id}"`) });
    expect(await rolloutsOf(seen)).toEqual([]);
    expect((await typed(line, ["Go on?", "y\r"])).status).toBe(0);
    expect(await rolloutsOf(late)).toEqual([(await json(line)).id]);
  });

  terminalTest("resources that were applied after the question are not deleted", async () => {
    const one = await site.readySwitch();
    await save("a.yaml", settings(one, "a", "hello"));
    await save("b.yaml", settings(one, "b"));
    await ok("apply -f a.yaml");
    const outcome = await overtaken(`delete --switch ${one.name}`, () => ok("apply -f b.yaml --requester bo"));
    expect(outcome).toEqual({ status: 1, screen: has("the newest is NvosSettings b, of bo") });
    expect(await json(`get --switch ${one.name}`)).toHaveLength(2);
    expect((await typed(`delete --switch ${one.name}`, ["Go on?", "y\r"])).status).toBe(0);
  });

  test("a second pause keeps the first unless told otherwise, and an unpause spares a newer one", async () => {
    const rack = await site.ingestedRack();
    const [one] = rack.switches;
    await save("c.yaml", settings(one, "c"));
    await ok("apply -f c.yaml");
    const kinds = [
      ["switch ", one.name, async () => (await site.show(one)).pause],
      ["rack ", rack.id, async () => (await site.showRack(rack)).pause],
      ["", `--switch ${one.name}`, async () => (await json(`get --switch ${one.name}`))[0].pause],
    ] as const;
    for (const [kind, target, read] of kinds) {
      await ok(`${kind}pause ${target} --reason cables --requester ada`);
      const first = await read();
      const second = `${kind}pause ${target} --reason fans --requester bo`;
      expect(await run(second)).toMatchObject({ status: 0, stderr: has("already paused by ada: cables") });
      expect(await read()).toEqual(first);
      await ok(`${second} --replace`);
      expect(await refused(`${kind}unpause ${target} --expect ${first.id}`)).toContain("is paused by bo: fans");
      await ok(`${kind}unpause ${target} --expect ${(await read()).id}`);
      expect(await read()).toBeFalsy();
    }
  });

  test("a resume is for the failure that was seen", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    const seen = () => site.resumeAll({ switches: [one.id] }, true);
    const resume = async (switches) =>
      (
        await api.switches.resumeSwitches({
          filter: site.filter(one),
          dryRun: false,
          expected: Expected.create({ switches }),
        })
      ).results[0];
    const earlier = await seen();
    await site.failJob(one, JobKind.CERTIFICATE);
    await site.fails((await site.resume(one)).operation);
    expect(await resume(earlier)).toMatchObject({ code: "changed", refusal: has("the switch said no") });
    await site.succeeds((await resume(await seen())).operation);
  });

  test("abandoning is for the job that was seen", async () => {
    const one = await site.readySwitch();
    await site.holdJobs(one, JobKind.FIRMWARE);
    await site.holdJobs(one, JobKind.IMAGE);
    const request = { filter: site.filter(one), manifest: manifestOf("8"), components: [], direct: true };
    const { id } = (await api.switches.updateFirmware(request)).results[0].operation;
    const jobIds = async () => (await api.operations.abandonOperation({ id, dryRun: true })).jobs.map((job) => job.id);
    const abandon = (seen) =>
      api.operations.abandonOperation({ id, reason: "stuck", expected: Expected.create({ jobIds: seen }) });
    const earlier = await jobIds();
    await site.sim.clearFaults({ bmcMac: one.mac, jobKind: JobKind.IMAGE });
    const jobs = async () => (await api.operations.abandonOperation({ id, dryRun: true })).jobs;
    await eventually(jobs, [{ description: has("the firmware job") }]);
    expect(await failure(abandon(earlier))).toMatchObject(changed("has gone on to"));
    expect((await abandon(await jobIds())).operation).toMatchObject({ code: "abandoned" });
    await site.cure(one);
  });

  test("an upgrade is for the manifest that was seen", async () => {
    const rack = await site.ingestedRack("HOSTED");
    const { update } = await site.request(rack, {}, { dryRun: true });
    const [{ digest }] = update.manifests;
    const stale = Expected.create({ manifestDigests: ["0".repeat(64)], switches: [{ switchId: rack.switches[0].id }] });
    expect(await failure(site.request(rack, {}, { expected: stale }))).toMatchObject(changed(digest));
    const ofSwitch = { filter: site.filter(rack.switches[0]), components: [], expected: stale };
    expect(await failure(api.switches.updateFirmware(ofSwitch))).toMatchObject(changed(digest));
    await site.succeeds(await site.start(rack, {}, { expected: { manifestDigests: [digest] } }));
  });

  test("trust and an override are for the doubt that was seen", async () => {
    const one = await site.readySwitch();
    const doubt = async (seen: string) => {
      const stored = {
        code: "wrongDevice",
        port: "nvos",
        address: "127.0.0.9",
        seen,
        message: `it is ${seen}`,
        since: new Date(),
      };
      await rows(
        "update site.identities set nvos_doubt = $2, due_at = now() + interval '1h' where bmc_mac = $1",
        one.mac,
        stored,
      );
      return (await site.show(one)).identity.doubts[0].id;
    };
    const [earlier, now] = [await doubt("TRAY-A"), await doubt("TRAY-B")];
    for (const verb of ["trust-bmc", "trust-nvos"])
      expect(await refused(`switch ${verb} ${one.name} --expect ${earlier}`)).toContain("it is TRAY-B");
    const override = (id: string) =>
      api.switches.overrideIdentity({
        switch: one.id,
        reason: "checked",
        expected: Expected.create({ doubtIds: [id] }),
      });
    expect(await failure(override(earlier))).toMatchObject(changed("it is TRAY-B"));
    expect((await override(now)).identity.override).toMatchObject({ reason: "checked" });
  });

  terminalTest("a report that has gained an alert since the question is not removed", async () => {
    const one = await site.readySwitch();
    const report = (target: string) =>
      ok(
        `switch health-report add ${one.name} --source rope --alert BmcLeakDetection --target ${target} --classification Leak`,
      );
    await report("front");
    const outcome = await overtaken(`switch health-report remove ${one.name} --source rope`, () => report("rear"));
    expect(outcome).toEqual({ status: 1, screen: has("the report has the alert") });
  });
});
