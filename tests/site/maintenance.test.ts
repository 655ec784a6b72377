import { status } from "@grpc/grpc-js";
import { busClient } from "@signalbox/bus";
import { connect } from "@signalbox/client";
import { MaintenanceAction as Action, ListOperationsRequest, OperationState as State } from "@signalbox/proto/api";
import { ComponentServiceService } from "@signalbox/proto/internal";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const logged = [];
const site = await operateSite({ logTo: { write: (line) => logged.push(JSON.parse(line)) } });
const { api, sim, until, device, ask, succeeds, fails, readySwitch } = site;
const RENEW_WAIT = "Maintenance/ReconfigureCertificate/WaitForComplete";
const TOO_LATE = refusal(status.FAILED_PRECONDITION, "too late to cancel");
const DIRECT = { direct: true };
const GUARDED = [
  Action.POWER_ON,
  Action.GRACEFUL_SHUTDOWN,
  Action.RESTART,
  Action.GRACEFUL_RESTART,
  Action.POWER_CYCLE,
  Action.CERTIFICATE,
];

const waitsFor = (operation, text: string) =>
  eventually(async () => (await site.operation(operation))?.message, expect.stringMatching(text));

/** A Ready switch that is claimed by a direct certificate job, until it is cured. */
async function claimedSwitch() {
  const one = await readySwitch();
  await site.holdJobs(one, JobKind.CERTIFICATE);
  const { operation: holder } = await ask(one, Action.CERTIFICATE, DIRECT);
  return {
    one,
    holder,
    naming: `claimed by the certificate operation ${holder?.id} of tester, with the certificate job`,
  };
}

