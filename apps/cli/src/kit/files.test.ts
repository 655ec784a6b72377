import { expect, test } from "vitest";
import { decodeText } from "./files.ts";

const TEXT = "bmc_password\r\nsécret-1\r\n";
const utf16 = Buffer.from(`\uFEFF${TEXT}`, "utf16le");

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a byte-order mark", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16, as spreadsheets and PowerShell write it", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
])("a file in %s is read", (_name, bytes) => {
  expect(decodeText("a.csv", bytes)).toBe(TEXT);
});

test.each([
  ["Latin-1", Buffer.from(TEXT, "latin1"), 2],
  ["UTF-16 with no byte-order mark", Buffer.from(TEXT, "utf16le"), 1],
])("a file in %s is refused, since a guess could change a password", (_name, bytes, line) => {
  expect(() => decodeText("a.csv", bytes)).toThrow(`a.csv: line ${line}: not UTF-8 text`);
});
