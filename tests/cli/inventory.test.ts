// The CLI's commands that add and remove switches. Each test has a rack of its own.

import { listSwitches, rpcFailure } from "@signalbox/client";
import { JobKind } from "@signalbox/simulator";
import { expect, test } from "vitest";
import { operateSite } from "../site/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { operatorOf, terminalTest } from "./operator.fixture.ts";

const site = await operateSite();
const { run, sh, ok, refused, typed, save } = operatorOf(site);

const HEADER = "Name;BMC MAC;BMC User;BMC Password;Serial;NVOS MAC;NVOS User;NVOS Password;Rack;BMC IP;NVOS IP";
const row = (s) =>
  [
    s.name,
    s.bmcMac,
    "root",
    s.bmcPassword,
    s.serial,
    s.nvosMac,
    "admin",
    s.nvosPassword,
    s.rackId,
    s.bmcIp,
    s.nvosIp,
  ].join(";");
const sheet = (...specs) => ["\uFEFFHall 2", HEADER, ...specs.map(row), ""].join("\r\n");
const expectedIn = async (rackId) =>
  (await site.api.inventory.listExpectedSwitches({ rackId, onlyMissing: false, pageSize: 0, pageToken: "" }))
    .expectedSwitches;

const newSpecs = async (count) =>
  (await site.newRack(count)).switches.map(({ spec, name, id, mac }) => ({ ...spec, name, id, mac }));

test("one bad entry is named, and nothing of any file is imported", async () => {
  const [first, second, third] = await newSpecs(3);
  await save("good.csv", sheet(first));
  await save("bad.csv", sheet(second, { ...third, nvosPassword: "" }));
  expect(await refused("import good.csv bad.csv")).toMatch(/^error: bad\.csv: line 4: nvos_password.*\n$/);
  expect(await refused("import good.csv absent.csv")).toBe("error: absent.csv: no such file or directory\n");
  expect((await sh("head -c 135000000 /dev/zero | signalbox import -")).stderr).toContain("the limit of 128 MiB");
  expect(await expectedIn(first.rackId)).toEqual([]);
});

test("a spreadsheet's switch comes up, after a dry run that changes nothing", async () => {
  const [spec] = await newSpecs(1);
  await save("racks.json", JSON.stringify({ expected_racks: [{ rack_id: spec.rackId, rack_profile_id: "NVL72" }] }));
  await save("hall.csv", sheet(spec));
  expect(await ok("import racks.json hall.csv --dry-run")).toMatch(
    new RegExp(`rack +${spec.rackId} +added.*\nswitch +${spec.mac} +added`),
  );
  expect(await expectedIn(spec.rackId)).toEqual([]);
  expect(await ok("import racks.json hall.csv")).toContain("1 switch: 1 added, 0 updated, 0 unchanged");
  await site.until(spec, "Ready");

  const changes = await ok("import - --dry-run", { input: sheet({ ...spec, bmcPassword: "other-secret" }) });
  expect(changes).toMatch(/updated +bmc_password\n/);
  expect(changes).not.toContain("other-secret");
});

test("a switch that has not appeared says why, and appears once its login is stored", async () => {
  const [spec] = await newSpecs(1);
  await save("wrong.csv", sheet({ ...spec, bmcPassword: "wrong-secret", rackId: "spares" }));
  expect(await run("import wrong.csv")).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^warning: wrong\.csv: line 3: rack_id "spares" names no expected rack/),
  });
  await expect.poll(async () => (await expectedIn("spares"))[0].needsOperator).toBe(true);
  expect(await ok("expected list --missing")).toMatch(new RegExp(`${spec.name} .* needs an operator: .*login`));
  expect(await ok(`explain ${spec.serial}`)).toContain("expected, but not found yet");
  const stored = await sh(`echo ${spec.bmcPassword} | signalbox credential set bmc ${spec.bmcMac}`);
  expect(stored).toEqual({ status: 0, stdout: `The password of BMC ${spec.mac} is stored.\n`, stderr: "" });
  await expect.poll(async () => (await expectedIn("spares"))[0].switchId).not.toBe("");
  expect(await ok(`switch trust-bmc ${spec.name}`)).toMatch(/will be explored again; its certificate \S+ is forgotten/);
});

test("X10: delete says that discovery will bring the switch back, unless the expected record goes too", async () => {
  const rack = await site.readyRack(3);
  const [kept, dropped, other] = rack.switches;
  expect(await refused(`switch delete ${kept.name} --force`)).toContain("add --yes");
  expect(await refused(`expected delete ${kept.name} --yes`)).toContain("delete the switch first");
  const { stderr } = await run(`switch delete ${kept.name} --force --yes`);
  expect(stderr).toContain("discovery will bring it back");
  await ok(`${/signalbox (.*)/.exec(stderr)[1]} --yes`);
  expect(await ok(`switch delete ${dropped.name} --expected --yes`)).toContain("is deleted, and no longer expected");
  await eventually(
    () => Array.fromAsync(listSwitches(site.api, { rackId: rack.id })),
    [{ id: other.id, state: "Ready" }],
  );
  expect(await expectedIn(rack.id)).toHaveLength(1);
});

test("X10: a switch and its expected record are deleted together, or not at all", async () => {
  const one = await site.readySwitch();
  const request = { switch: one.name, force: false, deleteExpected: true };
  await site.holdJobs(one, JobKind.CERTIFICATE);
  await ok(`switch renew-certificate ${one.name} --yes`);
  await site.until(one, "Maintenance/ReconfigureCertificate/WaitForComplete");
  expect(await site.api.switches.deleteSwitch(request).catch(rpcFailure)).toMatchObject({
    refusal: { code: "notReady" },
  });
  expect(await site.show(one)).toMatchObject({ markedForDeletion: false });
  expect(await expectedIn(one.spec.rackId)).toHaveLength(1);

  const deleting = ok(`switch delete ${one.name} --expected --yes`);
  await site.cure(one);
  expect(await deleting).toContain("is deleted, and no longer expected");
  expect(await expectedIn(one.spec.rackId)).toEqual([]);
  const history = await site.api.switches.getSwitchHistory({ switch: one.id });
  expect(history.entries.slice(-2).map(({ state }) => state)).toEqual(["Ready", "Deleting"]);

  const paused = await site.readySwitch();
  await site.pause(paused);
  expect(await refused(`switch delete ${paused.name} --expected --yes`)).toContain("unpause it first");
  await ok(`switch delete ${paused.name} --expected --force --yes`);
  expect(await expectedIn(paused.spec.rackId)).toEqual([]);
});

terminalTest("X10: on a terminal, delete offers to remove the expected record", async () => {
  const { name, spec } = await site.readySwitch();
  const { status } = await typed(`switch delete ${name}`, ["Go on?", "y\r"], ["from the inventory too?", "y\r"]);
  expect(status).toBe(0);
  expect(await expectedIn(spec.rackId)).toEqual([]);
});