describe.concurrent("through the controller", () => {
  test.for([
    ["a restart is forced", Action.RESTART, "Reset", "ForceRestart"],
    ["a graceful restart is asked for as one", Action.GRACEFUL_RESTART, "Reset", "GracefulRestart"],
    ["a power-off is forced", Action.POWER_OFF, "PowerOff", "ForceOff"],
    ["a graceful shutdown is asked for as one", Action.GRACEFUL_SHUTDOWN, "PowerOff", "GracefulShutdown"],
  ] as const)("S32 S40 X13: %s", async ([, action, state, lastResetType]) => {
    const one = await readySwitch();
    await succeeds((await ask(one, action)).operation);
    expect((await site.history(one)).slice(-3)).toEqual(["Ready", `Maintenance/${state}`, "Ready"]);
    expect(await device(one)).toMatchObject({ lastResetType, restarts: state === "Reset" ? 1 : 0 });
  });

  test("X12 S36: power is read after an operation, with its time, and an idle switch has no timer", async () => {
    const one = await readySwitch();
    const { operation } = await ask(one, Action.POWER_OFF);
    const off = await until(one, {
      powerState: "off",
      usable: true,
      explanation: { summary: "Ready, and powered off" },
    });
    expect(Number(off?.observedAt)).toBeGreaterThanOrEqual(Number(operation?.requestedAt));
    await succeeds((await ask(one, Action.POWER_ON)).operation);
    await until(one, { powerState: "on", reachable: true });
    await eventually(() => site.rows("select due_at from site.switches where id = $1", one.id), [{ due_at: null }]);
  });

  test("S33 S45 S47: a certificate is renewed without DisableMtls, a domain, or the primary's services", async () => {
    const one = await readySwitch();
    expect(await succeeds((await ask(one, Action.CERTIFICATE)).operation)).toBe("the certificate was installed");
    expect(await device(one)).toMatchObject({
      jobsSubmitted: { disableMtls: 1, certificate: 2 },
      boundServices: ["nvue_api", "scale_up_fabric_telemetry_interface"],
      lastDomain: undefined,
    });
  });

  test("S46 S38 X05: a failed renewal is an Error, which another renewal or a resume leaves", async () => {
    const one = await readySwitch();
    await site.failJob(one, JobKind.CERTIFICATE, 2);
    expect(await fails((await ask(one, Action.CERTIFICATE)).operation)).toContain("the switch said no");
    await until(one, {
      state: "Error",
      explanation: { failure: { step: expect.stringContaining("ReconfigureCertificate") } },
    });
    const resumed = await site.resume(one);
    expect(resumed.plan).toBe("return to Ready");
    await succeeds(resumed.operation);

    await fails((await ask(one, Action.CERTIFICATE)).operation);
    await succeeds((await ask(one, Action.CERTIFICATE)).operation);
    expect(await site.show(one)).toMatchObject({ phase: "Running", usable: true });
  });

  test("S41: a power call that the BMC does not take is an Error, with the backend's words", async () => {
    const one = await readySwitch();
    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    expect(await fails((await ask(one, Action.RESTART)).operation)).toMatch(/^restart failed: ./);
    await until(one, { state: "Error", explanation: { failure: { backendMessage: expect.stringMatching(/./) } } });
  });

  test.for([
    ["S39: power", Action.POWER_ON],
    ["S42: a certificate", Action.CERTIFICATE],
  ] as const)("%s for a switch in no rack fails, and says so", async ([, action]) => {
    const one = await readySwitch(({ entry }) => delete entry.rack_id);
    expect((await ask(one, action, { dryRun: true })).plan).toMatch(/^fail and go to Error.* in no rack/);
    expect(await fails((await ask(one, action)).operation)).toContain("the switch is in no rack");
    await until(one, "Error");
  });

  test("a dry run says what would happen to each switch of a rack, and does nothing", async () => {
    const rack = await site.readyRack(2);
    const [paused, free] = rack.switches;
    await site.pause(paused);
    const planned = async (direct: boolean) => {
      const filter = { ...site.filter(), rackId: rack.id };
      const { results } = await api.switches.requestMaintenance({
        filter,
        action: Action.RESTART,
        direct,
        dryRun: true,
      });
      return Object.fromEntries(results.map((result) => [result.switchId, result.refusal || result.plan]));
    };
    expect(await planned(false)).toEqual({ [paused.id]: "restart, once it is unpaused", [free.id]: "restart" });
    expect(await planned(true)).toEqual({
      [paused.id]: "the switch is paused by tester: recabling",
      [free.id]: "restart, straight to the backend",
    });
    expect(await site.operationsOf(free.id)).toEqual([]);
    expect((await device(free)).restarts).toBe(0);
  });
});

