// Each BMC has an address and a certificate of its own here, and every tray has the same passwords, as at many sites.
import { status } from "@grpc/grpc-js";
import { nvosLoginPath } from "@signalbox/model";
import { MaintenanceAction, UpdateFirmwareRequest } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually, type TestRack, type TestSwitch } from "../site.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FIRMWARE, has, manifestOf, operateRacks } from "./racks.fixture.ts";

const isLinux = process.platform === "linux";
/** The tests say when a probe comes. */
const RARELY = { interval: "24h" };
const site = await operateRacks({
  bmcsAtOwnAddresses: isLinux,
  settings: { signalbox: { explorer: RARELY, health: RARELY } },
});
const { api, sim, until, ask, device, succeeds } = site;
const { RESTART, POWER_OFF, CERTIFICATE } = MaintenanceAction;
const UNTOUCHED = { restarts: 0, flashes: 0, nvosResets: 0, bmcResets: 0, powerOn: true };

/** The readings of NVOS that follow bring-up are over. */
const untilRead = (one) =>
  until(one, { identity: { nvosSerialNumber: one.spec.serial }, versions: { askedAt: expect.any(Date) } });

/** A rack of three that is at rest, and whose serial numbers are on record. */
async function readyRack() {
  const rack = await site.newRack(3, "PLAIN");
  for (const { mac, entry } of rack.switches) {
    await sim.changeSwitch({ bmcMac: mac, bmcPassword: "one-for-all", nvosPassword: "one-for-all" });
    Object.assign(entry, { bmc_password: "one-for-all", nvos_password: "one-for-all" });
  }
  await site.importRacks(rack);
  await site.untilAtRest(rack);
  for (const one of rack.switches) await untilRead(one);
  // The first inventory is the one probe that would still come by itself.
  const unread = "select from site.explorations where bmc_mac = any($1) and detectors is null";
  await eventually(
    () =>
      site.rows(
        unread,
        rack.switches.map(({ mac }) => mac),
      ),
    [],
  );
  return rack;
}

/** Puts each of two trays at the other's addresses, or with `back` at its own again. */
async function swap({ switches: [a, b] }: TestRack, ports: ("bmcIp" | "nvosIp")[], back = false) {
  for (const [one, other] of [
    [a, b],
    [b, a],
  ]) {
    const addresses = ports.map((port) => [port, (back ? one : other).spec[port]]);
    await sim.changeSwitch({ bmcMac: one.mac, ...Object.fromEntries(addresses) });
  }
}

/** Stands in for the minutes until the next routine readings. */
async function readAgain({ mac }: TestSwitch) {
  await site.rows("update site.explorations set due_at = now(), revision = revision + 1 where bmc_mac = $1", mac);
  await site.rows("update site.identities set due_at = now() where bmc_mac = $1", mac);
}

const decommission = async (one: TestSwitch, dryRun = false) =>
  (await api.switches.decommissionSwitches({ filter: site.filter(one), dryRun })).results[0];
const flash = async (one: TestSwitch, components: string[], version = "9.0") => {
  const request = { filter: site.filter(one), manifest: manifestOf(version), components, direct: true };
  return (await api.switches.updateFirmware(UpdateFirmwareRequest.create(request))).results[0];
};
const override = (one: TestSwitch, rest = {}) =>
  api.switches.overrideIdentity({ switch: one.id, reason: "I am at the rack", ...rest });
const expectUntouched = async (rack: TestRack) =>
  expect(await site.devices(rack)).toMatchObject(rack.switches.map(() => UNTOUCHED));

