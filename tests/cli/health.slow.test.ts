// Health as an operator meets it, on racks of three switches. Each test has racks of its own.
import { MaintenanceAction } from "@signalbox/proto/api";
import { JobKind } from "@signalbox/simulator";
import { inTransaction, requestExplorations } from "@signalbox/store";
import { expect, test } from "vitest";
import { anAlert, aReport, forgeHealth } from "../api/health.fixture.ts";
import { FIRMWARE, has, manifestOf, operateRacks } from "../site/racks.fixture.ts";
import { eventually, type TestRack, type TestSwitch } from "../site.fixture.ts";
import { operatorOf } from "./operator.fixture.ts";

const site = await operateRacks();
const { ok, refused, json, save } = operatorOf(site);

/** Stands in for the time until the next probe. */
const probeNow = (switches: TestSwitch[], because?: "firmware") =>
  inTransaction(site.servers.db, (tx) =>
    requestExplorations(
      tx,
      switches.map(({ mac }) => mac),
      because,
    ),
  );

const untilAlerts = (rack: TestRack, ...alertingProbes: string[]) =>
  site.untilRack(rack, { health: { alertingProbes } });
const reportOf = async ({ id }: TestRack, source: string) =>
  (await forgeHealth(site.api, "Rack", id).list()).find(({ report }) => report.source === source)?.report;

test.concurrent("H22: two wet trays are their rack's leak, also while it is paused, until one is removed", async () => {
  const rack = await site.ingestedRack();
  const [first, second] = rack.switches;
  await site.api.racks.pauseRack({ rackId: rack.id, reason: "repair" });
  for (const one of [first, second]) {
    await site.sim.changeHealth({ bmcMac: one.mac, wet: true });
    await probeNow([one]);
    await site.until(one, { health: { status: "leaking" } });
  }
  await site.untilRack(rack, { health: { status: "leaking", unhealthySwitches: [first.name, second.name] } });
  expect(await ok(`rack health ${rack.id}`)).toMatch(
    new RegExp(
      `^BmcLeakDetection .* ago\\) +signalbox.rack-leak-detection .*RackLeak.* leak: ${first.name}, ${second.name}$`,
      "m",
    ),
  );
  expect(await ok(`switch show ${first.name}`)).toMatch(/^Health: +leaking for \w+; alerts: BmcLeakDetection/m);
  const timer = "select from site.racks where id = $1 and due_at is not null";
  expect(await site.rows(timer, rack.id)).toHaveLength(1);

  const removal = `switch health-report remove ${first.name} --source signalbox.tray-leak-detection`;
  expect(await refused(removal)).toContain("during a leak");
  await ok(`${removal} --yes`);
  await probeNow([first]);
  await site.until(first, { health: { status: "leaking" } });

  await ok(`switch delete ${second.name} --force --expected --yes`);
  await untilAlerts(rack, "MissingRackComponent");
  expect(await ok(`rack health-history ${rack.id}`)).toMatch(
    /raised BmcLeakDetection: 2 of.*\n(.*\n)*.*cleared BmcLeakDetection/,
  );
});

test.concurrent("H29: a rack misses a switch once it has been whole, and until that is back", async () => {
  const rack = await site.newRack(3, "PLAIN");
  await site.importRacks({ ...rack, switches: rack.switches.slice(1) });
  await site.untilRack(rack, { explanation: { summary: has("2 of its 3") } });
  expect(await reportOf(rack, "rack-component-inventory")).toBeUndefined();
  await site.importRacks(rack);
  await site.untilAtRest(rack);

  const [moved] = rack.switches;
  await site.importRacks({ ...rack, switches: [{ ...moved, entry: { ...moved.entry, rack_id: "elsewhere" } }] });
  await untilAlerts(rack, "MissingRackComponent");
  expect(await ok(`rack show ${rack.id}`)).toMatch(/^Health: +unhealthy for \w+; alerts: MissingRackComponent/m);
  await ok(`rack health-report remove ${rack.id} --source rack-component-inventory`);
  await untilAlerts(rack, "MissingRackComponent");
  await site.importRacks(rack);
  await site.untilRack(rack, { health: { status: "healthy" } });
});

test.concurrent("H28 H12: a rack whose firmware differs says so, and is upgraded all the same", async () => {
  const rack = await site.ingestedRack();
  const [odd] = rack.switches;
  await site.sim.changeSwitch({ bmcMac: odd.mac, versions: { bmc: "odd" } });
  await probeNow(rack.switches, "firmware");
  const alerts = async () => (await reportOf(rack, "rack-firmware"))?.alerts;
  await eventually(alerts, [
    { id: "RackFirmwareMismatch", target: "switch/MGX_FW_BMC_0", message: has(`odd on ${odd.name}`) },
  ]);

  const classifications = ["PreventAllocations", "PreventHostStateChanges", "TrayLeak"];
  await forgeHealth(site.api, "Switch", odd.id).insert(aReport("other", [anAlert("Bad", { classifications })]));
  await site.succeeds((await site.ask(odd, MaintenanceAction.RESTART)).operation);
  await site.succeeds(await site.start(rack, { activities: [FIRMWARE], manifest: manifestOf("9") }));
  await untilAlerts(rack);
});

