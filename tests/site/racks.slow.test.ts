// Racks from ingestion to deletion, and what happens when their cycles go wrong.
import { status } from "@grpc/grpc-js";
import { subscribe } from "@signalbox/client";
import { rackTokenPath } from "@signalbox/model";
import { ListOperationsRequest } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { inTransaction, lockCycleMembers, wakeRacks } from "@signalbox/store";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FABRIC, FIRMWARE, has, manifestOf, NEWER, NVOS, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks({
  settings: { rack_state_controller: { nmx_cluster_switch_mtls_services: ["scale_up_fabric_manager"] } },
});
const { api, sim, ingestedRack, untilRack, untilAtRest, start, succeeds, fails, devices, device } = site;

const WAITS = "Maintenance/FirmwareUpgrade/WaitForComplete";
const EVERYTHING = { manifest: manifestOf("3") };
const explain = async ({ id }) => (await api.racks.explainRack({ rackId: id })).explanation;
const counts = async (rack, kind: string) => (await devices(rack)).map(({ jobsSubmitted }) => jobsSubmitted[kind]);

/** A rack whose second switch is in mid flash, and stays so until it is cured. */
async function stuckRack(work = {}) {
  const rack = await ingestedRack();
  await site.holdJobs(rack.switches[1], JobKind.FIRMWARE);
  const operation = await start(rack, { ...EVERYTHING, ...work });
  await untilRack(rack, { state: WAITS, explanation: { summary: has(`1/3 switches: ${rack.switches[1].name}`) } });
  return { rack, operation, stuck: rack.switches[1] };
}

/** Resumes whatever is stuck, and upgrades again, once the switches are free. */
async function recovers(rack) {
  for (const one of rack.switches) await site.cure(one);
  await site.resumeAll({ rackId: rack.id });
  await untilAtRest(rack, "Error");
  await eventually(() => site.request(rack, EVERYTHING, { dryRun: true }), { joined: false });
  await succeeds(await start(rack, EVERYTHING));
  await untilAtRest(rack);
  for (const { versions, nvosPassword, spec } of await devices(rack)) {
    expect({ ...versions, nvosPassword }).toMatchObject({ bmc: "3", nvos: "3", nvosPassword: spec.nvosPassword });
  }
}

describe.concurrent("ingestion", () => {
  test("R04 a new rack gets its profile's firmware and NVOS, and a fabric with one primary", async () => {
    const rack = await site.newRack(3, "HOSTED");
    await site.importRacks(rack);
    await untilRack(rack, { cycle: { activities: [FIRMWARE, NVOS, FABRIC] } });
    const { switches } = await untilAtRest(rack);
    expect(switches.map(({ isPrimary }) => isPrimary)).toEqual([true, false, false]);
    expect((await site.rackHistory(rack)).map(({ state }) => state.replace("Maintenance/", ""))).toEqual([
      "Created",
      "Discovering",
      "FirmwareUpgrade/Start",
      "FirmwareUpgrade/WaitForComplete",
      "NVOSUpdate/Start",
      "NVOSUpdate/WaitForComplete",
      "ConfigureNmxCluster/Start",
      "ConfigureNmxCluster/WaitForSwitchCertificateJob",
      "ConfigureNmxCluster/WaitForScaleUpFabricManagerJob",
      "ConfigureNmxCluster/WaitForPrimarySwitchCertificateJob",
      "Completed",
      "Validating",
      "Ready",
    ]);
    // The deprecated list of services is ignored.
    const other = { versions: NEWER, clusterEnabled: false, lastServices: ["nvue_api"], lastDomain: undefined };
    const primary = { ...other, clusterEnabled: true, lastServices: ["scale_up_fabric_telemetry"] };
    expect(await devices(rack)).toMatchObject([
      { ...primary, fabricTopology: "gb200_nvl72r1_c2g4_topology" },
      other,
      other,
    ]);
    const { operations } = await api.operations.listOperations(ListOperationsRequest.create({ rackId: rack.id }));
    expect(operations).toMatchObject([{ kind: "rack-ingestion", state: "OPERATION_STATE_SUCCEEDED" }]);
  });

  test("X26 a rack that lacks a switch says which, and goes on when it appears", async () => {
    const rack = await site.newRack(3, "PLAIN");
    const absent = rack.switches[2];
    await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: absent.mac });
    await site.importRacks(rack);
    await untilRack(rack, {
      state: "Created",
      missingSwitches: [absent.name],
      explanation: {
        summary: has(`2 of its 3 switches; expected but missing: ${absent.name}`),
        command: has(absent.mac),
      },
    });
    await site.cure(absent);
    await api.switches.trustBmc({ switch: absent.mac });
    await untilAtRest(rack);
  });

  test("X26 a switch that skipped bring-up by way of a power operation does not count until it is resumed", async () => {
    const rack = await site.newRack(3, "PLAIN");
    const [one] = rack.switches;
    await site.failJob(one, JobKind.CERTIFICATE);
    await site.importRacks(rack);
    await site.until(one, "Error");
    await succeeds((await site.ask(one, "MAINTENANCE_ACTION_POWER_ON")).operation);
    const explanation = { summary: has(`${one.name} (${one.id}) is not usable`), command: has("switch resume") };
    await untilRack(rack, { state: "Discovering", explanation });
    await site.resume(one);
    await untilAtRest(rack);
  });

  test("R17 a manifest address that hangs is named, and no switch leaves Ready", async () => {
    const rack = await site.newRack(3, "HANGS");
    await site.importRacks(rack);
    await untilRack(rack, { explanation: { summary: has("/hangs: it did not answer within 0.3 s") } });
    await site.outlastDeadline(rack);
    const { explanation } = await untilAtRest(rack, "Error");
    expect(explanation).toMatchObject({ summary: has("did not answer"), command: `signalbox rack upgrade ${rack.id}` });
    expect(explanation.summary).not.toContain("signature");
    expect((await site.histories(rack)).flat().join()).not.toContain("ReProvisioning");
    await recovers(rack);
  });
});

