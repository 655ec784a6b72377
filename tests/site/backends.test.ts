// Sites without RMS. Each says what it cannot do, and fakes nothing.
import { status } from "@grpc/grpc-js";
import { MaintenanceAction as Action } from "@signalbox/proto/api";
import { SystemPowerControl as Power } from "@signalbox/proto/common";
import {
  ComponentManagerStatusCode as Code,
  NvSwitchComponent as Component,
  FirmwareUpdateState as Firmware,
} from "@signalbox/proto/forge";
import { BUNDLES, FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { byId, componentCalls } from "./components.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const [nsm, mock, none] = await Promise.all([
  operateSite({ backend: "nsm" }),
  operateSite({ backend: "mock", settings: { component_manager: { nv_switch_use_state_controller: false } } }),
  operateSite({ backend: null }),
]);

describe.concurrent("NSM", () => {
  const forge = componentCalls(nsm.api);

  test("S09 X02: bring-up skips the certificate steps on record, and a renewal is refused at the API", async () => {
    const one = await nsm.readySwitch();
    expect((await nsm.show(one))?.skippedSteps).toEqual([
      { step: "DisableMtls", reason: "NSM cannot disable mTLS" },
      { step: "ConfigureCertificate", reason: "NSM cannot install certificates" },
    ]);
    const unsupported = refusal(status.UNIMPLEMENTED, "NSM cannot install certificates");
    await expect(nsm.ask(one, Action.CERTIFICATE)).rejects.toMatchObject(unsupported);
    await expect(forge.certificate([one])).rejects.toMatchObject(unsupported);
    expect(await forge.certificate([one], { bypassStateController: true })).toMatchObject([
      { status: Code.INTERNAL_ERROR, error: "NSM cannot install certificates" },
    ]);
    expect(await nsm.operationsOf(one.id)).toEqual([]);
  });

  test("X13 X08: power works, and a lost reply is settled by the BMC, since NSM cannot read the power state", async () => {
    const one = await nsm.readySwitch();
    await nsm.succeeds((await nsm.ask(one, Action.RESTART)).operation);
    expect(await nsm.device(one)).toMatchObject({ restarts: 1, lastResetType: "ForceRestart" });
    await nsm.sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: one.mac, rpc: "PowerControl", times: 1 });
    expect(await nsm.succeeds((await nsm.ask(one, Action.POWER_OFF)).operation)).toContain("the reply was lost");
  });

  test("a bundle is installed by name, under a claim, and a failure has NSM's words", async () => {
    const one = await nsm.readySwitch();
    await nsm.failJob(one, JobKind.NSM_UPDATE);
    await forge.update([one], "2.0.0", { components: [Component.BMC] });
    await eventually(() => forge.status(one), {
      state: Firmware.FW_STATE_FAILED,
      result: { status: Code.INTERNAL_ERROR, error: expect.stringContaining("the switch said no") },
    });

    await nsm.holdJobs(one, JobKind.NSM_UPDATE);
    expect(await forge.update([one], "2.0.0")).toMatchObject([{ status: Code.SUCCESS }]);
    expect((await nsm.ask(one, Action.RESTART, { direct: true })).refusal).toContain("with the bundle job");
    await nsm.cure(one);
    await eventually(() => forge.status(one), { state: Firmware.FW_STATE_COMPLETED, targetVersion: "2.0.0" });
    expect((await nsm.device(one)).versions).toEqual(BUNDLES.get("2.0.0"));
  });

  test("a manifest, a token and a bundle that NSM does not have are refused", async () => {
    const one = await nsm.readySwitch();
    await expect(forge.update([one], "{}")).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "^target_version:"));
    await expect(forge.update([one], "2.0.0", { accessToken: "token" })).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, "^access_token:"),
    );
    expect(await forge.update([one], "9.9.9")).toMatchObject([
      { status: Code.INVALID_ARGUMENT, error: expect.stringContaining("9.9.9") },
    ]);
    expect(await nsm.operationsOf(one.id)).toEqual([]);
  });
});

test.concurrent("X02: the mock completes certificates, power and its own bundles, and touches no switch", async () => {
  const forge = componentCalls(mock.api);
  const one = await mock.readySwitch();
  expect((await mock.show(one))?.skippedSteps).toMatchObject([{ step: "DisableMtls" }]);
  for (const action of [Action.CERTIFICATE, Action.RESTART])
    await mock.succeeds((await mock.ask(one, action)).operation);

  const [{ versions }] = (await mock.api.forge.listComponentFirmwareVersions({ target: byId(one) })).devices;
  expect(versions).toEqual(["mock-1.0.0", "mock-2.0.0"]);
  const { results } = await mock.api.switches.updateFirmware({
    filter: mock.filter(one),
    bundle: versions[0],
    components: [],
  });
  await mock.succeeds(results[0].operation);
  await forge.update([one], versions[1]);
  await eventually(() => forge.status(one), { state: Firmware.FW_STATE_COMPLETED, targetVersion: "mock-2.0.0" });
  expect(await mock.device(one)).toMatchObject({ restarts: 0, flashes: 0, certificateImports: 0 });
});

test.concurrent("S07 S15 P03: with no component manager a switch becomes Ready, and only inventory is served", async () => {
  const forge = componentCalls(none.api);
  const one = await none.readySwitch();
  expect((await none.show(one))?.skippedSteps).toMatchObject(
    Array(2).fill({ reason: "the site has no component manager" }),
  );
  const { entries } = await none.api.switches.getSwitchHistory({ switch: one.id });
  expect([...new Set(entries.map(({ phase }) => phase))]).toEqual(["Pending", "Running"]);

  for (const send of [
    () => none.ask(one, Action.POWER_OFF),
    () => forge.power(byId(one), Power.ON),
    () => forge.certificate([one]),
    () => forge.update([one], "{}"),
    () => forge.status(one),
    () => none.api.forge.listComponentFirmwareVersions({ target: byId(one) }),
  ]) {
    await expect(send()).rejects.toMatchObject(refusal(status.UNIMPLEMENTED, "no component manager"));
  }
  expect(await forge.inventory(byId(one))).toMatchObject([{ result: { status: Code.SUCCESS } }]);
});
