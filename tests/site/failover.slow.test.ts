// A real standby is promoted under a running site, and the simulator says what reached the hardware. Each service has
// only its own role.
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { busClient } from "@signalbox/bus";
import { listRacks, listSwitches, subscribe } from "@signalbox/client";
import { bmcLoginPath, PRIVILEGES } from "@signalbox/model";
import {
  DecommissionSwitchesRequest,
  DeleteSwitchRequest,
  MaintenanceAction,
  OperationState,
  StartRolloutRequest,
} from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { GatewayServiceService, ResetKind } from "@signalbox/proto/internal";
import { holdAfterFailover, markRestored } from "@signalbox/recovery";
import { startPostgres, startWatchdog, takeStandby } from "@signalbox/servers";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { awaitsHold, commitAtRevision } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { hasPgBouncer, silentProxy, startPgBouncer } from "@signalbox/testing";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../site.fixture.ts";
import { byId, componentCalls } from "./components.fixture.ts";
import { FIRMWARE, has, manifestOf, NVOS, operateRacks } from "./racks.fixture.ts";

const { RESTART, POWER_OFF, CERTIFICATE } = MaintenanceAction;
const RETIRED = "Decommissioning/Decommissioned";
const HELD = {
  attention: "may_repeat",
  explanation: { needsOperator: true, summary: has("failed over"), command: "" },
};

const owned = new AsyncDisposableStack();
afterAll(() => owned.disposeAsync());
const { path } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-failover-")));
const watchdog = owned.adopt(await startWatchdog(path), ({ close }) => close());
const postgres = owned.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
const { url, serviceUrls } = postgres;
vi.stubEnv("TEST_POSTGRES_PROVIDER", `data:,${encodeURIComponent(JSON.stringify({ url, serviceUrls }))}`);

const logged: object[] = [];
const site = await operateRacks({ logTo: { write: (line) => logged.push(JSON.parse(line)) } });
vi.unstubAllEnvs();
const { api, sim, rows, until, device } = site;
const { db, bus } = site.servers;
const standby = () => takeStandby(postgres, watchdog);
const holdsOf = ({ name }) => logged.filter(({ pausedSwitches }) => pausedSwitches?.includes(name));
const decommission = async (one) =>
  (await api.switches.decommissionSwitches(DecommissionSwitchesRequest.create({ filter: site.filter(one) })))
    .results[0];
const harm = async (one) => {
  const { restarts, nvosResets, bmcResets, jobsSubmitted } = await device(one);
  return { restarts, nvosResets, bmcResets, firmware: jobsSubmitted.firmware, image: jobsSubmitted.image };
};
const NONE = { restarts: 0, nvosResets: 0, bmcResets: 0, firmware: 0, image: 0 };
const untilHeld = () => eventually(() => awaitsHold(db), false);

/** A whole operation later, whatever was going to be sent has been. */
async function otherWorkGoesOn(one) {
  await untilHeld();
  await site.succeeds((await site.ask(one, CERTIFICATE)).operation);
}

/** The standby has the requests that `ask` makes, and none of what `service` then does for them. */
async function standbyWith(service, ask) {
  await site.stopService(service);
  await ask();
  const taken = await standby();
  await site.startService(service);
  return taken;
}

