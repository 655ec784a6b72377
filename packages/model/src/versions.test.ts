import { expect, test } from "vitest";
import { compareVersions, currentVersions } from "./versions.ts";

const BMC = { component: "BMC", version: "88.0002.2010" };
const EROT = { component: "EROT", version: "01.04_n04" };
const NVOS = { component: "NVOS", version: "25.02.2930" };

test.each([
  ["an equal version", { BMC: "88.0002.2010" }, BMC, "matches"],
  ["letter case and space do not count", { EROT: " 01.04_N04 " }, EROT, "matches"],
  ["an older version", { BMC: "88.0002.1950" }, BMC, "differs"],
  ["a newer version", { BMC: "99.0000.0000" }, BMC, "differs"],
  ["a component that was not read", {}, BMC, "unknown", "unread"],
  ["a component that gives no version", { BMC: null }, BMC, "unknown", "unread"],
  ["every root of trust", { EROT: "01.04_n04", "EROT-CPU": "01.04_n04" }, EROT, "matches"],
  ["one root of trust of several", { EROT: "01.04_n04", "EROT-CPU": "01.03", "EROT-BMC": null }, EROT, "differs"],
  ["a root of trust that is silent", { EROT: "01.04_n04", "EROT-CPU": null }, EROT, "unknown", "unread"],
  ["a package's label", { BMC: "88.0002.2010" }, { ...BMC, caveat: "label" }, "unknown", "undecidable"],
  ["a version for one make", { BMC: "1" }, { ...BMC, caveat: "sku" }, "unknown", "undecidable"],
  ["a build with a suffix", { NVOS: "25.02.2930-010" }, NVOS, "unknown", "undecidable"],
  ["a build that only begins alike", { NVOS: "25.02.29301" }, NVOS, "differs"],
  ["another spelling", { BMC: "88.2.2010" }, { ...BMC, caveat: "loose" }, "unknown", "undecidable"],
  ["another number in the same spelling", { BMC: "88.0002.1950" }, { ...BMC, caveat: "loose" }, "differs"],
])("X40: %s", (_, current, wanted, match, reason = undefined) => {
  const comparison = compareVersions(current, [wanted]);
  expect([comparison.match, comparison.components[0].reason]).toEqual([match, reason]);
});

test("X40: one difference outweighs what is unknown, and says from what to what", () => {
  expect(compareVersions({ EROT: "2", "EROT-BMC": "1", "EROT-CPU": "2" }, [BMC, EROT])).toEqual({
    match: "differs",
    components: [
      { component: "BMC", wanted: BMC.version, observed: null, match: "unknown", reason: "unread" },
      { component: "EROT", wanted: EROT.version, observed: "1, 2", match: "differs" },
    ],
  });
});

test("X40: neither a partial match nor an empty comparison is a match", () => {
  expect(compareVersions({ BMC: BMC.version }, [BMC, NVOS]).match).toBe("unknown");
  expect(compareVersions({ BMC: BMC.version }, []).match).toBe("unknown");
});

test("X40: a version from before an update is not current", () => {
  const seen = { version: "1", source: "rms", at: "" };
  expect(currentVersions({ BMC: seen, NVOS: { ...seen, isOutdated: true } })).toEqual({ BMC: "1" });
});