describe.concurrent("cycles", () => {
  const subsets = [
    [FIRMWARE],
    [NVOS],
    [FABRIC],
    [FIRMWARE, NVOS],
    [FIRMWARE, FABRIC],
    [NVOS, FABRIC],
    [FABRIC, NVOS, FIRMWARE],
  ];
  test.for(subsets.map((activities) => [activities.join(" and "), activities]))(
    "%s completes, twice in a row",
    async ([, activities]) => {
      const rack = await ingestedRack();
      const updates = activities.some((activity) => activity !== FABRIC);
      // The second is asked for as soon as the first has ended.
      for (const version of ["3", "4"])
        await succeeds(await start(rack, { activities, manifest: updates ? manifestOf(version) : "" }));

      const { switches } = await untilAtRest(rack);
      expect(switches.filter(({ isPrimary }) => isPrimary)).toHaveLength(1);
      for (const { progress } of switches)
        expect(progress).toMatchObject(activities.map(() => ({ status: "completed" })));
      const [firmware, image, fabric] = [FIRMWARE, NVOS, FABRIC].map((activity) =>
        activities.includes(activity) ? 2 : 0,
      );
      for (const { jobsSubmitted, versions, nvosPassword, spec } of await devices(rack)) {
        expect(jobsSubmitted).toMatchObject({ firmware, image, password: image, fabric: 1 + fabric });
        expect([versions.bmc === "4", versions.nvos === "4"]).toEqual([firmware > 0, image > 0]);
        expect(nvosPassword).toBe(spec.nvosPassword);
      }
      for (const history of await site.histories(rack)) {
        expect(history.filter((state) => state.endsWith("WaitingForRackFirmwareUpgrade"))).toHaveLength(3);
      }
    },
  );

  test("X20 a scope updates only its switches and components, and leaves the others in service", async () => {
    const rack = await ingestedRack();
    const [before] = await site.histories(rack);
    const work = { ...EVERYTHING, activities: [FIRMWARE], components: ["bmc"] };
    await succeeds(await start(rack, work, { switches: [rack.switches[1].name] }));
    expect((await devices(rack)).map(({ flashesByComponent }) => flashesByComponent)).toEqual([{}, { bmc: 1 }, {}]);
    expect((await site.histories(rack))[0]).toEqual(before);
  });

  test("X28 a Ready rack whose switches have changed says so, until its fabric is configured again", async () => {
    const rack = await ingestedRack();
    const [primary, ...others] = rack.switches;
    await api.forge.adminForceDeleteSwitch({
      switchId: { id: primary.id },
      deleteInterfaces: false,
      deleteBmcSuppressions: false,
    });
    await api.forge.deleteExpectedSwitch({ bmcMacAddress: primary.mac });
    await untilRack(rack, {
      state: "Ready",
      fabricOutdated: true,
      explanation: { summary: has(primary.name), advice: has("configure-fabric") },
    });
    await succeeds(await start(rack, { activities: [FABRIC] }));
    await untilRack(rack, {
      fabricOutdated: false,
      switches: [{ id: others[0].id, isPrimary: true }, { isPrimary: false }],
    });
  });

  test("R08 R11 a switch in Error puts its rack there, and its resume heals the rack", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await site.failJob(one, JobKind.CERTIFICATE);
    await site.ask(one, "MAINTENANCE_ACTION_CERTIFICATE");
    await untilRack(rack, { state: "Error", explanation: { summary: has(one.name), command: has("switch resume") } });
    await site.resume(one);
    await untilAtRest(rack);
  });
});