test.concurrent("H28: a switch that is being updated by itself is not compared", async () => {
  const rack = await site.ingestedRack();
  const [updated] = rack.switches;
  await site.holdJobs(updated, JobKind.FIRMWARE);
  await save("nine.json", manifestOf("9"));
  await ok(`switch firmware update ${updated.name} --direct --component bmc --manifest nine.json --yes`);
  await site.sim.changeSwitch({ bmcMac: updated.mac, versions: { bmc: "half way" } });
  await probeNow(rack.switches, "firmware");
  const unread = "select from site.explorations where bmc_mac = any($1) and inventory_due_at is null";
  await eventually(
    () =>
      site.rows(
        unread,
        rack.switches.map(({ mac }) => mac),
      ),
    [],
  );
  await eventually(() => site.rows("select from site.rack_wake_ups where rack_id = $1", rack.id), []);
  expect((await site.showRack(rack)).health.alertingProbes).toEqual([]);
  await site.cure(updated);
  await untilAlerts(rack, "RackFirmwareMismatch");
});

test.concurrent("a person adds, hides and removes alerts, and sees each source's age", async () => {
  const rack = await site.ingestedRack();
  const [one, silent] = rack.switches;
  for (const each of rack.switches) await site.until(each, { health: { status: "healthy" } });
  const observedAt = new Date(Date.now() - 7_200_500);
  await forgeHealth(site.api, "Switch", silent.id).insert(aReport("retired", [], { observedAt }));
  expect(await ok(`switch health ${silent.name}`)).toMatch(
    /^Health: +unknown; stale: retired$.*^retired +merge +2h +yes /ms,
  );

  const added = await ok(
    `switch health-report add ${one.name} --source ticket --alert BadCable --target p12 --message 'it \u001b[2Jflaps'`,
  );
  expect(added).toMatch(/: unhealthy for \w+; alerts: BadCable\n/);
  expect(await ok(`switch health ${one.name}`)).toMatch(/^BadCable p12 +20.* ago\) +ticket +- +it \\u001b\[2Jflaps$/m);
  const listed = await json(`switch health --rack ${rack.id} --not-healthy`);
  expect(listed.map(({ name, summary }) => [name, summary.status])).toEqual([
    [one.name, "unhealthy"],
    [silent.name, "unknown"],
  ]);
  expect(await ok("rack health --not-healthy")).toMatch(
    new RegExp(`^${rack.id} +healthy .*switches with alerts: ${one.name}$`, "m"),
  );

  const hiding = `switch health-report add --rack ${rack.id} --source repair --replace`;
  expect(await refused(hiding)).toContain("this would hide every alert but a leak on 3 switches");
  expect(await ok(`${hiding} --yes`)).toContain(`${one.name}: unknown; other reports are hidden by repair`);
  for (const source of ["repair", "retired", "ticket"])
    await ok(`switch health-report remove --all --source ${source}`);
  expect(await json(`switch health --rack ${rack.id} --not-healthy`)).toEqual([]);
  expect(
    (await ok(`switch health-history ${one.name} --since 1h`)).match(/(raised|cleared|repair hid) BadCable p12/g),
  ).toEqual(["raised", "repair hid", "raised", "cleared"].map((change) => `${change} BadCable p12`));
});

test("H22: a controller that starts afresh counts the leaks that others reported, and follows a tray that moves", async () => {
  const rack = await site.ingestedRack();
  const [moved, other] = rack.switches;
  await site.stopService("rack-controller");
  const wet = aReport("hardware-health.tray-leak-detection", [
    anAlert("BmcLeakDetection", { classifications: ["TrayLeak"] }),
  ]);
  for (const { id } of [moved, other]) await forgeHealth(site.api, "Switch", id).insert(wet);
  await site.startService("rack-controller");
  await untilAlerts(rack, "BmcLeakDetection");
  await site.importRacks({ ...rack, switches: [{ ...moved, entry: { ...moved.entry, rack_id: "far away" } }] });
  await untilAlerts(rack, "MissingRackComponent");
});

test.for([
  ["switch health nope", 'no switch has the id, name, serial number or MAC "nope"'],
  ["rack health nope", 'there is no rack "nope"'],
  ["rack health-history nope", 'there has never been a rack "nope"'],
  ["switch health-report add --source a --alert B", "name the switches"],
  ["rack health-report add --source a --alert B", "either name the racks"],
  ["rack health-report remove nope --all --source a", "either name the racks"],
  ["switch health-report add nope --source a", "say what is wrong with --alert"],
  ["switch health-report add nope --source a --replace --message m", "say what is wrong with --alert"],
  ["switch health-report add --rack nope --source a --alert B", "no switch matches"],
])("%s is refused", async ([words, cause]) => {
  expect(await refused(words)).toContain(cause);
});