describe.concurrent("operations", () => {
  test("X09: a second request arrives while the first is under way: the same one joins, and another is refused", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.CERTIFICATE);
    const asked = await Promise.all([1, 2, 3].map(() => ask(one, Action.CERTIFICATE)));
    const { operation } = asked[0];
    expect(asked.map((result) => result.operation?.id)).toEqual(Array(3).fill(operation?.id));
    expect(asked.filter(({ joined }) => !joined)).toHaveLength(1);
    await until(one, RENEW_WAIT);
    expect(await ask(one, Action.RESTART)).toMatchObject({
      operation: undefined,
      refusal: `the certificate operation ${operation?.id} of tester is still open`,
    });
    expect((await site.explain(one.id)).openOperations).toMatchObject([{ id: operation?.id, state: State.RUNNING }]);

    await site.cure(one);
    await succeeds(operation);
    await succeeds((await ask(one, Action.RESTART)).operation);
    expect(await device(one)).toMatchObject({ restarts: 1, jobsSubmitted: { certificate: 2 } });
  });

  test("X09: a request made during bring-up says what it waits for, and runs afterwards", async () => {
    const one = await site.waitingSwitch();
    const { operation, plan } = await ask(one, Action.RESTART);
    expect(plan).toBe("restart when it is Ready or in Error");
    expect(operation).toMatchObject({
      state: State.PENDING,
      message: expect.stringMatching(/^not started.*no address yet/),
    });
    one.entry.nvos_ip_address = one.spec.nvosIp;
    await one.importAgain();
    await succeeds(operation);
    expect(await device(one)).toMatchObject({ restarts: 1, jobsSubmitted: { certificate: 1 } });
  });

  test("X09: finishing one request does not clear another: maintenance and a resume both run", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await site.pause(one);
    const asked = [await site.resume(one), await ask(one, Action.RESTART)];
    expect(await site.resume(one)).toMatchObject({ joined: true, operation: { id: asked[0].operation?.id } });
    await site.unpause(one);
    for (const { operation } of asked) await succeeds(operation);
    expect(await site.show(one)).toMatchObject({ usable: true });
    expect((await device(one)).restarts).toBe(1);
  });

  test("X09: pending requests are cancelled, by anyone, and never run", async ({ onTestFinished }) => {
    const colleague = connect({ address: api.address, requester: "Zoë" });
    onTestFinished(colleague.close);
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await site.pause(one);
    for (const { operation } of [await ask(one, Action.RESTART), await site.resume(one)]) {
      const cancelled = (await colleague.operations.cancelOperation({ id: operation?.id ?? "" })).operation;
      expect(cancelled).toMatchObject({ state: State.CANCELLED, requester: "tester", message: "cancelled by Zoë" });
      expect(await site.cancel(operation)).toEqual(cancelled);
    }
    await site.unpause(one);
    await succeeds((await ask(one, Action.POWER_ON)).operation);
    expect(await device(one)).toMatchObject({ restarts: 0, jobsSubmitted: { certificate: 1 } });
  });

  test("X09: a request that waits for a claim is cancelled, and the switch stays in its Error", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    const before = await site.show(one);
    await site.holdJobs(one, JobKind.CERTIFICATE);
    await ask(one, Action.CERTIFICATE, DIRECT);
    const { operation } = await ask(one, Action.RESTART);
    await waitsFor(operation, "^not started; the switch is claimed by");
    expect(await site.cancel(operation)).toMatchObject({ state: State.CANCELLED });
    expect(await site.show(one)).toMatchObject({ stateJson: before?.stateJson });
    expect((await device(one)).restarts).toBe(0);
  });

  test("X09: after dispatch, and after the end, a cancel is refused", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.CERTIFICATE);
    const { operation } = await ask(one, Action.CERTIFICATE);
    await until(one, RENEW_WAIT);
    await expect(site.cancel(operation)).rejects.toMatchObject(TOO_LATE);
    await site.cure(one);
    await succeeds(operation);
    await expect(site.cancel(operation)).rejects.toMatchObject(
      refusal(status.FAILED_PRECONDITION, "already succeeded"),
    );
  });

  test("a wait that runs out gives the operation as it stands, and a direct one cannot be cancelled", async () => {
    const { one, holder } = await claimedSwitch();
    const waited = await api.operations.waitOperation({ id: holder?.id ?? "", timeout: { seconds: 0n, nanos: 5e7 } });
    expect(waited.operation).toMatchObject({
      state: State.RUNNING,
      direct: true,
      switchName: one.name,
      endedAt: undefined,
    });
    await expect(site.cancel(holder)).rejects.toMatchObject(TOO_LATE);
    await site.cure(one);
    expect(await succeeds(holder)).toMatch(/^the certificate job .* completed/);
  });

  test("operations are listed newest first, by switch, by id or when open, in pages that a new one does not shift", async () => {
    const one = await readySwitch();
    const ids: string[] = [];
    while (ids.length < 3) ids.unshift((await ask(one, Action.POWER_ON, DIRECT)).operation?.id ?? "");
    const list = async (request: Partial<ListOperationsRequest>) => {
      const page = await api.operations.listOperations(ListOperationsRequest.create(request));
      return { ids: page.operations.map(({ id }) => id), token: page.nextPageToken };
    };

    const first = await list({ switch: one.name, pageSize: 2 });
    expect(first.ids).toEqual(ids.slice(0, 2));
    await site.pause(one);
    const { operation: open } = await ask(one, Action.RESTART);
    expect(await list({ switch: one.name, pageSize: 2, pageToken: first.token })).toEqual({ ids: [ids[2]], token: "" });
    expect((await list({ switch: one.id, onlyOpen: true })).ids).toEqual([open?.id]);
    expect((await list({ ids: [ids[2].toUpperCase(), ids[0]] })).ids).toEqual([ids[0], ids[2]]);
  });

  test("a switch that is being deleted takes no request", async () => {
    const one = await readySwitch();
    await site.pause(one);
    await api.forge.deleteSwitch({ id: { id: one.id } });
    expect((await ask(one, Action.RESTART)).refusal).toBe("the switch is being deleted");
  });
});