describe.concurrent("a failure names the switch, and the rack recovers through the API", () => {
  test.for([
    ["R24 firmware", JobKind.FIRMWARE, "Error"],
    ["R34 an image", JobKind.IMAGE, "Error"],
    ["R40 the certificates", JobKind.CERTIFICATE, "Ready"],
    ["R42 the fabric", JobKind.FABRIC, "Ready"],
  ])("%s", async ([, jobKind, state]) => {
    const rack = await ingestedRack();
    const [other, one] = rack.switches;
    await site.failJob(one, jobKind);
    const message = await fails(await start(rack, EVERYTHING));
    expect(message).toMatch(new RegExp(`${one.name}.*the switch said no`));
    if (jobKind !== JobKind.FABRIC) expect(message).not.toContain(other.name);
    const shown = await untilRack(rack, {
      state: "Error",
      switches: [{ state: "Ready" }, { state }, { state: "Ready" }],
    });
    expect(shown.explanation).toMatchObject({ summary: has(message), needsOperator: true, command: has("signalbox") });
    if (jobKind !== JobKind.FABRIC) {
      const failed = { status: "failed", jobId: expect.stringMatching(/.{36}/), message: has("the switch said no") };
      expect(shown.switches[1].progress).toContainEqual(expect.objectContaining(failed));
    }
    await recovers(rack);
  });

  test("R33 X31 a password, which a resume sets again", async () => {
    const rack = await ingestedRack();
    const [, one] = rack.switches;
    await site.failJob(one, JobKind.PASSWORD);
    expect(await fails(await start(rack, EVERYTHING))).toContain(`${one.name} (${one.id}): the password job failed`);
    expect((await device(one)).nvosPassword).not.toBe(one.spec.nvosPassword);
    await succeeds((await site.resume(one)).operation);
    await site.until(one, { usable: true });
    expect((await device(one)).nvosPassword).toBe(one.spec.nvosPassword);
    await recovers(rack);
  });

  test("R46 the primary's certificate, which leaves the primary on record", async () => {
    const rack = await site.newRack(3, "PLAIN");
    const [primary] = rack.switches;
    await site.holdJobs(primary, JobKind.FABRIC);
    await site.importRacks(rack);
    await untilRack(rack, "Maintenance/ConfigureNmxCluster/WaitForScaleUpFabricManagerJob");
    await site.failJob(primary, JobKind.CERTIFICATE);
    await sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: primary.mac });
    const { stateJson, switches } = await untilAtRest(rack, "Error");
    expect(JSON.parse(stateJson)).toMatchObject({
      cause: has(primary.name),
      certificate_failure: { node_failures: [{ node_id: primary.id, message: has("the switch said no") }] },
    });
    expect(switches[0].isPrimary).toBe(true);
    await recovers(rack);
  });

  test("R42 a fabric job in a state that nobody knows, which is not sent again", async () => {
    const rack = await ingestedRack();
    await sim.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: rack.switches[0].mac, jobKind: JobKind.FABRIC });
    expect(await fails(await start(rack, { activities: [FABRIC] }))).toContain(
      "failed: RMS reports the job in an unknown state",
    );
    expect(await counts(rack, "fabric")).toEqual([2, 2, 2]);
  });

  test.for([
    ["firmware", JobKind.FIRMWARE],
    ["image", JobKind.IMAGE],
  ])("X24 a lost reply to the %s call, which is not sent again", async ([kind, jobKind]) => {
    const rack = await ingestedRack();
    await sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: rack.switches[0].mac, jobKind });
    expect(await fails(await start(rack, EVERYTHING))).toContain(`the outcome of the ${kind} call is unknown`);
    expect(await counts(rack, kind)).toEqual([1, 1, 1]);
    await untilRack(rack, { switches: rack.switches.map(() => ({ state: "Error" })) });
    await eventually(
      () => devices(rack),
      rack.switches.map(() => ({ versions: kind === "image" ? { nvos: "3" } : { bmc: "3" } })),
    );
    for (const one of rack.switches) await site.outlastFlash(one);
    await recovers(rack);
  });

  test("X23 a job that never ends", async () => {
    const { rack, operation, stuck } = await stuckRack();
    await site.outlastDeadline(rack);
    expect(await fails(operation)).toMatch(new RegExp(`passed its deadline.*${stuck.name}.*may still be running`));
    await recovers(rack);
  });
});

