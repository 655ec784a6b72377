import { status } from "@grpc/grpc-js";
import { MaintenanceAction as Action } from "@signalbox/proto/api";
import { AdminForceDeleteSwitchRequest, ExpectedSwitch } from "@signalbox/proto/forge";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite();
const { api, sim, until, device } = site;
const DISABLE_WAIT = "Configuring/DisableMtls/WaitForComplete";
const CERTIFICATE_WAIT = "Configuring/ConfigureCertificate/WaitForComplete";
const saying = (text: string | RegExp) => ({ explanation: { summary: expect.stringMatching(text) } });
const jobOf = (shown) => /"job_id":"([^"]+)"/.exec(shown.stateJson)?.[1];

test("S01 to S29: a rack goes from the inventory to Ready, each step once", async () => {
  const { switches } = await site.readyRack();

  for (const one of switches) {
    expect(await site.history(one)).toEqual([
      "Created",
      "Initializing/WaitForOsMachineInterface",
      "Configuring/DisableMtls/Start",
      "Configuring/DisableMtls/WaitForComplete",
      "Configuring/ConfigureCertificate/Start",
      "Configuring/ConfigureCertificate/WaitForComplete",
      "Configuring/RotateOsPassword",
      "FetchInfo",
      "Validating/ValidationComplete",
      "BomValidating/BomValidationComplete",
      "Ready",
    ]);
    expect(await site.show(one)).toMatchObject({
      phase: "Running",
      slotNumber: one.spec.slot,
      trayIndex: one.spec.tray,
    });
    const device = await site.sim.getSwitch(one.mac);
    expect(device).toMatchObject({ jobsSubmitted: { disableMtls: 1, certificate: 1 }, clusterEnabled: false });
    expect(device.lastDomain).toBeUndefined();
  }
});

