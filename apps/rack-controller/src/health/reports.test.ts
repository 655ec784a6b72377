import { NO_REPORTS, OWN_SOURCES, withReport } from "@signalbox/model";
import { expect, test } from "vitest";
import { judgeRack } from "./reports.ts";

const traysWith = (key: string, values: unknown[]) =>
  values.map((value, n) => ({ name: `sw-${n + 1}`, leak: "unknown", versions: null, [key]: value }));

const finding = (source: string, { state = "ready", ...facts }) =>
  judgeRack({ state: { state }, wanted: 3, trays: [], stored: NO_REPORTS, ...facts })[source];

/** The messages of the alerts, or else how many probes succeed. */
function said(found) {
  if (typeof found === "string") return found;
  return found.alerts.map(({ message }) => message).join(" | ") || `${found.successes.length} well`;
}

test.for(
  [
    [["unknown", "unknown"], "withdrawn"],
    [["dry", "unknown"], "1 well"],
    [["wet", "dry", "unknown"], "1 well"],
    [["wet", "dry", "wet"], "2 of the rack's trays leak: sw-1, sw-3"],
    [Array(6).fill("wet"), "6 of the rack's trays leak: sw-1, sw-2, sw-3, sw-4 and 2 more"],
  ].map(([leaks, expected]) => ({ leaks, expected })),
)("H22: a rack, in any state, whose trays are $leaks", ({ leaks, expected }) => {
  for (const state of ["created", "maintenance", "ready"])
    expect(said(finding(OWN_SOURCES.rackLeak, { state, trays: traysWith("leak", leaks) }))).toBe(expected);
});

test.for([
  ["is whole", { found: 3 }, "1 well"],
  ["has a spare", { found: 4 }, "1 well"],
  ["has lost a switch", { found: 2 }, "the rack has 2 of its 3 switches"],
  ["has lost all, and is in Error", { found: 0, state: "error" }, "the rack has 0 of its 3 switches"],
  ["waits for its first switches", { found: 2, state: "created" }, "withdrawn"],
  ["is being discovered", { found: 2, state: "discovering" }, "withdrawn"],
  ["has no profile", { found: 2, wanted: undefined }, "withdrawn"],
])("H29: a rack that %s", ([, { found, ...facts }, expected]) => {
  const trays = traysWith("leak", Array(found).fill("dry"));
  expect(said(finding(OWN_SOURCES.rackInventory, { ...facts, trays }))).toBe(expected);
});

const [OLD, NEW, PARTLY] = [{ BMC: "1", CPLD: "7" }, { BMC: "2", CPLD: "7" }, { CPLD: "7" }];
const source = OWN_SOURCES.rackFirmware;
const firmware = (versions, rest = {}) => finding(source, { trays: traysWith("versions", versions), ...rest });
const DIFFERS = "BMC differs: 1 on sw-1; 2 on sw-2";

test.for([
  ["are alike", [NEW, NEW, NEW], "2 well", "2 well"],
  ["differ", [OLD, NEW, NEW], `${DIFFERS}, sw-3`, `${DIFFERS}, sw-3`],
  ["differ where they are known", [OLD, NEW, null], DIFFERS, DIFFERS],
  ["are unknown on one switch", [null, NEW, NEW], "stands", "stands"],
  ["lack one component on one switch", [PARTLY, NEW, NEW], "1 well", DIFFERS],
  ["went with the last switch", [], "withdrawn", "withdrawn"],
])("H28: versions that %s", ([, versions, afterNoAlert, afterAlert]) => {
  const stored = withReport(NO_REPORTS, { source, ...firmware([OLD, NEW]) }, "merge", new Date());
  expect([said(firmware(versions)), said(firmware(versions, { stored }))]).toEqual([afterNoAlert, afterAlert]);
});

test("H28: an alert names its component, and none is raised during bring-up or a cycle", () => {
  expect(firmware([OLD, NEW]).alerts).toEqual([
    { id: "RackFirmwareMismatch", target: "switch/BMC", message: DIFFERS, classifications: ["Hardware"] },
  ]);
  for (const state of ["created", "discovering", "maintenance", "validating"])
    expect(firmware([OLD, NEW], { state })).toBe("stands");
});
