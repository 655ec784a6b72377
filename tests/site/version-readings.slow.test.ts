// Versions as an operator sees them, before and after updates. Each test has switches of its own.
import { hash } from "node:crypto";
import { status } from "@grpc/grpc-js";
import { OperationState } from "@signalbox/proto/api";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { componentCalls } from "./components.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { has } from "./racks.fixture.ts";
import { MANIFEST, NEW, OLD, operateVersions } from "./versions.fixture.ts";

const site = await operateVersions("0s");
const { cli, sim } = site;
const DIGEST = hash("sha256", MANIFEST);
const NAMED = `Manifest:  SIM_2 (sha256 ${DIGEST.slice(0, 12)})`;
const CHANGES = `NVOS ${OLD.nvos} -> ${NEW.nvos}; BMC ${OLD.bmc} -> ${NEW.bmc}; BIOS ${OLD.bios} -> ${NEW.bios}; CPLD1/2/3/4 REV0000 -> REV0001; FPGA/EROT unchanged`;
const rowsWith = (text: string, word: string) => text.split("\n").filter((line) => line.includes(word));

describe.concurrent("X40 versions", () => {
  test("X40: a rack's versions are read at bring-up, and its upgrade shows from and to", async () => {
    const rack = await site.readRack();
    const [first] = rack.switches;
    expect(await cli.ok(`versions --rack ${rack.id}`)).toMatch(new RegExp(`^NVOS +${OLD.nvos} +3 +\\d+s +all$`, "m"));
    expect(await cli.ok(`switch show ${first.name}`)).toMatch(new RegExp(`^BMC +${OLD.bmc} +\\d+s ago +rms$`, "m"));
    expect((await site.explain(first.id)).switch.versions.components[0]).toMatchObject({ version: OLD.nvos });
    const drift = `versions --rack ${rack.id} --manifest manifest.json`;
    expect(rowsWith(await cli.ok(drift), "differs")).toEqual([has(`BMC ${OLD.bmc} -> ${NEW.bmc}`)]);

    const upgrade = `rack upgrade ${rack.id} --manifest manifest.json`;
    for (const words of [
      upgrade,
      `rollout start ${rack.id} --manifest manifest.json`,
      `switch firmware update --rack ${rack.id} --manifest manifest.json`,
      `switch firmware update --rack ${rack.id} --manifest manifest.json --direct`,
    ]) {
      const planned = await cli.ok(`${words} --dry-run`);
      expect(planned).toContain(NAMED);
      expect(rowsWith(planned, "->")).toEqual([`${first.name} and 2 more  planned  ${CHANGES}`]);
    }
    const result = await cli.ok(`rollout start ${rack.id} --manifest manifest.json --wait --yes`);
    expect(rowsWith(result, "->")).toEqual([`${first.name} and 2 more  verified  ${CHANGES}`]);
    const [{ update }] = await cli.json(`operation list --rack ${rack.id}`);
    expect(update.manifests).toEqual([{ name: "SIM_2", digest: DIGEST }]);
    expect(update.groups[0].changes[0]).toEqual({
      ...{ component: "NVOS", from: OLD.nvos, to: NEW.nvos },
      ...{ observed: NEW.nvos, match: "matches" },
    });

    expect((await cli.json(drift)).switches.map(({ comparison }) => comparison.match)).toEqual(
      Array(3).fill("matches"),
    );
    expect(rowsWith(await cli.ok(`${drift} --csv`), `,NVOS,${NEW.nvos},rms,`)).toHaveLength(3);
    const events = await site.eventsOf(first);
    expect(events[0]).toMatchObject({ switch_name: first.name, rack_id: rack.id, versions: { NVOS: OLD.nvos } });
    expect(events.at(-1).versions).toMatchObject({ NVOS: NEW.nvos, BMC: NEW.bmc });
    expect(events.at(-1).previous_versions).toEqual(events.at(-2).versions);
    const target = { $case: "switchIds", value: { ids: [{ id: first.id }] } };
    const [{ report }] = (await site.api.forge.getComponentInventory({ target })).entries;
    expect(report.firmwareVersions.NVOS).toBe(NEW.nvos);
    for (const device of await site.devices(rack))
      expect(device).toMatchObject({ versions: NEW, flashes: 2, failedLogins: 0 });
  });

  test("X40: a file that is no manifest is refused on every route, and no switch leaves Ready", async () => {
    const rack = await site.ingestedRack("HELLO");
    const histories = await site.histories(rack);
    await cli.save("hello.json", '{"hello":"world"}');
    await cli.save("bmc.json", firmwareManifest("3", { bmc: "3" }));
    const update = `switch firmware update --rack ${rack.id}`;
    for (const words of [`rack upgrade ${rack.id}`, `rollout start ${rack.id}`, update, `${update} --direct`]) {
      for (const how of ["--dry-run", "--yes"]) {
        expect(await cli.refused(`${words} ${how} --manifest hello.json`)).toContain("ProductName is missing");
        expect(await cli.refused(`${words} ${how} --manifest bmc.json`)).toContain("has no prod NVOS image");
        expect(await cli.refused(`${words} ${how}`)).toMatch(/\/hello: .*ProductName is missing/);
      }
    }
    expect(await cli.refused("versions --manifest hello.json")).toContain("ProductName is missing");
    const missing = refusal(status.INVALID_ARGUMENT, "ProductName is missing");
    await expect(componentCalls(site.api).update(rack.switches, '{"hello":"world"}')).rejects.toMatchObject(missing);
    const activity = { $case: "nvosUpdate", value: { configJson: '{"hello":"world"}' } };
    const scope = { machineIds: [], switchIds: [], powerShelfIds: [], activities: [{ activity }] };
    await expect(site.api.forge.onDemandRackMaintenance({ rackId: { id: rack.id }, scope })).rejects.toMatchObject(
      missing,
    );
    expect(await site.histories(rack)).toEqual(histories);
    for (const { jobsSubmitted } of await site.devices(rack))
      expect(jobsSubmitted).toMatchObject({ firmware: 0, image: 0 });

    await cli.save("utf16.json", Buffer.from(`\uFEFF${MANIFEST}\r\n`, "utf16le"));
    expect(await cli.ok(`rack upgrade ${rack.id} --manifest utf16.json --dry-run`)).toContain(NAMED);
  });

  test("X40: a new rack whose profile has no real manifest says so, and its switches stay Ready", async () => {
    const rack = await site.newRack(3, "HELLO");
    await site.importRacks(rack);
    await site.untilRack(rack, { explanation: { summary: has("ProductName is missing") } });
    for (const states of await site.histories(rack)) expect(states.join()).not.toContain("ReProvisioning");
  });

  test.for([
    [JobKind.FIRMWARE, `BMC is ${OLD.bmc}, not ${NEW.bmc}`, 1],
    [JobKind.IMAGE, `NVOS is ${OLD.nvos}, not ${NEW.nvos}`, 2],
  ])("X40: a rack's %s job that changed nothing fails the cycle and that switch", async ([jobKind, cause, flashes]) => {
    const rack = await site.ingestedRack();
    const [good, bad] = rack.switches;
    await sim.injectFault({ kind: FaultKind.RMS_WRONG_VERSION, bmcMac: bad.mac, jobKind });
    const ended = await site.ended(await site.start(rack, { manifest: MANIFEST }));
    expect(ended).toMatchObject({ state: OperationState.FAILED, code: "versionMismatch", message: has(cause) });
    expect(ended.message).toContain(bad.name);
    expect(ended.message).not.toContain(good.name);
    expect(ended.update.groups.find(({ result }) => result === "differs").switchNames).toEqual([bad.name]);
    await site.until(bad, { state: "Error", explanation: { code: "versionMismatch" } });
    await site.until(good, { usable: true });
    expect(await site.device(bad)).toMatchObject({ flashes, nvosPassword: bad.spec.nvosPassword });
  });

  const withHazard = ({ mac }) => sim.injectFault({ kind: FaultKind.BMC_NEEDS_NEW_NVOS, bmcMac: mac });

  test("X48: a direct update gets through where new firmware needs the new NVOS", async () => {
    const one = await site.readSwitch();
    await withHazard(one);
    const ended = await site.ended((await site.update(one)).operation);
    expect(ended).toMatchObject({ state: OperationState.SUCCEEDED, update: { groups: [{ result: "verified" }] } });
  });

  test("X48 X40: a direct update flashes no firmware beside an NVOS that stayed old", async () => {
    const one = await site.readSwitch();
    await sim.injectFault({ kind: FaultKind.RMS_WRONG_VERSION, bmcMac: one.mac, jobKind: JobKind.IMAGE });
    const ended = await site.ended((await site.update(one)).operation);
    expect(ended).toMatchObject({ code: "versionMismatch", update: { groups: [{ result: "differs" }] } });
    expect(await site.device(one)).toMatchObject({
      nvosPassword: one.spec.nvosPassword,
      jobsSubmitted: { firmware: 0 },
    });
  });

  test("X48: a rack fails in NICo's order where new firmware needs the new NVOS, and gets through with NVOS first", async () => {
    const [usual, careful] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
    for (const { switches } of [usual, careful]) await withHazard(switches[0]);
    expect(await site.fails(await site.start(usual, { manifest: MANIFEST }))).toContain("cannot reach its BMC");

    const operation = await site.start(careful, { manifest: MANIFEST, nvosFirst: true, accessToken: "a-token" });
    expect(await site.ended(operation)).toMatchObject({
      state: OperationState.SUCCEEDED,
      update: { groups: [{ result: "verified" }] },
    });
    await site.untilAtRest(careful);
    expect((await site.history(careful.switches[0])).slice(-4).join(" ")).toMatch(
      /NVOSUpgrade.*FirmwareUpgrade.*NMXC.* Ready$/,
    );
  });

  test("X40: a direct update is judged by the components that were selected", async () => {
    const one = await site.readSwitch();
    const { operation } = await site.update(one, { components: ["BIOS"] });
    expect((await site.ended(operation)).update.groups).toMatchObject([
      { result: "verified", changes: [{ component: "BIOS", from: OLD.bios, observed: NEW.bios }] },
    ]);
    await sim.injectFault({ kind: FaultKind.RMS_WRONG_VERSION, bmcMac: one.mac, jobKind: JobKind.IMAGE });
    expect(await site.ended((await site.update(one)).operation)).toMatchObject({
      code: "versionMismatch",
      message: `the update of ${one.name} did not take effect: the backend reported success, but NVOS is ${OLD.nvos}, not ${NEW.nvos}`,
    });
    expect((await site.ask(one, "MAINTENANCE_ACTION_POWER_ON", { dryRun: true })).refusal).toBe("");
  });

  test("X40: a version that is not reported leaves an update unverified, and is never a match", async () => {
    const one = await site.readSwitch();
    await sim.injectFault({ kind: FaultKind.VERSION_OMITTED, bmcMac: one.mac });
    expect(await site.ended((await site.update(one)).operation)).toMatchObject({
      state: OperationState.SUCCEEDED,
      message: `the update is complete; unverified: BMC of ${one.name}`,
      update: { groups: [{ result: "unverified" }] },
    });
    expect(await cli.ok(`versions ${one.name} --manifest manifest.json`)).toMatch(/^unknown +1 .* BMC not read$/m);
  });
});
