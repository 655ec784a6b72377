// The CLI's rack and rollout commands. Each test has racks of its own, of three switches.
import { watchSwitches } from "@signalbox/client";
import { SystemPowerControl } from "@signalbox/proto/common";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { byId, componentCalls } from "../site/components.fixture.ts";
import { operateRacks } from "../site/racks.fixture.ts";
import { operatorOf } from "./operator.fixture.ts";

const TOKEN = "token-0f3a9c";
const SIGNATURE = "signature-77b1";
const MANIFEST = firmwareManifest("3", { bmc: "3", nvos: "3" }).replaceAll(
  '","LocationType',
  `?${SIGNATURE}","LocationType`,
);
// As an editor on Windows would save them.
const FILES = {
  "manifest.json": `\ufeff${MANIFEST}\r\n`,
  "token.txt": `${TOKEN}\r\n`,
  "list.json": "[]",
  "empty.json": "",
};

async function siteWithFiles() {
  const logged: string[] = [];
  const site = await operateRacks({ logTo: { write: (line) => logged.push(line) } });
  const operator = operatorOf(site);
  for (const [name, content] of Object.entries(FILES)) await operator.save(name, content);

  /** Neither manifest nor token may reach an event, a history, an operation or a log, though `proof` has. */
  async function expectSecretsKept(rack, one, proof: string) {
    let told = "";
    for (const words of ["events", `rack history ${rack.id}`, `switch history ${one.name}`, "operation list"])
      told += await operator.ok(`${words} --json`);
    told += logged.join();
    expect(told).toContain(proof);
    for (const secret of [TOKEN, SIGNATURE, "BoardSKUs"]) expect(told).not.toContain(secret);
  }
  return { ...operator, site, expectSecretsKept };
}

