// What a program with the role `health` can do, and what is recorded of it.
import { vaultClient } from "@signalbox/bus";
import { rpcFailure } from "@signalbox/client";
import { bmcLoginPath, deriveSwitchId, nvosLoginPath, OWN_SOURCES } from "@signalbox/model";
import { MachineSearchConfig } from "@signalbox/proto/forge";
import { createSwitches, inTransaction } from "@signalbox/store";
import { afterAll, expect, test } from "vitest";
import { aSwitch, bmcMac, outcomeOf } from "../api/api.fixture.ts";
import { anAlert, aReport, forgeHealth } from "../api/health.fixture.ts";
import { startSecureApi } from "./secure-api.fixture.ts";

const api = await startSecureApi();
afterAll(api.stop);
const [service, admin] = [api.as("health"), api.as("admin")];
const { db, bus } = api.servers;
const vault = vaultClient(bus);
const query = async (text: string, ...values) => (await db.$client.query(text, values)).rows;

let made = 0;
async function aTray() {
  const n = ++made;
  const [id, mac] = [deriveSwitchId(`TRAY${n}`, "NVIDIA"), bmcMac(n)];
  await admin.forge.addExpectedSwitch(aSwitch(n));
  const found = { id, name: "", description: "", labels: {}, rackId: null, serialNumber: `TRAY${n}`, bmcMac: mac };
  await inTransaction(db, (tx) => createSwitches(tx, [found]));
  await vault.write(nvosLoginPath(mac), { username: "admin", password: "nvos-secret" });
  const login = ({ credentials }) => credentials.type.value;
  return {
    n,
    id,
    mac,
    bmc: (client = service) => client.forge.getBmcCredentials({ macAddr: mac.toLowerCase() }).then(login),
    nvos: (client = service) => client.forge.getSwitchNvosCredentials({ switchId: { id } }).then(login),
  };
}

test("H16 H17: it lists switches, gets empty lists of the rest, and is given the vault's logins", async () => {
  const one = await aTray();
  expect((await service.forge.findSwitches({})).switches.map(({ id }) => id.id)).toContain(one.id);
  expect(await service.forge.findMachineIds(MachineSearchConfig.create())).toEqual({ machineIds: [] });
  expect([await service.forge.findMachinesByIds({}), await service.forge.findPowerShelves({})]).toEqual([{}, {}]);

  expect(await one.bmc()).toEqual({ username: "root", password: `bmc-secret-${one.n}` });
  await vault.write(bmcLoginPath(one.mac), { username: "root", password: "managed-secret" });
  expect((await one.bmc()).password).toBe("managed-secret");
  expect(await one.nvos()).toEqual({ username: "admin", password: "nvos-secret" });

  await vault.delete(nvosLoginPath(one.mac));
  expect(await outcomeOf(one.nvos())).toMatch(/^NOT_FOUND: the vault has no NVOS login/);
  const switchId = { id: deriveSwitchId("NONE", "NVIDIA") };
  expect(await outcomeOf(service.forge.getSwitchNvosCredentials({ switchId }))).toMatch(
    /^NOT_FOUND: there is no switch/,
  );
  expect(await outcomeOf(service.forge.getBmcCredentials({ macAddr: bmcMac(999) }))).toMatch(
    /^NOT_FOUND: no switch has/,
  );
  expect(await outcomeOf(service.forge.getBmcCredentials({ macAddr: "x" }))).toMatch(/^INVALID_ARGUMENT: mac_addr/);
});

const DOUBT = JSON.stringify({
  code: "wrongDevice",
  port: "bmc",
  address: "127.1.0.1",
  seen: "X",
  message: "",
  since: new Date(),
});
const WIPING = JSON.stringify({ state: "decommissioning", decommissioning_state: { state: "decommissioned" } });

test.for([
  ["the BMC refuses it", "explorations set problem_code = 'bmcLoginRefused'", ["bmcLoginRefused", "given"]],
  ["NVOS refuses it", "identities set is_login_refused = true", ["given", "nvosLoginRefused"]],
  ["the NVOS password is owed", "switches set password_owed = 'key'", ["given", "passwordOwed"]],
  ["the switch is in doubt", `identities set bmc_doubt = '${DOUBT}'`, ["inDoubt", "inDoubt"]],
  ["the switch is wiped", `switches set state = '${WIPING}'`, ["leaving", "leaving"]],
])("H17: a login is held back when %s", async ([, change, expected]) => {
  const one = await aTray();
  await query(`update site.${change} where bmc_mac = $1`, one.mac);
  const outcome = (asked) =>
    asked.then(
      () => "given",
      (error) => rpcFailure(error).refusal.code,
    );
  expect([await outcome(one.bmc()), await outcome(one.nvos())]).toEqual(expected);
});

test("each login that it learns is audited once, an admin's every time, and no entry has a password", async () => {
  const one = await aTray();
  for (const client of [service, service, admin, admin]) await one.bmc(client);
  await vault.write(bmcLoginPath(one.mac), { username: "root", password: "changed-secret" });
  await one.bmc();
  await one.nvos();
  const rows = await query(
    "select requester, method from audit.entries where request->>'mac_addr' = $1 or request->'switch_id'->>'id' = $2 order by id",
    one.mac.toLowerCase(),
    one.id,
  );
  expect(rows.map(({ requester, method }) => `${requester} ${method.split("/Get")[1]}`)).toEqual([
    "health BmcCredentials",
    "admin BmcCredentials",
    "admin BmcCredentials",
    "health BmcCredentials",
    "health SwitchNvosCredentials",
  ]);
  expect(await query("select from audit.entries as entry where entry::text like '%-secret%'")).toEqual([]);
});

test("H02: its reports name no person, and it cannot remove Signalbox's own", async () => {
  const one = forgeHealth(service, "Switch", (await aTray()).id);
  await one.insert(aReport("hardware-health.bmc-sensors", [anAlert("BmcSensor")], { triggeredBy: "bob" }));
  expect((await one.list()).map(({ report }) => report.triggeredBy)).toEqual([undefined]);
  await one.remove("hardware-health.bmc-sensors");
  expect(await outcomeOf(one.remove(OWN_SOURCES.trayLeak))).toMatch(
    /^PERMISSION_DENIED: .* only an operator may remove/,
  );
});
