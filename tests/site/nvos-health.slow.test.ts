import { OWN_SOURCES } from "@signalbox/model";
import { ListSwitchHealthRequest, MaintenanceAction } from "@signalbox/proto/api";
import { DetectorMode, FaultKind, JobKind, Observer } from "@signalbox/simulator";
import { gaugeReaders } from "@signalbox/telemetry";
import { describe, expect, test } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { watchedSite } from "./nvos-health.fixture.ts";

const site = await watchedSite({}, true);
const { sim, rows, device, report, reported, change } = site;
const { reachability, nvueLeaks, bmcLeaks, trayLeak } = OWN_SOURCES;
const has = (text: string) => expect.stringContaining(text);
const stopNvos = ({ mac }: TestSwitch) => sim.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: mac });
const UNREACHABLE = { alerts: [{ id: "SwitchUnreachable" }] };
const REACHABLE = { successes: [{ id: "SwitchUnreachable" }], alerts: [] };
const ALL_DRY = { successes: { length: 6 }, alerts: [] };

async function probedSwitch() {
  const one = await site.readySwitch();
  await reported(one, reachability, REACHABLE);
  return one;
}

/** Its BMC has no leak detectors. */
async function nvueWatchedSwitch() {
  const one = await site.readySwitch((fresh) => change(fresh, { hasDetectors: false, seenBy: Observer.BMC }));
  await reported(one, nvueLeaks, ALL_DRY);
  return one;
}

describe.concurrent("H26 the TCP probes", () => {
  test("find a dead NVOS behind a living BMC, send it nothing, and see it recover", async () => {
    const one = await probedSwitch();
    expect((await device(one)).portProbes).toBeGreaterThan(0);
    await stopNvos(one);
    const target = `${one.spec.nvosIp}:443`;
    await reported(one, reachability, { alerts: [{ id: "SwitchUnreachable", target, classifications: ["Hardware"] }] });
    await site.cure(one);
    await reported(one, reachability, REACHABLE);
  });

  test("renew their report's time, and leave no mark of two lost connections", async () => {
    const one = await probedSwitch();
    const seldom = "select from site.identities where bmc_mac = $1 and due_at > now() + interval '50m'";
    await eventually(() => rows(seldom, one.mac), { length: 1 });
    const { observed_at } = await report(one, reachability);
    await sim.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: one.mac, times: 2 });
    await site.portPasses(one, 4);
    expect((await sim.listFaults()).find(({ fault }) => fault.bmcMac === one.spec.bmcMac).hits).toBe(2);
    expect((await report(one, reachability)).observed_at > observed_at).toBe(true);
    const marks = "select from site.health_history where object_id = $1 and health->'alerts' <> '[]'";
    expect(await rows(marks, one.id)).toEqual([]);
  });

  test("reach NMX-T on a primary alone", async () => {
    const rack = await site.readyRack(2, "PAIR");
    const primary = () => rows("select id from site.switches where rack_id = $1 and is_primary", rack.id);
    await eventually(primary, { length: 1 });
    const [{ id }] = await primary();
    const one = rack.switches.find((each) => each.id === id);
    await reported(one, reachability, { successes: [{}, { id: "NmxtUnreachable", target: has(":9352") }] });
    await sim.injectFault({ kind: FaultKind.NMXT_DOWN, bmcMac: one.mac });
    await reported(one, reachability, { ...REACHABLE, alerts: [{ id: "NmxtUnreachable" }] });
    for (const other of rack.switches) if (other !== one) await reported(other, reachability, REACHABLE);
  });

  test("wait for NVOS to boot after our own restart, but not for ever", async () => {
    const one = await probedSwitch();
    await site.succeeds((await site.ask(one, MaintenanceAction.POWER_OFF)).operation);
    await reported(one, reachability, null);
    await stopNvos(one);
    await site.succeeds((await site.ask(one, MaintenanceAction.POWER_ON)).operation);
    await site.until(one, { powerState: "on" });
    await site.portPasses(one, 4);
    expect(await report(one, reachability)).toBeNull();
    await rows("update site.recent_calls set power_at = power_at - interval '10m' where bmc_mac = $1", one.mac);
    await rows("update site.port_probes set down_at = down_at - interval '10m' where id = $1", one.id);
    await rows("update site.port_probes set ports = '{}' where id = $1", one.id);
    await reported(one, reachability, UNREACHABLE);
  });

  test("raise nothing while a job of ours is at work on the switch", async () => {
    const one = await probedSwitch();
    await site.holdJobs(one, JobKind.CERTIFICATE);
    await site.ask(one, MaintenanceAction.CERTIFICATE);
    await site.until(one, { state: has("Maintenance") });
    await stopNvos(one);
    await site.portPasses(one, 4);
    expect((await report(one, reachability)).alerts).toEqual([]);
  });

  test.for([
    ["paused", (one: TestSwitch) => site.pause(one)],
    ["switched off", (one: TestSwitch) => site.ask(one, MaintenanceAction.POWER_OFF, { direct: true })],
  ])("withdraw their alert from a switch that is %s", async ([, act]) => {
    const one = await probedSwitch();
    await stopNvos(one);
    await reported(one, reachability, UNREACHABLE);
    await act(one);
    await reported(one, reachability, null);
  });
});

