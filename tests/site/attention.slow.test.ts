import { RACK_ATTENTION, SITE_ATTENTION, SWITCH_ATTENTION } from "@signalbox/model";
import { MaintenanceAction as Action, UpdateFirmwareRequest } from "@signalbox/proto/api";
import { ExpectedSwitch } from "@signalbox/proto/forge";
import { Heat, Observer } from "@signalbox/proto/simulator";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually, type TestRack, type TestSwitch } from "../site.fixture.ts";
import { attendSite, type Subject } from "./attention.fixture.ts";
import { FABRIC, has, manifestOf } from "./racks.fixture.ts";

const site = await attendSite();
const { api, sim, cli, rows, readBmc } = site;

/** Brings the cause about, and gives who has it and what cures it. */
type Scenario = () => Promise<[Subject, cure: () => Promise<unknown>]>;

const ofSwitch = ({ id, name, spec }: TestSwitch): Subject => ({ kind: "switch", id, name, rackId: spec.rackId });
const ofRack = ({ id }: TestRack): Subject => ({ kind: "rack", id, name: id, rackId: id });

function onSwitch(arise: (one: TestSwitch) => Promise<unknown>, cure: (one: TestSwitch) => Promise<unknown>): Scenario {
  return async () => {
    const one = await site.readySwitch();
    await arise(one);
    return [ofSwitch(one), () => cure(one)];
  };
}

function onRack(arise: (rack: TestRack) => Promise<unknown>, cure: (rack: TestRack) => Promise<unknown>): Scenario {
  return async () => {
    const rack = await site.ingestedRack();
    await arise(rack);
    return [ofRack(rack), () => cure(rack)];
  };
}

const store = (table: string, column: string, value: unknown) => (one: { id: string }) =>
  rows(`update site.${table} set ${column} = $1, revision = revision + 1 where id = $2`, value, one.id);
const HELD = { by: "signalbox", reason: "the database failed over", at: new Date().toISOString(), after: "failover" };
const tray = (change: object) => (one: TestSwitch) =>
  sim.changeSwitch({ bmcMac: one.mac, ...change }).then(() => readBmc(one));
const health = (change: object) => (one: TestSwitch) =>
  sim.changeHealth({ bmcMac: one.mac, ...change }).then(() => readBmc(one));
const report = (alert: string) => (rack: TestRack) =>
  cli.ok(`rack health-report add ${rack.id} --source building --alert ${alert} -y`);
const withdraw = (rack: TestRack) => cli.ok(`rack health-report remove ${rack.id} --source building -y`);
const unpauseRack = ({ id }: TestRack) => api.racks.unpauseRack({ rackId: id });
const remove = ({ id }: TestSwitch) => api.switches.deleteSwitch({ switch: id, force: true, deleteExpected: true });
const configureFabric = (rack: TestRack) => site.start(rack, { activities: [FABRIC] });
const importSerial = (one, serial: string) => {
  one.entry.switch_serial_number = serial;
  return one.importAgain();
};

function applyNtp({ name }: TestSwitch, server: string) {
  const json = JSON.stringify({ kind: "NvosSettings", switch: name, spec: { ntp_servers: [server] } });
  return api.config.applyResources({ documents: [{ origin: "test", json }], dryRun: false });
}

