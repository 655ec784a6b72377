import { expect, test } from "vitest";
import { isFiller, isFillerMac } from "./filler.ts";

test.each([
  "",
  "0000000000000000",
  "0000-0000-0000",
  "0x00000000",
  "FFFFFFFFFFFF",
  "ÿÿÿÿÿÿÿÿ",
  "XXXXXXXX",
  "9999999999",
  "0123456789",
  "........",
  " n/a ",
  "Default string",
  "To Be Filled By O.E.M.",
  "Chassis Serial Number",
  "CPLDSerialNumber",
  "$PRODUCT_SERIAL",
])("%j is filler", (text) => expect(isFiller(text)).toBe(true));

test.each(["MT2503603QXN", "1820425000000", "0000000000000001", "SN0", "N5110_LD", "920-9K36F-00MV-GS0", "NA-1", "F1"])(
  "%j is a value",
  (text) => expect(isFiller(text)).toBe(false),
);

test("only the zero and the broadcast MAC are filler", () => {
  const macs = ["00:00:00:00:00:00", "FF:FF:FF:FF:FF:FF", "00:00:00:00:00:01", "00:00:00:FF:FF:FF"];
  expect(macs.map(isFillerMac)).toEqual([true, true, false, false]);
});