describe.skipIf(!isLinux).concurrent("X34 a switch whose address leads to another tray", () => {
  test("is refused on every route once a probe has seen it, and is free again when the inventory follows", async () => {
    const rack = await readyRack();
    const [a, b] = rack.switches;
    await swap(rack, ["bmcIp", "nvosIp"]);
    await readAgain(a);
    await until(a, { attention: "doubt", explanation: { code: "bmcCertificateChanged", needsOperator: true } });

    const requests = [
      ask(a, RESTART),
      ask(a, RESTART, { dryRun: true }),
      ask(a, RESTART, { direct: true }),
      ask(a, POWER_OFF, { direct: true }),
      ask(a, CERTIFICATE),
      decommission(a, true),
      decommission(a),
      flash(a, []),
    ];
    for (const result of await Promise.all(requests))
      expect(result).toMatchObject({ code: "inDoubt", operation: undefined });
    await expect(site.start(rack, { manifest: manifestOf("9.0") })).rejects.toMatchObject(
      refusal(status.FAILED_PRECONDITION, `the identity of the switch ${a.name}.* is in doubt`),
    );

    // Trusting the certificate is the wrong cure here. It must neither lift the doubt nor leave the wrong pin behind.
    await api.switches.trustBmc({ switch: a.id });
    await until(a, {
      identity: {
        doubts: [
          { code: "wrongDevice", port: "bmc" },
          { port: "nvos", message: has(b.name) },
        ],
      },
    });
    await expectUntouched(rack);

    for (const key of ["bmc_ip_address", "nvos_ip_address"])
      [a.entry[key], b.entry[key]] = [b.entry[key], a.entry[key]];
    await site.importRacks(rack);
    await succeeds((await ask(a, RESTART)).operation);
    await until(a, { attention: undefined, reachable: true });
    expect((await site.devices(rack)).map(({ restarts }) => restarts)).toEqual([1, 0, 0]);
  });

  test.each([
    ["a dry run of its decommissioning", ["bmcIp", "nvosIp"], (a) => decommission(a, true)],
    ["its decommissioning, when only NVOS has moved", ["nvosIp"], (a) => decommission(a)],
    ["a direct flash, when only NVOS has moved", ["nvosIp"], (a) => flash(a, [])],
    ["a direct restart", ["bmcIp"], (a) => ask(a, RESTART, { direct: true })],
  ])("is found out by %s, before any probe", async (_, ports, request) => {
    const rack = await readyRack();
    await swap(rack, ports);
    expect(await request(rack.switches[0])).toMatchObject({ code: "inDoubt", operation: undefined });
    await expectUntouched(rack);
  });

  test("fails a restart that was accepted, stays Ready, and is free again when the trays are put back", async () => {
    const rack = await readyRack();
    const [a] = rack.switches;
    await site.pause(a);
    const { operation } = await ask(a, RESTART);
    await swap(rack, ["bmcIp"]);
    await site.unpause(a);
    expect(await site.ended(operation)).toMatchObject({ code: "inDoubt", message: has("restart was not sent") });
    await until(a, { state: "Ready", attention: "doubt" });
    await swap(rack, ["bmcIp"], true);
    await readAgain(a);
    await until(a, { attention: undefined });
    await expectUntouched(rack);
  });

  test("holds up its rack's flash, which says why, and goes on when the trays are put back", async () => {
    const rack = await readyRack();
    await swap(rack, ["nvosIp"]);
    const operation = await site.start(rack, { activities: [FIRMWARE], manifest: manifestOf("9.0") });
    await eventually(() => site.operation(operation), { message: has("is in doubt: NVOS reports the serial number") });
    await expectUntouched(rack);
    await swap(rack, ["nvosIp"], true);
    await succeeds(operation);
    expect((await site.devices(rack)).map(({ flashes }) => flashes)).toEqual([1, 1, 1]);
  });

  test("is not reset if the swap comes after its decommissioning was accepted", async () => {
    const rack = await readyRack();
    const [a] = rack.switches;
    await site.pause(a);
    const { operation } = await decommission(a);
    await swap(rack, ["nvosIp"]);
    await site.unpause(a);
    await until(a, {
      state: "Decommissioning/FactoryResetNvos",
      attention: "doubt",
      explanation: { summary: has("in doubt") },
    });
    await expectUntouched(rack);
    await swap(rack, ["nvosIp"], true);
    await succeeds(operation);
    expect(await site.devices(rack)).toMatchObject([
      { nvosResets: 1, bmcResets: 1, lastAllowedSsh: true },
      UNTOUCHED,
      UNTOUCHED,
    ]);
  });

  test("gets neither reset through its BMC if the swap comes in the middle of its decommissioning", async () => {
    const rack = await readyRack();
    const [a] = rack.switches;
    await site.holdJobs(a, JobKind.FACTORY_RESET);
    const { operation } = await decommission(a);
    await until(a, "Decommissioning/WaitingForNvosFactoryReset");
    await swap(rack, ["bmcIp"]);
    await site.cure(a);
    await until(a, { attention: "doubt", explanation: { code: "bmcCertificateChanged", needsOperator: true } });
    expect(await ask(a, POWER_OFF, { direct: true })).toMatchObject({ code: "inDoubt" });
    // Neither of an admin's two remedies covers a serial number that they have not been shown.
    await override(a);
    await api.switches.trustBmc({ switch: a.id });
    await until(a, {
      state: "Decommissioning/RebootingSwitch",
      explanation: { summary: has(`not ${a.spec.serial}`) },
    });
    await swap(rack, ["bmcIp"], true);
    await succeeds(operation);
    expect(await site.devices(rack)).toMatchObject([{ restarts: 1, bmcResets: 1 }, UNTOUCHED, UNTOUCHED]);
  });

  test.each([["bmcIp"], ["nvosIp"]])(
    "puts the other switch of a swapped %s in doubt at the same moment",
    async (port) => {
      const rack = await readyRack();
      const [a, b] = rack.switches;
      await swap(rack, [port]);
      await decommission(a, true);
      expect(await ask(b, POWER_OFF, { direct: true })).toMatchObject({ code: "inDoubt" });
      await expectUntouched(rack);
    },
  );

  test("is found out with a corrected password, although NVOS has only just refused the old one", async () => {
    const rack = await readyRack();
    const [a, b] = rack.switches;
    for (const { mac } of [a, b]) await sim.changeSwitch({ bmcMac: mac, nvosPassword: "changed-by-hand" });
    await swap(rack, ["nvosIp"]);
    expect((await decommission(a, true)).refusal).toBe("");
    await site.vault.write(nvosLoginPath(a.mac), { username: "admin", password: "changed-by-hand" });
    expect(await decommission(a)).toMatchObject({ code: "inDoubt" });
  });

  test("stays in doubt after an override of another serial number, and after its own is forgotten", async () => {
    const rack = await readyRack();
    const [a, b] = rack.switches;
    await sim.changeSwitch({ bmcMac: a.mac, nvosSerial: `NEW-${a.mac}` });
    await decommission(a, true);
    await override(a);
    expect((await decommission(a, true)).refusal).toBe("");
    await swap(rack, ["nvosIp"]);
    expect(await decommission(a)).toMatchObject({ code: "inDoubt", refusal: has(b.name) });
    await api.switches.trustNvos({ switch: a.id });
    expect(await ask(a, CERTIFICATE, { direct: true })).toMatchObject({ code: "inDoubt" });
  });

  test("gets no write of configuration", async () => {
    const rack = await readyRack();
    const [a] = rack.switches;
    await swap(rack, ["nvosIp"]);
    const json = JSON.stringify({ kind: "NvosSettings", switch: a.name, spec: { hostname: "first" } });
    await api.config.applyResources({ documents: [{ origin: "line 1", json }], dryRun: false });
    await until(a, { identity: { doubts: [{ port: "nvos" }] } });
    expect((await site.devices(rack)).map(({ nvueApplies }) => nvueApplies)).toEqual([0, 0, 0]);
  });
});