const SWITCHES: Record<string, Scenario> = {
  leak: onSwitch(
    (one) => site.pause(one).then(() => health({ wet: true, seenBy: Observer.BMC })(one)),
    health({ wet: false }),
  ),
  may_repeat: onSwitch(store("switches", "pause", HELD), site.unpause),
  unknown_state: onSwitch(store("switches", "state", { state: "later" }), (one) =>
    rows(
      `update site.switches set state = '{"state": "ready"}', outcome = null, revision = revision + 1 where id = $1`,
      one.id,
    ),
  ),
  doubt: onSwitch(tray({ serial: "ANOTHER1" }), (one) => tray({ serial: one.spec.serial })(one)),
  error: onSwitch(
    (one) => site.failJob(one, JobKind.CERTIFICATE).then(() => site.ask(one, Action.CERTIFICATE)),
    site.resume,
  ),
  manual: onSwitch(
    (one) => site.failJob(one, JobKind.FACTORY_RESET).then(() => cli.ok(`switch decommission ${one.id} -y`)),
    (one) => cli.ok(`switch resolve ${one.id} --again -y`),
  ),
  async backend() {
    await sim.injectFault({ kind: FaultKind.RMS_DOWN });
    const rack = await site.newRack(9);
    await site.importRacks(rack);
    const backdate = `update site.recent_calls set refused_since = now() - interval '1 minute'
      where bmc_mac = any($1) and refused_since is not null returning bmc_mac`;
    const macs = rack.switches.map(({ mac }) => mac);
    await eventually(async () => (await rows(backdate, macs)).length, 9);
    const line = new RegExp(`^9 switches: the backend at ${site.simulator.addresses.rms} .* and 6 more$`, "m");
    for (const command of ["status", "explain"]) expect(await cli.ok(command)).toMatch(line);
    return [ofSwitch(rack.switches[0]), () => sim.clearFaults({ kind: FaultKind.RMS_DOWN })];
  },
  overdue: onSwitch(async (one) => {
    await site.holdJobs(one, JobKind.FIRMWARE);
    const update = { filter: site.filter(one), manifest: manifestOf("3"), components: ["BIOS"], direct: true };
    await api.switches.updateFirmware(UpdateFirmwareRequest.create(update));
    expect((await site.show(one)).attention).toBeUndefined();
    await rows(
      "update site.claims set call = jsonb_set(call, '{dueBy}', to_jsonb(now()), false) where bmc_mac = $1",
      one.mac,
    );
  }, site.cure),
  unreachable: onSwitch(
    (one) => sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac }).then(() => readBmc(one)),
    (one) => site.cure(one).then(() => readBmc(one)),
  ),
  bmc: onSwitch(
    (one) => sim.injectFault({ kind: FaultKind.BMC_HTML, bmcMac: one.mac }).then(() => readBmc(one)),
    (one) => site.cure(one).then(() => readBmc(one)),
  ),
  power_lost: onSwitch(
    async (one) => {
      await site.succeeds((await site.ask(one, Action.POWER_OFF)).operation);
      expect((await site.until(one, { state: "Ready", powerState: "off" })).attention).toBeUndefined();
      await tray({ powerOn: true })(one);
      await site.until(one, { powerState: "on" });
      expect(site.eventsOf(one.id)).toEqual([]);
      await tray({ powerOn: false })(one);
    },
    (one) => site.ask(one, Action.POWER_OFF, { direct: true }),
  ),
  async bring_up_unfinished() {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await site.ask(one, Action.POWER_ON);
    return [ofSwitch(one), () => site.resume(one)];
  },
  password_owed: onSwitch(store("switches", "password_owed", "key"), site.resume),
  rotation: onSwitch(
    ({ mac }) =>
      rows(
        "insert into site.rotation_records (bmc_mac, family, attempts, failures, last_error) values ($1, 'nvos', 1, 1, 'no')",
        mac,
      ),
    ({ name, spec }) => cli.ok(`credential set nvos ${name}`, { input: spec.nvosPassword }),
  ),
  health: onSwitch(health({ heat: Heat.CRITICAL }), health({ heat: Heat.NORMAL })),
  wrong_serial: onSwitch(
    (one) => importSerial(one, "MISTYPED1"),
    (one) => importSerial(one, one.spec.serial.toLowerCase()),
  ),
  resources: onSwitch(
    (one) => sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac }).then(() => applyNtp(one, "192.0.2.1")),
    (one) => site.cure(one).then(() => applyNtp(one, "192.0.2.2")),
  ),
  async missing() {
    const one = await site.newSwitch(({ mac }) =>
      sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: mac }),
    );
    await eventually(() => site.explain(one.mac), { explanation: { code: "bmcUnreachable", needsOperator: false } });
    await rows(
      "update site.explorations set problem_since = problem_since - interval '2 minutes', revision = revision + 1 where bmc_mac = $1",
      one.mac,
    );
    return [{ ...ofSwitch(one), id: one.mac, isAwaited: true }, () => site.cure(one).then(() => readBmc(one))];
  },
};