test("X35: a restart and a decommissioning that lost commits had sent are held once, and can be dropped", async () => {
  const [restarted, retired, idle] = (await site.ingestedRack()).switches;
  const second = await site.startReplica("component-manager");
  onTestFinished(second.stop);
  await using events = await subscribe(site.servers.subscriber).then((open) =>
    Object.assign(open, { [Symbol.asyncDispose]: open.close }),
  );
  const states = new Map();
  void (async () => {
    for await (const { kind, event } of events)
      if (kind === "switch.state") states.set(event.switch_id, event.state.state);
  })();

  let restart: { id: string };
  const taken = await standbyWith("switch-controller", async () => {
    restart = (await site.ask(restarted, RESTART)).operation;
    await decommission(retired);
  });
  await site.succeeds(restart);
  await until(retired, RETIRED);
  await eventually(async () => states.get(retired.id), "decommissioning");
  await taken.promote();

  await until(restarted, HELD);
  await until(retired, HELD);
  await otherWorkGoesOn(idle);
  const listed = await Array.fromAsync(listSwitches(api, { needsAttention: true }), ({ id }) => id);
  expect(listed).toEqual(expect.arrayContaining([restarted.id, retired.id]));
  expect(holdsOf(restarted)).toMatchObject([{ level: "warn", pausedSwitches: expect.arrayContaining([retired.name]) }]);
  // The subscriber had seen states that are lost.
  await eventually(async () => states.get(retired.id), "ready");

  expect(await site.operation(restart)).toMatchObject({ needsOperator: true, message: has("cancel its operation") });
  await site.cancel(restart);
  await site.unpause(restarted);
  await api.switches.deleteSwitch(
    DeleteSwitchRequest.create({ switch: retired.id, force: true, deleteExpected: true }),
  );
  await otherWorkGoesOn(restarted);
  expect(await harm(restarted)).toEqual({ ...NONE, restarts: 1 });
  expect(await harm(retired)).toEqual({ ...NONE, restarts: 1, nvosResets: 1, bmcResets: 1 });
});

test("X35: services that start after two failovers hold the work, which goes on once it is released", async () => {
  const [decided, unsent, idle] = (await site.ingestedRack()).switches;
  // This restart has its key, and no record in the ledger.
  await site.stopService("credential-vault");
  const restart = (await site.ask(decided, RESTART)).operation;
  await eventually(() => rows("select from site.switches where id = $1 and call_key is not null", decided.id), [{}]);
  await site.pause(unsent);
  const waiting = (await site.ask(unsent, RESTART)).operation;
  const first = await standby();
  await site.startService("credential-vault");
  await site.succeeds(restart);

  const services = ["component-manager", "switch-controller", "bmc-gateway"];
  for (const name of services) await site.stopService(name);
  await first.promote();
  const second = await standby();
  await site.restartService("component-manager");
  await until(decided, HELD);
  // The second failover loses the first one's hold.
  await site.stopService("component-manager");
  await second.promote();
  for (const name of services.toReversed()) await site.restartService(name);

  await until(decided, HELD);
  const { pause } = await until(unsent, HELD);
  expect(pause).toMatchObject({
    by: "tester",
    reason: expect.stringMatching(/^recabling; the database failed over[^;]*$/),
  });
  await otherWorkGoesOn(idle);
  // The rack controller's relay was running before the hold, and must still publish every state again.
  await eventually(() => rows("select from site.lifecycle_stream where created_at is not null"), [{}]);
  await site.cancel(restart);
  for (const one of [decided, unsent]) await site.unpause(one);
  await site.succeeds(waiting);
  await otherWorkGoesOn(decided);
  expect([await harm(decided), await harm(unsent)]).toMatchObject([{ restarts: 1 }, { restarts: 1 }]);
});

