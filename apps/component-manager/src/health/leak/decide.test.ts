import { describe, expect, test } from "vitest";
import { decide } from "./decide.ts";

const NOW = Date.parse("2026-01-01T00:00:00Z");
const ago = (seconds: number) => new Date(NOW - seconds * 1000);
const POLICY = { isWanted: true, sendMs: 50_000, settleMs: 10_000, recheckMs: 2_000, restMs: 30_000 };
const OWED = {
  state: "owed",
  triedAt: null,
  failures: 0,
  problem: null,
  isLeaking: true,
  isSettled: false,
  power: null,
};
const UNSURE = { state: "unsure", triedAt: ago(20), failures: 1 };

/** Whether it is sent, and the state that is left. */
function run(facts, { outcome = "completed", ...policy } = {}) {
  let decision = decide({ ...OWED, now: ago(0), ...facts }, { ...POLICY, ...policy });
  let isSent = false;
  while (decision.kind === "call") {
    isSent ||= decision.name === "send";
    decision = decision.onReply(isSent ? { outcome, message: "" } : undefined);
  }
  return [isSent, decision.kind === "remove" ? "removed" : (decision.patch?.state ?? "unchanged")];
}

describe("X39 a leak's power-off", () => {
  test.each([
    ["completed", "done"],
    ["rejected", "owed"],
    ["incomplete", "owed"],
    ["failed", "unsure"],
    ["unknown", "unsure"],
  ])("that is %s is then %s", (outcome, state) => expect(run({}, { outcome })).toEqual([true, state]));

  test.each([
    ["it is done", { state: "done", power: { state: "on", at: ago(0) } }, "unchanged"],
    ["the leak has ended", { isLeaking: false }, "removed"],
    ["an operator has seen to the power", { isSettled: true }, "done"],
    ["another replica is sending it", { state: "sending", triedAt: ago(49) }, "unchanged"],
    ["its sender has died", { state: "sending", triedAt: ago(51) }, "unsure"],
    ["the tray shows as off", { ...UNSURE, power: { state: "off", at: ago(19) } }, "done"],
    ["the BMC has not been read since", { ...UNSURE, power: { state: "off", at: ago(21) } }, "unchanged"],
    ["the tray has had no time to go off", { ...UNSURE, power: { state: "on", at: ago(11) } }, "unchanged"],
    ["its power is not known", { ...UNSURE, power: { state: "unknown", at: ago(1) } }, "unchanged"],
    ["an operator has switched it on", { ...UNSURE, isSettled: true, power: { state: "on", at: ago(1) } }, "done"],
  ])("is not sent when %s", (_, facts, state) => expect(run(facts)).toEqual([false, state]));

  test("is sent again when the tray is still on, and never without the policy", () => {
    const stillOn = { ...UNSURE, power: { state: "on", at: ago(1) } };
    expect(run(stillOn)).toEqual([true, "done"]);
    expect(run(stillOn, { isWanted: false })).toEqual([false, "unchanged"]);
    expect(run({}, { isWanted: false })).toEqual([false, "removed"]);
  });
});