describe.concurrent("getting unstuck", () => {
  test("X05 P10: one certificate job fails, and an operator call resumes the switch at that step", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    const { explanation, switch: shown } = await site.explain(one.name);
    expect(shown).toMatchObject({ phase: "Failed", usable: false });
    expect(explanation).toMatchObject({
      summary: expect.stringContaining("mTLS is not restored"),
      needsOperator: true,
      overdue: false,
      failure: {
        step: "ConfigureCertificate",
        jobId: expect.stringMatching(/^[0-9a-f-]{36}$/),
        backendMessage: expect.stringContaining("the switch said no"),
      },
      command: `signalbox switch resume ${one.id}`,
    });
    // A wake-up is not a request.
    await site.pause(one);
    await site.unpause(one);
    await eventually(
      () => site.rows("select state->>'state' as state, outcome from site.switches where id = $1", one.id),
      [{ state: "error", outcome: { outcome: "donothing" } }],
    );

    const [resumed] = await site.resumeAll({ switches: [one.name.toUpperCase()] });
    expect(resumed).toMatchObject({ switchId: one.id, plan: "go on with bring-up from ConfigureCertificate" });
    await site.succeeds(resumed.operation);
    expect(await site.show(one)).toMatchObject({ usable: true, explanation: { failure: undefined } });
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 2 });
  });

  test("X05: a resume that meets the same fault fails with its cause, and can be repeated", async () => {
    const one = await site.newSwitch((fresh) => site.failJob(fresh, JobKind.DISABLE_MTLS, 2));
    await until(one, saying("^Error: .*no certificate install was attempted"));
    expect(await site.fails((await site.resume(one)).operation)).toContain("the switch said no");
    await site.succeeds((await site.resume(one)).operation);
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 3, certificate: 1 });
  });

  test("X05: a job fails on some switches; a dry run shows what a resume by filter then does", async () => {
    const rack = await site.newRack(3);
    const [first, second, healthy] = rack.switches;
    await site.failJob(first, JobKind.DISABLE_MTLS);
    await site.failJob(second, JobKind.CERTIFICATE);
    await site.importRacks(rack);
    await until(first, { state: "Error", explanation: { failure: { step: "DisableMtls" } } });
    await until(second, { state: "Error", explanation: { failure: { step: "ConfigureCertificate" } } });
    await until(healthy, "Ready");

    const dry = await site.resumeAll({ rackId: rack.id }, true);
    expect(Object.fromEntries(dry.map(({ switchId, plan, operation }) => [switchId, [plan, operation]]))).toEqual({
      [first.id]: ["go on with bring-up from DisableMtls", undefined],
      [second.id]: ["go on with bring-up from ConfigureCertificate", undefined],
    });
    expect(await site.operationsOf(first.id)).toEqual([]);

    const real = await site.resumeAll({ rackId: rack.id });
    expect(real.map(({ plan }) => plan)).toEqual(dry.map(({ plan }) => plan));
    for (const { operation } of real) await site.succeeds(operation);
    expect((await site.resume(healthy)).refusal).toBe("the switch is not stuck: it is in Ready");
  });

  test("X07: a switch that failed during bring-up is given a power operation, and is not usable until resumed", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await site.succeeds((await site.ask(one, Action.RESTART)).operation);
    expect(await site.show(one)).toMatchObject({
      state: "Ready",
      phase: "Pending",
      usable: false,
      explanation: {
        summary: expect.stringMatching(/not usable.*Not done: ConfigureCertificate, RotateOsPassword/),
        needsOperator: true,
        failure: { step: "ConfigureCertificate" },
      },
    });

    const [resumed] = await site.resumeAll({ rackId: one.spec.rackId });
    await site.succeeds(resumed.operation);
    expect(await site.show(one)).toMatchObject({ phase: "Running", usable: true, slotNumber: one.spec.slot });
  });

  test("X01: the certificate step needs NVOS credentials that nobody has, and goes on once they are supplied", async () => {
    const one = await site.newSwitch(({ entry }) => {
      delete entry.nvos_username;
      delete entry.nvos_password;
    });
    await until(one, saying("^Error: NVOS takes no login that the vault has"));
    expect(await device(one)).toMatchObject({ nvosPassword: one.spec.nvosPassword, jobsSubmitted: { certificate: 0 } });

    Object.assign(one.entry, { nvos_username: "admin", nvos_password: one.spec.nvosPassword });
    await one.importAgain();
    await site.succeeds((await site.resume(one)).operation);
  });

  test("P07: a technician is working on a switch, which is sent nothing and then goes on at the same step", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.DISABLE_MTLS));
    const waiting = await until(one, DISABLE_WAIT);
    const paused = await site.pause(one);
    expect(paused.inFlight).toBe(`the disable-mtls job ${jobOf(waiting)}`);
    expect(paused.switch).toMatchObject({ pause: { by: "tester", reason: "recabling" } });

    await site.outlastSla(one);
    await site.cure(one);
    await eventually(async () => (await site.pause(one)).inFlight, "");
    expect(await site.show(one)).toMatchObject({
      stateVersion: waiting?.stateVersion,
      explanation: {
        summary: `${DISABLE_WAIT}, paused by tester: recabling`,
        since: paused.switch?.pause?.at,
        overdue: false,
        needsOperator: false,
        command: `signalbox switch unpause ${one.id}`,
      },
    });
    expect((await device(one)).jobsSubmitted?.certificate).toBe(0);

    await site.unpause(one);
    await until(one, { usable: true, pause: undefined });
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 1 });
  });
});

