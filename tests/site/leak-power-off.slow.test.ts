import { OWN_SOURCES } from "@signalbox/model";
import { ListAuditEntriesRequest, MaintenanceAction, OperationState } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import { editHealth, inTransaction } from "@signalbox/store";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { watchedSite } from "./nvos-health.fixture.ts";

const site = await watchedSite({ on_leak: "power-off" });
const { sim, rows, device, reported, change } = site;
const SOURCE = OWN_SOURCES.leakPowerOff;
const POLICY = "policy:on_leak";
const DONE = { successes: [{ id: "LeakPowerOff" }], alerts: [] };
const has = (text: string) => expect.stringContaining(text);

const operations = async ({ id }: TestSwitch) =>
  (await site.operationsOf(id)).filter((one) => one.requester === POLICY);
const audited = ({ id }: TestSwitch) =>
  rows(
    "select result, response from audit.entries where requester = $1 and request->>'switch' = $2 order by id",
    POLICY,
    id,
  );
const powerOn = async (one: TestSwitch) => site.succeeds((await site.ask(one, MaintenanceAction.POWER_ON)).operation);

async function staysAt(one: TestSwitch, wanted: object) {
  await site.leakPasses(one);
  expect(await device(one)).toMatchObject(wanted);
}

describe.concurrent("X39 a tray that leaks", () => {
  test("gets one power-off for each leak, and none when an operator switches it on again", async () => {
    const { switches } = await site.readyRack(2);
    const [one, neighbour] = switches;
    await change(one, { wet: true });
    await reported(one, SOURCE, DONE);
    expect(await device(one)).toMatchObject({ powerOn: false, powerOffs: 1, lastResetType: "ForceOff" });
    const [operation] = await operations(one);
    expect(operation).toMatchObject({ kind: "power-off", state: OperationState.SUCCEEDED });
    expect(await audited(one)).toEqual([{ result: "OK", response: { operation_id: operation.id } }]);
    const { entries } = await site.api.audit.listAuditEntries(
      ListAuditEntriesRequest.create({ switch: one.name, requester: POLICY }),
    );
    expect(entries).toMatchObject([{ method: "policy/PowerOffLeakingTray", operations: [{ id: operation.id }] }]);

    await powerOn(one);
    await staysAt(one, { powerOn: true, powerOffs: 1 });
    await change(one, { wet: false });
    await reported(one, SOURCE, null);
    await change(one, { wet: true });
    await eventually(() => device(one), { powerOn: false, powerOffs: 2 });
    expect((await device(neighbour)).powerOffs).toBe(0);
  });

  test("is switched off on another program's word, although it is paused", async () => {
    const one = await site.readySwitch();
    await site.pause(one);
    const at = new Date().toISOString();
    const alerts = [{ id: "Puddle", message: "wet", classifications: ["Leak"], in_alert_since: at }];
    const merges = { other: { source: "other", observed_at: at, successes: [], alerts } };
    await inTransaction(site.servers.db, (tx) => editHealth(tx, "switch", [one.id], (all) => ({ ...all, merges })));
    await eventually(() => device(one), { powerOn: false, powerOffs: 1 });
  });

  test("is left on while it is in doubt, says why once, and is switched off when the doubt ends", async () => {
    const one = await site.readySwitch();
    await reported(one, OWN_SOURCES.nvueLeaks, { alerts: [] });
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: "SOMEBODY-ELSE" });
    await site.refresh(one);
    await site.until(one, { attention: "doubt" });
    await change(one, { wet: true });
    await reported(one, SOURCE, { alerts: [{ message: has("has not been powered off: the identity of the switch") }] });
    await site.leakPasses(one, 1);
    expect((await device(one)).powerOffs).toBe(0);
    expect(await operations(one)).toMatchObject([{ state: OperationState.FAILED, code: "inDoubt" }]);
    expect(await audited(one)).toMatchObject([{ result: "FAILED_PRECONDITION" }]);

    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: one.spec.serial });
    await reported(one, SOURCE, DONE);
    expect(await device(one)).toMatchObject({ powerOn: false, powerOffs: 1 });
  });
});

