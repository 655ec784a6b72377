import { describe, expect, test } from "vitest";
import { ACTIONS } from "./actions.ts";
import { gate, noObstacles, obstaclesOn } from "./gate.ts";
import { whyNoHold } from "./hold-request.ts";
import { whyHeld } from "./holds.ts";

const NOW = new Date("2026-06-01T12:00:00Z");
const aHold = (holder = "job-1", rackId = "r1") => ({
  rackId,
  holder,
  reason: "training",
  takenBy: "slurm",
  takenAt: NOW,
  endsAt: null,
});
const ask = (request, facts = {}) =>
  gate(request, { ...obstaclesOn(noObstacles(NOW), null), record: null, rackPause: null, holds: [aHold()], ...facts });
const RESTART = { kind: "power", action: "restart" };

describe("the gate of a held rack", () => {
  test.each(["routed", "direct", "rack"])("X43 refuses exactly the disruptive calls on the %s route", (route) => {
    const refused = Object.keys(ACTIONS).filter((kind) => ask({ route, action: { kind } })?.code === "held");
    expect(refused.sort()).toEqual(["bundle", "fabric", "factory-reset", "firmware", "image", "power"]);
  });

  test("X43 refuses a cycle, and neither configuration nor diagnostics", () => {
    const codes = ["rack", "configuration", "diagnostics"].map((route) => ask({ route })?.code);
    expect(codes).toEqual(["held", undefined, undefined]);
  });

  test("X36 X43 lets through only the power-off that is direct and forced", () => {
    const power = (route, action) => ask({ route, action: { kind: "power", action } })?.code;
    expect(power("direct", "power-off")).toBeUndefined();
    expect([power("routed", "power-off"), power("direct", "graceful-shutdown")]).toEqual(["held", "held"]);
  });

  test("X43 lets an override through for its own operation alone", () => {
    const overriding = new Set(["op-1"]);
    const by = (id) => ask({ route: "routed", action: RESTART, operation: { id, hasClaim: false } }, { overriding });
    expect([by("op-1"), by("op-2")?.code]).toEqual([undefined, "held"]);
    expect(ask({ route: "direct", action: RESTART, overridesHolds: true })).toBeUndefined();
  });

  test("X43 names the holders of both racks of a tray that moves, and counts those beyond five", () => {
    const holds = [...["a", "b", "c", "d", "e", "f", "g"].map((name) => aHold(name)), aHold("z", "r2")];
    expect(whyHeld(holds).message).toMatch(
      /^the rack r1 is held by a \(.*e \(training\) and 2 more, and the rack r2 .* z /,
    );
  });
});

describe("a new hold", () => {
  const judge = (facts) =>
    whyNoHold({ rackId: "r1", operations: [], claims: [], switches: [], drainRequests: [], now: NOW, ...facts })?.code;
  const open = (kind, cycleIds = {}) => ({ operations: [{ id: "op", kind, requester: "ada", plan: { cycleIds } }] });
  const waited = (kind) => ({ drainRequests: [{ waiter: { kind, id: "op", requester: "ada" } }] });
  const claim = (kind, isOpen, call = null) => ({
    claims: [{ holder: { id: "op", kind, requester: "ada", owner: { kind: "switch", id: "s" } }, isOpen, call }],
  });
  const lost = (heldUntil) => claim("firmware", false, { action: "image", outcome: "unknown", heldUntil });
  const retiring = (state) => ({
    switches: [{ id: "s", name: "s", state: { state: "decommissioning", decommissioning_state: { state } } }],
  });

  test.each([
    ["an idle rack", {}, undefined],
    ["a restart that waits its turn", open("restart"), "claimed"],
    ["a cycle", open("rack-maintenance"), "claimed"],
    ["ingestion", open("rack-ingestion"), "claimed"],
    ["a certificate renewal", open("certificate"), undefined],
    ["an owed password", open("password"), undefined],
    ["a replacement that waits for its tray", open("replace"), undefined],
    ["a resume", open("resume"), undefined],
    ["a write of configuration", claim("configuration", true), undefined],
    ["a step of bring-up", claim("bring-up", false, { action: "disable-mtls", outcome: "running" }), undefined],
    ["an update between its steps", claim("firmware", true), "claimed"],
    [
      "a job that outlives its cycle",
      claim("rack-maintenance", false, { action: "fabric", outcome: "running" }),
      "claimed",
    ],
    ["a power call in flight", claim("restart", false, { action: "restart", outcome: "in_flight" }), "claimed"],
    ["a lost flash", lost("2026-06-01T12:00:01Z"), "outcomeUnknown"],
    ["a lost flash past its deadline", lost("2026-06-01T11:59:59Z"), undefined],
    ["decommissioning without an operation", retiring("rebootingswitch"), "claimed"],
    ["a decommissioned switch", retiring("decommissioned"), undefined],
    ["a drain request", waited("rollout"), undefined],
    ["a drain request that the caller heeds", { ...waited("rollout"), unlessDraining: true }, "drainRequested"],
    ["a replacement that waits for its first cycle", { ...open("replace"), ...waited("replacement") }, undefined],
    ["a replacement between its cycles", { ...open("replace", { nvos: "c" }), ...waited("replacement") }, "claimed"],
    ["a replacement that has let the rack go", open("replace", { nvos: "c" }), undefined],
  ])("X43 is judged rightly beside %s", (_, facts, code) => {
    expect(judge(facts)).toBe(code);
  });
});
