// Resource files as a pipeline uses them, with two config controllers. Each test has its own switches, labels and set.
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { AdminForceDeleteSwitchRequest } from "@signalbox/proto/forge";
import { FaultKind } from "@signalbox/simulator";
import { pruneBatch } from "@signalbox/store";
import { describe, expect, test } from "vitest";
import { APPLIED, configureSite, heldBy } from "../site/config.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { operatorOf } from "./operator.fixture.ts";

const site = await configureSite({ racks: true, settings: { signalbox: { config: { check_interval: "24d" } } } });
const replica = await site.startReplica("config-controller");
const { run, ok, json, refused, save } = operatorOf(site);
const { sim, stands, system, device } = site;

const NTP = { ntp_servers: ["192.0.2.1"] };
const NTP_TREE = { ntp: { server: { "192.0.2.1": {} } } };
const settings = (target, spec = NTP, more = {}) => ({
  kind: "NvosSettings",
  ...(typeof target === "string" ? { selector: { labels: target } } : target),
  spec,
  ...more,
});
const write = (path, ...documents) => save(path, JSON.stringify(documents));
const folder = (path) => mkdir(join(site.servers.dir, path), { recursive: true });
const labelled =
  (...keys) =>
  ({ entry }) => {
    entry.metadata = { ...entry.metadata, labels: keys.map((key) => ({ key, value: "1" })) };
  };
const edit = (one, change) =>
  site.api.metadata.editSwitchMetadata({
    filter: site.filter(one),
    edit: { setLabels: {}, removeLabels: [], ...change },
    dryRun: false,
  });
const byHand = (one, tree) => sim.changeSwitch({ bmcMac: one.mac, configJson: JSON.stringify({ system: tree }) });
const declared = (one) => json(`get --declared --switch ${one.mac}`);
/** Waits until the selectors have seen every change to the switch. */
const matched = (one) => eventually(() => site.rows("select from site.match_requests where bmc_mac = $1", one.mac), []);

