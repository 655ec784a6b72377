import { status } from "@grpc/grpc-js";
import { vaultClient } from "@signalbox/bus";
import { bmcLoginPath, nvosLoginPath } from "@signalbox/model";
import { MaintenanceAction, OperationState, Resolution, SwitchFilter } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { runCli } from "@signalbox/testing/site";
import { describe, expect, test } from "vitest";
import { hasHashiCorp, startHashiCorp } from "../../apps/credential-vault/src/vault.fixture.ts";
import { eventually, startSite } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite({ dhcp: true });
const { api, sim, readySwitch, until, device } = site;
const { HAPPENED, AGAIN, WAIVE } = Resolution;

const at = (step) => `Decommissioning/${step}`;
const DONE = at("Decommissioned");
const ONCE = { nvosResets: 1, restarts: 1, bmcResets: 1 };
const saying = (text) => expect.stringContaining(text);
const precondition = (text) => refusal(status.FAILED_PRECONDITION, text);

const decommission = async (one, dryRun = false, on = site) =>
  (await on.api.switches.decommissionSwitches({ filter: on.filter(one), dryRun })).results[0];
const resolve = ({ id }, resolution, early = false) => api.switches.resolveSwitch({ switch: id, resolution, early });
const fault = ({ mac }, kind, details = {}) => sim.injectFault({ kind, bmcMac: mac, ...details });
const loginsOf = ({ mac }, on = site) =>
  Promise.all([bmcLoginPath(mac), nvosLoginPath(mac)].map(vaultClient(on.servers.bus).read));
const pinOf = async ({ mac }) => (await site.rows("select pin from gateway.bmcs where mac = $1", mac))[0].pin;

describe.concurrent("admission", () => {
  test("S31 S73 S74: a switch is wiped once, loses its managed logins, and its neighbour is untouched", async () => {
    const [one, neighbour] = (await site.readyRack(2)).switches;
    expect(await decommission(one, true)).toMatchObject({ plan: saying("factory defaults"), operation: undefined });
    expect(await site.operationsOf(one.id)).toEqual([]);

    expect(await site.succeeds((await decommission(one)).operation)).toContain("credentials are gone");
    expect(await site.show(one)).toMatchObject({ state: DONE, usable: false, explanation: { overdue: false } });
    expect(await device(one)).toMatchObject({ ...ONCE, lastResetType: "ForceRestart", failedLogins: 0 });
    expect(await loginsOf(one)).toEqual([undefined, undefined]);
    expect(await device(neighbour)).toMatchObject({ nvosResets: 0, restarts: 0, bmcResets: 0 });
    expect(await loginsOf(neighbour)).toMatchObject([{ username: "root" }, { username: "admin" }]);

    expect((await decommission(one)).refusal).toContain("not Ready");
    for (const direct of [false, true])
      expect((await site.ask(one, MaintenanceAction.POWER_ON, { direct })).refusal).toContain("Decommissioning");
  });

  test("DecommissionSwitch takes only a switch that exists and is Ready", async () => {
    const ask = (id) => api.forge.decommissionSwitch({ switchId: { id } });
    const [failed, busy] = await Promise.all([site.failedSwitch(JobKind.CERTIFICATE), readySwitch()]);
    const [unknown] = (await site.newRack(1)).switches;
    await expect(ask("nonsense")).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
    await expect(ask(unknown.id)).rejects.toMatchObject({ code: status.NOT_FOUND });
    await expect(ask(failed.id)).rejects.toMatchObject(precondition("in Error, not Ready"));

    await site.holdJobs(busy, JobKind.FACTORY_RESET);
    await ask(busy.id);
    await until(busy, at("WaitingForNvosFactoryReset"));
    await expect(ask(busy.id)).rejects.toMatchObject(precondition("not Ready"));
    const { joined, operation } = await decommission(busy);
    expect(joined).toBe(true);
    await expect(site.cancel(operation)).rejects.toMatchObject(precondition("too late"));
    await expect(resolve(busy, HAPPENED)).rejects.toMatchObject(precondition("nothing to resolve"));
    expect((await site.resume(busy)).refusal).toContain("resolved, not resumed");
  });

  test("a filter that would match the whole site is refused", async () => {
    const request = { filter: SwitchFilter.create(), dryRun: true };
    await expect(api.switches.decommissionSwitches(request)).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  });

  test("X09 P07: it and maintenance exclude each other, and on a paused switch it can still be cancelled", async () => {
    const one = await readySwitch();
    await site.pause(one);
    const power = await site.ask(one, MaintenanceAction.POWER_ON);
    expect((await decommission(one)).refusal).toContain("has an operation open");
    await site.cancel(power.operation);

    const { operation } = await decommission(one);
    expect((await site.ask(one, MaintenanceAction.POWER_ON)).refusal).toContain("about to be decommissioned");
    expect(await site.cancel(operation)).toMatchObject({ state: OperationState.CANCELLED });
    await site.unpause(one);
    await site.succeeds((await site.ask(one, MaintenanceAction.POWER_ON)).operation);
    expect((await site.history(one)).join()).not.toContain("Decommissioning");
  });
});