describe("X39 a leak's power-off", () => {
  // These faults strike a whole batch, so other leaks must not share it.
  test.for([
    ["request", FaultKind.REQUEST_LOST, ["UNKNOWN", "OK"]],
    ["reply", FaultKind.REPLY_LOST, ["UNKNOWN"]],
  ])("reaches the tray once when its %s is lost", async ([, kind, results]) => {
    const one = await site.readySwitch();
    await sim.injectFault({ kind, bmcMac: one.mac, times: 1 });
    await change(one, { wet: true });
    await reported(one, SOURCE, DONE);
    expect(await device(one)).toMatchObject({ powerOn: false, powerOffs: 1 });
    expect((await audited(one)).map(({ result }) => result)).toEqual(results);
  });

  test("that is lost is sent again, although the tray was switched on earlier in the leak", async () => {
    const one = await site.readySwitch();
    await reported(one, OWN_SOURCES.nvueLeaks, { alerts: [] });
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: "SOMEBODY-ELSE" });
    await site.refresh(one);
    await site.until(one, { attention: "doubt" });
    await change(one, { wet: true });
    await reported(one, SOURCE, { alerts: [{ message: has("in doubt") }] });
    await powerOn(one);
    await sim.injectFault({ kind: FaultKind.REQUEST_LOST, bmcMac: one.mac, times: 1 });
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: one.spec.serial });
    await reported(one, SOURCE, DONE);
    expect(await device(one)).toMatchObject({ powerOn: false, powerOffs: 1 });
    expect((await audited(one)).map(({ result }) => result).slice(-2)).toEqual(["UNKNOWN", "OK"]);
  });

  test("is sent when RMS is back", async () => {
    const one = await site.readySwitch();
    await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
      await change(one, { wet: true });
      await reported(one, SOURCE, { alerts: [{ message: has("RMS") }] });
    });
    await reported(one, SOURCE, DONE);
    expect((await device(one)).powerOffs).toBe(1);
  });

  test("is sent once by two replicas, and not again after a restart", async () => {
    const { switches } = await site.readyRack(3);
    const replica = await site.startReplica("component-manager");
    onTestFinished(() => replica.stop());
    await Promise.all(switches.map((one) => change(one, { wet: true })));
    for (const one of switches) await reported(one, SOURCE, DONE);
    await powerOn(switches[0]);
    await site.restartService("component-manager");
    await staysAt(switches[0], { powerOn: true });
    expect((await Promise.all(switches.map(device))).map(({ powerOffs }) => powerOffs)).toEqual([1, 1, 1]);
    await eventually(() => site.api.switches.getSiteStatus({}), {});
  });

  test("waits while listen_only is true, since such a site sends nothing unasked", async () => {
    const one = await site.readySwitch();
    await site.restartService("component-manager", { listen_only: true });
    await change(one, { wet: true });
    await eventually(() => site.isLeaking(one), true);
    // The responder sweeps as often as the explorer, which this site still runs.
    await site.bmcPasses(one, 3);
    expect((await device(one)).powerOffs).toBe(0);
    await site.restartService("component-manager");
    await reported(one, SOURCE, DONE);
    expect((await device(one)).powerOffs).toBe(1);
  });

  test("whose sender died is sent again only if the tray is still on", async () => {
    const { switches } = await site.readyRack(2);
    await site.stopService("component-manager");
    for (const one of switches) await change(one, { wet: true });
    for (const one of switches) await eventually(() => site.isLeaking(one), true);
    await rows(
      `insert into site.leak_power_offs (id, leak_since, state, tried_at, due_at)
        select id, leak_since, 'sending', now() - interval '1h', now() from site.switch_health where id = any($1)`,
      switches.map(({ id }) => id),
    );
    await sim.changeSwitch({ bmcMac: switches[1].mac, powerOn: false });
    await site.startService("component-manager", { listen: site.address });
    for (const one of switches) await reported(one, SOURCE, DONE);
    expect(await Promise.all(switches.map(device))).toMatchObject([{ powerOffs: 1 }, { powerOffs: 0 }]);
    await eventually(() => operations(switches[1]), [{ code: "outcomeUnknown" }]);
  });
});