const RACKS: Record<string, Scenario> = {
  leak: onRack(report("BmsLeakDetectRack"), withdraw),
  may_repeat: onRack(store("racks", "pause", HELD), unpauseRack),
  paused: onRack(({ id }) => api.racks.pauseRack({ rackId: id, reason: "recabling" }), unpauseRack),
  unknown_state: onRack(store("racks", "state", { state: "later" }), store("racks", "state", { state: "ready" })),
  error: onRack(
    ({ switches: [one] }) => site.failJob(one, JobKind.CERTIFICATE).then(() => site.ask(one, Action.CERTIFICATE)),
    ({ switches: [one] }) => site.resume(one),
  ),
  // A rack's controller ends a step at its deadline, so a rack is overdue only while that is stopped.
  overdue: onRack(
    async (rack) => {
      await site.holdJobs(rack.switches[0], JobKind.CERTIFICATE);
      await configureFabric(rack);
      await site.untilRack(rack, { state: has("Wait") });
      await site.stopService("rack-controller");
      await site.outlastDeadline(rack);
    },
    async (rack) => {
      await store("racks", "sla_ends_at", new Date(Date.now() + 600_000))(rack);
      await site.cure(rack.switches[0]);
      await site.startService("rack-controller");
    },
  ),
  async incomplete() {
    const rack = await site.newRack(3, "PLAIN");
    for (const { entry } of rack.switches)
      await api.forge.addExpectedSwitch(ExpectedSwitch.fromJSON({ ...entry, rack_id: { id: rack.id } }));
    return [ofRack(rack), () => site.importRacks(rack)];
  },
  missing: onRack(({ switches: [, one] }) => remove(one), site.importRacks),
  switch_unusable: onRack(
    ({ switches: [one] }) => store("switches", "password_owed", "key")(one),
    ({ switches: [one] }) => site.resume(one),
  ),
  health: onRack(report("BadPowerShelf"), withdraw),
  async fabric_outdated() {
    const rack = await site.newRack(4, "PLAIN");
    const first = { ...rack, switches: rack.switches.slice(0, 3) };
    await site.importRacks(first);
    await site.untilAtRest(first);
    await site.importRacks(rack);
    await site.untilAtRest(rack);
    return [ofRack(rack), () => configureFabric(rack)];
  },
  policy: onRack(
    ({ id }) => {
      const json = JSON.stringify({
        kind: "FirmwarePolicy",
        selector: { rack: id },
        spec: { manifest: { file: "m.json" } },
      });
      return api.config.applyResources({
        documents: [{ origin: "test", json, manifest: manifestOf("3") }],
        dryRun: false,
      });
    },
    () => cli.ok("delete firmwarepolicy -y"),
  ),
};

const SITE = {
  dependency: [
    { service: "credential-vault", part: "vault", code: "vaultUnavailable" },
    { service: "bmc-gateway", part: "gateway", code: "gatewayUnavailable" },
  ],
  controller_stopped: [{ service: "config-controller", part: "config-controller", code: "controllerStopped" }],
};

/** These strike the whole site, so no other scenario may run beside them. */
const ALONE = ["switch backend", "rack overdue"];

const CAUSES = [
  ...SWITCH_ATTENTION.map((cause) => ({ name: `switch ${cause}`, cause, scenario: SWITCHES[cause] })),
  ...RACK_ATTENTION.map((cause) => ({ name: `rack ${cause}`, cause, scenario: RACKS[cause] })),
];

async function play({ cause, scenario }) {
  const [subject, cure] = await scenario();
  await site.agreeOn(subject, cause);
  await cure();
  await site.agreeOn(subject, undefined);
}