describe.concurrent("the gate", () => {
  test("every direct call to a claimed switch is refused, in a dry run too, and names the holder", async () => {
    const { one, holder, naming } = await claimedSwitch();
    for (const action of GUARDED) {
      for (const dryRun of [true, false])
        expect((await ask(one, action, { ...DIRECT, dryRun })).refusal).toMatch(new RegExp(naming));
    }
    expect(await site.operationsOf(one.id)).toMatchObject([{ id: holder?.id }]);
    expect(await device(one)).toMatchObject({ lastResetType: "", jobsSubmitted: { certificate: 2 } });
  });

  test("X08: the controller's power call waits for a claim, even a forced power-off, and is then sent", async () => {
    const { one, naming } = await claimedSwitch();
    const { operation } = await ask(one, Action.POWER_OFF);
    await waitsFor(operation, naming);
    expect((await device(one)).powerOn).toBe(true);
    await site.cure(one);
    await succeeds(operation);
    expect((await device(one)).powerOn).toBe(false);
  });

  test("P07: a paused switch refuses direct calls, and keeps the controller's until it is unpaused", async () => {
    const one = await readySwitch();
    expect((await site.pause(one)).inFlight).toBe("");
    for (const action of GUARDED) {
      expect((await ask(one, action, DIRECT)).refusal).toBe("the switch is paused by tester: recabling");
    }
    const { operation } = await ask(one, Action.POWER_OFF);
    expect(operation).toMatchObject({
      needsOperator: true,
      message: expect.stringContaining(`switch unpause ${one.id}`),
    });
    await eventually(
      () => site.rows("select outcome->>'outcome' as outcome, due_at from site.switches where id = $1", one.id),
      [{ outcome: "wait", due_at: null }],
    );
    expect((await device(one)).lastResetType).toBe("");

    await site.unpause(one);
    await succeeds(operation);
  });

  test("P07: a direct forced power-off passes a claim and a pause, and leaves the claim in place", async () => {
    const { one, holder } = await claimedSwitch();
    await site.pause(one);
    expect((await ask(one, Action.POWER_OFF, DIRECT)).operation).toMatchObject({
      state: State.SUCCEEDED,
      requester: "tester",
    });
    expect((await device(one)).powerOn).toBe(false);
    expect((await site.pause(one)).inFlight).toContain(holder?.id);
  });

  test("a switch in no rack is powered off and on directly", async () => {
    const one = await readySwitch(({ entry }) => delete entry.rack_id);
    await succeeds((await ask(one, Action.POWER_OFF, DIRECT)).operation);
    expect((await device(one)).powerOn).toBe(false);
    await succeeds((await ask(one, Action.POWER_ON, DIRECT)).operation);
    expect((await device(one)).powerOn).toBe(true);
  });

  test("a direct forced power-off needs nothing but the BMC", async () => {
    const one = await site.waitingSwitch();
    expect((await ask(one, Action.RESTART, DIRECT)).refusal).toMatch(/NVOS port .* has no address/);
    await succeeds((await ask(one, Action.POWER_OFF, DIRECT)).operation);
    expect((await device(one)).powerOn).toBe(false);
  });
});

