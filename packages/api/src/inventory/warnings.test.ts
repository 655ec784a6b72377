import { expect, test } from "vitest";
import { inventoryWarnings } from "./warnings.ts";

const tray = (n, more = {}) => ({
  origin: `line ${n}`,
  bmcMac: `02:00:00:01:00:0${n}`,
  nvosMacs: [`02:00:00:02:00:0${n}`],
  serialNumber: `SN${n}`,
  name: `sw-${n}`,
  rackId: "rack-01",
  labels: { hall: "2" },
  ...more,
});
const rack = (rackId) => ({ origin: "racks", rackId, labels: {} });
const STORED = { switches: [tray(1)], rackIds: ["rack-01"], labelKeys: ["hall"] };

const warned = (switches, racks = []) =>
  inventoryWarnings({ switches, racks }, STORED).map(({ code, origin, message }) => `${code} ${origin}: ${message}`);

test("a sound import gets no warning, nor does a repeated one or a swap", () => {
  expect(warned([tray(2), tray(3, { rackId: "rack-1-1" })], [rack("rack-1-1"), rack("rack-11")])).toEqual([]);
  expect(warned([tray(1)], [rack("rack-01")])).toEqual([]);
  expect(warned([tray(1, { name: "sw-2" }), tray(2, { name: "sw-1" })])).toEqual([]);
  expect(warned([2, 3].map((n) => tray(n, { name: "", serialNumber: "", rackId: null })))).toEqual([]);
});

test.each([
  ["Rack-01", 'did you mean "rack-01"?'],
  ["rack 1", 'did you mean "rack-01"?'],
  ["01-Mar", "has a spreadsheet made it a date?"],
  ["Mar-01", "has a spreadsheet made it a date?"],
  ["3/1/2026", "has a spreadsheet made it a date?"],
  ["rack-02", "import that rack with its profile, or its fabric is never configured"],
])("the rack id %s names no rack, which is said once", (rackId, advice) => {
  expect(warned([tray(2, { rackId }), tray(3, { rackId })])).toEqual([
    `unknownRack line 2: rack_id "${rackId}", here and in 1 more, names no expected rack; ${advice}`,
  ]);
});

test("a new rack that looks like another, or like a date", () => {
  expect(warned([], ["RACK-01", "01-Mar", "b7", "B07"].map(rack))).toEqual([
    'oddRackId racks: the rack "RACK-01" is new; did you mean "rack-01"?',
    'oddRackId racks: the rack "01-Mar" is new; has a spreadsheet made it a date?',
    'oddRackId racks: the rack "B07" is new; did you mean "b7"?',
  ]);
});

test("a serial number or a name that another switch has, in the import or in the site", () => {
  expect(warned([tray(2, { serialNumber: "sn1" }), tray(3, { name: "SW-2" })])).toEqual([
    'duplicateSerial line 2: the serial number "sn1" is also that of the expected switch 02:00:00:01:00:01',
    'duplicateName line 3: the name "SW-2" is also that of line 2',
  ]);
});

test("filler is no duplicate, but is named", () => {
  const codes = warned([2, 3].map((n) => tray(n, { serialNumber: "00000000" }))).map((line) => line.split(" ")[0]);
  expect(codes).toEqual(["fillerSerial", "fillerSerial"]);
});

test.each(["00:00:00:00:00:00", "FF:FF:FF:FF:FF:FF", "01:00:5E:00:00:01"])("no port has the MAC %s", (mac) => {
  expect(warned([tray(2, { nvosMacs: [mac] })])).toEqual([expect.stringMatching(`^oddMac line 2: .*${mac}`)]);
});

test("a label that differs from another only in letter case is named once", () => {
  expect(warned([2, 3].map((n) => tray(n, { labels: { Hall: "2" } })))).toEqual([
    'labelCase line 2: the label "Hall" is not the label "hall", since letter case counts',
  ]);
});