describe.concurrent("ending a cycle", () => {
  test("R13 termination releases the switches, drops the token, and says what is still running", async () => {
    const { rack, operation, stuck } = await stuckRack({ accessToken: "a-token" });
    expect(await site.vault.read(rackTokenPath(rack.id))).toMatchObject({ password: "a-token" });
    await expect(site.cancel(operation)).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, "terminate"));
    const { inFlight } = await api.racks.terminateRack({ rackId: rack.id });
    expect(inFlight).toEqual([has(`${stuck.name} (${stuck.id}) is busy with the firmware job`)]);
    expect(await fails(operation)).toMatch(/terminated by tester.*may still be running/);
    await untilAtRest(rack, "Error");
    await eventually(() => site.vault.read(rackTokenPath(rack.id)), undefined);

    await expect(start(rack, EVERYTHING)).rejects.toMatchObject(
      refusal(status.FAILED_PRECONDITION, `${stuck.name}.*is claimed by`),
    );
    const again = api.racks.terminateRack({ rackId: rack.id });
    await expect(again).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, "not in maintenance"));
    expect(await counts(rack, "image")).toEqual([0, 0, 0]);
    await recovers(rack);
  });

  test.for([
    ["image", JobKind.IMAGE, { firmware: 0 }, { nvos: "3" }],
    ["firmware", JobKind.FIRMWARE, { firmware: 1 }, { nvos: "3", bmc: "3" }],
  ])(
    "X48 X31 with NVOS first, a termination in the %s job leaves one password job",
    async ([kind, jobKind, jobs, versions]) => {
      const rack = await ingestedRack();
      const [stuck] = rack.switches;
      await site.holdJobs(stuck, jobKind);
      const operation = await start(rack, { ...EVERYTHING, nvosFirst: true });
      await eventually(() => counts(rack, kind), [1, 1, 1]);
      await api.racks.terminateRack({ rackId: rack.id });
      await fails(operation);
      await site.cure(stuck);
      await untilAtRest(rack, "Error");
      await eventually(() => device(stuck), {
        versions,
        nvosPassword: stuck.spec.nvosPassword,
        jobsSubmitted: { image: 1, password: 1, ...jobs },
      });
    },
  );

  test("X20 a switch that is paused in mid cycle is sent nothing, and the cycle goes on when it is unpaused", async () => {
    const { rack, operation, stuck } = await stuckRack();
    await site.pause(stuck);
    await site.cure(stuck);
    await untilRack(rack, {
      state: "Maintenance/NVOSUpdate/Start",
      explanation: { summary: has("is paused by tester") },
    });
    expect(await counts(rack, "image")).toEqual([0, 0, 0]);
    await site.unpause(stuck);
    await succeeds(operation);
  });

  test.for([
    ["DeleteRack", ({ id }) => api.forge.deleteRack({ id })],
    ["AdminForceDeleteRack", ({ id }) => api.forge.adminForceDeleteRack({ rackId: { id } })],
  ])("R01 %s in mid cycle releases the switches, and an import brings the rack back", async ([, remove]) => {
    const { rack, operation, stuck } = await stuckRack({ accessToken: "a-token" });
    await remove(rack);
    expect(await fails(operation)).toContain("the rack was removed");
    await expect(site.showRack(rack)).rejects.toMatchObject(refusal(status.NOT_FOUND, rack.id));
    for (const one of rack.switches) await site.until(one, { usable: true });
    await eventually(() => site.vault.read(rackTokenPath(rack.id)), undefined);
    expect(await explain(rack)).toMatchObject({ summary: "Expected, but it has been deleted" });
    await site.cure(stuck);
    await site.importRacks(rack);
    await untilAtRest(rack);
  });
});