// A fault in a call strikes every switch that shares the call.
describe("lost calls", () => {
  test.for([
    [
      "a power-off whose reply is lost has worked",
      FaultKind.REPLY_LOST,
      Action.POWER_OFF,
      State.SUCCEEDED,
      "the switch is off",
      { powerOn: false },
    ],
    [
      "a power-off that is lost has not",
      FaultKind.REQUEST_LOST,
      Action.POWER_OFF,
      State.FAILED,
      "the power state is on",
      { powerOn: true },
    ],
    [
      "a restart whose reply is lost is not repeated",
      FaultKind.REPLY_LOST,
      Action.RESTART,
      State.FAILED,
      "unknown",
      { restarts: 1 },
    ],
  ] as const)("X08: %s", async ([, kind, action, state, text, after]) => {
    const one = await readySwitch();
    await sim.injectFault({ kind, bmcMac: one.mac, times: 1 });
    const { operation } = await ask(one, action);
    expect(await site.ended(operation)).toMatchObject({ state, message: expect.stringContaining(text) });
    expect(await site.show(one)).toMatchObject({ state: state === State.FAILED ? "Error" : "Ready" });
    expect(await device(one)).toMatchObject(after);
  });

  test("a power state that cannot be read is logged with the cause, and the BMC is asked in place of RMS", async () => {
    const { id } = await readySwitch();
    const { getPower } = busClient(site.servers.bus, ComponentServiceService, { name: "test", timeoutMs: 30_000 });
    const warning = (id: string, text: RegExp) => expect.objectContaining({ id, msg: expect.stringMatching(text) });
    expect(await getPower({ switchId: "absent" })).toEqual({ powerState: "unknown" });
    expect(logged).toContainEqual(warning("absent", /^cannot read the power state: \w/));
    const failure = { kind: FaultKind.REQUEST_LOST, rpc: "BatchGetPowerState" };
    expect(await site.during(failure, () => getPower({ switchId: id }))).toEqual({ powerState: "on" });
    expect(logged).toContainEqual(warning(id, /^the backend cannot read the power state: \w/));
  });

  test("X08 X09: while RMS is down a restart waits, can be cancelled, and is an Error when its SLA ends", async () => {
    const [one, late, failed] = await Promise.all([
      readySwitch(),
      readySwitch(),
      site.failedSwitch(JobKind.CERTIFICATE),
    ]);
    const before = await site.show(failed);
    const operation = await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
      // A call on the connection that has just been cut would have an unknown outcome.
      await eventually(
        async () => (await ask(one, Action.POWER_ON, DIRECT)).refusal,
        expect.stringMatching(/cannot connect to RMS/),
      );
      const asked = await Promise.all(
        [one, late, failed].map(async (each) => (await ask(each, Action.RESTART)).operation),
      );
      for (const each of asked) await waitsFor(each, "cannot connect to RMS");

      await site.outlastSla(late);
      expect(await fails(asked[1])).toMatch(/^restart was not sent: .*cannot connect to RMS/);
      // A cancel is refused for the moment that each try takes.
      await eventually(() => site.cancel(asked[2]), { state: State.CANCELLED });
      await until(failed, { stateJson: before?.stateJson, explanation: { failure: before?.explanation?.failure } });
      return asked[0];
    });
    await succeeds(operation);
    expect(await Promise.all([one, late, failed].map(device))).toMatchObject(
      [1, 0, 0].map((restarts) => ({ restarts })),
    );
  });

  test("X03 X09: a renewal whose job RMS keeps forgetting asks for an operator, and a resume finishes it", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.CERTIFICATE);
    const { operation } = await ask(one, Action.CERTIFICATE);
    for (const certificate of [2, 3, 4]) {
      await eventually(() => device(one), { jobsSubmitted: { certificate } });
      await sim.injectFault({ kind: FaultKind.RMS_RESTART });
    }
    await eventually(() => site.operation(operation), {
      state: State.RUNNING,
      needsOperator: true,
      message: expect.stringContaining("switch resume"),
    });
    await site.cure(one);
    await succeeds((await site.resume(one)).operation);
    await succeeds(operation);
  });
});