describe.concurrent("selectors", () => {
  test("X46 a selector follows an import, a rename, a label, a move and a switch that is found again", async () => {
    await write("live.json", settings("live", { hostname: "{name}", ...NTP }));
    expect(await refused("apply -f live.json")).toContain("selector: matches no switch");
    expect(await ok("apply -f live.json --allow-unmatched")).toBe("NvosSettings/default for labels:live created\n");
    expect(await ok("apply -f live.json")).toContain("unchanged");

    const one = await site.readySwitch(labelled("live"));
    await stands(one, { ...APPLIED, selector: "labels:live" });
    expect(await system(one)).toEqual({ hostname: one.name, ...NTP_TREE });
    expect(await ok(`get --switch ${one.mac}`)).toMatch(/Applied .* labels:live/);

    await edit(one, { name: "renamed" });
    await stands(one, { ...APPLIED, appliedGeneration: 2 });
    expect((await system(one)).hostname).toBe("renamed");
    expect(await json(`drift ${one.mac}`)).toEqual([]);
    await edit(one, { removeLabels: ["live"] });
    await stands(one);
    await edit(one, { setLabels: { live: "1" } });
    await stands(one, APPLIED);

    await site.api.forge.adminForceDeleteSwitch(AdminForceDeleteSwitchRequest.create({ switchId: { id: one.id } }));
    await stands(one, { selector: "labels:live", specJson: expect.stringContaining(one.name) });

    const [from, to] = [await site.newRack(1), await site.newRack(1)];
    const [moving] = from.switches;
    await site.importRacks(from, to);
    await site.send(
      settings({ selector: { rack: from.id } }, NTP, { name: "from" }),
      settings({ selector: { rack: to.id } }, NTP, { name: "to" }),
    );
    await stands(moving, { ...APPLIED, name: "from" });
    moving.entry.rack_id = to.id;
    await site.importRacks(from);
    await stands(moving, { name: "to" });
  });

  test("X46 a later conflict is shown, refuses no import, and ends when one side goes", async () => {
    await write("a.json", settings("side-a"));
    await write("b.json", settings("side-b", { ntp_servers: ["192.0.2.2"] }));
    await ok("apply -f a.json -f b.json --allow-unmatched");
    const one = await site.readySwitch(labelled("side-a"));
    await stands(one, APPLIED);
    await edit(one, { setLabels: { "side-b": "1" } });
    await eventually(
      () => declared(one),
      [{ ready: "True" }, { reason: "Conflict", gaps: [{ switch_name: one.name }] }],
    );
    expect(await ok(`get --not-ready --switch ${one.mac}`)).toContain(
      "is already declared, by the selector labels:side-a",
    );
    expect(await site.resources(one)).toMatchObject([{ generation: 1, selector: "labels:side-a" }]);
    await site.until(one, { explanation: { code: "resourceFailing", summary: expect.stringContaining("side-a") } });
    expect(await refused("apply -f a.json -f b.json")).toContain("is also declared at a.json");

    const both = await site.newSwitch(labelled("side-a", "side-b"));
    await eventually(async () => (await declared(both)).map(({ gap_count }) => gap_count).sort(), [0, 1]);

    await ok(`delete --yes --origin ${(await declared(one))[0].id}`);
    await stands(one, { ...APPLIED, selector: "labels:side-b" });
    expect((await system(one)).ntp.server).toEqual({ "192.0.2.2": {} });
  });

  test("a document for one switch overrides a selector until it is deleted", async () => {
    const one = await site.readySwitch(labelled("wide"));
    await site.send(settings("wide"));
    await write("own.json", settings({ switch: one.mac }, { ntp_servers: [] }));
    expect(await ok("diff -f own.json")).toContain('- origin: "labels:wide"\n+ origin: "switch"');
    await ok("apply -f own.json --wait");
    await eventually(() => declared(one), [{ ready: "True", gaps: [{ reason: "Overridden" }] }]);
    await site.until(one, { explanation: { needsOperator: false } });
    await ok("delete -f own.json --yes");
    await stands(one, { ...APPLIED, selector: "labels:wide" });
  });

  test("a newcomer whose name is no host name, or is taken, gets the rest and needs attention", async () => {
    const first = await site.readySwitch(labelled("named"));
    await site.send(settings("named", { hostname: "{name}", ...NTP }));
    const one = await site.readySwitch((fresh) => {
      labelled("named")(fresh);
      fresh.entry.metadata.name = "spare tray";
    });
    await stands(one, APPLIED);
    expect(await system(one)).toEqual(NTP_TREE);
    await site.until(one, { explanation: { code: "resourceFailing", summary: expect.stringContaining("spare tray") } });
    await edit(one, { name: first.name });
    await eventually(() => declared(one), [{ reason: "DuplicateValue" }]);
    await edit(one, { name: "spare-tray" });
    await eventually(() => declared(one), [{ ready: "True", gap_count: 0 }]);
    expect((await system(one)).hostname).toBe("spare-tray");
  });

  test("a deleted resource stays away until its selector is applied again, and a deleted selector makes no more", async () => {
    const one = await site.readySwitch(labelled("kept"));
    await write("kept.json", settings("kept"));
    await ok("apply -f kept.json");
    await ok(`delete --switch ${one.mac} --yes`);
    await edit(one, { description: "looked at again" });
    await matched(one);
    expect(await site.resources(one)).toEqual([]);
    expect(await declared(one)).toMatchObject([{ ready: "True", gaps: [{ reason: "Deleted" }] }]);
    expect(await ok("apply -f kept.json")).toContain(`created: ${one.name}`);
    expect(await ok("apply -f -", { input: await ok("get --declared --yaml -l kept") })).toContain("unchanged");

    expect(await ok("delete -l kept --yes")).toContain("NvosSettings/default for labels:kept deleted");
    const late = await site.newSwitch(labelled("kept"));
    await matched(late);
    expect(await site.resources(late)).toEqual([]);
  });

  test("P08 a paused selector holds its newcomers, and a paused resource outlasts its match without a write", async () => {
    await site.config.applyResources({
      documents: site.documents(settings("held")),
      dryRun: false,
      allowUnmatched: true,
    });
    await ok("pause -l held --reason freeze");
    const one = await site.readySwitch(labelled("held"));
    await site.held(one, "freeze");
    await edit(one, { removeLabels: ["held"] });
    await matched(one);
    expect(await site.resources(one)).toMatchObject([heldBy("freeze")]);
    expect(await ok(`unpause --switch ${one.mac}`)).toContain("deleted");
    expect((await device(one)).nvueApplies).toBe(0);
  });

  test("X46 a resource as 0.1.0 stored it stays, and its file takes it over without reaching the switch", async () => {
    const one = await site.readySwitch(labelled("old"));
    await site.apply(one, NTP);
    await stands(one, APPLIED);
    await edit(one, { description: "looked at again" });
    await matched(one);
    const read = async () =>
      (await site.rows("select id, revision, due_at from site.resources where bmc_mac = $1", one.mac))[0];
    const before = await read();
    await write("old.json", settings("old"));
    expect(await run("diff -f old.json --exit-code")).toMatchObject({ status: 0, stdout: "" });
    expect(await json("diff -f old.json")).toEqual([]);
    expect((await run("diff -f old.json --set old --exit-code")).status).toBe(2);
    const only = (action) => [{ kind: "NvosSettings", name: "default", action, fields: [], switches: [one.name] }];
    expect(await json("apply -f old.json")).toMatchObject(only("unchanged"));
    await matched(one);
    expect(await read()).toEqual(before);
    expect(await site.resources(one)).toMatchObject([{ ...APPLIED, generation: 1, selector: "labels:old" }]);
    expect(await json("pause -l old --reason audit")).toMatchObject(only("paused"));
    expect(await json("delete -f old.json --yes")).toMatchObject(only("deleted"));
  });

  test("X46 an edited selector leaves the old one live, and diff and apply say how to remove it", async () => {
    const [one] = await Promise.all([site.newSwitch(labelled("before")), site.newSwitch(labelled("after"))]);
    await site.send(settings("before", NTP, { name: "edited" }));
    await write("edited.json", settings("after", NTP, { name: "edited" }));
    const cure = `delete --origin ${(await declared(one))[0].id}`;
    const told = `NvosSettings/edited for labels:before stays live. If a new selector replaces it, run: signalbox ${cure}\n`;
    expect((await run("diff -f edited.json")).stderr).toContain(told);
    expect((await run("apply -f edited.json")).stderr).toBe(told);
    await ok(`${cure} --yes`);
    expect(await json("get --declared nvossettings edited")).toMatchObject([{ selector: "labels:after" }]);
  });

  test("a pruned selector takes along a paused resource from before it joined its set", async () => {
    const [one] = await Promise.all([site.newSwitch(labelled("joins")), site.newSwitch(labelled("stays"))]);
    await write("joins.json", settings("joins"));
    await write("stays.json", settings("stays"));
    await ok("apply -f joins.json");
    await ok(`pause --switch ${one.mac} --reason audit`);
    await edit(one, { removeLabels: ["joins"] });
    await ok("apply -f joins.json -f stays.json --set joined");
    await ok("apply -f stays.json --set joined --prune --yes");
    expect(await site.resources(one)).toEqual([]);
  });
});