describe.concurrent("Resolve", () => {
  const jobKind = JobKind.FACTORY_RESET;
  const [restart, bmcReset] = ["ComputerSystem.Reset", "Manager.ResetToDefaults"];

  test.for([
    ["S62", "WaitingForNvosFactoryReset", AGAIN, FaultKind.JOB_FAILS, { jobKind, message: "no" }],
    ["S60 S64", "NvosFactoryResetOutcomeUnknown", HAPPENED, FaultKind.REPLY_LOST, { jobKind }],
    ["S60 S64", "NvosFactoryResetOutcomeUnknown", AGAIN, FaultKind.REQUEST_LOST, { jobKind }],
    ["S66", "RebootingSwitch", HAPPENED, FaultKind.BMC_REPLY_CUT, { rpc: restart }],
    ["S66", "RebootingSwitch", AGAIN, FaultKind.BMC_DROPS_CONNECTION, { rpc: restart }],
    ["S70", "FactoryResetBmc", HAPPENED, FaultKind.BMC_REPLY_CUT, { rpc: bmcReset }],
    ["S70", "FactoryResetBmc", AGAIN, FaultKind.BMC_TASK, { rpc: bmcReset, message: "no" }],
  ])("X06 %s: %s waits for %s after %s", async ([, step, resolution, kind, details]) => {
    const one = await readySwitch();
    await fault(one, kind, { ...details, times: 1 });
    const { operation } = await decommission(one);
    await until(one, { state: at(step), explanation: { needsOperator: true, command: saying("switch resolve") } });
    expect(await site.operation(operation)).toMatchObject({ state: OperationState.RUNNING, needsOperator: true });
    await expect(resolve(one, WAIVE, true)).rejects.toMatchObject(precondition('only be "happened" or "again"'));

    expect((await resolve(one, resolution)).operation.id).toBe(operation.id);
    await site.succeeds(operation);
    expect(await device(one)).toMatchObject(ONCE);
    expect(await site.rows("select holder_id from site.claims where bmc_mac = $1", one.mac)).toEqual([
      { holder_id: null },
    ]);
  });

  test("X06: a second answer does not replace the first, and an empty one is refused", async () => {
    const one = await readySwitch();
    await site.failJob(one, jobKind);
    const { operation } = await decommission(one);
    await until(one, { explanation: { needsOperator: true, failure: { backendMessage: saying("said no") } } });
    await expect(resolve(one, Resolution.UNSPECIFIED)).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
    await site.pause(one);
    await resolve(one, HAPPENED);
    await expect(resolve(one, AGAIN)).rejects.toMatchObject(precondition("tester has already resolved"));
    await site.unpause(one);
    await site.succeeds(operation);
    expect((await device(one)).jobsSubmitted.factoryReset).toBe(1);
  });

  test("X06 S67 S71: with a dead BMC its steps are done by hand, and acknowledgements are waived", async () => {
    const one = await readySwitch();
    expect(await pinOf(one)).not.toBeNull();
    await site.holdJobs(one, jobKind);
    const { operation } = await decommission(one);
    await until(one, at("WaitingForNvosFactoryReset"));
    await fault(one, FaultKind.BMC_DROPS_CONNECTION);
    await sim.clearFaults({ bmcMac: one.mac, kind: FaultKind.JOB_STUCK });

    await until(one, { state: at("RebootingSwitch"), explanation: { advice: saying("tried again") } });
    await expect(resolve(one, AGAIN)).rejects.toMatchObject(precondition('only be "happened"'));
    await site.outlastSla(one);
    await until(one, { explanation: { advice: saying("by hand"), command: saying("--happened") } });
    await resolve(one, HAPPENED);

    await until(one, at("WaitingForNvosDhcpAcknowledgement"));
    await expect(resolve(one, HAPPENED)).rejects.toMatchObject(precondition('only be "waive"'));
    await expect(resolve(one, WAIVE)).rejects.toMatchObject(precondition("not overdue until"));
    await site.outlastSla(one);
    await until(one, { explanation: { overdue: true, command: saying("--waive") } });
    await resolve(one, WAIVE);

    await until(one, { state: at("FactoryResetBmc"), explanation: { advice: saying("tried again") } });
    await resolve(one, HAPPENED);
    await until(one, at("WaitingForBmcDhcpAcknowledgement"));
    await resolve(one, WAIVE, true);
    await site.succeeds(operation);
    expect(await device(one)).toMatchObject({ restarts: 0, bmcResets: 0 });
    expect(await pinOf(one)).toBeNull();
  });
});

