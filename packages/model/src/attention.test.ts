import { expect, test } from "vitest";
import {
  attentionOf,
  MISSING_AFTER_MS,
  REFUSAL_LASTS_MS,
  REFUSING_AFTER_MS,
  SETTLE_MS,
  STOPPED_AFTER_MS,
  siteAttention,
} from "./attention.ts";
import { groupByCause } from "./attention-groups.ts";
import { OWN_SOURCES } from "./health-sources.ts";
import { firmwareState, parseRackState } from "./rack-state.ts";
import { parseSwitchState } from "./switch-state.ts";

const now = new Date("2026-12-25T10:00:00Z");
const ago = (ms: number) => new Date(now.getTime() - ms);
const COMMON = { state: { state: "ready" }, now, stateSince: ago(9), slaEndsAt: null, pause: null, alerts: [] };
const SWITCH = { ...COMMON, kind: "switch", nvosPassword: "set", identity: { doubts: [] }, bmc: {}, recent: {} };
const RACK = { ...COMMON, kind: "rack", wanted: 9, members: 9, stuckMembers: 0, unseen: [], departed: [] };

const ERROR = { state: "error", cause: "it broke" };
const WORKING = { state: { state: "fetchinfo" } };
const FLASHING = { state: { state: "reprovisioning", reprovisioning_state: "WaitingForNVOSUpgrade" } };
const retiring = (state: string) => ({ state: { state: "decommissioning", decommissioning_state: { state } } });
const LATE = { slaEndsAt: ago(1) };
const PAUSED = { pause: { by: "ana", reason: "recabling", at: ago(5).toISOString() } };
const LEAK = { leakSince: ago(7) };
const SILENT = { bmc: { reachable: false, problemCode: "bmcUnreachable", observedAt: ago(SETTLE_MS * 2) } };
const OFF = { bmc: { reachable: true, powerState: "off", observedAt: now } };
const DOUBT = { identity: { doubts: [{ code: "wrongDevice", port: "bmc", since: ago(3).toISOString() }] } };
const alerting = (more: object = {}) => ({
  alerts: [{ source: "other", id: "Hot", in_alert_since: ago(4).toISOString(), classifications: [], ...more }],
});
const EXCUSED = alerting({ classifications: ["ExcludeFromStateMachineSla"] });
const NVOS_SILENT = alerting({ source: OWN_SOURCES.reachability });
const flash = (dueInMs: number, more: object = {}) => ({
  call: {
    action: "image",
    outcome: "running",
    sentAt: ago(8).toISOString(),
    dueBy: ago(-dueInMs).toISOString(),
    ...more,
  },
});
const refused = (forMs: number, lastMs = 0) => ({ recent: { refusedSince: ago(forMs), refusedAt: ago(lastMs) } });

