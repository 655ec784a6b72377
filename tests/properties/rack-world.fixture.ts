// A rack and its switches in memory, run by the two controllers' own decisions and writes. Only the store and the
// ledger are stood in for: a commit holds at the revision that was loaded, and a key is dispatched once.
import { isDeepStrictEqual } from "node:util";
import { applyRackEffects, isInCycle, newCycle, whyNoCycle } from "@signalbox/model";
import { expect } from "vitest";
import { decide as decideRack } from "../../apps/rack-controller/src/decide.ts";
import { writeFor as rackWriteFor } from "../../apps/rack-controller/src/progress.ts";
import {
  aPlan,
  aRack,
  IDS,
  NOW,
  PROFILE,
  LOGIC as RACK,
  RUNNING,
  resultOf,
  UPDATES,
} from "../../apps/rack-controller/src/scenario.fixture.ts";
import { decide as decideSwitch } from "../../apps/switch-controller/src/decide.ts";
import { writeFor as switchWriteFor } from "../../apps/switch-controller/src/progress.ts";
import { aSwitch, LOGIC as SWITCH } from "../../apps/switch-controller/src/scenario.fixture.ts";
import { checked, playPass, runPass, stateLogic } from "../../packages/reconciler/src/pass.fixture.ts";

export { IDS };
export const REAL = { decideRack, decideSwitch, applyRackEffects };

const UNCLAIMED = {
  byMac: new Map(),
  identities: new Map(),
  holds: new Map(),
  overriding: new Set<string>(),
  now: NOW,
};
const HOUR_MS = 3_600_000;
const DEADLINES = {
  start_deadline: HOUR_MS,
  firmware_deadline: HOUR_MS,
  nvos_deadline: HOUR_MS,
  fabric_deadline: HOUR_MS,
};
const JOBS_OF = { FirmwareUpgrade: ["firmware"], NvosUpdate: ["image", "password"], ConfigureNmxCluster: ["fabric"] };
const WAITS = {
  WaitingForRackFirmwareUpgrade: "FirmwareUpgrade",
  WaitingForNVOSUpgrade: "NvosUpdate",
  WaitingForNMXCConfigure: "ConfigureNmxCluster",
};