describe.concurrent("telling the truth", () => {
  test("a switch makes no progress: it says what it waits for, since when, and whether it is overdue", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.CERTIFICATE));
    const waiting = await until(one, saying("the certificate job .* has not ended"));
    const { entries } = await api.switches.getSwitchHistory({ switch: one.id });
    expect(waiting?.explanation).toMatchObject({ since: entries.at(-1)?.enteredAt, overdue: false, command: "" });

    await site.outlastSla(one);
    await until(one, {
      state: CERTIFICATE_WAIT,
      explanation: { overdue: true, advice: expect.stringContaining(`job ${jobOf(waiting)}`) },
    });
    await site.cure(one);
    await until(one, { usable: true, explanation: { summary: "Ready", overdue: false } });
  });

  test("S06: a switch whose NVOS port has no address names the port, and goes on when it has one", async () => {
    const one = await site.waitingSwitch();
    expect((await site.explain(one.id)).explanation).toMatchObject({
      summary: expect.stringContaining(one.spec.nvosMac.toUpperCase()),
      command: "signalbox import FILE",
    });
    one.entry.nvos_ip_address = one.spec.nvosIp;
    await one.importAgain();
    await until(one, { usable: true, nvosIp: one.spec.nvosIp });
  });

  test("S04: a switch that NICo's older CLI adds without an NVOS port says so, and goes on when it has one", async () => {
    const rack = await site.newRack(1);
    const [one] = rack.switches;
    const { serial: switchSerialNumber, bmcIp: bmcIpAddress, bmcUsername, bmcPassword } = one.spec;
    const declared = { bmcMacAddress: one.mac, switchSerialNumber, bmcIpAddress, bmcUsername, bmcPassword };
    await api.forge.addExpectedSwitch(ExpectedSwitch.create(declared));
    await until(one, { state: "Error", nvosMac: "", ...saying("declares no NVOS port") });

    await site.importRacks(rack);
    await site.resume(one);
    await until(one, { usable: true });
  });

  test("a switch has two NVOS ports: the primary is waited for and used, and the other is not", async () => {
    const spare = "02:00:00:0F:00:01";
    const one = await site.newSwitch(({ entry, spec }) => {
      delete entry.nvos_ip_address;
      entry.nvos_interfaces = [{ mac_address: spare }, { mac_address: spec.nvosMac, is_primary: true }];
    });
    const primary = one.spec.nvosMac.toUpperCase();
    await until(one, { nvosMac: primary, ...saying(`the primary NVOS port ${primary}`) });
    expect((await site.show({ id: spare }))?.id).toBe(one.id);

    await api.dhcp.reportLeases({ server: "test", leases: [{ mac: primary, address: one.spec.nvosIp, hostname: "" }] });
    await until(one, { usable: true, nvosMac: primary, nvosIp: one.spec.nvosIp });
  });

  test("an expected switch that has not appeared says why: connection, login and trust failures read differently", async () => {
    const cut = await site.newSwitch(({ mac }) =>
      sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: mac }),
    );
    const mistyped = await site.newSwitch(({ entry }) => Object.assign(entry, { bmc_password: "mistyped" }));
    const replaced = await site.newSwitch(({ mac }) =>
      site.rows("insert into gateway.bmcs (mac, pin) values ($1, 'AB:CD')", mac),
    );
    const explained = (name: string, summary: RegExp, rest: object) =>
      eventually(() => site.explain(name), {
        switch: undefined,
        explanation: { summary: expect.stringMatching(summary), since: expect.any(Date), ...rest },
      });

    await explained(cut.name, /has not appeared: .*did not answer/, { needsOperator: false, command: "" });
    await explained(mistyped.spec.serial, /has not appeared: .*login/, {
      needsOperator: true,
      command: "signalbox import FILE",
    });
    await explained(replaced.mac, /has not appeared: .*not trusted/, {
      needsOperator: true,
      command: `signalbox switch trust-bmc ${replaced.mac}`,
    });
    expect(await api.switches.trustBmc({ switch: replaced.name })).toEqual({
      bmcMac: replaced.mac,
      droppedPin: "AB:CD",
    });
    await site.cure(cut);
    for (const one of [cut, replaced]) await until(one, { usable: true });
  });

  test("a BMC rejects our password: its Ready switch asks for a person", async () => {
    const one = await site.readySwitch();
    await sim.changeSwitch({ bmcMac: one.mac, bmcPassword: "changed-at-the-rack" });
    await api.switches.trustBmc({ switch: one.id });
    await until(one, { explanation: { summary: expect.stringMatching(/^Ready, but .*login/), needsOperator: true } });
    const filter = { ...site.filter(one), needsAttention: true };
    expect((await api.switches.listSwitches({ filter, pageSize: 0, pageToken: "" })).switches).toHaveLength(1);
  });

  test("some BMCs accept connections and never answer, or give one stray 401: the others keep their pace", async () => {
    const rack = await site.newRack(4);
    const [stray, ...hung] = rack.switches;
    await sim.injectFault({ kind: FaultKind.BMC_STRAY_401, bmcMac: stray.mac });
    for (const { mac } of hung) await sim.injectFault({ kind: FaultKind.BMC_HANGS, bmcMac: mac });
    await site.importRacks(rack);
    await until(stray, { usable: true });
    for (const one of hung) {
      expect((await site.explain(one.mac)).switch).toBeUndefined();
      await site.cure(one);
    }
    for (const one of hung) await until(one, { usable: true });
  });

  test("S07 S15 P03: a switch in no rack skips what needs a backend, and says so", async () => {
    const one = await site.readySwitch(({ entry }) => delete entry.rack_id);
    const reason = "the switch is in no rack";
    expect((await site.show(one))?.skippedSteps).toEqual([
      { step: "DisableMtls", reason },
      { step: "ConfigureCertificate", reason },
    ]);
    const { entries } = await api.switches.getSwitchHistory({ switch: one.id });
    expect([...new Set(entries.map(({ phase }) => phase))]).toEqual(["Pending", "Running"]);
  });

  test("a switch that is given its rack after bring-up says that it lacks a certificate, until it has one", async () => {
    const one = await site.readySwitch(({ entry }) => delete entry.rack_id);
    one.entry.rack_id = "named-late";
    await one.importAgain();
    await until(one, { explanation: { command: `signalbox switch renew-certificate ${one.id}` } });
    await site.succeeds((await site.ask(one, Action.CERTIFICATE)).operation);
    await until(one, { explanation: { summary: "Ready", command: "" } });
  });
});