test.each([
  ["Ready", [], undefined],
  ["in Error", [{ state: ERROR }, SILENT], "error"],
  ["held after a failover", [{ pause: { ...PAUSED.pause, after: "failover" } }], "may_repeat"],
  ["in Error and paused", [{ state: ERROR }, PAUSED, alerting()], undefined],
  ["in Error in a paused rack", [{ state: ERROR, isRackPaused: true }], undefined],
  ["pulled out of a paused rack", [SILENT, NVOS_SILENT, { isRackPaused: true }], undefined],
  [
    "pulled out of a paused rack, with our own alert of that",
    [SILENT, alerting({ source: OWN_SOURCES.bmc, id: "BmcUnreachable" }), { isRackPaused: true }],
    undefined,
  ],
  [
    "called unwell by its BMC in a paused rack",
    [alerting({ source: OWN_SOURCES.bmc, id: "BmcHealth" }), { isRackPaused: true }],
    "health",
  ],
  ["hot in a paused rack", [alerting(), { isRackPaused: true }], "health"],
  ["waiting for an operator", [retiring("rebootingswitch"), LATE, DOUBT, { isManualWait: true }], "manual"],
  ["in doubt", [{ state: ERROR }, DOUBT], "doubt"],
  ["in doubt after its reset", [retiring("rebootingswitch"), DOUBT], undefined],
  ["held up by that doubt", [retiring("rebootingswitch"), DOUBT, { isRetrying: true }], "doubt"],
  ["at work", [WORKING], undefined],
  ["at work for too long", [WORKING, LATE], "overdue"],
  ["H14: excused from its SLA", [WORKING, LATE, EXCUSED], "health"],
  [
    "H14: excused by a report that is replaced",
    [WORKING, LATE, { alerts: [{ ...EXCUSED.alerts[0], isHidden: true }] }],
    "overdue",
  ],
  ["in a long flash", [FLASHING, LATE, flash(1), SILENT, NVOS_SILENT, { nvosPassword: "owed" }], undefined],
  [
    "silent while only its fabric is configured",
    [{ state: { ...FLASHING.state, reprovisioning_state: "WaitingForNMXCConfigure" } }, SILENT],
    "unreachable",
  ],
  ["held by a direct flash until its deadline", [flash(0), OFF], undefined],
  ["held by one past its deadline", [flash(-1)], "overdue"],
  ["held by an unknown one past its deadline", [flash(-1, { outcome: "unknown", heldUntil: ago(-1) })], "overdue"],
  ["free of an unknown one", [flash(-1, { outcome: "unknown", heldUntil: ago(1) })], undefined],
  ["out of reach", [SILENT, NVOS_SILENT], "unreachable"],
  ["out of reach during its bring-up", [WORKING, SILENT], "unreachable"],
  ["restarting after a flash", [SILENT, { recent: { flashEndedAt: ago(SETTLE_MS - 1) } }], undefined],
  ["not back after a flash", [SILENT, { recent: { flashEndedAt: ago(SETTLE_MS) } }], "unreachable"],
  ["back after a flash, and then off", [OFF, { recent: { flashEndedAt: ago(9) } }], "power_lost"],
  ["behind a BMC that refuses its login", [{ bmc: { needsOperator: true } }], "bmc"],
  ["decommissioned and unplugged", [retiring("decommissioned"), SILENT, alerting()], undefined],
  ["off unasked", [OFF], "power_lost"],
  ["off on purpose", [OFF, NVOS_SILENT, { recent: { power: "off", powerAt: ago(1e9) } }], undefined],
  ["off while our call has no answer", [OFF, flash(1, { action: "power-off", outcome: "in_flight" })], undefined],
  ["about to come on", [OFF, { recent: { power: "on", powerAt: ago(SETTLE_MS - 1) } }], undefined],
  ["still off after a power-on", [OFF, { recent: { power: "on", powerAt: ago(SETTLE_MS) } }], "power_lost"],
  ["refused for a moment", [WORKING, refused(REFUSING_AFTER_MS - 1)], undefined],
  ["refused again and again", [WORKING, LATE, refused(REFUSING_AFTER_MS)], "backend"],
  ["no longer being refused", [WORKING, refused(1e9, REFUSAL_LASTS_MS)], undefined],
  ["at rest after refused requests", [refused(REFUSING_AFTER_MS)], undefined],
  ["Ready with bring-up unfinished", [{ bringUpFailure: { code: "callFailed" } }], "bring_up_unfinished"],
  ["about to get its password", [{ nvosPassword: "setting" }], undefined],
  ["left without its password", [{ nvosPassword: "owed" }], "password_owed"],
  ["that failed to take a password", [{ failedRotation: { family: "bmc", stagedVersion: 2 } }], "rotation"],
  ["retired after a failed rotation", [{ failedRotation: { family: "bmc" } }, retiring("rebootingswitch")], undefined],
  ["in an unknown state", [{ state: parseSwitchState({ state: "adopting" }), isManualWait: true }], "unknown_state"],
  ["silent only at NVOS", [NVOS_SILENT], "health"],
  ["declared healthy by a replacement", [alerting({ isHidden: true })], undefined],
  ["not the tray of the inventory", [{ hasWrongSerial: true }], "wrong_serial"],
  ["misconfigured", [{ failingResource: { kind: "NvosSettings", since: now.toISOString() } }], "resources"],
])("X37: the attention that a switch needs when it is %s", (_, parts, wanted) => {
  expect(attentionOf(Object.assign({}, SWITCH, ...parts))?.cause).toBe(wanted);
});

const failed = (recovery_policy: string) => ({ state: { ...ERROR, recovery_policy } });
const SHORT = { members: 8, fabric: "outdated" };
const filling = (forMs: number) => ({ state: { state: "created" }, createdAt: ago(forMs), members: 8 });
const UPDATING = { state: firmwareState("WaitForComplete") };