describe("racks", async () => {
  const { site, run, ok, json, refused, expectSecretsKept } = await siteWithFiles();
  const { sim } = site;
  /** No test changes these two. */
  const [idle, neighbour] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);

  test("racks are listed, shown and explained", async () => {
    expect(await ok("rack list")).toMatch(/^RACK .*\nrack-01 +PLAIN +3\/3 +rack-01-switch-1 +Ready .*\nrack-02 .*\n/);
    expect(await ok("rack show rack-01")).toMatch(
      /Skipped: .*no firmware_object.*rack-01-switch-1 +primary +Ready +completed/s,
    );
    expect(await ok("rack history rack-01")).toMatch(/Created.*Discovering.*ConfigureNmxCluster\/Start.*Ready/s);
    expect(await json("rack explain rack-01")).toMatchObject({ explanation: { summary: "Ready" } });
  });

  test("an upgrade that cannot work, or was not agreed to, says why and starts nothing", async () => {
    const before = await site.showRack(idle);
    const upgrade = `rack upgrade ${idle.id} --manifest`;
    const stranger = neighbour.switches[0].name;
    expect(await refused(`${upgrade} list.json -y`)).toContain("not a JSON object");
    expect(await refused(`${upgrade} empty.json -y`)).toContain("empty.json: the file is empty");
    expect(await refused(`${upgrade} manifest.json --switch ${stranger} -y`)).toContain("is not in the rack");
    expect(await refused(`${upgrade} manifest.json`)).toContain("--yes");
    expect(await refused("rollout start --manifest manifest.json -y")).toContain("--all");
    expect(await ok(`${upgrade} manifest.json --activity nvos --dry-run`)).toMatch(
      new RegExp(
        `^${idle.id}: would run NvosUpdate\n\nManifest: +SIM_3 .*\nSWITCHES .*\n(.* planned +NVOS \\S+ -> 3\n)+$`,
      ),
    );
    expect(await site.showRack(idle)).toEqual(before);
  });

  test("an upgrade shows each switch's progress and its failure, and the advice that follows works", async () => {
    const rack = await site.ingestedRack();
    const [, broken, last] = rack.switches;
    const message = `GET http://127.0.0.1/nvos.bin?${SIGNATURE} with ${TOKEN}: 403`;
    await sim.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: broken.mac, jobKind: JobKind.IMAGE, times: 1, message });
    const upgrade = `rack upgrade ${rack.id} --manifest manifest.json --token-file token.txt -y -w`;
    const failed = await run(upgrade);
    expect(failed.status).toBe(1);
    expect(failed.stderr).toContain(`${last.name}: firmware completed`);
    expect(failed.stdout).toMatch(
      new RegExp(
        `${broken.name} +- +Error +completed +failed +not-run +on +error +the image job failed: .*403 \\(job `,
      ),
    );

    const troubled = (await json("explain")).map(({ name }) => name);
    expect([troubled.includes(rack.id), troubled.includes(idle.id)]).toEqual([true, false]);
    const { explanation } = await json(`rack explain ${rack.id}`);
    await ok(`${/^signalbox (.*)/.exec(explanation.command)[1]} -w`);
    await ok(upgrade);
    expect((await site.device(broken)).versions).toMatchObject({ bmc: "3", nvos: "3" });
    await expectSecretsKept(rack, broken, "nvos.bin?[redacted] with [redacted]");
  });

  test("a fabric's configuration is terminated", async () => {
    const rack = await site.ingestedRack();
    const [primary] = rack.switches;
    await site.holdJobs(primary, JobKind.FABRIC);
    expect(await ok(`rack configure-fabric ${rack.id} -y`)).toMatch(
      new RegExp(`^${rack.id}: accepted \\S+: ConfigureNmxCluster\n$`),
    );
    await site.untilRack(rack, { state: expect.stringContaining("WaitForScaleUpFabricManagerJob") });
    expect(await ok(`rack terminate ${rack.id} -y`)).toContain(`Not stopped: the switch ${primary.name}`);
    await site.untilAtRest(rack, "Error");
    expect(await ok("rack list --state error")).toMatch(new RegExp(`\n${rack.id} .* Error .*needs-operator`));
    expect((await json(`rack explain ${rack.id}`)).explanation).toMatchObject({
      code: "terminated",
      next_action: { kind: "configure-fabric", rack_id: rack.id },
    });
    const again = await run(`rack terminate ${rack.id} -y --json`);
    expect([again.status, JSON.parse(again.stdout)]).toMatchObject([1, { code: "wrongState" }]);
    await site.cure(primary);
  });

  test("a switch's update goes through its rack, unless it is direct", async () => {
    const [, , { name }] = (await site.ingestedRack()).switches;
    const update = `switch firmware update ${name} --manifest manifest.json --component bmc -y -w`;
    const state = "OPERATION_STATE_SUCCEEDED";
    expect(await json(`${update} --direct`)).toMatchObject([{ operation: { kind: "firmware", state } }]);
    expect(await json(update)).toMatchObject([{ operation: { kind: "rack-maintenance", state } }]);
  });

  test("a flash whose reply is lost fails the command at once, and the advised command frees the switch", async () => {
    const [{ name, mac }] = (await site.ingestedRack()).switches;
    await site.sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: mac, jobKind: JobKind.FIRMWARE });
    const { status, stdout } = await run(
      `switch firmware update ${name} --manifest manifest.json --component bmc --direct -y`,
    );
    expect([status, stdout]).toEqual([1, expect.stringMatching(/needs-operator.*is unknown/)]);
    await ok(`${stdout.match(/operation abandon \S+ --reason TEXT/)} -y`);
    await ok(`switch restart ${name} -y -w`);
  });

  test("a rack is deleted, and its switches stay", async () => {
    const rack = await site.ingestedRack();
    expect(await ok(`rack delete ${rack.id} -y`)).toContain("marked for deletion");
    await expect.poll(() => site.showRack(rack).catch(({ details }) => details)).toContain("there is no rack");
    expect(await json(`switch list --rack ${rack.id}`)).toHaveLength(3);
  });

  test("a long flash needs no attention, and a BMC that has fallen silent does", async () => {
    const rack = await site.ingestedRack();
    const [flashed, silent] = rack.switches;
    await site.holdJobs(flashed, JobKind.FIRMWARE);
    await ok(`switch firmware update ${flashed.name} --manifest manifest.json --component bmc -y`);
    await site.until(flashed, { explanation: { summary: expect.stringContaining("the rack's firmware upgrade") } });
    await site.rows("update site.switches set outcome = null where id = $1", flashed.id);
    await site.outlastSla(flashed);
    // The controller logs a warning for an outcome that is an error.
    const outcome = async () =>
      (await site.rows("select outcome from site.switches where id = $1", flashed.id))[0].outcome;
    await expect.poll(outcome).toMatchObject({ outcome: "wait" });
    expect(await site.show(flashed)).toMatchObject({ explanation: { overdue: false } });

    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: silent.mac });
    await site.rows("update site.explorations set due_at = now() where bmc_mac = $1", silent.mac);
    await site.until(silent, { reachable: false });
    expect(await json(`switch list --rack ${rack.id} --attention`)).toMatchObject([
      { id: silent.id, attention: "unreachable" },
    ]);
    await Promise.all([flashed, silent].map(site.cure));
    await site.untilAtRest(rack);
  });

  /** Leaves an object as a later version might, and waits for a pass of its controller. Gives a reader of its progress. */
  async function storeState(table: string, id: string, state: object) {
    const read = async (columns: string) => (await site.rows(`select ${columns} from ${table} where id = $1`, id))[0];
    const [{ revision }] = await site.rows(
      `update ${table} set state = $2, outcome = '{"outcome":"later"}', call_key = 'later', due_at = now(),
         revision = revision + 1 where id = $1 returning revision`,
      id,
      state,
    );
    const progress = () => read("state, state_version, outcome, call_key");
    const stored = await progress();
    await expect.poll(() => read(`revision > ${revision} and due_at > now() as passed`)).toEqual({ passed: true });
    return { stored, progress };
  }

  test("a switch in a state that this version does not know says so, hurts no other, and is removed by force", async () => {
    const rack = await site.ingestedRack();
    const [odd, second, third] = rack.switches;
    const state = { state: "maintenance", operation: { operation: "rotatepassword" } };
    const { stored, progress } = await storeState("site.switches", odd.id, state);
    const { forge } = site.api;

    expect(await ok(`switch list --rack ${rack.id}`)).toMatch(/Unrecognized.*Ready.*Ready/s);
    expect(await ok(`rack show ${rack.id}`)).toContain("Unrecognized");
    expect(await ok(`switch show ${odd.name}`)).toContain("rotatepassword");
    expect(await json(`switch list --rack ${rack.id} --attention`)).toMatchObject([{ id: odd.id }]);
    const { explanation } = await json(`explain ${odd.name}`);
    expect(explanation).toMatchObject({ code: "unknownState", needs_operator: true });
    expect((await forge.findSwitches({})).switches.find(({ id }) => id.id === odd.id)).toMatchObject({
      controllerState: JSON.stringify(stored.state),
      status: { stateReason: { outcome: "ERROR", outcomeMsg: expect.stringContaining("does not know") } },
    });
    for await (const { switches } of watchSwitches(site.api, { rackId: rack.id })) {
      expect(switches.map((one) => one.state).sort()).toEqual(["Ready", "Ready", "Unrecognized"]);
      break;
    }

    for (const route of ["reset", "power-cycle"]) {
      const results = JSON.parse((await run(`switch ${route} ${odd.name} ${second.name} -y -w --json`)).stdout);
      const resultOf = ({ id }) => results.find((result) => result.switch_id === id);
      expect(resultOf(odd)).toMatchObject({ code: "unknownState" });
      expect(resultOf(second)).toMatchObject({ operation: { state: "OPERATION_STATE_SUCCEEDED" } });
    }
    const upgrade = `rack upgrade ${rack.id} --manifest manifest.json -y`;
    for (const words of [upgrade, `switch resume ${odd.name} -y`, `switch delete ${odd.name} -y`])
      expect(await refused(words)).toContain("does not know");
    await ok(`switch firmware update ${third.name} --manifest manifest.json --component bmc -y -w`);

    // The explorer still reads it, and the emergency power-off still goes through.
    await componentCalls(site.api).power(byId(odd), SystemPowerControl.FORCE_OFF, { bypassStateController: true });
    await site.until(odd, { powerState: "off" });
    expect(await site.device(odd)).toMatchObject({ restarts: 0 });
    expect(await progress()).toEqual(stored);

    await ok(`${explanation.command.replace("signalbox ", "")} -y`);
    expect(await json(`switch list --rack ${rack.id}`)).toHaveLength(2);
    expect(await ok(`events ${odd.id} --json`)).toContain("rotatepassword");
  });

  test("a rack in such a state says so, starts nothing, and comes back after a forced removal and an import", async () => {
    const rack = await site.ingestedRack();
    const { stored, progress } = await storeState("site.racks", rack.id, {
      state: "maintenance",
      maintenance_state: "Drain",
    });

    expect(await ok("rack list")).toMatch(new RegExp(`${rack.id} .* Unrecognized .* needs-operator`));
    const { rack: found } = await site.api.forge.getRack({});
    expect(found.find(({ id }) => id.id === rack.id).status.lifecycle.state).toBe(JSON.stringify(stored.state));
    const { explanation } = await json(`rack explain ${rack.id}`);
    expect(explanation).toMatchObject({ code: "unknownState", needs_operator: true });
    for (const verb of ["configure-fabric", "terminate", "delete"])
      expect(await refused(`rack ${verb} ${rack.id} -y`)).toContain("does not know");
    await ok(`switch reset ${rack.switches[0].name} -y -w`);
    expect(await progress()).toEqual(stored);

    await ok(`${explanation.command.replace("signalbox ", "")} -y`);
    await site.importRacks(rack);
    await site.untilAtRest(rack);
  });
});

describe("a rollout over a whole site", async () => {
  const { site, run, ok, json, expectSecretsKept } = await siteWithFiles();

  test("is started, cancelled and followed", async () => {
    const [rack] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
    const [held] = rack.switches;
    await site.holdJobs(held, JobKind.FIRMWARE);
    const begin = "rollout start --all --manifest manifest.json --activity firmware --token-file token.txt -y";
    const { id } = await json(begin);
    await site.untilRack(rack, { cycle: { rolloutId: id } });
    expect(await ok(`rollout cancel ${id}`)).toMatch(/rack-01 +running/);
    await site.cure(held);
    expect(await run("rollout status --wait")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/rack-01 +succeeded.*rack-02 +skipped/s),
    });

    const whole = await run(`${begin} --max-concurrent 2 --wait`);
    expect(whole).toMatchObject({ status: 0, stderr: expect.stringMatching(/\[2\/2\] rack-0\d: succeeded/) });
    expect(await ok("rollout list")).toMatch(/ succeeded .*\n.* cancelled /);
    await expectSecretsKept(rack, held, "a rollout was started");
  });
});
