import { expect, test } from "vitest";
import { restores } from "./earlier.ts";

const wanted = (versions: Record<string, string>) =>
  Object.entries(versions).map(([component, version]) => ({ component, version }));

test.each([
  ["that has the versions before", { BMC: "1", CPLD: "1" }, { BMC: "1", CPLD: "1" }, true, true],
  ["that a version contradicts", { BMC: "0", CPLD: "1" }, { BMC: "1", CPLD: "1" }, false, false],
  ["that an unread version leaves open", { BMC: "1", CPLD: "1" }, { BMC: "1", CPLD: null }, true, false],
  ["that lacks a component which was changed", { BMC: "1" }, { BMC: "1", CPLD: "1" }, false, false],
  ["that lacks one which was not", { BMC: "1" }, { BMC: "1", CPLD: "2" }, true, true],
])("X44 a rollback judges a manifest %s", (_, offered, before, ifApplied, ifInferred) => {
  const judge = (isInferred: boolean) =>
    restores(wanted(offered), wanted({ BMC: "2", CPLD: "2" }), [before], isInferred);
  expect([judge(false), judge(true)]).toEqual([ifApplied, ifInferred]);
});