test.each([
  ["Ready", [], undefined],
  ["in maintenance", [UPDATING, alerting({ source: OWN_SOURCES.rackFirmware })], undefined],
  ["left with mixed firmware", [alerting({ source: OWN_SOURCES.rackFirmware })], "health"],
  ["past its deadline", [UPDATING, LATE], "overdue"],
  ["H14: excused from its deadline", [UPDATING, LATE, EXCUSED], "health"],
  ["in Error after its maintenance", [failed("maintenance_request_required")], "error"],
  ["in such an Error and paused", [failed("maintenance_request_required"), PAUSED], "paused"],
  ["paused and hot", [PAUSED, alerting()], "health"],
  ["in Error with a switch that is stuck", [failed("components_ready"), { stuckMembers: 1 }], "error"],
  ["in Error while its switches recover", [failed("components_ready")], undefined],
  ["Ready with a switch that is stuck", [{ stuckMembers: 1 }], "switch_unusable"],
  ["in an unknown state", [{ state: parseRackState({ state: "draining" }) }], "unknown_state"],
  ["filling", [filling(MISSING_AFTER_MS - 1), alerting({ source: OWN_SOURCES.rackInventory })], undefined],
  ["slow to fill", [filling(MISSING_AFTER_MS)], "missing"],
  ["without a profile", [filling(0), { wanted: null }], "incomplete"],
  ["X26: short of a switch", [SHORT, alerting({ source: OWN_SOURCES.rackInventory })], "missing"],
  ["X26: retired", [SHORT, { members: 0, isRetired: true }], undefined],
  [
    "X26: retired after a failed cycle",
    [{ state: { ...ERROR, recovery_policy: "maintenance_request_required" }, isRetired: true }],
    undefined,
  ],
  ["X45: other versions than a policy wants", [{ policy: { name: "fleet", problem: "drift" } }], "policy"],
  ["X28: full, with other switches than its fabric has", [{ fabric: "outdated" }], "fabric_outdated"],
  [
    "X49: with a new tray that a replacement is levelling",
    [
      { fabric: "outdated", isReplacing: true, policy: { name: "fleet", problem: "drift" } },
      alerting({ source: OWN_SOURCES.rackFirmware }),
    ],
    undefined,
  ],
])("X37: the attention that a rack needs when it is %s", (_, parts, wanted) => {
  expect(attentionOf(Object.assign({}, RACK, ...parts))?.cause).toBe(wanted);
});

test.each([
  ["paused", PAUSED],
  ["held after a failover", { pause: { ...PAUSED.pause, after: "failover" } }],
  ["in a paused rack", { isRackPaused: true }],
  ["in Error", failed("maintenance_request_required")],
  ["declared healthy by a replacement", alerting({ isHidden: true })],
  ["not to page anybody", alerting({ classifications: ["SuppressExternalAlerting"] })],
  ["decommissioned", retiring("decommissioned")],
])("X39: a leak needs a person also in what is %s", (_, facts) => {
  for (const object of [SWITCH, RACK]) {
    const wanted = { cause: "leak", code: "leaking", since: LEAK.leakSince, isSuppressed: false };
    expect(attentionOf({ ...object, ...facts, ...LEAK })).toMatchObject(wanted);
  }
});

test("H15: an alert can ask that nobody be paged, and the switch is still listed", () => {
  const quiet = alerting({ classifications: ["SuppressExternalAlerting"] });
  expect(attentionOf({ ...SWITCH, state: ERROR, ...quiet })).toMatchObject({ cause: "error", isSuppressed: true });
});

test("X26: a rack names those that are awaited, and of those that left only as many as it lacks", () => {
  const facts = { ...RACK, members: 7, unseen: ["awaited"], departed: ["lost", "replaced long ago"] };
  expect(attentionOf(facts)?.missingSwitches).toEqual(["awaited", "lost"]);
});

test.each([
  [{ problemSince: null }, undefined],
  [{ problemSince: ago(MISSING_AFTER_MS - 1) }, undefined],
  [{ problemSince: ago(MISSING_AFTER_MS) }, "missing"],
  [{ problemSince: now, needsOperator: true }, "missing"],
])("X37: an expected switch with %j is %s", (bmc, wanted) => {
  expect(attentionOf({ kind: "expected-switch", bmc, now })?.cause).toBe(wanted);
});

test("a cause that has no time of its own dates from when it was first published", () => {
  const since = (cause: string) => attentionOf({ ...SWITCH, ...OFF, published: { cause, since: ago(60) } })?.since;
  expect([since("power_lost"), since("unreachable")]).toEqual([ago(60), now]);
});

test("X37: the site needs a person for each failing dependency, and each controller that has stopped", () => {
  const heartbeats = new Map([
    ["switch-controller", ago(STOPPED_AFTER_MS - 1)],
    ["rack-controller", ago(STOPPED_AFTER_MS)],
    ["site-explorer", now],
  ]);
  const failing = [{ dependency: "vault", code: "vaultUnavailable" }];
  const parts = (facts: object) => siteAttention({ failing, now, ...facts }).map(({ detail }) => detail);
  expect(parts({ heartbeats })).toEqual(["vault", "rack-controller", "config-controller"]);
  expect(parts({ heartbeats: undefined })).toEqual(["vault"]);
});

test("objects are one group when kind, cause, code and detail are the same, and leaks come first", () => {
  const one = (id: string, kind: string, facts: object) => ({
    id,
    kind,
    attention: attentionOf({ ...(kind === "rack" ? RACK : SWITCH), ...facts }),
  });
  const groups = groupByCause([
    one("hot", "switch", alerting()),
    one("hotter", "switch", alerting({ message: "other words", in_alert_since: ago(99).toISOString() })),
    one("fan", "switch", alerting({ id: "Fan" })),
    one("hot rack", "rack", alerting()),
    one("wet rack", "rack", LEAK),
  ]);
  expect(groups.map((group) => group.map(({ id }) => id))).toEqual([
    ["wet rack"],
    ["hotter", "hot"],
    ["fan"],
    ["hot rack"],
  ]);
});