describe.concurrent("the CLI", () => {
  const cli = (words) => runCli([...words.split(" "), "--api", site.address]);

  test("decommission asks first, shows progress, and hands a doubt over to resolve", async () => {
    const one = await readySwitch();
    await fault(one, FaultKind.BMC_REPLY_CUT, { rpc: "Manager.ResetToDefaults" });
    await site.holdJobs(one, JobKind.FACTORY_RESET);
    const command = `switch decommission ${one.name}`;
    expect(await cli(command)).toMatchObject({ status: 1, stderr: expect.stringMatching(/beyond recovery.*--yes/) });
    expect(await site.operationsOf(one.id)).toEqual([]);

    expect(await cli(`${command} --yes`)).toMatchObject({ status: 0, stdout: saying("accepted") });
    await until(one, { explanation: { summary: saying("has not ended") } });
    const progress = saying(`${one.name}: decommission running: ${at("WaitingForNvosFactoryReset")}`);
    expect(await cli(`${command} --yes --wait --timeout 1s`)).toMatchObject({ status: 2, stderr: progress });
    await sim.clearFaults({ bmcMac: one.mac, kind: FaultKind.JOB_STUCK });
    const { status, stdout } = await cli(`${command} --yes --wait`);
    expect([status, stdout]).toEqual([1, saying("needs-operator")]);

    const advised = /To go on: signalbox (.*)/.exec(stdout)[1];
    expect(await cli(`${advised} --again --yes`)).toMatchObject({ status: 1, stderr: saying("give one of") });
    expect(await cli(advised)).toMatchObject({ status: 1, stderr: saying("add --yes") });
    expect(await cli(`${advised} --yes --wait`)).toMatchObject({ status: 0, stdout: saying("decommission succeeded") });
    expect(await device(one)).toMatchObject(ONCE);
  });

  test("X10: delete says that a Decommissioned switch will not come back, or removes its expected record", async () => {
    const [kept, dropped] = (await site.readyRack(2)).switches;
    expect(await cli(`switch decommission ${kept.name} ${dropped.name} --yes --wait`)).toMatchObject({ status: 0 });
    const { stderr } = await cli(`switch delete ${kept.name} --yes`);
    expect(stderr).toMatch(/will not bring back.*\n.*suppression lift/);
    expect(stderr).not.toContain("will bring");
    await eventually(() => site.explain(kept.name), { explanation: { summary: saying("the BMC is suppressed") } });
    expect(await cli(`switch delete ${dropped.name} --expected --yes`)).toMatchObject({ status: 0 });
    await expect(site.explain(dropped.name)).rejects.toMatchObject({ code: status.NOT_FOUND });
  });

  test("a switch is dead and has to go: a forced removal ends its decommissioning, and says what it left", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.FACTORY_RESET);
    const { operation } = await decommission(one);
    await until(one, at("WaitingForNvosFactoryReset"));
    expect((await cli(`switch delete ${one.name} --force --yes`)).stderr).toContain("nothing was wiped");
    expect(await site.fails(operation)).toContain("removed");
    expect(await loginsOf(one)).not.toContain(undefined);
  });
});

describe("faults of the whole site", () => {
  test("S62: RMS no longer knows a factory-reset job, which is never submitted again unasked", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.FACTORY_RESET);
    const { operation } = await decommission(one);
    await until(one, at("WaitingForNvosFactoryReset"));
    await sim.injectFault({ kind: FaultKind.RMS_RESTART });
    await until(one, { explanation: { needsOperator: true, summary: saying("is unknown") } });
    await resolve(one, HAPPENED);
    await site.succeeds(operation);
    expect((await device(one)).jobsSubmitted.factoryReset).toBe(1);
  });

  test("S58 X06: nothing is wiped while the explorer is down, until its acknowledgement is waived", async () => {
    const one = await readySwitch();
    await site.stopService("site-explorer");
    const { operation } = await decommission(one);
    await until(one, { explanation: { summary: saying("the site explorer has not yet acknowledged") } });
    expect((await device(one)).jobsSubmitted.factoryReset).toBe(0);
    await resolve(one, WAIVE, true);
    await site.succeeds(operation);
    await site.startService("site-explorer");
  });
});

describe.concurrent("other sites", () => {
  async function siteWith(options) {
    const other = await startSite(options);
    return { ...other, [Symbol.asyncDispose]: other.stop };
  }

  test("a backend that cannot reset NVOS refuses", async () => {
    await using mock = await siteWith({ backend: "mock" });
    const [one] = (await mock.readyRack(1)).switches;
    const refused = precondition("the mock backend cannot reset NVOS");
    await expect(decommission(one, false, mock)).rejects.toMatchObject(refused);
    await expect(mock.api.forge.decommissionSwitch({ switchId: { id: one.id } })).rejects.toMatchObject(refused);
  });

  test.skipIf(!hasHashiCorp)(
    "S68 S72 S73: with fixed addresses it needs no DHCP, and HashiCorp Vault keeps no version",
    async () => {
      await using cleanUp = new AsyncDisposableStack();
      const vault = cleanUp.adopt(await startHashiCorp(site.servers.dir), ({ stop }) => stop());
      const other = cleanUp.use(await siteWith({ settings: { signalbox: { vault: vault.settings() } } }));
      const [one] = (await other.readyRack(1)).switches;
      const paths = [bmcLoginPath(one.mac), nvosLoginPath(one.mac)];
      const stored = () =>
        Promise.all(paths.map(async (path) => (await vault.api("GET", `secret/metadata/${path}`)).status));
      expect(await stored()).toEqual([200, 200]);
      await decommission(one, false, other);
      await other.until(one, DONE);
      expect(await stored()).toEqual([404, 404]);
    },
  );
});
