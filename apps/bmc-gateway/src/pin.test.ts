import { expect, test } from "vitest";
import { mayRepin, pinAfter } from "./pin.ts";

const BMC = { mac: "mac", ip: "127.0.1.1", loginPaths: [], serialNumber: "SN1" };
const FLASHED = { ...BMC, flashKey: "flash-2" };
const UNPINNED = { pin: null, spentFlash: null };
const PINNED = { pin: "old", spentFlash: "flash-1" };
const PEER = { certificate: "new", serialNumber: "SN1", accepted: true, refusals: 0 };

test.each([
  [
    "a tray that is being discovered is pinned on its login",
    { ...BMC, serialNumber: "" },
    UNPINNED,
    {},
    { pin: "new" },
  ],
  ["a known tray is pinned on its serial number", BMC, UNPINNED, {}, { pin: "new" }],
  ["another tray with the same password is not pinned", BMC, UNPINNED, { serialNumber: "SN2" }, {}],
  ["a flashed BMC's new certificate is taken", FLASHED, PINNED, {}, { pin: "new", spentFlash: "flash-2" }],
  ["the old certificate, during the flash, keeps the try", FLASHED, PINNED, { certificate: "old" }, {}],
  ["a BMC that is still starting keeps the try", FLASHED, PINNED, { serialNumber: "", accepted: false }, {}],
  ["another tray uses the try up", FLASHED, PINNED, { serialNumber: "SN2" }, { spentFlash: "flash-2" }],
  [
    "a refused login uses the try up",
    FLASHED,
    PINNED,
    { serialNumber: "", accepted: false, refusals: 1 },
    { spentFlash: "flash-2" },
  ],
])("X34 %s", (_, bmc, stored, peer, wanted) => {
  expect(pinAfter(bmc, stored, { ...PEER, ...peer })).toEqual(wanted);
});

test("X34 a flash allows one try, and none without a serial number to compare", () => {
  const cases = [FLASHED, { ...FLASHED, flashKey: "flash-1" }, { ...FLASHED, serialNumber: "" }, BMC];
  expect(cases.map((bmc) => mayRepin(bmc, PINNED))).toEqual([true, false, false, false]);
});
