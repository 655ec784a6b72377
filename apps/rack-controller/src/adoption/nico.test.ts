import { expect, test } from "vitest";
import { againstNico, nicosState } from "./nico.ts";

const ERROR = { state: "error", cause: "firmware failed", recovery_policy: "maintenance_request_required" };
const member = (id: string, state = "ready") => ({ id, name: id, state: { state }, bringUpFailure: null });

function factsWith({ nicoRack = { primaryId: "a" } as object | null, record = {}, ...rest } = {}) {
  return {
    expected: { adoption: { nicoRack } },
    record: { state: { state: "discovering" }, cycle: null, adoption: null, ...record },
    members: [member("a"), member("b")],
    missing: [],
    ...rest,
  };
}

test.each([
  [{}, { state: "ready" }],
  [{ members: [member("a"), member("b", "error")] }, { state: "ready" }],
  [{ nicoRack: { error: ERROR } }, ERROR],
  [{ members: [member("a"), member("b", "fetchinfo")] }, undefined],
  [{ missing: [{ bmcMac: "c" }] }, undefined],
  [{ nicoRack: null }, undefined],
])("X41: a rack takes NICo's state once all of its switches are there, and at rest (%#)", (change, state) => {
  expect(nicosState(factsWith(change))).toEqual(state);
});

test("X41: NICo's primary stands only while it cannot be asked and no other switch is the primary", () => {
  const judged = (enabled: string[], unread: string[]) => againstNico(factsWith(), { enabled, unread });
  expect(judged([], ["a"])).toEqual({ primary: "a", findings: [] });
  expect(judged([], ["b"])).toEqual({ findings: [] });
  expect(judged(["a"], [])).toEqual({ findings: [] });
  expect(judged(["b"], ["a"])).toEqual({ findings: ["the primary is b, where NICo had a"] });
});

test.each([{ cycle: {} }, { state: { state: "ready" }, adoption: { fabric: "verified" } }])(
  "NICo's primary no longer counts for a rack with %j",
  (record) => {
    expect(againstNico(factsWith({ record }), { enabled: ["b"], unread: [] })).toEqual({ findings: [] });
  },
);
