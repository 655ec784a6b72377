// FirmwarePolicy through the CLI, with two rack controllers. Each test has racks and policies of its own.
import { hash } from "node:crypto";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { markRestored } from "@signalbox/recovery";
import { BUNDLES, FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { pruneBatch } from "@signalbox/store";
import { gaugeReaders } from "@signalbox/telemetry";
import { describe, expect, test, vi } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, type TestRack } from "../site.fixture.ts";
import { has, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks();
await site.startReplica("rack-controller");
const { api, sim, rows } = site;
const cli = operatorOf(site);

const FACTORY = BUNDLES.get("1.0.0").bmc;
const manifestOf = (bmc: string) => firmwareManifest(bmc, { bmc });
const digestOf = (bmc: string) => hash("sha256", manifestOf(bmc));
/** A policy leaves a rack whose versions have not been read for a later rollout, so they are read first. */
async function readRack() {
  const rack = await site.ingestedRack();
  await cli.ok(`switch refresh --rack ${rack.id}`);
  return rack;
}
const racksOf = (count: number) => Promise.all(Array.from({ length: count }, readRack));
const devices = async (...racks: TestRack[]) => (await Promise.all(racks.map(site.devices))).flat();
/** For each rack, what its switches really run and how many firmware jobs they have had. */
const truth = (...racks: TestRack[]) =>
  Promise.all(
    racks.map(async (rack) =>
      [...new Set((await devices(rack)).map((one) => `${one.versions.bmc} x${one.jobsSubmitted.firmware}`))].join(),
    ),
  );
const UNTOUCHED = `${FACTORY} x0`;
const drift = async ({ id, switches }: TestRack, bmc: string) => {
  for (const { mac } of switches) await sim.changeSwitch({ bmcMac: mac, versions: { bmc } });
  await cli.ok(`switch refresh --rack ${id}`);
};

function policyNamed(name: string) {
  const read = async () => (await api.policies.getPolicy({ name })).policy;
  async function save(version: string, spec: object, head = {}) {
    await cli.save(`${name}.json`, manifestOf(version));
    const document = { kind: "FirmwarePolicy", name, ...head, spec: { manifest: { file: `${name}.json` }, ...spec } };
    await cli.save(`${name}.yaml`, JSON.stringify(document));
    return `-f ${name}.yaml`;
  }
  const rollouts = async () =>
    (await api.rollouts.listRollouts({ pageSize: 1000, pageToken: "", rackId: "" })).rollouts.filter(
      ({ requester }) => requester === `FirmwarePolicy/${name}`,
    );
  return {
    save,
    read,
    rollouts,
    enforce: async (version: string, racks: TestRack[], more = {}) =>
      cli.ok(`apply ${await save(version, { mode: "enforce", racks: racks.map(({ id }) => id), ...more })}`),
    async until(wanted: object) {
      await eventually(read, wanted);
      return read();
    },
    /** Waits for a whole pass that began after now. */
    async pass() {
      const { checkedAt } = await read();
      await rows("update site.policies set due_at = now(), revision = revision + 1 where name = $1", name);
      await vi.waitUntil(async () => (await read()).checkedAt > checkedAt, { timeout: 30_000 });
    },
  };
}

/** Leaves the first rack's flash running, with the second rack waiting for it. */
async function inMidRollout(name: string, head?: (racks: TestRack[]) => Promise<object>) {
  const racks = (await racksOf(2)).sort((a, b) => a.id.localeCompare(b.id));
  const policy = policyNamed(name);
  await site.holdJobs(racks[0].switches[0], JobKind.FIRMWARE);
  if (head) await cli.ok(`apply ${await policy.save("2", { mode: "enforce" }, await head(racks))}`);
  else await policy.enforce("2", racks);
  const { rolloutId: id } = await policy.until({ racks: [{ standing: "updating" }, { standing: "queued" }] });
  const rollout = async () => (await api.rollouts.getRollout({ id })).rollout;
  return { racks, policy, id, rollout, finish: () => site.cure(racks[0].switches[0]) };
}

const label = ({ id }: TestRack, value: string) =>
  api.metadata.editRackMetadata({ rackId: id, edit: { setLabels: { row: value }, removeLabels: [] }, dryRun: false });

describe.concurrent("X45", () => {
  test("report shows drift everywhere and touches nothing, and what cannot be read is no match", async () => {
    const [good, old, mute] = await racksOf(3);
    await drift(old, "0.1");
    await sim.injectFault({ kind: FaultKind.VERSION_OMITTED, bmcMac: mute.switches[0].mac });
    await cli.run(`switch refresh ${mute.switches[0].id}`);
    const policy = policyNamed("seen");
    const file = await policy.save(FACTORY, { racks: [good.id, old.id, mute.id, "mistyped"] });
    expect(await cli.ok(`diff ${file}`)).toContain(digestOf(FACTORY));
    expect(await cli.run(`diff ${file} --live`)).toMatchObject({ status: 0, stderr: has("is not compared") });
    expect(await cli.refused("policy show seen")).toContain("there is no FirmwarePolicy");
    expect(await cli.refused(`apply ${file} --wait`)).toContain("Drift");

    const counts = { matches: 1, differs: 1, unknown: 2 };
    await policy.until({ mode: "report", ready: "False", counts });
    expect(await cli.ok("get firmwarepolicy seen")).toMatch(/False +Drift +racks: 1 match, 1 differ, 2 unknown/);
    expect(await cli.ok(`versions --rack ${old.id}`)).toMatch(/^seen +report +\S+ +0 +1 +0 +Drift$/m);
    expect(await cli.ok("policy show seen")).toContain(`BMC is 0.1, not ${FACTORY} (3 of 3 switches)`);
    const explanation = { code: "drift", needsOperator: true, command: "signalbox policy show seen" };
    await site.untilRack(old, { attention: "policy", explanation });
    const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
    const { samples } = gauges.find(({ name }) => name === "signalbox_policy_racks");
    const own = samples.filter(([, labels]) => labels.policy === "seen");
    expect(Object.fromEntries(own.map(([racks, { match }]) => [match, racks]))).toEqual(counts);
    expect(await policy.rollouts()).toEqual([]);

    await policy.enforce(FACTORY, [good, old, mute]);
    await policy.until({ reason: "Unverified", counts: { matches: 2, unknown: 1 } });
    expect(await truth(good, old, mute)).toEqual([UNTOUCHED, `${FACTORY} x1`, UNTOUCHED]);
  });

  test("a new rack comes under a selector after its profile's manifest, and a retired one does not", async () => {
    const policy = policyNamed("live");
    await cli.ok(`apply ${await policy.save("2", { mode: "enforce" }, { selector: { labels: "row=live" } })}`);
    await policy.until({ reason: "NoRacks" });
    const rack = await site.newRack(3, "HOSTED");
    await site.importRacks(rack);
    await site.untilAtRest(rack);
    await label(rack, "live");
    await policy.until({ ready: "True", counts: { matches: 1 } });
    await policy.pass();
    expect(await truth(rack)).toEqual(["2 x2"]);
    expect(await policy.rollouts()).toHaveLength(1);
    const audit = await cli.ok("audit --json --limit 1000");
    expect(await cli.ok(`audit --rack ${rack.id}`)).toContain("FirmwarePolicy/live");
    const applied = JSON.parse(audit).find((entry) => JSON.stringify(entry).match(/ApplyResources.*live/));
    for (const said of [digestOf("2"), "enforce"]) expect(JSON.stringify(applied)).toContain(said);

    for (const { id } of rack.switches)
      await api.switches.deleteSwitch({ switch: id, force: true, deleteExpected: true });
    await policy.until({ reason: "NoRacks" });
  });

  test("after a failure it waits for a person, however often the file is applied", async () => {
    const racks = await racksOf(2);
    const policy = policyNamed("fails");
    await site.failJob(racks[0].switches[0], JobKind.FIRMWARE);
    await policy.enforce("2", racks);
    const { rolloutId } = await policy.until({ reason: "Stopped", stop: { cause: "failed" } });
    await site.untilRack(racks[1], { attention: "policy", explanation: { code: "policyStopped" } });
    await cli.ok(`switch resume --rack ${racks[0].id} --wait -y`);
    expect(await cli.refused("apply -f fails.yaml --wait")).toContain("signalbox policy resume fails");
    await policy.enforce("2", racks, { rollout: { max_failures: 5 } });
    await policy.until({ reason: "Stopped", generation: 2 });
    expect(await truth(racks[1])).toEqual([UNTOUCHED]);

    await expect(api.policies.resumePolicy({ name: "fails", expectedStopAt: new Date(0) })).rejects.toThrow(
      /stopped since/,
    );
    await cli.ok("policy resume fails -y");
    await cli.ok("apply -f fails.yaml --wait");
    expect(await truth(...racks)).toEqual(["2 x2", "2 x1"]);
    expect((await api.rollouts.getRollout({ id: rolloutId })).rollout.needsAttention).toBe(false);
    expect(await cli.refused("policy resume fails -y")).toContain("has not stopped");
  });

  test("it goes on when a person resumes the rollout that failed", async () => {
    const racks = await racksOf(2);
    const policy = policyNamed("resumed");
    await site.failJob(racks[0].switches[0], JobKind.FIRMWARE);
    await policy.enforce("2", racks);
    const { rolloutId } = await policy.until({ reason: "Stopped", stop: { cause: "failed" } });
    await cli.ok(`switch resume --rack ${racks[0].id} --wait -y`);
    await api.rollouts.resumeRollout({ id: rolloutId, retryFailed: true });
    await policy.until({ ready: "True", stop: undefined });
    expect(await policy.rollouts()).toHaveLength(1);
  });

  test("it does not fight a person who cancels its rollout, and goes on with another manifest", async () => {
    const { racks, policy, id, rollout, finish } = await inMidRollout("cancelled");
    await cli.ok(`rollout cancel ${id} -y`);
    await policy.until({ stop: { cause: "cancelled" } });
    expect(await cli.refused("policy resume cancelled -y")).toContain("still has racks under way");
    await finish();
    await eventually(rollout, { state: "cancelled" });
    await policy.pass();
    expect(await policy.rollouts()).toHaveLength(1);
    await policy.enforce("3", racks);
    await policy.until({ ready: "True" });
    expect(await truth(...racks)).toEqual(["3 x2", "3 x1"]);
  });

  test("it does not fight a rollback", async () => {
    const racks = await racksOf(1);
    const policy = policyNamed("undone");
    await policy.enforce(FACTORY, racks);
    await policy.enforce("2", racks);
    const { rolloutId } = await policy.until({ ready: "True" });
    await cli.ok(`rollout rollback ${rolloutId} --wait -y`);
    await policy.until({ stop: { cause: "rolledBack" }, racks: [{ standing: "differs" }] });
    expect(await truth(...racks)).toEqual([`${FACTORY} x2`]);
    await policy.enforce(FACTORY, racks);
    await policy.until({ ready: "True", stop: undefined });
    expect(await policy.rollouts()).toHaveLength(1);
  });

  test("a change in mid-rollout lets the rack under way finish, and gives the rest only the new manifest", async () => {
    const { racks, policy, finish } = await inMidRollout("changed");
    await policy.enforce("3", racks);
    await finish();
    await policy.until({ ready: "True" });
    expect(await truth(...racks)).toEqual(["3 x2", "3 x1"]);
    expect(await policy.rollouts()).toMatchObject([{ state: "succeeded" }, { state: "cancelled" }]);
  });

  test("a pause holds its rollout, through an apply, until it is lifted", async () => {
    const { racks, policy, rollout, finish } = await inMidRollout("paused");
    await cli.ok("pause firmwarepolicy paused --reason freeze");
    await cli.ok("apply -f paused.yaml");
    await finish();
    await eventually(rollout, { phase: "paused", counts: { succeeded: 1 }, pause: { reason: has("freeze") } });
    await policy.until({ reason: "Paused", counts: { matches: 1, differs: 1 } });
    await cli.ok("unpause firmwarepolicy paused");
    await policy.until({ ready: "True" });
    expect(await truth(...racks)).toEqual(["2 x1", "2 x1"]);
    expect(await policy.rollouts()).toHaveLength(1);
  });

  test("deleting it in mid-rollout starts no more racks", async () => {
    const { racks, rollout, finish } = await inMidRollout("deleted");
    await cli.ok("delete -f deleted.yaml -y");
    await finish();
    await eventually(rollout, { state: "cancelled", counts: { succeeded: 1, skipped: 1 } });
    expect(await truth(...racks)).toEqual(["2 x1", UNTOUCHED]);
  });

  test("a rack that comes under two enforcing policies gets nothing from either, until one lets go", async () => {
    const { racks, policy, rollout, finish } = await inMidRollout("first", async (all) => {
      for (const rack of all) await label(rack, "first");
      return { selector: { labels: "row=first" } };
    });
    const second = policyNamed("second");
    await second.enforce("3", [racks[1]]);
    await eventually(rollout, { message: has("cancelled by FirmwarePolicy/first") });
    await finish();
    for (const one of [policy, second]) await one.until({ reason: "Conflict", stop: undefined });
    await site.untilRack(racks[1], { explanation: { code: "policyConflict" } });
    expect(await truth(...racks)).toEqual(["2 x1", UNTOUCHED]);
    await label(racks[1], "other");
    for (const one of [policy, second]) await one.until({ ready: "True" });
    expect(await truth(...racks)).toEqual(["2 x1", "3 x1"]);
  });

  test("it waits for a person's rollout, and gives up on drift that its own update does not cure", async () => {
    const [rack] = await racksOf(1);
    const [one] = rack.switches;
    const policy = policyNamed("stubborn");
    await cli.save("by-hand.json", manifestOf("9"));
    await site.holdJobs(one, JobKind.FIRMWARE);
    await cli.ok(`rollout start ${rack.id} --manifest by-hand.json --activity firmware -y`);
    await policy.enforce("2", [rack]);
    await policy.until({ reason: expect.stringMatching(/Waiting|Unverified/) });
    expect(await policy.rollouts()).toEqual([]);

    // The update is then reported as done, and nothing can show at once that it was not.
    await sim.injectFault({ kind: FaultKind.VERSION_OMITTED, bmcMac: one.mac });
    await site.sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: one.mac });
    await policy.until({ reason: "Unverified", rolloutId: expect.stringMatching(/./) });
    await site.cure(one);
    await drift(rack, "9");
    await policy.until({ reason: "NotCured" });
    await policy.pass();
    expect(await policy.rollouts()).toHaveLength(1);
    await cli.ok("policy resume stubborn -y");
    await policy.until({ ready: "True" });
    expect(await truth(rack)).toEqual(["2 x3"]);
  });

  test("it does not go past the bad canary of a person's rollout", async () => {
    const racks = await racksOf(2);
    const policy = policyNamed("behind");
    await cli.save("canary.json", manifestOf("2"));
    await site.failJob(racks[0].switches[0], JobKind.FIRMWARE);
    const { id } = await cli.json(
      `rollout start ${racks[0].id} ${racks[1].id} --manifest canary.json --activity firmware -y`,
    );
    await eventually(() => api.rollouts.getRollout({ id }), { rollout: { phase: "stopped" } });
    await policy.enforce("2", [racks[1]]);
    await policy.until({ reason: "Waiting", racks: [{ standing: "busy", detail: has(id) }], rolloutId: "" });
    await cli.ok(`rollout cancel ${id} -y`);
    await policy.until({ ready: "True" });
  });

  test("a rollout that failed below its limit cannot bring back a manifest that the policy has left", async () => {
    const racks = await racksOf(1);
    const policy = policyNamed("left");
    await site.failJob(racks[0].switches[0], JobKind.FIRMWARE);
    await policy.enforce("2", racks, { rollout: { max_failures: 2 } });
    const { rolloutId } = await policy.until({ reason: "Stopped" });
    await policy.enforce("3", racks);
    expect(await cli.refused(`rollout resume ${rolloutId} --retry-failed -y`)).toContain(
      "cancelled by FirmwarePolicy/left",
    );
  });

  test("a manifest comes from a folder or an address, and mistakes are told with their line", async ({
    onTestFinished,
  }) => {
    let served = manifestOf("5");
    const server = createServer(({ url }, response) => response.writeHead(url === "/m" ? 200 : 404).end(served));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/m`;
    await mkdir(join(site.servers.dir, "repo"));
    const head = "kind: FirmwarePolicy\nname: sourced\nselector: { rack: none }\nspec:\n";
    const apply = (spec: string, flags = "") =>
      cli.save("repo/policy.yaml", `${head}  ${spec}\n`).then(() => cli.run(`apply -f repo${flags}`));
    await cli.save("repo/m.json", Buffer.from(`\ufeff${manifestOf("4")}\r\n`, "utf16le"));
    await cli.save("repo/unused.json", manifestOf("0"));
    const { read } = policyNamed("sourced");

    for (const [spec, said] of [
      ["manifest: { file: absent.json }", /line 5: .*absent.json: no such file/],
      ["manifest: { file: policy.yaml }", /line 5: .*not JSON/],
      [`manifest: { url: "${url}x" }`, /line 5: .*answered 404/],
      [`manifest: { url: "${url}", digest: "${"a".repeat(64)}" }`, /line 5: .*has the digest/],
      [`manifest: { digest: "${"a".repeat(64)}" }`, /line 5: .*no manifest with this digest/],
      ["manifest: { file: m.json }\n  activities: [nvos]", /line 5: .*no prod NVOS image/],
      ["manifest: { file: m.json }\n  mode: enforce\n  access_token_credential: absent", /line 7: .*no token "absent"/],
    ])
      expect(await apply(spec), spec).toMatchObject({ status: 1, stderr: expect.stringMatching(said) });

    expect(await apply("manifest: { file: m.json }")).toMatchObject({ status: 0 });
    const digest = digestOf("4");
    await rows("update site.manifests set used_at = now() - interval '900 days' where digest = $1", digest);
    await pruneBatch(site.servers.db, "manifests", 800);
    await cli.save("exported.yaml", await cli.ok("get firmwarepolicy sourced --declared --yaml"));
    expect(await cli.ok("apply -f exported.yaml")).toContain("unchanged");
    expect(await read()).toMatchObject({ generation: 1, manifest: { name: "SIM_4", digest } });

    await apply(`manifest: { url: "${url}" }`, " --set repo");
    served = manifestOf("6");
    expect(await cli.run("diff -f repo --exit-code")).toMatchObject({ status: 2 });
    expect(await read()).toMatchObject({ manifest: { name: "SIM_5" } });
    await cli.save("repo/other.yaml", `${head.replace("sourced", "kept")}  manifest: { file: m.json }`);
    await cli.ok("apply -f repo --set repo");
    await cli.ok("apply -f repo/other.yaml --set repo --prune -y");
    await expect(read()).rejects.toThrow(/there is no/);
  });
});

test("X45: after a restore an enforcing policy starts nothing until it is resumed", async () => {
  const racks = await racksOf(1);
  const policy = policyNamed("restore");
  await policy.enforce(FACTORY, racks);
  await markRestored(site.servers.db, { nothingRanSince: false });
  await policy.enforce("2", racks);
  await policy.until({ reason: "Stopped", stop: { cause: "restore" }, counts: { differs: 1 } });
  expect(await policy.rollouts()).toEqual([]);
  await cli.ok("policy resume restore -y");
  await policy.until({ ready: "True" });
});
