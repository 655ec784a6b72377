import { expect, test } from "vitest";
import { aBoard, aFile, aManifest, aPackage, BIOS, BMC, CPLD, IMAGE } from "./manifest.fixture.ts";
import { parseManifest } from "./manifest.ts";
import { firmwareToInstall, imageToInstall, wantedVersions } from "./wanted.ts";

const of = (...boards: object[]) => parseManifest(aManifest(boards));
const brief = (wanted) =>
  wanted.map(({ component, version, caveat = "" }) => `${component} ${version} ${caveat}`.trim());
const WHOLE = of(aBoard([aPackage("BMC", { BMC: "25.1" })], [], "Compute Node"), aBoard([BMC, BIOS, CPLD], [IMAGE]));
const VR = { product_family: "vrnvl72" };
const VR_PACKAGE = { ...aPackage("BMC+CPLD+SMA+ERoT+SBIOS", { BMC: "9", SMA: "4" }), Type: undefined };

test("X40: versions are the sub-components', under NVUE's names, and NVOS's is in the name of its file", () => {
  expect(brief(wantedVersions(WHOLE, null))).toEqual([
    "NVOS 25.02.2553",
    "BMC 88.1",
    "BIOS 1.0",
    "FPGA 0.24",
    "CPLD1 CPLD000370_REV0600",
    "CPLD2 CPLD000377_REV0800",
    "EROT 1.5",
  ]);
});

test("the EROT's version comes with the BIOS only if that can be downloaded", () => {
  expect(brief(wantedVersions(of(aBoard([BMC, { ...BIOS, Locations: [] }])), null))).toContain("EROT 2.0");
});

test.each([
  [["BMC"], ["BMC 88.1"]],
  [["erot"], ["EROT 1.5"]],
  [["BMC+FPGA+EROT"], ["BMC 88.1", "FPGA 0.24"]],
])("of %j only those are wanted", (components, wanted) => {
  expect(brief(firmwareToInstall(WHOLE, null, components))).toEqual(wanted);
});

test("the rack's profile picks the build and the family", () => {
  const both = of(aBoard([BMC, { ...aPackage("BMC+FPGA+EROT", { BMC: "dev" }), Type: "Dev" }]), aBoard([VR_PACKAGE]));
  expect(brief(firmwareToInstall(both, { rack_hardware_class: "dev" }, []))).toEqual(["BMC dev"]);
  expect(brief(firmwareToInstall(both, VR, []))).toEqual(["BMC 9", "SMA 4"]);
});

test("X40: what no reading could settle is marked", () => {
  const makes = ["a", "b"].map((SKUID) => ({ Component: "CPLD1", Version: SKUID, SKUID }));
  const image = { ...IMAGE, Locations: [aFile("nvos.bin")] };
  const manifest = of(aBoard([aPackage("BMC+FPGA+EROT", { BMC: "" }), { ...CPLD, SubComponents: makes }], [image]));
  expect(brief(wantedVersions(manifest, null))).toEqual([
    "NVOS P4978_0004 loose",
    "BMC P4978_0004 label",
    "CPLD1 a or b sku",
  ]);
});

test("without a FileName, the image's name is the end of its address", () => {
  const Locations = [{ ...aFile("nvos-amd64-25.02.2930-010.bin"), FileName: undefined }];
  expect(brief(imageToInstall(of(aBoard([], [{ ...IMAGE, Locations }])), null))).toEqual(["NVOS 25.02.2930"]);
});

test("a package that is not known here is left to RMS", () => {
  expect(firmwareToInstall(of(aBoard([aPackage("NEW", { BMC: "1" })])), null, ["BMC"])).toEqual([]);
});

test.each([
  [[aBoard([BMC], [], "Compute Node")], [], "has no prod firmware for a GB200 or GB300 switch tray"],
  [[aBoard([VR_PACKAGE])], [], "has no prod firmware"],
  [[aBoard([{ ...BMC, Type: "Dev" }])], [], "has no prod firmware"],
  [[aBoard([BMC])], ["CPLD"], "has no prod CPLD firmware"],
  [[aBoard([BMC, { ...CPLD, Type: null }])], [], "gives no Type, such as Prod, for its CPLD package"],
  [[aBoard([BMC]), aBoard([BMC])], [], "offers BMC firmware on two switch boards"],
  [[aBoard([{ ...BMC, Locations: [aFile("a.fwpkg", "Certificate")] }])], [], "has no file for BMC"],
  [[aBoard([{ ...BMC, Locations: [{ ...aFile("a.fwpkg"), Location: null }] }])], [], "has no file for BMC"],
])("X40: firmware that RMS would fail is refused (%#)", (boards, components, cause) => {
  expect(() => firmwareToInstall(of(...boards), null, components)).toThrow(cause);
});

test("a fault in a package that is not selected refuses nothing", () => {
  const manifest = of(aBoard([BMC, { ...CPLD, Type: null }, { ...BIOS, Locations: [] }]));
  expect(brief(firmwareToInstall(manifest, null, ["BMC"]))).toEqual(["BMC 88.1"]);
});

test.each([
  [[], "has no prod NVOS image"],
  [[{ ...IMAGE, Locations: [{ FileName: "nvos-1.2.3.bin" }] }], "has no file for NVOS"],
  [[IMAGE, IMAGE], "has 2 NVOS images"],
])("X40: an image that RMS would fail is refused (%#)", (software, cause) => {
  expect(() => imageToInstall(of(aBoard([BMC], software)), null)).toThrow(cause);
});
