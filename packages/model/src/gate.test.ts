import { describe, expect, test } from "vitest";
import { claimAfter, claimInForce } from "./claim.ts";
import { newCycle, planCycle } from "./cycle.ts";
import { remainingPlan } from "./direct-plan.ts";
import { gate, UNDOUBTED } from "./gate.ts";

const NOW = new Date("2026-03-04T05:00:00Z");
const [EARLIER, LATER] = ["2026-03-04T04:59:59Z", "2026-03-04T05:00:01Z"];
const PAUSE = { by: "grace", reason: "recabling", at: EARLIER };
const HOLDER = { id: "op-1", kind: "firmware", requester: "ada", owner: { kind: "operation", id: "op-1" } };
const RESTART = { kind: "power", action: "restart" };
const ROUTES = ["routed", "direct", "rack", "configuration"];

const aClaim = (isOpen: boolean, call = null) => ({
  holder: HOLDER,
  isOpen,
  call: call && { key: "k", action: "firmware", ...call },
});
const aRecord = (rest = {}) => ({
  id: "sw-1",
  name: "tray",
  bmcMac: "mac",
  rackId: "r1",
  state: { state: "ready" },
  pause: null,
  passwordOwed: null,
  ...rest,
});
const ask = (request, { record = {}, claim = null, rackPause = null, identity = UNDOUBTED, unconfirmed = "" } = {}) =>
  gate(request, {
    record: record && aRecord(record),
    claim,
    rackPause,
    identity: { ...UNDOUBTED, ...identity },
    unconfirmed,
    holds: [],
    overriding: new Set(),
    now: NOW,
  });

const aDoubt = (code = "wrongDevice", port = "bmc") => ({
  code,
  port,
  address: "127.0.1.1",
  message: "it is not ours",
});
const overridden = (...covers) => ({ by: "ada", reason: "I looked", until: LATER, covers });

describe.each(ROUTES)("X30 on the %s route", (route) => {
  const request = { route, action: RESTART };

  test("a free switch may be touched, discovered or not", () => {
    expect([ask(request), ask(request, { record: null })]).toEqual([undefined, undefined]);
  });

  test("X34 a doubt refuses, discovered or not, and even a request that would wait behind a claim", () => {
    const identity = { doubts: [aDoubt()], override: null };
    for (const facts of [{}, { record: null }, { claim: aClaim(true) }])
      expect(ask(request, { identity, ...facts })).toMatchObject({
        code: "inDoubt",
        message: expect.stringContaining("it is not ours"),
      });
  });

  test("X34 an override covers the doubts that its admin saw, and never a write of configuration", () => {
    const override = overridden(aDoubt());
    const codeWith = (...doubts) => ask(request, { identity: { doubts, override } })?.code;
    expect(codeWith(aDoubt())).toBe(route === "configuration" ? "inDoubt" : undefined);
    expect(codeWith(aDoubt(), aDoubt("wrongDevice", "nvos"))).toBe("inDoubt");
    expect(codeWith(aDoubt("bmcCertificateChanged"))).toBe("inDoubt");
    expect(codeWith({ ...aDoubt(), seen: "a third serial number" })).toBe("inDoubt");
  });

  test("a pause refuses, and names who made it", () => {
    expect(ask(request, { record: { pause: PAUSE } })).toMatchObject({ code: "paused", blocker: { person: "grace" } });
  });

  test("X31 an operation's claim refuses everybody else between its calls too, and names it", () => {
    expect(ask({ ...request, operation: { id: "op-2", hasClaim: false } }, { claim: aClaim(true) })).toMatchObject({
      code: "claimed",
      blocker: { operationId: "op-1", person: "ada" },
      nextAction: { kind: "wait", operationId: "op-1" },
    });
    expect(ask({ ...request, operation: { id: "op-1", hasClaim: true } }, { claim: aClaim(true) })).toBeUndefined();
  });

  test("X31 an operation that has ended sends nothing, although its job keeps the claim", () => {
    const own = { ...request, operation: { id: "op-1", hasClaim: true } };
    expect(ask(own)?.code).toBe("tooLate");
    expect(ask(own, { claim: aClaim(false, { outcome: "running" }) })?.code).toBe("tooLate");
  });

  test("X32 an unknown flash refuses until its deadline, and says how to end that", () => {
    const unknown = (heldUntil: string) => ({ claim: aClaim(false, { outcome: "unknown", heldUntil }) });
    expect(ask(request, unknown(LATER))).toMatchObject({
      code: "outcomeUnknown",
      nextAction: { kind: "abandon-operation", operationId: "op-1" },
    });
    expect(ask(request, unknown(EARLIER))).toBeUndefined();
  });

  test("P08 a rack's pause stops only the rack's own work", () => {
    expect(ask(request, { rackPause: PAUSE })?.code).toBe(route === "rack" ? "rackPaused" : undefined);
  });

  test("a switch in Decommissioning is its controller's alone", () => {
    const state = { state: "decommissioning", decommissioning_state: { state: "decommissioned" } };
    expect(ask(request, { record: { state } })?.code).toBe(route === "routed" ? undefined : "leaving");
  });

  test("only a direct power-off passes a claim and a pause", () => {
    const refusal = ask(
      { route, action: { kind: "power", action: "power-off" } },
      { claim: aClaim(true), record: { pause: PAUSE } },
    );
    expect(refusal?.code).toBe(route === "direct" ? undefined : "claimed");
  });
});

