import { expect, test } from "vitest";
import { parseMac } from "./mac.ts";

test.each([
  "02:0A:BC:00:1F:E9",
  " 02:0a:bc:00:1f:e9\t",
  "02-0a-bc-00-1f-e9",
  "02 0A BC 00 1F E9",
  "2:a:bc:0:1f:e9",
  "020a.bc00.1fe9",
  "020a-bc00-1fe9",
  "020abc-001fe9",
  "020ABC001FE9",
])("%j is a MAC", (text) => expect(parseMac(text)).toBe("02:0A:BC:00:1F:E9"));

test.each([
  "",
  "02:0A:BC:00:1F",
  "02:0A:BC:00:1F:E9:00",
  "02:0A-BC:00:1F:E9",
  "02:0G:BC:00:1F:E9",
  "20ABC001FE9",
  "2.00E+11",
  "10.0.0.1",
])("%j is no MAC", (text) => expect(parseMac(text)).toBeUndefined());