describe("X37: the CLI, the API, watches, events and metrics agree, as it arises and as it clears, on", () => {
  test.concurrent.for(CAUSES.filter(({ name }) => !ALONE.includes(name)))("$name", play);
  test.for(CAUSES.filter(({ name }) => ALONE.includes(name)))("$name", play);

  test("site rollout_stopped", async () => {
    const rack = await site.ingestedRack();
    await site.sim.injectFault({
      kind: FaultKind.JOB_FAILS,
      bmcMac: rack.switches[0].mac,
      jobKind: JobKind.FABRIC,
      times: 1,
    });
    const { id } = await cli.json(`rollout start ${rack.id} --activity fabric -y`);
    const told = async () => ({
      event: site.events.findLast((event) => event.site_part === id),
      api: (await api.attention.getAttention({})).groups.filter(({ kind }) => kind === "site"),
      status: (await cli.json("status")).attention.site_problems,
      metric: (await site.samplesOf("signalbox_rollouts_stopped")).map(([value]) => value),
    });
    const stopped = { cause: "rollout_stopped", code: "rolloutStopped" };
    await eventually(told, {
      api: [{ ...stopped, detail: id }],
      event: { needs_attention: true, ...stopped },
      status: 1,
      metric: [1],
    });
    await cli.ok(`rollout cancel ${id}`);
    await eventually(told, { api: [], event: { needs_attention: false }, status: 0, metric: [0] });
    await site.succeeds(await configureFabric(rack));
  });

  const siteCauses = SITE_ATTENTION.filter((cause) => cause !== "rollout_stopped").flatMap((cause) =>
    SITE[cause].map((one) => ({ cause, ...one })),
  );
  test.for(siteCauses)("site $cause: $part", async ({ cause, service, part, code }) => {
    const told = async () => ({
      event: site.events.findLast((event) => event.site_part === part),
      api: (await api.attention.getAttention({})).groups.filter(({ kind }) => kind === "site"),
      status: (await cli.json("status")).attention.site_problems,
      explain: (await cli.json("explain")).filter(({ name }) => name === part),
      metric: (await site.samplesOf("signalbox_site_attention")).filter(([value]) => value),
    });
    await site.stopService(service);
    await rows("update site.heartbeats set at = at - interval '30s' where name = $1", service);
    await eventually(told, {
      api: [{ cause, code, detail: part }],
      event: { needs_attention: true, cause, code },
      status: 1,
      explain: [{ explanation: { code, needs_operator: true } }],
      metric: [[1, { reason: cause, part }]],
    });
    expect(await cli.ok("status")).toMatch(/Need attention: +\d+ \(.*the site;/);
    await site.startService(service);
    await eventually(told, { api: [], event: { needs_attention: false }, status: 0, explain: [], metric: [] });
  });
});

test("X26 X28: a Ready rack that has lost a switch names it, before and after its fabric is configured again", async () => {
  const rack = await site.ingestedRack();
  const { name } = rack.switches[2];
  await remove(rack.switches[2]);
  for (const fabricOutdated of [true, false]) {
    await site.untilRack(rack, { state: "Ready", fabricOutdated, attention: "missing", lostSwitches: [name] });
    expect(await cli.ok(`rack explain ${rack.id}`)).toContain(`it has 2 of its 3 switches: it lacks ${name}`);
    expect(await cli.ok(`rack list ${rack.id} --attention`)).toMatch(new RegExp(`2/3 .* missing +${name}`));
    await eventually(async () => site.eventsOf(rack.id), [{ cause: "missing", missing_switches: [name] }]);
    if (fabricOutdated) await site.succeeds(await configureFabric(rack));
  }
});

test("X37: a backend that takes no poll counts as refusing since the first, whatever the words of each failure", async () => {
  const one = await site.readySwitch();
  await site.holdJobs(one, JobKind.FIRMWARE);
  const update = { filter: site.filter(one), manifest: manifestOf("3"), components: ["BIOS"], direct: true };
  await api.switches.updateFirmware(UpdateFirmwareRequest.create(update));
  const polled = () =>
    rows(
      `select message, refused_since from ledger.calls left join site.recent_calls using (bmc_mac)
       where bmc_mac = $1 and poll_id is not null`,
      one.mac,
    );
  await eventually(async () => (await polled()).length, 1);
  await sim.injectFault({ kind: FaultKind.RMS_DOWN });
  const failed = { message: has("cannot be polled"), refused_since: expect.any(Date) };
  await eventually(polled, [failed]);
  const [{ refused_since }] = await polled();

  await rows("update ledger.calls set message = 'other words' where bmc_mac = $1 and poll_id is not null", one.mac);
  await eventually(polled, [{ ...failed, refused_since }]);
  await sim.clearFaults({ kind: FaultKind.RMS_DOWN });
  await eventually(polled, [{ refused_since: null }]);
  await site.cure(one);
});

test("X37: two replicas publish each change once, and nothing of a switch that is well", async () => {
  const replica = await site.startReplica("component-manager");
  const rack = await site.ingestedRack();
  for (let round = 1; round <= 2; round++) {
    await api.racks.pauseRack({ rackId: rack.id, reason: "recabling" });
    await eventually(async () => site.eventsOf(rack.id).length, 2 * round - 1);
    await unpauseRack(rack);
    await eventually(async () => site.eventsOf(rack.id).length, 2 * round);
  }
  await replica.stop();
  const sent = await rows(
    "select payload from site.outbox where subject like '%.attention' and payload like $1 order by id",
    `%"${rack.id}"%`,
  );
  const versions = sent
    .map(({ payload }) => JSON.parse(payload))
    .map(({ version, cause }) => [version.split("-")[0], cause]);
  expect(versions).toEqual([
    ["V1", "paused"],
    ["V2", undefined],
    ["V3", "paused"],
    ["V4", undefined],
  ]);
});