test.each([
  [RESTART, undefined],
  [{ kind: "password" }, undefined],
  [{ kind: "image" }, undefined],
  [{ kind: "certificate" }, "passwordOwed"],
  [{ kind: "factory-reset" }, "passwordOwed"],
  [undefined, "passwordOwed"],
])("X31 while a password is owed, %j meets %s", (action, code) => {
  expect(ask({ route: "direct", action }, { record: { passwordOwed: "k" } })?.code).toBe(code);
});

test.each([
  [{ outcome: "running" }, true],
  [{ outcome: "unknown", heldUntil: LATER }, true],
  [{ outcome: "unknown" }, false],
  [{ outcome: "completed" }, false],
  [{ outcome: "failed" }, false],
  [{ outcome: "abandoned" }, false],
  [{ outcome: "rejected" }, false],
])("X32 after its operation has ended, a call that is %j keeps the claim: %s", (result, isKept) => {
  const claim = claimAfter(aClaim(false, { outcome: "in_flight", heldUntil: LATER }), result);
  expect(claimInForce(claim, NOW) !== null).toBe(isKept);
});

describe("X31 what a cycle that is cut short leaves to do", () => {
  const manifest = { digest: "d", label: "1.2" };
  const plan = planCycle({
    selected: ["FirmwareUpgrade", "NvosUpdate"],
    firmware: { manifest, components: [], force: false },
    nvos: { manifest },
  });
  const one = (status: string, rest = {}) => ({ "sw-1": { status, ...rest } });
  const firmware = { key: "c/firmware/1", action: "firmware" };
  const image = { key: "c/image/1", action: "image" };
  const password = { key: "c/password/sw-1/1", action: "password" };

  test.each([
    ["nothing was sent", {}, null, null, undefined],
    ["a flash is in flight, and the cycle has no record of it yet", {}, firmware, null, [firmware.key]],
    [
      "a flash has an unknown outcome",
      { firmwareJobs: one("failed", { isHeld: true }) },
      firmware,
      null,
      [firmware.key],
    ],
    ["a flash has ended", { firmwareJobs: one("completed") }, firmware, null, undefined],
    ["an image is in flight", {}, image, image.key, [image.key]],
    [
      "an image has ended, and its password was rejected",
      { imageJobs: one("completed") },
      null,
      image.key,
      [image.key],
    ],
    [
      "a password job has ended unseen",
      { passwordJobs: one("in_progress") },
      password,
      null,
      [image.key, password.key],
    ],
    [
      "X40 an image is still being checked",
      { imageJobs: one("in_progress"), passwordJobs: one("completed") },
      password,
      null,
      [image.key, password.key],
    ],
    ["a password job has failed", { passwordJobs: one("failed") }, password, image.key, undefined],
  ])("%s", (_, jobs, call, passwordOwed, sentAs) => {
    const cycle = { ...newCycle({ id: "c", plan, scope: ["sw-1"] }), ...jobs };
    expect(remainingPlan(cycle, aRecord({ passwordOwed }), aClaim(true, call))?.sentAs).toEqual(sentAs);
  });
});

test("X34 only a factory reset needs its BMC's confirmation, or an admin's override", () => {
  const codeOf = (kind: string, override = null) =>
    ask({ route: "routed", action: { kind } }, { unconfirmed: "it is silent", identity: { doubts: [], override } })
      ?.code;
  expect([codeOf("factory-reset"), codeOf("factory-reset", overridden()), codeOf("firmware")]).toEqual([
    "unconfirmed",
    undefined,
    undefined,
  ]);
});

test("X36 an emergency power-off stops at a doubt, and only it can bring its own override", () => {
  const powerOff = { route: "direct", action: { kind: "power", action: "power-off" } };
  const facts = { identity: { doubts: [aDoubt()], override: null }, claim: aClaim(true), record: { pause: PAUSE } };
  expect(ask(powerOff, facts)?.code).toBe("inDoubt");
  expect(ask({ ...powerOff, overridesIdentity: true }, facts)).toBeUndefined();
  expect(ask({ ...powerOff, action: RESTART, overridesIdentity: true }, facts)?.code).toBe("inDoubt");
});

test("X34 a tray can be powered on while only its NVOS is in doubt, since that is how it gets to answer", () => {
  const codeOf = (action: string, port: string) =>
    ask(
      { route: "routed", action: { kind: "power", action } },
      { identity: { doubts: [aDoubt("wrongDevice", port)], override: null } },
    )?.code;
  expect([codeOf("power-on", "nvos"), codeOf("power-on", "bmc"), codeOf("restart", "nvos")]).toEqual([
    undefined,
    "inDoubt",
    "inDoubt",
  ]);
});

test.each([
  [{ route: "routed", action: { kind: "certificate" } }, "passwordUncertain"],
  [{ route: "direct", action: { kind: "image" } }, "passwordUncertain"],
  [{ route: "rack" }, "passwordUncertain"],
  [{ route: "configuration" }, "passwordUncertain"],
  [{ route: "routed", action: RESTART }, undefined],
  [{ route: "rotation" }, undefined],
])("X47 while the NVOS login is held back, %j is refused with %s", (request, code) => {
  expect(ask(request, { identity: { heldBack: ["nvos"] } })?.code).toBe(code);
});
