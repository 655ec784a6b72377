import { PowerControlRequest } from "@signalbox/proto/nsm";
import { expect, test } from "vitest";
import { codeOf, first, nodes, startRack } from "./simulator.fixture.ts";

test("X41 every call that is no reading counts as a change, even one that is refused", async () => {
  const { control, rms, nsm, bmc, disable } = await startRack();
  const changes = async () => (await control.getStats()).changingCalls;
  await rms.getScaleUpFabricStatus({ nodes: nodes(first) });
  await rms.batchGetPowerState({ nodes: nodes(first) });
  await nsm.listBundles({});
  await bmc(first, "Systems/System_0");
  const login = { UserName: first.bmcUsername, Password: first.bmcPassword };
  expect(await bmc(first, "SessionService/Sessions", { method: "POST", body: login })).toMatchObject({ status: 201 });
  expect(await changes()).toEqual({});

  await disable(first);
  await codeOf(nsm.powerControl(PowerControlRequest.create()));
  await bmc(first, "Systems/System_0/Actions/ComputerSystem.Reset", { method: "POST", body: { ResetType: "On" } });
  await bmc(first, "AccountService/Accounts/root", { method: "PATCH", body: {} });
  expect(await changes()).toEqual({
    BatchDisableSwitchMtls: 1,
    PowerControl: 1,
    "ComputerSystem.Reset": 1,
    "Redfish PATCH": 1,
  });
});