describe.concurrent("H20 NVUE's leak sensors", () => {
  test("are watched on a tray whose BMC has none, and X39 one that fails clears no leak", async () => {
    const one = await nvueWatchedSwitch();
    await change(one, { wet: true, detector: "LEAKAGE-4" });
    const wet = { id: "NvueLeakage", target: "LEAKAGE-4", classifications: ["Hardware", "Leak"] };
    await reported(one, nvueLeaks, { alerts: [wet] });
    expect(await report(one, trayLeak)).toMatchObject({ alerts: [{ message: has("LEAKAGE-4") }] });
    await change(one, { wet: false, mode: DetectorMode.UNREADABLE });
    await reported(one, nvueLeaks, { successes: [], alerts: expect.arrayContaining([expect.objectContaining(wet)]) });
    await change(one, { mode: DetectorMode.WORKING });
    await eventually(() => site.isLeaking(one), false);
    expect((await device(one)).powerOffs).toBe(0);
  });

  test("are left alone while the BMC watches, and read once it falls silent", async () => {
    const one = await probedSwitch();
    await reported(one, bmcLeaks, ALL_DRY);
    await reported(one, nvueLeaks, ALL_DRY);
    const seldom = "select from site.identities where bmc_mac = $1 and due_at > now() + interval '50m'";
    await eventually(() => rows(seldom, one.mac), { length: 1 });
    const { nvueConnections } = await device(one);
    await change(one, { wet: true, seenBy: Observer.NVUE });
    await site.portPasses(one);
    expect(await device(one)).toMatchObject({ nvueConnections });
    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    await eventually(() => site.isLeaking(one), true);
  });

  test("of another tray are never stored", async () => {
    const one = await nvueWatchedSwitch();
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: "SOMEBODY-ELSE" });
    await site.until(one, { attention: "doubt" });
    await change(one, { wet: true });
    await site.nvuePasses(one);
    expect(await report(one, nvueLeaks)).toMatchObject(ALL_DRY);
  });

  test("are not asked again with a login that was refused, and say so when that lasts", async () => {
    const one = await nvueWatchedSwitch();
    // The first reading of its versions would be one more login.
    await eventually(
      () => rows("select from site.switch_versions where id = $1 and asked_at is not null", one.id),
      [{}],
    );
    await sim.changeSwitch({ bmcMac: one.mac, nvosPassword: "changed-by-hand" });
    await eventually(() => rows("select from site.identities where bmc_mac = $1 and is_login_refused", one.mac), [{}]);
    await site.portPasses(one);
    expect((await report(one, nvueLeaks)).alerts).toEqual([]);
    await site.refresh(one);
    await reported(one, nvueLeaks, {
      alerts: [{ message: has("401"), classifications: ["Hardware", "SensorFailure"] }],
    });
    expect((await device(one)).failedLogins).toBe(1);
  });

  test("keep a leak that only they saw while the tray is off, and lose their other alerts", async () => {
    const one = await nvueWatchedSwitch();
    await change(one, { wet: true });
    await change(one, { mode: DetectorMode.DISABLED, detector: "LEAKAGE-2" });
    await reported(one, nvueLeaks, { alerts: { length: 2 } });
    await site.ask(one, MaintenanceAction.POWER_OFF, { direct: true });
    await reported(one, nvueLeaks, { alerts: [{ target: "LEAKAGE-1" }] });
    await change(one, { wet: false, mode: DetectorMode.WORKING });
    await site.ask(one, MaintenanceAction.POWER_ON);
    await eventually(() => site.isLeaking(one), false);
  });

  test("leave a leak to the BMC while the tray is off, if it sees it too", async () => {
    const one = await probedSwitch();
    await change(one, { wet: true });
    await reported(one, nvueLeaks, { alerts: { length: 1 } });
    await reported(one, bmcLeaks, { alerts: { length: 1 } });
    await site.ask(one, MaintenanceAction.POWER_OFF, { direct: true });
    await reported(one, nvueLeaks, null);
    expect(await site.isLeaking(one)).toBe(true);
    await change(one, { wet: false });
    await eventually(() => site.isLeaking(one), false);
  });
});