describe.concurrent("deletion", () => {
  const gone = (one: { id: string }) => eventually(() => site.show(one).catch((error) => error.code), status.NOT_FOUND);

  test.for([
    ["S30 S75: a Ready switch", () => site.readySwitch()],
    ["S37: a switch in Error", () => site.failedSwitch(JobKind.CERTIFICATE)],
    ["X10: a switch that waits in Initializing", () => site.waitingSwitch()],
  ] as const)("%s is deleted, and its history stays", async ([, make]) => {
    const one = await make();
    await api.forge.deleteSwitch({ id: { id: one.id } });
    await gone(one);
    expect((await site.history(one)).at(-1)).toBe("Deleting");
  });

  test("a switch is dead and never finished bring-up: a forced removal works without it, and ends its operations", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.CERTIFICATE));
    await until(one, CERTIFICATE_WAIT);
    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    const { operation } = await site.ask(one, Action.RESTART);

    await api.forge.deleteSwitch({ id: { id: one.id } });
    await api.refresh.refreshSwitches({ filter: site.filter(one) });
    await until(one, { explanation: { needsOperator: true } });
    expect(await site.show(one)).toMatchObject({
      markedForDeletion: true,
      explanation: { command: `signalbox switch delete ${one.id} --force` },
    });
    await api.forge.adminForceDeleteSwitch(AdminForceDeleteSwitchRequest.create({ switchId: { id: one.id } }));
    await gone(one);
    expect(await site.fails(operation)).toContain("the switch was removed");
    expect(await site.operationsOf(one.id)).toMatchObject([{ id: operation?.id, switchName: "" }]);
    await expect(site.pause(one)).rejects.toMatchObject(refusal(status.NOT_FOUND, "no switch has"));
  });
});