test("X48 a site with nvos_first ingests and upgrades racks in that order, unless a request says otherwise", async () => {
  const settings = { signalbox: { rack: { nvos_first: true } } };
  for (const service of ["rack-controller", "component-manager"] as const) await site.reconfigure(service, settings);
  await eventually(() => api.switches.getSiteStatus({}), {});
  const rack = await site.newRack(3, "HOSTED");
  await sim.injectFault({ kind: FaultKind.BMC_NEEDS_NEW_NVOS, bmcMac: rack.switches[0].mac });
  await site.importRacks(rack);
  expect((await untilAtRest(rack)).cycle.activities).toEqual([NVOS, FIRMWARE, FABRIC]);

  await succeeds(await start(rack, EVERYTHING));
  expect((await untilAtRest(rack)).cycle.activities).toEqual([NVOS, FIRMWARE, FABRIC]);
  await succeeds(await start(rack, { ...EVERYTHING, nvosFirst: false }));
  expect((await untilAtRest(rack)).cycle.activities).toEqual([FIRMWARE, NVOS, FABRIC]);
});

describe("a slow vault", () => {
  /** Keeps the vault from changing the rack's token. Once the call that `begin` leads to waits, `meanwhile` runs. */
  async function stallingToken(rack, begin: () => unknown, meanwhile: () => Promise<unknown> = async () => {}) {
    const holder = await site.servers.db.$client.connect();
    try {
      await holder.query("begin");
      await holder.query("select from vault.secrets where path = $1 for update", [rackTokenPath(rack.id)]);
      begin();
      const blocked = "select from pg_locks where not granted and $1 = any(pg_blocking_pids(pid))";
      await eventually(async () => (await site.rows(blocked, holder.processID)).length, 1);
      // This would time out if the vault's caller held the row of the rack, of a switch or of a claim.
      await inTransaction(site.servers.db, async (tx) => {
        await tx.execute("set local lock_timeout = '2s'");
        await lockCycleMembers(tx, [rack.id]);
      });
      await meanwhile();
    } finally {
      await holder.query("rollback").finally(() => holder.release());
    }
  }
  const tokenOf = async ({ id }) => (await site.vault.read(rackTokenPath(id)))?.password;

  test("holds no row while a request writes its token, and a request that is then refused leaves none", async () => {
    const rack = await ingestedRack();
    await site.vault.write(rackTokenPath(rack.id), { username: "access_token", password: "left-over" });
    let asked: Promise<unknown>;
    await stallingToken(
      rack,
      () => (asked = site.request(rack, { ...EVERYTHING, accessToken: "a-token" }).catch((error) => error)),
      () => api.racks.pauseRack({ rackId: rack.id, reason: "recabling" }),
    );
    expect(await asked).toMatchObject(refusal(status.FAILED_PRECONDITION, "paused"));
    expect(await tokenOf(rack)).toBeUndefined();
  });

  test("holds no row while the controller deletes a token", async () => {
    const { rack, operation } = await stuckRack({ accessToken: "a-token" });
    // The same request is joined, and must leave the token of the open one alone.
    expect(await site.request(rack, { ...EVERYTHING, accessToken: "another" })).toMatchObject({ joined: true });
    expect(await tokenOf(rack)).toBe("a-token");
    await stallingToken(rack, () => api.racks.terminateRack({ rackId: rack.id }));
    await fails(operation);
    await eventually(() => tokenOf(rack), undefined);
  });

  test("holds no row while a cancel deletes a token, and that deletion spares the next request's", async () => {
    const rack = await ingestedRack();
    await site.stopService("rack-controller");
    onTestFinished(async () => void (await site.startService("rack-controller")));
    const operation = await start(rack, { ...EVERYTHING, accessToken: "first" });
    const calls = [];
    await stallingToken(
      rack,
      () => calls.push(site.cancel(operation)),
      async () => {
        calls.push(start(rack, { ...EVERYTHING, accessToken: "second" }));
        // Only the lock keeps the write behind the deletion, since a vault may take its calls in any order.
        const waiting = "select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'";
        await eventually(async () => (await site.rows(waiting)).length, 1);
      },
    );
    const [, next] = await Promise.all(calls);
    expect(await tokenOf(rack)).toBe("second");
    await site.cancel(next);
    expect(await tokenOf(rack)).toBeUndefined();
  });
});

