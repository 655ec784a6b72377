import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { BadManifest } from "./bad-manifest.ts";
import { aBoard, aManifest, BMC } from "./manifest.fixture.ts";
import { identifyManifest, MAX_MANIFEST_BYTES, parseManifest } from "./manifest.ts";

test.each([
  [{ Id: "spring", object_id: "other" }, "firmware_object_json:spring"],
  [{ Id: null, object_id: 7 }, "firmware_object_json:7"],
  [{}, "firmware_object_json"],
  [{ Id: "a\u0000\nb" }, "firmware_object_json:a b"],
  [{ Id: "x".repeat(201) }, `firmware_object_json:${"x".repeat(200)}`],
])("a manifest is labelled by its id, made fit to store (%#)", (keys, label) => {
  const text = aManifest([], keys);
  expect(parseManifest(text)).toMatchObject({ text, label });
});

test("X40: a manifest has a name and a digest, and other text has neither", () => {
  const text = aManifest([]);
  expect(identifyManifest(`\uFEFF${text}\n`)).toEqual({ name: "DGXGB200_1.3.6", digest: hash("sha256", text) });
  expect(identifyManifest(aManifest([], { ProductName: "a\nb" })).name).toBe("a b_1.3.6");
  expect(identifyManifest('{"hello":"world"}')).toBeUndefined();
});

test("a byte-order mark and the space around a manifest are dropped, and the rest is left as it is", () => {
  const text = aManifest([]).replace("{", '{\r\n "Size": 12345678901234567890,');
  expect(parseManifest(`\uFEFF${text}\r\n`).text).toBe(text);
});

const BOARD = "Milestones[0].BoardSKUs[0]";
const ENTRY = `${BOARD}.Components.Firmware[0]`;
const withEntry = (keys: object) => aManifest([aBoard([{ ...BMC, ...keys }], [], "Compute Node")]);

test.each([
  ['{"hello":"world"}', "ProductName is missing"],
  [aManifest([], { ProductName: " " }), "ProductName is blank"],
  [aManifest([], { ProductName: 7 }), "ProductName must be text"],
  [aManifest([], { ProductName: "../x" }), "ProductName must not contain a slash"],
  [aManifest([], { Milestones: undefined }), "Milestones is missing"],
  [aManifest([], { Milestones: {} }), "Milestones must be a list"],
  [aManifest([], { Milestones: [{}, {}] }), "Milestones must have exactly one entry, and has 2"],
  [aManifest([], { Milestones: [{ BoardSKUs: [] }] }), "Milestones[0].Name is missing"],
  [aManifest([], { Milestones: [{ Name: "1" }] }), "Milestones[0].BoardSKUs is missing"],
  [aManifest([null]), `${BOARD} must be an object`],
  [aManifest([{ Components: {} }]), `${BOARD}.Type is missing`],
  [aManifest([{ Type: "Switch Tray" }]), `${BOARD}.Components is missing`],
  [withEntry({ Component: "" }), `${ENTRY}.Component is blank`],
  [withEntry({ SubComponents: [{ Component: "BMC" }] }), `${ENTRY}.SubComponents[0].Version is missing`],
  [withEntry({ Locations: [{ Sha256: "a3f1" }] }), `${ENTRY}.Locations[0].Sha256 must be 64 hexadecimal digits`],
])("X40: JSON that is no manifest is refused with the key at fault (%#)", (text, cause) => {
  expect(() => parseManifest(text)).toThrow(new BadManifest(`the manifest is not one that RMS can read: ${cause}`));
});

test("what RMS leaves optional may be absent, null or empty", () => {
  const Locations = [{ Location: null, LocationType: null, Sha256: null }, { Sha256: ` ${"aF".repeat(32)} ` }];
  const sparse = { Component: "CPLD", Version: null, Locations, SubComponents: [{ Component: "CPLD1", Version: "" }] };
  const boards = [aBoard([sparse, { Component: "Tool" }]), { Type: "Power Shelf", Components: {} }];
  expect(parseManifest(aManifest(boards)).packages.map(({ name }) => name)).toEqual(["CPLD", "Tool"]);
});

test.each([
  [" \n", "is blank"],
  [Buffer.from("{}", "utf16le").toString(), "is not UTF-8 text; save it as UTF-8"],
  ["[]", "is not a JSON object"],
  ["null", "is not a JSON object"],
  ['"2.0.0"', "is not a JSON object"],
  ["https://files.example/?token=secret", "is not JSON"],
  ['{"Location": "https://files.example/?token=secret",\n}', "is not JSON (line 2 column 1)"],
])("%j is refused without being quoted", (text, cause) => {
  expect(() => parseManifest(text)).toThrow(new BadManifest(`the manifest ${cause}`));
});

test("depth and values are counted before the parse, and not within text", () => {
  expect(() => parseManifest(`{"a":${"[".repeat(128)}`)).toThrow("is nested more than 128 levels deep");
  expect(() => parseManifest(`{"a":[${"0,".repeat(1_000_000)}`)).toThrow("has more than 1000000 keys and values");
  expect(parseManifest(aManifest([], { Id: "a", note: `\\"${"[".repeat(200)}` })).label).toMatch(/:a$/);
});

test("the limit is in bytes", () => {
  const room = MAX_MANIFEST_BYTES - aManifest([], { a: "" }).length;
  const full = aManifest([], { a: "é".repeat(room / 2) + "e".repeat(room % 2) });
  expect(parseManifest(full).label).toBe("firmware_object_json");
  expect(() => parseManifest(`${full} `)).toThrow("larger than 16 MiB");
});