test("X35: a rack's cycle, a rollout, an ingestion and a direct update flash nothing twice", async () => {
  const [upgraded, rolled, later, other] = await Promise.all([1, 2, 3, 4].map(() => site.ingestedRack()));
  const [direct, idle] = other.switches;
  const [fresh, unseen] = [await site.newRack(3, "HOSTED"), await site.newRack(3, "HOSTED")];
  for (const { mac } of unseen.switches) await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: mac });
  const work = { activities: [FIRMWARE, NVOS], manifest: manifestOf("9") };
  const racks = [upgraded, rolled, later, fresh, unseen];
  await site.holdJobs(direct, JobKind.IMAGE);
  const taken = await standbyWith("rack-controller", async () => {
    // On the standby, one rack awaits its ingestion, and the other has no record yet.
    await site.importRacks(fresh, unseen);
    await site.untilRack(fresh, "Created");
    await site.start(upgraded, work);
    await api.rollouts.startRollout(
      StartRolloutRequest.fromPartial({ filter: { rackIds: [rolled.id, later.id] }, work, maxConcurrent: 1 }),
    );
    await componentCalls(api).update([direct], manifestOf("9"));
  });
  for (const one of [direct, ...unseen.switches]) await site.cure(one);
  const all = [...racks.flatMap((rack) => rack.switches), direct];
  const once = all.map(() => ({ ...NONE, firmware: 1, image: 1 }));
  await eventually(() => Promise.all(all.map(harm)), once);
  for (const rack of racks) await site.untilAtRest(rack);
  await until(direct, { usable: true });
  await taken.promote();

  for (const rack of [upgraded, fresh, unseen]) await site.untilRack(rack, HELD);
  await until(direct, HELD);
  expect(await Array.fromAsync(listRacks(api, { needsAttention: true }), ({ id }) => id)).toContain(upgraded.id);
  await eventually(
    () => rows("select state, cancelled_by from site.rollouts"),
    [{ state: "cancelled", cancelled_by: "failover" }],
  );
  await site.cancel(
    (await rows("select id from site.operations where target = $1 and ended_at is null", upgraded.id))[0],
  );
  await api.racks.unpauseRack({ rackId: upgraded.id });
  await site.unpause(direct);
  expect(await site.fails((await site.operationsOf(direct.id))[0])).toContain("failed over");
  await otherWorkGoesOn(idle);
  expect(await Promise.all(all.map(harm))).toEqual(once);
});

test("X35: a direct restart whose answer comes after the failover is not said to be unsent", async () => {
  const one = await site.readySwitch();
  // Its operation is open on the standby, while its intent waits for this lock.
  const client = await db.$client.connect();
  await client.query("begin; lock table ledger.calls in share mode");
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
  const asking = site.ask(one, RESTART, { direct: true }).catch(() => {});
  await eventually(() => site.operationsOf(one.id), [{ kind: "restart" }]);
  const taken = await standby();
  await client.query("commit").finally(() => client.release());
  await eventually(() => harm(one), { restarts: 1 });
  await taken.promote();
  await untilHeld();
  await site.cure(one);
  await asking;
  const ended = await site.ended((await site.operationsOf(one.id))[0]);
  expect(ended).toMatchObject({ state: OperationState.FAILED, code: "outcomeUnknown", message: has("failed over") });
  expect(await harm(one)).toMatchObject({ restarts: 1 });
});

test("X35: a caller gets the backend's answer even if its request was lost meanwhile", async () => {
  const one = await site.readySwitch();
  const taken = await standby();
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
  const asking = componentCalls(api).power(byId(one), SystemPowerControl.FORCE_RESTART, {
    bypassStateController: true,
  });
  await eventually(() => harm(one), { restarts: 1 });
  await taken.promote();
  await untilHeld();
  await site.cure(one);
  expect(await asking).toMatchObject([{ error: "" }]);
});

test("X35: until the hold nothing is sent or committed, except an emergency power-off", async () => {
  const [routed, direct, leaking] = (await site.ingestedRack()).switches;
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: 30_000 });
  const retiring = await site.readySwitch();
  const bmc = { mac: retiring.mac, ip: retiring.spec.bmcIp, loginPaths: [bmcLoginPath(retiring.mac)] };
  const reset = (key) => gateway.resetBmc({ key, bmc, kind: ResetKind.RESTART_SYSTEM, withheldBecause: "" });
  const heldBack = { outcome: "rejected", message: has("held back") };
  const waitsFor = (key) => rows("update site.switches set call_key = $2 where id = $1", retiring.id, key);
  const commit = (at) =>
    commitAtRevision(
      db,
      [at],
      () => [{ key: switches.id, id: direct.id, revision: at }],
      async () => ["committed"],
    );
  const revisionNow = async () =>
    Number((await rows("select revision from site.switches where id = $1", direct.id))[0].revision);

  // The database looks like a copy in another cluster, and the hold waits for a lock that nothing else needs.
  const client = await db.$client.connect();
  await client.query("begin; lock table site.rollouts");
  await rows("update site.timeline set known = '1/' || split_part(known, '/', 2)");
  const loaded = await revisionNow();
  try {
    expect(await site.ask(direct, RESTART, { direct: true })).toMatchObject({ refusal: has("failed over") });
    await site.ask(routed, RESTART);
    await waitsFor("wanted");
    expect(await reset("wanted")).toMatchObject(heldBack);
    expect(await commit(loaded)).toEqual(["locked"]);
    await site.succeeds((await site.ask(leaking, POWER_OFF, { direct: true })).operation);
    expect(await device(leaking)).toMatchObject({ powerOn: false });
  } finally {
    await client.query("commit").finally(() => client.release());
  }

  await until(routed, HELD);
  // No revision that lost commits could have reached is used again.
  expect(await revisionNow()).toBeGreaterThan(loaded + 1_000_000);
  // These are requests from before the hold that reach the gateway after it.
  expect(await reset("lost")).toMatchObject(heldBack);
  await site.pause(retiring);
  await waitsFor("wanted");
  expect(await reset("wanted")).toMatchObject(heldBack);
  for (const one of [routed, direct, retiring]) expect(await harm(one)).toEqual(NONE);
  await rows("update site.switches set pause = null where id = $1", retiring.id);
  expect(await reset("wanted")).toMatchObject({ outcome: "completed" });
});

