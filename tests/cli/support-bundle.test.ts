import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { operateSite } from "../site/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { operatorOf } from "./operator.fixture.ts";

const site = await operateSite();
const cli = operatorOf(site);
const [rack, other] = await Promise.all([site.readyRack(2), site.readyRack(1)]);
const [first, second] = rack.switches;

async function opened(name: string) {
  const files = unzipSync(await readFile(join(site.servers.dir, name)));
  const text = (file: string) => Buffer.from(files[file]).toString();
  const records = (part: string) =>
    text(`${part}.jsonl`)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { files, text, records, contents: JSON.parse(text("contents.json")) };
}

test("a switch's bundle has what is known of it and of its rack, and nothing of other switches", async () => {
  await cli.ok(`switch renew-certificate ${first.name} ${other.switches[0].name} --yes --wait`);
  await cli.ok(`switch refresh ${first.name} --wait`);
  expect(await cli.ok(`support-bundle ${first.name} -o one.zip`)).toContain("about 1 switch and 1 rack");

  const { records, contents } = await opened("one.zip");
  expect(contents).toMatchObject({ is_whole_site: false, left_out: [] });
  expect(records("switches")).toMatchObject([
    { id: first.id, explanation: { summary: expect.stringMatching(/^Ready/) } },
  ]);
  expect(records("racks")).toMatchObject([{ id: rack.id }]);
  expect(records("switch-history")[0].entries.at(-1)).toMatchObject({ state: "Ready" });
  expect(records("operations")).toMatchObject([{ switch_id: first.id }]);
  expect(JSON.stringify(records("audit"))).toContain("RequestMaintenance");
  expect(JSON.stringify(records("versions"))).toContain((await site.device(first)).versions.nvos);
  expect(JSON.stringify(records("switch-health"))).toContain("signalbox.bmc-leak-detectors");
  expect(records("settings")).toMatchObject([{ component_manager: { nv_switch_backend: "rms" } }]);
  expect((await stat(join(site.servers.dir, "one.zip"))).mode & 0o777).toBe(0o600);
});

test("the site's bundle has the switches that have not appeared, and no secret", async () => {
  const absent = await site.newSwitch(({ mac }) => site.sim.injectFault({ kind: FaultKind.BMC_HTML, bmcMac: mac }));
  await eventually(() => cli.ok(`explain ${absent.name}`), expect.stringContaining("web page"));
  const spec = { login_banner: "Hall 2" };
  await cli.save("banner.json", JSON.stringify({ kind: "NvosSettings", switch: second.name, spec }));
  await cli.ok("apply -f banner.json --yes");
  await cli.ok("support-bundle -o site.zip");

  const { files, text, records } = await opened("site.zip");
  expect(records("switches").map(({ id }) => id)).toEqual(expect.arrayContaining([first.id, other.switches[0].id]));
  expect(JSON.stringify(records("missing-switches"))).toContain("web page");
  expect(records("site")).toContainEqual(expect.objectContaining({ groups: expect.any(Array) }));
  expect(records("resources")).toMatchObject([
    { kind: "NvosSettings", switch_name: second.name, spec_json: JSON.stringify(spec) },
  ]);
  const everything = Object.keys(files).map(text).join();
  const logins = [first, second, absent].flatMap(({ spec }) => [spec.bmcPassword, spec.nvosPassword]);
  for (const secret of logins) expect(everything).not.toContain(secret);
});

test("each BMC's own dump comes whole through either gateway, and NVOS's file is named", async () => {
  const replica = await site.startReplica("bmc-gateway");
  await cli.ok(`switch pause ${first.name} --reason looking --yes`);
  const said = await cli.ok(`support-bundle --rack ${rack.id} --bmc-dump --tech-support -o devices.zip`);
  await cli.ok(`switch unpause ${first.name} --yes`);
  await replica.stop();

  const { files, contents } = await opened("devices.zip");
  for (const { id, name, spec } of rack.switches) {
    const dump = Buffer.from(files[`bmc-dumps/${name}.${id}.dump`]);
    expect([dump.length, dump.toString("latin1", 0, 64).split("\n")[0]]).toEqual([
      7_000_000,
      `dump 1 of ${spec.serial}`,
    ]);
    expect(said).toMatch(new RegExp(`${name}: fetch /host/dump/nvos_dump_\\S+ from ${spec.nvosIp} by SFTP`));
  }
  expect(contents.tech_support).toHaveLength(2);
});

test("a device that fails costs only its own file, and fails the command", async () => {
  const one = await site.readySwitch();
  await site.sim.injectFault({ kind: FaultKind.BMC_TASK, bmcMac: one.mac, message: "no space left" });
  await site.sim.injectFault({ kind: FaultKind.NVUE_ACTION_FAILS, bmcMac: one.mac, message: "disk is full" });
  const said = await cli.refused(`support-bundle ${one.name} --bmc-dump --tech-support -o failing.zip`);

  expect(said).toMatch(/lacks the BMC dump of .*no space left/);
  expect(said).toMatch(/lacks the tech-support file of .*disk is full/);
  expect((await opened("failing.zip")).records("switches")).toMatchObject([{ id: one.id }]);
});

test("X30: a switch that is claimed or in doubt is not made to write a file", async () => {
  const [busy, doubted] = await Promise.all([site.readySwitch(), site.readySwitch()]);
  await site.sim.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac: busy.mac, jobKind: JobKind.CERTIFICATE });
  await cli.ok(`switch renew-certificate ${busy.name} --yes`);
  await site.sim.changeSwitch({ bmcMac: doubted.mac, nvosSerial: other.switches[0].spec.serial });

  const said = await cli.refused(`support-bundle ${busy.name} ${doubted.name} --tech-support -o held.zip`);
  expect(said).toMatch(new RegExp(`${busy.name}: the switch is claimed`));
  expect(said).toMatch(new RegExp(`${doubted.name}: .*${other.switches[0].spec.serial}`));
  expect(await cli.refused(`support-bundle ${doubted.name} --bmc-dump -o doubt.zip`)).toContain("is in doubt");
});

test.each([
  ["nothing-like-it -o never.zip", "no switch"],
  ["--rack nowhere -o never.zip", "no switch matches"],
  ["-o missing/never.zip", "missing/never.zip: no such file or directory"],
  ["-o data", "data exists already"],
])("support-bundle %s is refused, and leaves no file", async (words, message) => {
  expect(await cli.refused(`support-bundle ${words}`)).toContain(message);
  expect((await readdir(site.servers.dir)).filter((name) => /never|partial/.test(name))).toEqual([]);
});