describe.skipIf(!isLinux).concurrent("X34 what cannot be read", () => {
  test("a reset is refused without its BMC's word, until an admin overrides that, which is audited and noted", async () => {
    const one = await site.readySwitch();
    await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac });
    expect(await decommission(one, true)).toMatchObject({ code: "unconfirmed", refusal: has("no serial number") });
    await expect(override(one, { reason: " " })).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "reason"));
    await expect(override(one, { seconds: 86_401 })).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, "24 hours"),
    );
    await override(one);
    await override(one, { lift: true });
    expect((await decommission(one)).code).toBe("unconfirmed");

    await override(one);
    expect(await succeeds((await decommission(one)).operation)).toMatch(
      /the BMC of .* did not confirm .* tester has overridden .* I am at the rack/,
    );
    expect(await device(one)).toMatchObject({ nvosResets: 1, bmcResets: 1 });
    const audited = await site.rows(
      "select request from audit.entries where method like '%OverrideIdentity' and result = 'OK' and request->>'switch' = $1",
      one.id,
    );
    expect(audited).toHaveLength(3);
  });

  test("an override ends at its time, and when an address changes", async () => {
    const one = await site.readySwitch();
    await override(one, { seconds: 1 });
    await until(one, { identity: { override: undefined } });
    await override(one);
    one.entry.description = "no address changes";
    await one.importAgain();
    expect((await site.show(one)).identity.override).toMatchObject({ by: "tester" });
    one.entry.nvos_ip_address = one.spec.nvosIp.replace(/^127\.\d+/, "127.99");
    await one.importAgain();
    expect((await site.show(one)).identity.override).toBeUndefined();
  });

  test("a reset whose NVOS cannot be identified is noted, and may not fall back on SSH", async () => {
    const one = await site.readySwitch();
    await until(one, { identity: { nvosSerialNumber: one.spec.serial } });
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: "N/A" });
    const message = await succeeds((await decommission(one)).operation);
    expect(message).toMatch(/the NVOS of .* did not confirm .*no serial number.* not allowed to reset it over SSH/);
    expect(await device(one)).toMatchObject({ nvosResets: 1, lastAllowedSsh: false });
  });

  test("a flash goes to a switch whose BMC is silent, with a note", async () => {
    const one = await site.readySwitch();
    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    const { operation } = await flash(one, ["CPLD"]);
    expect(await site.ended(operation)).toMatchObject({
      code: undefined,
      notes: [has(`the BMC of ${one.name} did not confirm`)],
    });
  });

  test("requests that are repeated with a wrong NVOS password do not lock the account", async () => {
    const one = await site.readySwitch();
    await untilRead(one);
    await sim.changeSwitch({ bmcMac: one.mac, nvosPassword: "changed-by-hand" });
    for (let tries = 0; tries < 5; tries++) await decommission(one, true);
    expect((await device(one)).failedLogins).toBe(1);
    expect((await site.show(one)).identity.nvosProblem).toContain("401");
  });
});