test("H25 ports that are down are counted, on request at once, and raise no alert", async () => {
  const one = await probedSwitch();
  const status = async () => (await rows("select * from site.nvos_statuses where id = $1", one.id))[0];
  await eventually(status, {
    counts: { port: { up: 144 }, system: { ok: 1 }, fan: { ok: 6 }, temperature: { ok: 8 } },
  });
  await change(one, { portsDown: 2 });
  await site.refresh(one);
  await eventually(status, { counts: { port: { up: 142, down: 2 } }, details: { unwell: { port: ["acp1", "acp2"] } } });
  const listed = async () =>
    (await site.api.health.listSwitchHealth(ListSwitchHealthRequest.create({ filter: site.filter(one) }))).switches[0];
  expect((await listed()).nvos.parts).toContainEqual({
    kind: "port",
    counts: { up: 142, down: 2 },
    unwell: ["acp1", "acp2"],
  });
  // While the BMC watches for leaks, NVUE's report is an hour old at times, and that is as it should be.
  const longAgo = JSON.stringify({ [nvueLeaks]: new Date(Date.now() - 3_000_000) });
  await rows("update site.switch_health set confirmed = confirmed || $2 where id = $1", one.id, longAgo);
  await eventually(listed, { summary: { status: "healthy", staleSources: [] }, alerts: [] });
  expect((await listed()).sources.filter(({ ageSeconds }) => ageSeconds > 600)).toMatchObject([{ stale: false }]);

  const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
  const { samples } = gauges.find(({ name }) => name === "signalbox_nvos_parts");
  expect(samples).toContainEqual([2, { part: "port", state: "down" }]);
  expect(gauges.filter(({ name }) => name.startsWith("signalbox_switch_nvos"))).toEqual([]);

  await site.reconfigure("component-manager", { signalbox: { metrics: { per_object: true } } });
  const own = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
  expect(own.find(({ name }) => name === "signalbox_switch_nvos_parts").samples).toContainEqual([
    2,
    { switch_id: one.id, switch_name: one.name, rack_id: one.spec.rackId, part: "port", state: "down" },
  ]);
});

describe("a site that cannot or will not probe", () => {
  test("H26 withdraws its reports when the probes are turned off", async () => {
    const one = await probedSwitch();
    await site.reconfigure("component-manager", { nvlink_config: { switch_reachability: { enabled: false } } });
    await reported(one, reachability, null);
    await eventually(() => rows("select from site.port_probes"), []);
  });

  test("H20 raises no alert without NVUE's certificates", async () => {
    await site.reconfigure("component-manager", { signalbox: { nvue: { tls: "ca" } } });
    const one = await site.readySwitch((fresh) => change(fresh, { hasDetectors: false, seenBy: Observer.BMC }));
    await reported(one, reachability, REACHABLE);
    for (let failures = 0; failures < 4; failures++) {
      const failed = "select from site.identities where bmc_mac = $1 and failures > $2";
      await rows("update site.identities set due_at = now() where bmc_mac = $1", one.mac);
      await eventually(() => rows(failed, one.mac, failures), { length: 1 });
    }
    expect(await site.alerts(one)).toEqual([]);
  });
});
