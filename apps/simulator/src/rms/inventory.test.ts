import { status } from "@grpc/grpc-js";
import { FirmwareComparisonStatus as Status } from "@signalbox/proto/rms";
import { expect, test } from "vitest";
import { BUNDLES, FaultKind, firmwareManifest } from "../index.ts";
import { codeOf, first, nodes, second, startRack } from "../simulator.fixture.ts";

const [OLD, NEW] = BUNDLES.values();
const configJson = firmwareManifest("2", NEW);
const request = { nodes: nodes(first), hardwareType: "any", firmwareType: "prod", softwareType: "prod", configJson };

async function rack(settings = {}) {
  const started = await startRack({ secureMode: false, imageResetsPassword: false, ...settings });
  async function inventory() {
    const [{ firmwareList }] = (await started.rms.batchGetFirmwareInventory(request)).nodes;
    return Object.fromEntries(firmwareList.map(({ name, version }) => [name, version]));
  }
  return { ...started, inventory };
}

test("the inventory has NVUE's names, N/A for what NVUE omits, and NVOS unless the server is older", async () => {
  const { control, rms, inventory } = await rack();
  expect(await inventory()).toMatchObject({ BMC: OLD.bmc, NVOS: `nvos-${OLD.nvos}`, transceiver: "N/A" });
  await control.configure({ olderRms: true });
  await control.injectFault({ kind: FaultKind.VERSION_OMITTED, message: "bios" });
  expect(await inventory()).toMatchObject({ BMC: OLD.bmc, BIOS: "N/A" });
  expect(await inventory()).not.toHaveProperty("NVOS");
  expect(await codeOf(rms.compareFirmwareObject(request))).toBe(status.UNIMPLEMENTED);
});

test("a comparison is of sub-components, leaves NVOS out, and leaves out a node that cannot be read", async () => {
  const { control, rms } = await rack();
  const before = await rms.compareFirmwareObject(request);
  expect(before).toMatchObject({ objectId: "SIM_2", matchesManifest: false });
  expect(before.nodes[0].components.slice(0, 2)).toMatchObject([
    { component: "BMC", installedVersion: OLD.bmc, proposedVersion: NEW.bmc, status: Status.MISMATCHED },
    { component: "SMR", installedComponent: "FPGA", status: Status.MATCHED },
  ]);
  await rms.applyFirmwareObject(request);
  expect((await rms.compareFirmwareObject(request)).matchesManifest).toBe(true);
  await control.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: second.bmcMac });
  const both = await rms.compareFirmwareObject({ ...request, nodes: nodes(first, second) });
  expect(both).toMatchObject({ matchesManifest: false, nodes: [{ nodeId: first.serial }] });
  expect(await codeOf(rms.compareFirmwareObject({ configJson: '{"hello":"world"}' }))).toBe(status.INVALID_ARGUMENT);
});

test("a job can complete and leave the old version", async () => {
  const { control, rms, child, state } = await rack();
  await control.injectFault({ kind: FaultKind.RMS_WRONG_VERSION });
  for (const apply of [rms.applyFirmwareObject, rms.applySwitchSystemImage])
    expect((await child(apply(request))).resultJson).toContain("updated");
  expect(await state(first)).toMatchObject({ versions: OLD, flashes: 2 });
});

test("the image's version is that of its file's name", async () => {
  const { rms, inventory } = await rack();
  await rms.applySwitchSystemImage({ ...request, configJson: configJson.replace(`"${NEW.nvos}"`, '"other"') });
  expect((await inventory()).NVOS).toBe(`nvos-${NEW.nvos}`);
});

test.each([
  ["no eligible firmware payload", ['"Type":"Firmware"', '"Type":"Misc"']],
  ["Type is required", ['"Type":"Prod",', ""]],
  ["path-safe", ['"SIM"', '"a/b"']],
  ["64 hex", ['"LocationType"', '"Sha256":"a3","LocationType"']],
])("a firmware job fails: %s", async (reason, [from, to]) => {
  const { rms, child, state } = await rack();
  const job = await child(rms.applyFirmwareObject({ ...request, configJson: configJson.replace(from, to) }));
  expect(job.errorMessage).toContain(reason);
  expect((await state(first)).flashes).toBe(0);
});