describe("faults of the whole site", () => {
  const restartRms = () => sim.injectFault({ kind: FaultKind.RMS_RESTART });

  test("X03 X05: RMS no longer knows a certificate job, which runs twice more and then waits for an operator", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.CERTIFICATE));
    for (const certificate of [1, 2, 3]) {
      await eventually(() => device(one), { jobsSubmitted: { certificate } });
      await restartRms();
    }
    const stuck = await until(one, { state: CERTIFICATE_WAIT, explanation: { needsOperator: true } });
    expect(stuck?.explanation).toMatchObject({
      summary: expect.stringContaining("is unknown"),
      failure: { step: "ConfigureCertificate", jobId: jobOf(stuck) },
    });

    await site.cure(one);
    const resumed = await site.resume(one);
    expect(resumed.plan).toBe("start ConfigureCertificate again");
    await site.succeeds(resumed.operation);
    expect((await device(one)).jobsSubmitted?.certificate).toBe(4);
  });

  test("S13 X05: RMS no longer knows a disable-mTLS job, which is an unknown outcome and is not repeated unasked", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.DISABLE_MTLS));
    await until(one, DISABLE_WAIT);
    await restartRms();
    await until(one, saying("^Error: the outcome of the disable-mTLS job .* is unknown"));
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 0 });
    await site.cure(one);
    await site.succeeds((await site.resume(one)).operation);
  });

  test("S10 S18: a lost reply stops disable-mTLS, while a certificate request is sent again", async () => {
    const loseReply = (jobKind: JobKind) =>
      site.newSwitch(({ mac }) => sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: mac, jobKind, times: 1 }));
    const stopped = await loseReply(JobKind.DISABLE_MTLS);
    await until(stopped, saying("^Error: the outcome of the request to disable mTLS is unknown"));
    expect((await device(stopped)).jobsSubmitted?.disableMtls).toBe(1);

    const repeated = await loseReply(JobKind.CERTIFICATE);
    await until(repeated, { usable: true });
    expect((await device(repeated)).jobsSubmitted?.certificate).toBe(2);
  });

  test("X14: RMS is down, so bring-up backs off and says why, while work that does not need it goes on", async () => {
    const one = await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
      const racked = await site.newSwitch();
      const waiting = await until(racked, saying("^Configuring/DisableMtls/Start: cannot connect to RMS"));
      expect(waiting?.explanation).toMatchObject({
        needsOperator: false,
        advice: expect.stringContaining("by itself"),
      });
      await site.readySwitch(({ entry }) => delete entry.rack_id);
      // The third pause is at least 1 s, and the first two at most that.
      const timer =
        "select from site.switches where id = $1 and retries >= 3 and call_key is null and due_at > now() + '500ms'";
      await eventually(() => site.rows(timer, racked.id), [{}]);
      return racked;
    });
    await until(one, { usable: true });
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 1 });
  });

  test("S27: the optional slot and tray lookup fails, and holds nothing up", async () => {
    const fault = { kind: FaultKind.REQUEST_LOST, rpc: "BatchGetNodeDeviceInfo" };
    const one = await site.during(fault, () => site.readySwitch());
    expect(await site.show(one)).toMatchObject({ slotNumber: undefined, trayIndex: undefined });
  });

  test("X02: an RMS in insecure mode installs no certificate, and neither bring-up nor a renewal claims one", async ({
    onTestFinished,
  }) => {
    await sim.configure({ secureMode: false });
    onTestFinished(async () => void (await sim.configure({ secureMode: true })));
    const reason = "RMS is set to insecure_switch, so it removed mTLS and installed nothing";
    const one = await site.readySwitch();
    expect((await site.show(one))?.skippedSteps).toEqual([{ step: "ConfigureCertificate", reason }]);
    expect(await site.succeeds((await site.ask(one, Action.CERTIFICATE)).operation)).toBe(reason);
    expect((await site.show(one))?.skippedSteps).toEqual([{ step: "ConfigureCertificate", reason }]);
  });

  test("X01: a vault that does not answer is a retry, not an Error", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await site.stopService("credential-vault");
    const { operation } = await site.resume(one);
    try {
      await until(one, saying("^Configuring/ConfigureCertificate/Start: credential-vault is not running"));
    } finally {
      await site.startService("credential-vault");
    }
    await site.succeeds(operation);
  });

  test("X04: with more attempts allowed, each step's job runs that often before Error", async () => {
    await site.reconfigure("switch-controller", { signalbox: { switch: { attempts: 2 } } });
    const healed = await site.readySwitch(async (fresh) => {
      await site.failJob(fresh, JobKind.DISABLE_MTLS);
      await site.failJob(fresh, JobKind.CERTIFICATE);
    });
    expect((await device(healed)).jobsSubmitted).toMatchObject({ disableMtls: 2, certificate: 2 });

    const broken = await site.newSwitch((fresh) => site.failJob(fresh, JobKind.CERTIFICATE, 3));
    await until(broken, "Error");
    expect((await device(broken)).jobsSubmitted?.certificate).toBe(2);
    await site.succeeds((await site.resume(broken)).operation);
  });
});
