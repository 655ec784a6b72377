import { OperationState } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { withoutArgumentValues } from "./errors.ts";
import { details, jsonValue, table } from "./output.ts";
import { narrowFilterOf } from "./selection.ts";
import { parseApi } from "./target.ts";
import { duration, parseDuration, printable, someOf } from "./text.ts";
import { exitStatus } from "./waiting.ts";

test("text cannot steer the terminal, and JSON keeps its meaning", () => {
  const hostile = "a\x1b[2J\r\n\x9b\x7f\u202Eé";
  expect(printable(hostile)).toBe("a\\u001b[2J\\u000d\\u000a\\u009b\\u007f\\u202eé");
  expect(JSON.parse(printable(JSON.stringify(hostile)))).toBe(hostile);
});

test("a table is aligned on what is shown, and has no empty cell", () => {
  const rows = [{ name: "a\t", slot: 0 }, { name: "" }];
  expect(table(rows, { NAME: ({ name }) => name, SLOT: ({ slot }) => slot })).toEqual([
    "NAME     SLOT",
    "a\\u0009  0",
    "-        -",
  ]);
  expect(details({ Id: "x", Rack: "", Slot: 0, Tray: undefined })).toEqual(["Id:    x", "Slot:  0"]);
});

test("JSON has every field under its proto name, and leaves the keys of maps alone", () => {
  const record = {
    bmcMac: "",
    usable: false,
    pause: undefined,
    labels: { rowName: "a" },
    skippedSteps: [{ jobId: "j" }],
  };
  expect(jsonValue(record)).toEqual({
    bmc_mac: "",
    usable: false,
    pause: null,
    labels: { rowName: "a" },
    skipped_steps: [{ job_id: "j" }],
  });
});

test("durations", () => {
  const seconds = [-1, 0.9, 59, 60, 192, 3601, 90_061];
  expect(seconds.map((each) => duration(each * 1000))).toEqual(["0s", "0s", "59s", "1m", "3m12s", "1h", "1d1h"]);
  expect(["90", "0.5s", "1H30m"].map(parseDuration)).toEqual([90_000, 500, 5_400_000]);
  expect(["", "5ms", "-1s", "1.2.3", "m"].map(parseDuration)).toEqual(Array(5).fill(undefined));
});

test("a long list is cut", () => {
  expect(someOf(["a", "b", "c"], 2)).toBe("a, b and 1 more");
});

test.each([
  ["127.0.0.1:1079", false, false],
  ["[::1]:1079", false, false],
  ["localhost:1079", true, true],
  ["https://localhost:1079/", false, true],
  ["site.example:1079", false, true],
  ["127.0.0.1.example:1079", false, true],
  ["http://site.example:1079", false, false],
])("--api %s, with TLS options %s, uses TLS: %s", (api, hasTlsOptions, secure) => {
  expect(parseApi(api, hasTlsOptions).secure).toBe(secure);
});

test.each(["site.example", "site.example:70000", "unix:/a", "user:secret@site.example:1"])(
  "--api %s is refused",
  (api) => {
    expect(() => parseApi(api, false)).toThrow("--api takes HOST:PORT");
  },
);

test("a change needs a selection that is narrower than the site", () => {
  expect(() => narrowFilterOf({ args: [], options: { state: ["ready"] } })).toThrow("name the switches");
  expect(() => narrowFilterOf({ args: [""], options: {} })).toThrow("is empty");
  expect(() => narrowFilterOf({ args: ["a"], options: { all: true } })).toThrow("either");
  expect(narrowFilterOf({ args: [], options: { selector: ["a=b", "!c"] } }).labelSelector).toBe("a=b,!c");
});

test("the exit status tells success, failure and an open result apart", () => {
  const { SUCCEEDED, FAILED, CANCELLED, RUNNING } = OperationState;
  const status = (...states) => exitStatus(states.map((state) => ({ state })));
  expect([status(SUCCEEDED), status(SUCCEEDED, RUNNING), status(FAILED, RUNNING), status(CANCELLED)]).toEqual([
    0, 2, 1, 1,
  ]);
  expect(exitStatus([{ state: RUNNING, needsOperator: true }])).toBe(1);
});

test.each([
  ["error: unknown option '--password=it's secret'\n", "error: unknown option '--password'\n"],
  ["error: unknown option '-psecret'\n", "error: unknown option '-p'\n"],
  [
    "error: unknown option '--rak'\n(Did you mean --rack?)\n",
    "error: unknown option '--rak'\n(Did you mean --rack?)\n",
  ],
  ["error: too many arguments. Expected 0 but got 1: secret.\n", "error: too many arguments. Expected 0 but got 1.\n"],
])("a usage error does not repeat a value: %j", (text, shown) => {
  expect(withoutArgumentValues(text)).toBe(shown);
});