/** It begins with first ingestion. `seen` counts what has happened, so that a run can show that it was not idle. */
export function rackWorld({ hasTelemetry, nvosFirst }, logic = REAL, seen: Record<string, number> = {}) {
  const count = (what: string) => Object.assign(seen, { [what]: (seen[what] ?? 0) + 1 });
  const template = aRack({
    record: { state: { state: "discovering" }, revision: 1, slaEndsAt: null },
    policy: { deadlines: DEADLINES, nvosFirst, mtlsServices: hasTelemetry ? [] : ["nvue_api"] },
    profile: { ...PROFILE, firmware_object: { url: "http://files/manifest.json" } },
  });
  let now = NOW.getTime();
  let ids = 0;
  let rack = template.record;
  const switches = new Map(
    IDS.map((id) => [id, aSwitch({ record: { id, name: id, rackId: "r1", revision: 1 } }).record]),
  );
  const operations = new Map<string, string>();
  /** One entry for each switch of each call. `word` is as `resultOf` takes it. */
  const ledger: { key: string; cycleId: string; kind: string; switchId: string; word: string }[] = [];
  const hardware = { primary: "", nextPrimary: "a", unreadable: "", nextAnswer: "running" };
  /** Each worker's pass, which may have gone stale. */
  const passes = new Map();

  const members = () => [...switches.values()];
  function editRack(columns) {
    rack = { ...rack, ...columns, revision: rack.revision + 1 };
  }
  const editSwitch = (id, columns) =>
    switches.set(id, { ...switches.get(id), ...columns, revision: switches.get(id).revision + 1 });
  const entriesOf = (cycleId, kind, switchId) =>
    ledger.filter((entry) => entry.cycleId === cycleId && entry.kind === kind && entry.switchId === switchId);
  const hasCompleted = (cycleId, activity, switchId) =>
    JOBS_OF[activity].every((kind) => entriesOf(cycleId, kind, switchId).at(-1)?.word === "completed");
  const recorded = (key) =>
    ledger
      .filter((entry) => entry.key === key)
      .map(({ switchId, word }) => [switchId, resultOf(switchId, word, { batchId: key })]);

  /** By cycle, whether NVOS was asked to go first. Ingestion follows the site. */
  const askedOrder = new Map<string, boolean>();
  function checkOrder({ id: cycleId, plan }, kind, switchIds) {
    const isNvosFirst = askedOrder.get(cycleId) ?? nvosFirst;
    const earlier = isNvosFirst ? "NvosUpdate" : "FirmwareUpgrade";
    if (JOBS_OF[earlier].includes(kind) || !plan.selected.includes(earlier)) return;
    for (const id of switchIds) expect(hasCompleted(cycleId, earlier, id), `out of order: ${kind}`).toBe(true);
    count(`${kind} sent second`);
  }

  /** The real ledger checks the interlock again. Here only a stale pass gets that net, so that the decisions alone are tried. */
  function dispatch(facts, { key, cycle: { id: cycleId }, switchIds, action: { kind } }) {
    if (recorded(key).length > 0) return recorded(key);
    const refused = switchIds.map((id) => [id, resultOf(id, "rejected")]);
    if (facts.record.revision !== rack.revision && !switchIds.every((id) => isInCycle(switches.get(id), cycleId)))
      return refused;
    for (const id of switchIds) {
      const { state, reprovisioning } = switches.get(id);
      expect([state.state, reprovisioning?.cycle_id], `submitted outside ReProvisioning: ${key}`).toEqual([
        "reprovisioning",
        cycleId,
      ]);
      if (kind === "firmware" || kind === "image")
        expect(entriesOf(cycleId, kind, id), `flashed twice: ${key}`).toEqual([]);
    }
    if (kind === "firmware" || kind === "image") checkOrder(facts.record.cycle, kind, switchIds);
    const word = hardware.nextAnswer;
    hardware.nextAnswer = "running";
    if (word === "rejected") return refused;
    ledger.push(...switchIds.map((switchId) => ({ key, cycleId, kind, switchId, word })));
    count(`${kind} sent`);
    return recorded(key);
  }

  const replies = {
    profileManifest: () => UPDATES,
    claim: ({ switchIds, whyNot }) => switchIds.flatMap((id) => whyNot(switches.get(id), UNCLAIMED) ?? []),
    submit: (request, facts) => Object.fromEntries(dispatch(facts, request)),
    getCall: ({ key }) => Object.fromEntries(recorded(key)),
    submitEach: (requests, facts) => Object.fromEntries(requests.flatMap((request) => dispatch(facts, request))),
    readFabric: ({ switchIds }) => ({
      members: switchIds.map((id) => ({ enabled: id === hardware.primary, errorMessage: "" })),
    }),
    readFabricServices: ({ switchIds }) => ({
      services: switchIds.map((id) => {
        if (id === hardware.unreadable) return { state: "unknown", errorMessage: `unreadable in ${rack.cycle.id}` };
        return id === hardware.primary ? RUNNING : { state: "not_ok", reason: "" };
      }),
    }),
  };

  function checkSuccess({ id: cycleId, plan, scope }) {
    for (const activity of plan.selected) {
      for (const id of activity === "ConfigureNmxCluster" ? IDS : scope) {
        expect(hasCompleted(cycleId, activity, id), `${cycleId} succeeded without its own ${activity}`).toBe(true);
      }
    }
  }

  /** Gives the facts as they stand afterwards, or nothing for a stale pass. */
  function commitRack(change) {
    const { facts } = change;
    if (facts.record.revision !== rack.revision) return void count("stale rack pass");
    const { after, moved, effects, opens, operation } = rackWriteFor(change);
    editRack({ ...after, ...(moved && { slaEndsAt: moved.deadlineMs && new Date(now + moved.deadlineMs) }) });
    const changed = new Set();
    for (const one of members()) {
      const columns = logic.applyRackEffects(one, rack.id, effects);
      if (isDeepStrictEqual({ ...one, ...columns }, one)) continue;
      changed.add(one.id);
      editSwitch(one.id, columns);
    }
    expect(members().filter(({ isPrimary }) => isPrimary).length, "more than one primary").toBeLessThanOrEqual(1);

    if (opens || operation) operations.set(rack.cycle.id, (opens ?? operation).state);
    if (operation) count(`cycle ${operation.state}`);
    if (operation?.state === "succeeded") checkSuccess(rack.cycle);
    const current = facts.members.map((one) => (changed.has(one.id) ? switches.get(one.id) : one));
    return { ...facts, record: rack, members: current, now: new Date(now) };
  }

  function rackPass(facts) {
    const steps = runPass(stateLogic({ ...RACK, decide: logic.decideRack }), facts, HOUR_MS);
    return { facts, steps, step: steps.next() };
  }

  /** Takes a pass one step on: it loads, commits a call's key, calls, or commits. */
  function stepRack(pass) {
    if (!pass)
      return rackPass({ ...template, record: rack, members: members(), now: new Date(now), freshId: `cycle-${++ids}` });
    const { facts, steps } = pass;
    const { change, name, request } = pass.step.value;
    const answer = change ? (commitRack(change) ?? "stale") : replies[name](request, facts);
    const step = steps.next(answer);
    if (!step.done) return { facts: change ? answer : facts, steps, step };
    return step.value !== "stale" && checked(step.value).decision.kind === "move" ? rackPass(answer) : undefined;
  }

  /** A switch may leave a wait of its own, or fail, only on what has happened to it in its own cycle. */
  function checkLeaving(
    { id, state, reprovisioning: { cycle_id: cycleId, activities }, reprovisioningRequested },
    after,
  ) {
    const foreign = `read another cycle's status: ${id} in ${cycleId}`;
    if (after.state.state === "error") {
      count("switch failed");
      const { step, cause } = after.failure;
      const words = JOBS_OF[step].flatMap((kind) => entriesOf(cycleId, kind, id)).map(({ word }) => word);
      const isOwn =
        step === "ConfigureNmxCluster"
          ? cause === `unreadable in ${cycleId}`
          : words.some((word) => word !== "completed" && word !== "running");
      expect(isOwn, foreign).toBe(true);
      return;
    }
    const activity = WAITS[state.reprovisioning_state];
    if (activities.includes(activity) && reprovisioningRequested?.cycle_id === cycleId) {
      expect(hasCompleted(cycleId, activity, id), foreign).toBe(true);
    }
  }

  /** As in the loop, a switch goes straight on with what it had loaded of its rack. */
  function stepSwitch(id, facts) {
    const record = switches.get(id);
    if (!facts)
      return { ...aSwitch({ rack: { isInError: rack.state.state === "error" } }), record, now: new Date(now) };
    if (facts.record.pause || facts.record.revision !== record.revision) return undefined;
    const { change } = playPass(stateLogic({ ...SWITCH, decide: logic.decideSwitch }), facts);
    const { after } = switchWriteFor(change);
    if (change.to && record.state.state === "reprovisioning") checkLeaving(record, after);
    editSwitch(id, after);
    return change.to && { ...facts, record: switches.get(id) };
  }

  function step(worker: string) {
    const id = worker.split("/")[0];
    passes.set(worker, id === "rack" ? stepRack(passes.get(worker)) : stepSwitch(id, passes.get(worker)));
  }

  function run(worker: string) {
    do step(worker);
    while (passes.get(worker));
  }

  /** A fabric job is one job for all its switches. */
  function endJob(entry, word: string) {
    const isFabric = entry.kind === "fabric";
    for (const each of isFabric ? ledger.filter(({ key }) => key === entry.key) : [entry]) each.word = word;
    if (isFabric && word === "completed") hardware.primary = hardware.nextPrimary;
  }
  const running = () => ledger.filter(({ word }) => word === "running");

  const events = {
    step: ({ worker }) => step(worker),
    run: ({ worker }) => run(worker),
    crash: ({ worker }) => passes.delete(worker),
    /** Everything moves on by one turn, in good order. */
    turn() {
      for (const entry of running()) endJob(entry, "completed");
      for (const worker of ["rack/3", ...IDS]) run(worker);
    },
    endJob({ index, word }) {
      if (running().length > 0) endJob(running()[index % running().length], word);
    },
    hardware: ({ change }) => Object.assign(hardware, change),
    request({ activities, scope, nvosFirst }) {
      const cycle = newCycle({ id: `cycle-${++ids}`, requestedAt: "", plan: aPlan(activities, { nvosFirst }), scope });
      askedOrder.set(cycle.id, nvosFirst);
      if (whyNoCycle(rack, members(), UNCLAIMED, cycle)) return;
      operations.set(cycle.id, "pending");
      editRack({ maintenanceRequested: cycle });
    },
    terminate() {
      if (rack.state.state !== "maintenance") return;
      count("terminated");
      editRack({ terminationRequested: "ada" });
    },
    pause: ({ id }) => editSwitch(id, { pause: { by: "ada", reason: "", at: "" } }),
    /** Unpauses and resumes. */
    repair() {
      for (const { id, state, pause } of members()) {
        if (pause) editSwitch(id, { pause: null });
        if (state.state === "error") editSwitch(id, { resumeRequested: { started: false } });
      }
    },
    outlastDeadline() {
      now += HOUR_MS + 1;
    },
  };

  return {
    apply(event) {
      now++;
      events[event.is](event);
    },
    /** With no further fault and no deadline, every cycle must end and let go of its switches. */
    settle() {
      const isAtRest = () => !rack.maintenanceRequested && ["ready", "error"].includes(rack.state.state);
      for (let turns = 0, restful = 0; turns < 40 && restful < 2; turns++) {
        events.repair();
        events.turn();
        restful = isAtRest() ? restful + 1 : 0;
      }
      for (const { id, state, reprovisioningRequested } of members()) {
        expect([state.state === "reprovisioning", reprovisioningRequested], `left in ReProvisioning: ${id}`).toEqual([
          false,
          null,
        ]);
      }
      expect(isAtRest(), `the rack is stuck: ${rack.outcome?.reason ?? rack.outcome?.err}`).toBe(true);
      expect([...operations.values()].filter((state) => state === "pending" || state === "running")).toEqual([]);
    },
  };
}
