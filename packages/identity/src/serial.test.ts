import { expect, test } from "vitest";
import { judgeSerial } from "./serial.ts";

test.each([
  ["the tray's own serial number, with none on record", "TRAY", { port: undefined }, "confirmed"],
  ["the tray's own serial number, against a record taken at a wrong address", "TRAY", { port: "OTHER" }, "confirmed"],
  ["the recorded one, which is not the tray's", "NV1", { port: "NV1" }, "confirmed"],
  ["an unknown one, with none on record", "NV1", { port: undefined }, "unconfirmed"],
  ["another than the recorded one", "NV2", { port: "NV1" }, "another"],
  ["another switch's, with none on record", "NV2", { port: undefined, owner: "b" }, "another"],
  ["one that is on record for two switches", "NV1", { port: "NV1", owner: "b" }, "another"],
])("X34 NVOS reports %s", (_, serial, known, kind) => {
  expect(judgeSerial("nvos", serial, { tray: "TRAY", ...known }).kind).toBe(kind);
});

test("X34: filler on record confirms nothing", () => {
  const zeros = "0".repeat(16);
  expect(judgeSerial("nvos", "N1", { tray: "T1", port: "FFFFFFFF" }).kind).toBe("unconfirmed");
  expect(judgeSerial("bmc", "T1", { tray: zeros, port: zeros })).toEqual({
    kind: "another",
    why: expect.stringMatching(/the record has filler.*--adopt.*then delete/),
  });
});
