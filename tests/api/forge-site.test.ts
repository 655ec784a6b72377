// NICo's methods on a whole site, where the explorer and the controller act on what they record.
import { CredentialCreationRequest, SwitchSearchFilter } from "@signalbox/proto/forge";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startSite, type TestSite, type TestSwitch } from "../site.fixture.ts";

let site: TestSite;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.stop());

const find = async ({ id }: TestSwitch) => (await site.api.forge.findSwitches({ switchId: { id } })).switches[0];

/** Imports a switch with a wrong BMC password, and waits until the BMC has refused it. */
async function refusedSwitch() {
  const rack = await site.newRack(1);
  const one = rack.switches[0] as TestSwitch;
  const password = String(one.entry.bmc_password);
  one.entry.bmc_password = "mistyped";
  await site.importRacks(rack);
  const request = { rackId: rack.id, onlyMissing: true, pageSize: 0, pageToken: "" };
  await expect
    .poll(() => site.api.inventory.listExpectedSwitches(request))
    .toMatchObject({ expectedSwitches: [{ needsOperator: true }] });
  return { rack, one, password };
}

test("a Ready switch reads as NICo's clients expect, and can be deleted with its expected record", async () => {
  const rack = await site.readyRack(1);
  const one = rack.switches[0] as TestSwitch;
  const { forge } = site.api;
  const filter = SwitchSearchFilter.create({ rackId: { id: rack.id }, controllerState: "ready" });
  expect(await forge.findSwitchIds(filter)).toEqual({ ids: [{ id: one.id }] });
  expect(await find(one)).toMatchObject({
    controllerState: '{"state":"ready"}',
    config: { name: one.name },
    bmcInfo: { mac: one.mac, ip: one.entry.bmc_ip_address },
    nvosInfo: { ip: one.entry.nvos_ip_address },
    status: { powerState: "on", healthStatus: "ok", nvosPorts: [{ isPrimary: true }] },
  });

  await forge.deleteSwitch({ id: { id: one.id } });
  await expect.poll(() => find(one)).toBeUndefined();
  await forge.deleteExpectedSwitch({ bmcMacAddress: one.mac });
  const { histories } = await forge.findSwitchStateHistories({ switchIds: [{ id: one.id }] });
  const states = histories[one.id]?.records.map(({ state }) => JSON.parse(state).state);
  expect([states?.[0], states?.at(-2), states?.at(-1)]).toEqual(["created", "ready", "deleting"]);
});

test("a mistyped BMC password is corrected by importing again", async () => {
  const { rack, one, password } = await refusedSwitch();
  one.entry.bmc_password = password;
  await site.importRacks(rack);
  await site.until(one, "Ready");
});

test("a mistyped BMC password is corrected by CreateCredential", async () => {
  const { one, password } = await refusedSwitch();
  const login = { macAddress: one.mac, username: String(one.entry.bmc_username), password };
  await site.api.forge.createCredential(
    CredentialCreationRequest.create({ credentialType: "RootBmcByMacAddress", ...login }),
  );
  await site.until(one, "Ready");
});

test("a mistyped NVOS password is corrected by importing again and resuming", async () => {
  const rack = await site.newRack(1);
  const one = rack.switches[0] as TestSwitch;
  const password = one.entry.nvos_password;
  one.entry.nvos_password = "mistyped";
  await site.importRacks(rack);
  await site.until(one, "Error");

  one.entry.nvos_password = password;
  await site.importRacks(rack);
  await site.api.switches.resumeSwitches({ filter: site.filter(one), dryRun: false });
  await site.until(one, "Ready");
});