describe.skipIf(!isLinux).concurrent("X34 what may change on the right tray", () => {
  test("NVOS's serial number is compared with its own record, which an admin can have taken again", async () => {
    const one = await site.readySwitch(({ mac }) => sim.changeSwitch({ bmcMac: mac, nvosSerial: `NV-${mac}` }));
    await until(one, { identity: { nvosSerialNumber: `NV-${one.mac}`, doubts: [] } });
    await sim.changeSwitch({ bmcMac: one.mac, nvosSerial: `NEW-${one.mac}` });
    await readAgain(one);
    await until(one, { attention: "doubt", explanation: { summary: has(`not NV-${one.mac}`) } });
    await api.switches.trustNvos({ switch: one.id });
    await until(one, { attention: undefined, identity: { nvosSerialNumber: `NEW-${one.mac}` } });
  });

  test("the certificate that comes with our own flash of the BMC is taken, and only once", async () => {
    const rack = await readyRack();
    const [a] = rack.switches;
    const pin = async () => (await site.rows("select pin from gateway.bmcs where mac = $1", a.mac))[0].pin;
    const before = await pin();
    await succeeds((await flash(a, ["BMC"])).operation);
    await succeeds((await ask(a, RESTART)).operation);
    expect([await pin(), (await site.show(a)).identity.doubts]).toEqual([expect.not.stringContaining(before), []]);

    // The other tray now claims the same serial number too, so only its certificate gives it away.
    await sim.changeSwitch({ bmcMac: rack.switches[1].mac, serial: a.spec.serial });
    await swap(rack, ["bmcIp"]);
    expect(await ask(a, RESTART, { direct: true })).toMatchObject({ code: "inDoubt", refusal: has("is pinned") });
  });
});