const SERVICES = Object.keys(PRIVILEGES);
const urlOf = (service) => site.servers.loginsOf(service).database_url;

/** Every service reaches the database as `settingsOf` says, and `failOver` loses the commits that sent the calls. */
async function isHeldOnceWith(settingsOf, failOver) {
  const [restarted, retired, idle] = (await site.ingestedRack()).switches;
  for (const name of SERVICES) await site.reconfigure(name, settingsOf(urlOf(name)));
  await eventually(() => api.switches.getSiteStatus({}), {});
  await site.stopService("switch-controller");
  const restart = (await site.ask(restarted, RESTART)).operation;
  await decommission(retired);
  const taken = await standby();
  await site.restartService("switch-controller", settingsOf(urlOf("switch-controller")));
  await site.succeeds(restart);
  await until(retired, RETIRED);
  await failOver(taken);

  for (const one of [restarted, retired]) await until(one, HELD);
  await otherWorkGoesOn(idle);
  expect(await harm(restarted)).toEqual({ ...NONE, restarts: 1 });
  expect(await harm(retired)).toEqual({ ...NONE, restarts: 1, nvosResets: 1, bmcResets: 1 });
}

test("X35: work is held when the next of several hosts takes over from one that has gone silent", async () => {
  await using old = await silentProxy(url);
  const hosts = [old.url, url].map((each) => new URL(each).host);
  await isHeldOnceWith(
    (own) => ({ database_url: `${own.replace(hosts[1], hosts.join(","))}?connect_timeout=2` }),
    (taken) => {
      old.silence();
      return taken.promote();
    },
  );
});

test.skipIf(!(await hasPgBouncer()))("X35: work is held after a failover behind PgBouncer", async () => {
  const pooler = owned.use(await startPgBouncer(SERVICES.map(urlOf), "server_login_retry = 1"));
  const database = { direct_url: `postgres://${new URL(url).host}` };
  await isHeldOnceWith(
    (own) => ({ database_url: pooler.through(own), signalbox: { database } }),
    (taken) => taken.promote(),
  );
});

test("X35: a restore is not held a second time, as a failover", async () => {
  await site.stopService("component-manager");
  onTestFinished(() => site.restartService("component-manager"));
  await rows("update site.timeline set known = '1/1'");
  await markRestored(db, { nothingRanSince: true });
  expect(await holdAfterFailover(db, { mayIngestionFlash: true })).toBeUndefined();
});

test("X35: with hold_after_failover off nothing is held, and a standby that lags repeats a restart", async () => {
  await eventually(() => api.switches.getSiteStatus({}), {});
  const one = await site.readySwitch();
  await site.reconfigure("component-manager", { signalbox: { database: { hold_after_failover: false } } });
  await eventually(() => api.switches.getSiteStatus({}), {});
  const taken = await standbyWith("switch-controller", () => site.ask(one, RESTART));
  await eventually(() => harm(one), { restarts: 1 });
  await taken.promote();
  await eventually(() => harm(one), { restarts: 2 });
});
