import { expect, test } from "vitest";
import { bmcVersions, buildIdOf, firmwareRows, runningBuild, toVersions } from "./names.ts";

test("X40: the BMC's ids become NVUE's names, and its CPLD is passed over", () => {
  const given = { MGX_FW_CPU_0: "b", MGX_FW_ERoT_NVSwitch_1: "e", MGX_FW_NVSwitch_0: "35_2014_1974", CPLD_0: "0.00" };
  expect(toVersions(Object.entries(given))).toEqual({ BIOS: "b", "EROT-ASIC2": "e", ASIC: "35.2014.1974" });
});

test("X40: a version that is missing, N/A or no text is unknown", () => {
  const tree = { BMC: { "actual-firmware": "N/A" }, BIOS: {}, FPGA: { "actual-firmware": 7 }, SSD: null };
  expect(toVersions(firmwareRows(tree))).toEqual({ BMC: null, BIOS: null, FPGA: null, SSD: null });
});

test("a device's words are bounded, and fit to store", () => {
  const versions = toVersions(Array.from({ length: 1000 }, (_, index) => [`p${index}`, `a\0${"b".repeat(1000)}`]));
  expect(Object.keys(versions)).toHaveLength(64);
  expect(versions.P0).toBe(`a ${"b".repeat(98)}`);
});

test.each([
  [{ current: "2", partition1: { "build-id": "old" }, partition2: { "build-id": "new" } }, "new"],
  [{ current: "partition1", next: "partition2", partition1: "new", partition2: "next" }, "new"],
  [{ current: 1, partition1: "new" }, "new"],
  [{ current: "nvos-1.2.3" }, "nvos-1.2.3"],
  [{ current: "2", partition1: "old" }, undefined],
  [{}, undefined],
])("the running build of %j", (images, build) => {
  expect(runningBuild(images)).toBe(build);
});

test("an image is its build id, or has it", () => {
  expect(["a", { "build-id": "a" }, null].map(buildIdOf)).toEqual(["a", "a", undefined]);
});

test("X40: a BMC's inventory with gaps does not speak for the roots of trust", () => {
  const firmwareVersions = { MGX_FW_BMC_0: "1", MGX_FW_ERoT_BMC_0: "2" };
  expect(bmcVersions({ firmwareVersions })).toEqual({ BMC: "1", "EROT-BMC": "2" });
  expect(bmcVersions({ firmwareVersions, lastExplorationError: "500" })).toEqual({ BMC: "1" });
});
