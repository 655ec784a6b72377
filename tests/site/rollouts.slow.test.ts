// Rollouts as an operator runs them. The tests share four racks, and each moves them to versions of its own.
import { ListHoldsRequest } from "@signalbox/proto/api";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { pruneBatch } from "@signalbox/store";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { has, NEWER, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks({ settings: { signalbox: { rollouts: { max_racks_in_maintenance: 2 } } } });
const { api, sim } = site;
const { ok, json, run, refused, save } = operatorOf(site);
const racks = await Promise.all(Array.from({ length: 4 }, () => site.ingestedRack()));
// A rollout would otherwise wait for a first reading, which comes when its switch has been enrolled.
await Promise.all(racks.map(({ id }) => ok(`switch refresh --rack ${id}`)));
const [a, b, c, d] = racks;
await save("token.txt", "token-of-the-rollout");

const names = (some) => some.map(({ id }) => id).join(" ");
/** The options of an update of the BMC to this version. */
async function to(bmc: string) {
  await save(`${bmc}.json`, firmwareManifest(bmc, { bmc }));
  return `--manifest ${bmc}.json --activity firmware -y`;
}
const bmcs = (some) =>
  Promise.all(
    some.map(async (rack) => [...new Set((await site.devices(rack)).map(({ versions }) => versions.bmc))].join()),
  );
const flashes = async (rack) => (await site.devices(rack)).map((one) => one.flashes);
const read = async (id: string) => (await api.rollouts.getRollout({ id })).rollout;
const reaches = (id: string, wanted: object) => eventually(() => read(id), wanted);
const fates = (...words: string[]) => ({
  racks: words.map((word) => ({ state: word.split(" ")[0], reason: word.split(" ")[1] })),
});
const drained = async () =>
  (await api.holds.listHolds(ListHoldsRequest.create())).racks.flatMap(({ rackId, drainRequests }) =>
    drainRequests.map(() => rackId),
  );
const hold = (rack) => ok(`rack hold ${rack.id} --holder job --reason training`);
const release = (rack) => ok(`rack release ${rack.id} --holder job`);
const siteProblems = async () =>
  (await api.attention.getAttention({})).groups.filter(({ kind }) => kind === "site").map(({ detail }) => detail);

afterEach(() => sim.clearFaults());

test("X44 a first rollback takes a manifest that matches the versions before, and otherwise says that it needs one", async () => {
  await site.importRacks({ ...a, profile: "TOKEN" });
  const [factory] = await bmcs([b]);
  for (const { mac } of a.switches) await sim.changeSwitch({ bmcMac: mac, versions: NEWER });
  await ok(`switch refresh --rack ${a.id}`);
  const start = `rollout start ${names([a, b])} ${await to("1")} --max-concurrent 2`;
  expect(await ok(`${start} --dry-run`)).toMatch(
    new RegExp(`Rollback: +to SIM_2 .* for ${a.id}\nRollback: +needs --manifest.* ${b.id}\n`),
  );
  const { id } = await json(`${start} --wait`);
  expect(await refused(`rollout rollback ${id} -y`)).toMatch(/1 of 2 racks .* no manifest is known for the firmware/);

  await to(factory);
  await ok(`rollout rollback ${id} --manifest ${factory}.json -y --wait`);
  expect(await bmcs([a, b])).toEqual([NEWER.bmc, factory]);
  const plans = await site.rows(
    "select cycle#>>'{plan,tokenPath}' as path, cycle#>'{plan,firmware,force}' as force from site.racks where id = any($1) order by id",
    [a.id, b.id],
  );
  expect(plans).toEqual([
    { path: has("vendor"), force: true },
    { path: null, force: true },
  ]);
});

test("X44 a held canary is drained and waited for, and racks at the manifest stay in service", async () => {
  await ok(`rack upgrade ${d.id} ${await to("3")} --wait`);
  const untouched = await flashes(d);
  for (const rack of [b, c, d]) await hold(rack);
  const start = `rollout start ${names([d, b, a, c])} ${await to("3")} --waves 1,rest --soak 0 --max-concurrent 2`;
  const plan = await ok(`${start} --dry-run`);
  expect(plan).toMatch(
    new RegExp(`${d.id} .* - +at the manifest.*\n${b.id} .* 1 +.*held by job.*\n${a.id} .* 2 .*\n${c.id} .* 2 `),
  );
  expect(plan).toContain(`BMC ${NEWER.bmc} -> 3`);

  const { id } = await json(start);
  const waitingFor = { code: "racks", message: has("held by job"), since: expect.any(Date) };
  await reaches(id, {
    phase: "waiting",
    wave: 1,
    waitingFor,
    ...fates("skipped current", "waiting held", "waiting", "waiting held"),
  });
  await eventually(drained, [b.id]);
  await ok(`rollout pause ${id} --reason lunch`);
  await eventually(drained, []);
  await release(b);
  expect(await ok(`rollout status ${id}`)).toMatch(/State: +paused\n.*lunch/s);
  await reaches(id, { waitingFor: { code: "pause" }, counts: { waiting: 3 } });

  await ok(`rollout resume ${id}`);
  await reaches(id, { wave: 2, ...fates("skipped current", "succeeded", "succeeded", "waiting held") });
  await eventually(drained, [c.id]);
  await release(c);
  await reaches(id, { phase: "succeeded", message: "3 succeeded, 1 already at the manifest" });
  await release(d);
  expect([await bmcs(racks), await flashes(d)]).toEqual([["3", "3", "3", "3"], untouched]);
});

test("X44 a new alert on the canary stops the rest; a resume goes on, and a rollback outlasts retention", async () => {
  const alert = (rack, verb: string, more = "") =>
    ok(`switch health-report ${verb} ${rack.switches[1].name} --source ticket ${more}`);
  await alert(b, "add", "--alert OldCable");
  await site.holdJobs(a.switches[0], JobKind.FIRMWARE);
  const { id } = await json(
    `rollout start ${names([a, b])} ${await to("4")} --waves 1 --soak 1s --token-file token.txt`,
  );
  await reaches(id, fates("running", "waiting"));
  await alert(a, "add", "--alert BadFan");
  await site.cure(a.switches[0]);
  await reaches(id, {
    state: "failed",
    phase: "stopped",
    stopCode: "check",
    ...fates("failed checkFailed", "skipped stopped"),
  });
  expect([(await read(id)).racks[0].message, await bmcs([a, b]), await siteProblems()]).toEqual([
    has("the new alert BadFan"),
    ["4", "3"],
    [id],
  ]);

  // The canary is at the manifest by now, which must not spare it the check.
  await refused(`rollout resume ${id} --retry-failed --token-file token.txt -y --wait`);
  expect(await read(id)).toMatchObject({ stopCode: "check", ...fates("failed checkFailed", "skipped stopped") });

  await alert(a, "remove");
  expect(await refused(`rollout resume ${id} -y`)).toContain("--token-file");
  await ok(`rollout resume ${id} --token-file token.txt -y --wait`);
  expect([await bmcs([a, b]), await siteProblems()]).toEqual([["4", "4"], []]);

  // The other two racks would keep the old manifest in use.
  await ok(`rollout start ${names([c, d])} ${await to("4")} --max-concurrent 2 --wait`);
  for (const kind of ["operations", "manifests"] as const) while (await pruneBatch(site.servers.db, kind, 0));
  await ok(`rollout rollback ${id} --max-concurrent 2 -y --wait`);
  expect(await bmcs(racks)).toEqual(["3", "3", "4", "4"]);
  await alert(b, "remove");
});

test("X44 after a failed canary the advised commands work as typed, and its switches take one line", async () => {
  for (const one of a.switches) await site.failJob(one, JobKind.FIRMWARE);
  const { id } = await json(
    `rollout start ${names([a, b])} ${await to("5")} --component bmc --force --waves 1 --soak 0 --max-failures 2`,
  );
  await reaches(id, { phase: "stopped", ...fates("failed cycleFailed", "skipped stopped") });
  await site.untilRack(a, { switches: a.switches.map(() => ({ state: has("Error") })) });
  expect((await ok(`rack show ${a.id}`)).match(/ as rack-\S+ \(job/g)).toHaveLength(2);
  const refusal = await refused(`rollout rollback ${id} -y`);
  expect(refusal.match(/is in Error/g)).toHaveLength(1);

  const advised = async () => (await json(`rack explain ${a.id}`)).explanation.command.replace("signalbox ", "");
  const resume = await advised();
  expect(refusal).toContain(`first run: signalbox ${resume} --wait\n`);
  expect(await ok(`rollout status ${id}`)).toContain(`signalbox ${resume} --wait\n`);
  await ok(`${resume} --wait`);
  await ok(`rollout rollback ${id} --dry-run`);
  await expect.poll(advised).toMatch(/--manifest sha256:\w{12} --activity firmware --component BMC --force$/);
  await ok(`${await advised()} -y --wait`);
  expect(await bmcs([a, b])).toEqual(["5", "3"]);
  await ok(`rack upgrade ${a.id} ${await to("5.1")} --wait`);
  expect(await refused(`rollout rollback ${id} -y`)).toContain("another manifest since");
  await ok(`rollout resume ${id} --retry-failed -y --wait`);
  expect(await bmcs([a, b])).toEqual(["5", "5"]);
  expect(await refused(`rack upgrade ${a.id} --manifest sha256:${"0".repeat(12)} -y`)).toContain(
    "no manifest is stored",
  );
});

test("X44 a closed window starts and drains nothing, and a cancelled rollout says so at once", async () => {
  await hold(a);
  const day = new Date(Date.now() + 3 * 86_400_000).toUTCString().slice(0, 3);
  const { id } = await json(`rollout start ${names([a, b])} ${await to("6")} --window '${day} 01:00-02:00 UTC'`);
  await reaches(id, {
    phase: "waiting",
    waitingFor: { code: "window", until: expect.any(Date) },
    counts: { waiting: 2 },
  });
  expect(await drained()).toEqual([]);
  expect(await ok(`rollout cancel ${id}`)).toMatch(/State: +cancelled/);
  await release(a);
  expect(await refused(`rollout start ${a.id} ${await to("6")} --window 22:00-04:00`)).toContain("time zone");
});

test("X44 a paused rack is waited for, or if it is left out stays in the record", async () => {
  await ok(`rack pause ${b.id} --reason repair`);
  const start = `rollout start ${names([a, b])} ${await to("7")}`;
  const partial = await run(`${start} --skip-unavailable --wait --json`);
  expect(partial).toMatchObject({ status: 1, stderr: has("Not every rack was updated") });
  expect(JSON.parse(partial.stdout)).toMatchObject({
    phase: "partial",
    message: "1 succeeded, 1 left out",
    racks: [{}, { message: has("paused by") }],
  });
  const { id } = await json(start);
  await reaches(id, { phase: "waiting", ...fates("skipped current", "waiting paused") });
  await ok(`rack unpause ${b.id}`);
  await reaches(id, { phase: "succeeded" });
});

test("X44 rollouts that start together on two replicas share the site's limit", async () => {
  onTestFinished((await site.startReplica("rack-controller")).stop);
  for (const rack of racks)
    await sim.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac: rack.switches[0].mac, jobKind: JobKind.FIRMWARE });
  const work = await to("8");
  const ids = [];
  for (const rack of racks) ids.push((await json(`rollout start ${rack.id} ${work}`)).id);
  const standings = async () =>
    (await Promise.all(ids.map(read))).map(({ counts, waitingFor }) => waitingFor?.code ?? counts.running).sort();
  await eventually(standings, [1, 1, "siteLimit", "siteLimit"]);
  await sim.clearFaults();
  for (const id of ids) expect((await run(`rollout status ${id} --wait`)).status).toBe(0);
  expect(await bmcs(racks)).toEqual(["8", "8", "8", "8"]);
});