describe.concurrent("a pipeline", () => {
  test("prunes only its own set, shows that first, and never all of it", async () => {
    const one = await site.readySwitch(labelled("ci"));
    const named = (name, spec, target = "ci") => settings(target, spec, { name });
    await Promise.all(["net/more", "net/.git", "empty", "wrong"].map(folder));
    await write("net/ntp.json", named("ntp", NTP));
    await write(
      "net/more/dns.yaml",
      named("dns", { dns_servers: [] }),
      named("log", { syslog_servers: [] }, { switch: one.mac }),
    );
    await Promise.all([
      save("net/.git/x.json", "{"),
      save("net/README.md", "{"),
      symlink("..", join(site.servers.dir, "net/more/up")),
    ]);
    await write("wrong/banner.json", named("banner", { login_banner: "Keep out" }));
    await site.apply(one, { hostname: "by-hand" });
    await ok("apply -f wrong --set security");
    await ok("apply -f net --set net --prune --wait");

    expect(await refused("apply -f net --prune")).toContain("--prune needs --set");
    expect(await refused("apply -f empty --set net --prune --yes")).toContain("holds no .yaml");
    expect(await refused("apply -f nowhere --set net --prune --yes")).toContain("no such file");
    expect(await refused("apply -f wrong --set net --prune --yes")).toContain("would delete all of the set net");
    expect(await refused("apply -f net -f wrong --set net")).toContain("belongs to the set security");

    const smaller = "-f net/ntp.json --set net --prune";
    expect(await run(`diff ${smaller} --exit-code`)).toMatchObject({
      status: 2,
      stdout: expect.stringContaining("NvosSettings/dns for labels:ci would be deleted"),
    });
    expect(await ok(`apply ${smaller} --dry-run`)).toContain(`NvosSettings/log would be deleted: ${one.name}`);
    expect(await refused(`apply ${smaller}`)).toContain("delete 2 resources and 1 declaration");
    expect(await site.resources(one)).toHaveLength(5);
    await ok(`apply ${smaller} --yes`);
    await matched(one);
    expect((await site.resources(one)).map(({ name }) => name)).toEqual(["banner", "default", "ntp"]);
  });

  test("--wait ends with 0 when all is Ready, 1 when a switch refuses, and 2 when the time is up", async () => {
    const one = await site.readySwitch();
    await write("wait.json", settings({ switch: one.mac }));
    await sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac, times: 1, message: "no such VRF" });
    await site.pause(one);
    expect(await run("apply -f wait.json --timeout 0.2s")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`of ${one.name}: Paused: the switch is paused`),
    });
    await site.unpause(one);
    await stands(one, { Ready: "False Rejected" });
    await sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac, times: 1, message: "still no VRF" });
    expect(await run("apply -f wait.json --wait")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("still no VRF"),
    });
    expect(await run("apply -f wait.json --wait")).toMatchObject({ status: 0, stderr: "1 of 1 resource Ready.\n" });
    expect(await system(one)).toEqual(NTP_TREE);

    const send = (spec) =>
      site.config.applyResources({
        documents: site.documents(settings({ switch: one.mac }, spec)),
        dryRun: false,
        withReceipts: true,
      });
    const earlier = await send(NTP);
    await send({ ntp_servers: [] });
    expect((await site.config.listUnready(earlier)).unready).toMatchObject([{ reason: "Superseded", isFinal: true }]);
    await ok("delete -f wait.json --yes");
    expect((await site.config.listUnready(earlier)).unready).toMatchObject([{ reason: "Deleted", isFinal: true }]);
  });

  test("diff --live reads the switch and changes nothing, and what it cannot read is not the same", async () => {
    const one = await site.readySwitch();
    await write("now.json", settings({ switch: one.mac }), { kind: "CertificateRenewal", switch: one.mac });
    const live = () => run("diff -f now.json --live --exit-code");
    await byHand(one, { ntp: { server: { "old.example": {} } } });
    expect(await live()).toEqual({
      status: 2,
      stdout: `NvosSettings/default differs: ${one.name}\n- spec.ntp_servers: ["old.example"]\n+ spec.ntp_servers: ["192.0.2.1"]\n`,
      stderr: "Resources: 1 the same, 1 different, 0 unknown.\n",
    });
    expect([(await device(one)).nvueApplies, await site.resources(one)]).toEqual([0, []]);
    await ok("apply -f now.json --wait");
    expect(await live()).toMatchObject({ status: 0, stdout: "" });
    expect(await run("diff -f now.json --timeout 0 --exit-code")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("2 unknown"),
    });
    await site.pause(one);
    expect(await live()).toMatchObject({
      status: 2,
      stdout: expect.stringContaining("? Paused: the switch is paused"),
    });
  });

  test("drift is on record once it is repaired, also after a failed try, and a change of the spec is not", async () => {
    const one = await site.readySwitch();
    for (const hostname of ["first", "mine"]) {
      await site.apply(one, { hostname, ...NTP });
      await stands(one, APPLIED);
    }
    await byHand(one, { hostname: "theirs" });
    await sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac, times: 1 });
    await site.checkNow(one);
    await stands(one, { Ready: "False Rejected" });
    expect(await json(`drift ${one.name}`)).toEqual([]);

    // As after a write whose result was lost: the next pass finds nothing to do.
    await byHand(one, { hostname: "mine" });
    await site.checkNow(one);
    await stands(one, APPLIED);
    await byHand(one, { ntp: { server: { "rogue.example": {} } } });
    await site.checkNow(one);
    await eventually(
      () => json(`drift ${one.name} --since 1h`),
      [
        {
          fields: [
            { path: "spec.ntp_servers", before_json: '["192.0.2.1","rogue.example"]', after_json: '["192.0.2.1"]' },
          ],
        },
        { generation: 2, fields: [{ path: "spec.hostname", before_json: '"theirs"', after_json: '"mine"' }] },
      ],
    );
    expect(await system(one)).toEqual({ hostname: "mine", ...NTP_TREE });

    await site.rows("update site.drift_repairs set repaired_at = now() - interval '91d' where bmc_mac = $1", one.mac);
    await pruneBatch(site.servers.db, "driftRepairs", 90);
    expect(await json(`drift ${one.mac}`)).toEqual([]);
  });
});

test("X46 a switch that arrives while no config controller runs gets its resource when one does", async () => {
  await write("late.json", settings("late"));
  await ok("apply -f late.json --allow-unmatched");
  await Promise.all([replica.stop(), site.stopService("config-controller")]);
  const one = await site.readySwitch(labelled("late"));
  expect(await site.resources(one)).toEqual([]);
  expect(await ok("diff -f late.json --live")).toContain("config-controller is not running");
  await site.startService("config-controller");
  await stands(one, APPLIED);
});