test("a rack whose wake-up is lost sees the change by a timer, and the timers of wake-ups do not pile up", async () => {
  const rack = await ingestedRack();
  const timers = () => site.rows("select from site.rack_wake_ups where rack_id in ($1, 'removed')", rack.id);
  await eventually(async () => (await timers()).length, 0);
  await inTransaction(site.servers.db, async (tx) => {
    await tx.execute(
      `update site.switches set state = '{"state":"error","cause":"it broke"}' where rack_id = '${rack.id}'`,
    );
    await wakeRacks(tx, [rack.id, "removed"]);
    await tx.execute("delete from site.outbox where xmin = pg_current_xact_id()::xid");
  });
  await untilRack(rack, "Error");
  await eventually(async () => (await timers()).length, 0);
});

describe("RMS", () => {
  test("X23 R42 after its restart a firmware job is an unknown outcome, and a fabric job is sent again", async () => {
    const [{ rack, operation, stuck }, other] = await Promise.all([stuckRack(), ingestedRack()]);
    await site.holdJobs(other.switches[0], JobKind.FABRIC);
    const fabric = await start(other, { activities: [FABRIC] });
    await untilRack(other, "Maintenance/ConfigureNmxCluster/WaitForScaleUpFabricManagerJob");
    await sim.injectFault({ kind: FaultKind.RMS_RESTART });
    await sim.clearFaults();

    expect(await fails(operation)).toContain(`${stuck.name} (${stuck.id}): the outcome of the firmware job is unknown`);
    expect(await counts(rack, "firmware")).toEqual([1, 1, 1]);
    await succeeds(fabric);
    expect(await counts(other, "fabric")).toEqual([3, 3, 3]);
  });

  test("X24 while it is down, a cycle waits and says why", async () => {
    const rack = await ingestedRack();
    const operation = await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
      // Until the connection is seen to be gone, a call on it has an unknown outcome.
      await eventually(
        async () => (await site.ask(rack.switches[0], "MAINTENANCE_ACTION_POWER_ON", { direct: true })).refusal,
        has("RMS"),
      );
      const started = await start(rack, { ...EVERYTHING, activities: [FIRMWARE] });
      await untilRack(rack, { explanation: { summary: has("the firmware call was not sent") } });
      return started;
    });
    await succeeds(operation);
    expect(await counts(rack, "firmware")).toEqual([1, 1, 1]);
  });
});

test("a subscriber that joins late gets every transition of every rack, in order, and each removal", async () => {
  const { racks } = await api.racks.listRacks({ pageSize: 1000, pageToken: "" });
  const histories = await Promise.all(racks.map(site.rackHistory));
  await eventually(async () => {
    const messages = await Array.fromAsync(await subscribe({ ...site.servers.subscriber, follow: false }));
    const events = messages.filter(({ kind }) => kind === "rack.state");
    for (const [index, { id }] of racks.entries()) {
      const own = events.filter(({ subject, event }) => subject === `NICO.v1.rack.${id}.state` && !event.removed);
      const stored = histories[index].map(({ version, stateJson }) => ({ version, state: JSON.parse(stateJson) }));
      expect(own.map(({ event }) => event)).toMatchObject(stored);
      expect(own.slice(0, 2).map(({ event }) => event.previous_state)).toEqual([null, { state: "created" }]);
    }
    const coded = events.filter(({ event }) => event.code);
    expect(coded).toEqual(events.filter(({ event }) => event.state.state === "error"));
    expect(coded.map(({ event }) => event.code)).toContain("terminated");
    const failed = messages.filter(({ kind, event }) => kind === "switch.state" && event.state.state === "error");
    expect(failed.map(({ event }) => event.code)).toContain("callFailed");
    return events.filter(({ event }) => event.removed).length;
  }, 2);
});
