import { expect, test } from "vitest";
import { BadManifest, MAX_MANIFEST_BYTES, parseManifest } from "./manifest.ts";

test.each([
  ['{"Id":"spring","object_id":"other"}', "firmware_object_json:spring"],
  ['{"Id":null,"object_id":7}', "firmware_object_json:7"],
  ['{"ProductName":"GB200"}', "firmware_object_json"],
  ['{"Id":"a\\u0000\\nb"}', "firmware_object_json:a b"],
  [`{"Id":"${"x".repeat(201)}"}`, `firmware_object_json:${"x".repeat(200)}`],
])("a manifest is shown by its id, made fit to store (%#)", (text, label) => {
  expect(parseManifest(text)).toEqual({ text, label });
});

test("a byte-order mark and the space around a manifest are dropped, and the rest is left as it is", () => {
  expect(parseManifest('\uFEFF{\r\n "Size": 12345678901234567890 }\r\n').text).toBe(
    '{\r\n "Size": 12345678901234567890 }',
  );
});

test.each([
  [" \n", "is blank"],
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
  expect(parseManifest(JSON.stringify({ Id: "a", note: `\\"${"[".repeat(200)}` })).label).toMatch(/:a$/);
});

test("the limit is in bytes", () => {
  const full = `{"a":"${"é".repeat(MAX_MANIFEST_BYTES / 2 - 4)}"}`;
  expect(parseManifest(full).label).toBe("firmware_object_json");
  expect(() => parseManifest(`${full} `)).toThrow("larger than 16 MiB");
});
