// Plays passes of the rack controller with no I/O: scripted replies answer its calls, and what it would store is returned.
import {
  ACTIVITIES,
  applyRackEffects,
  isRackEdge,
  newCycle,
  parseRackState,
  planCycle,
  rackStateLabel,
} from "@signalbox/model";
import { playPass, stateLogic } from "@signalbox/reconciler/testing";
import { expect, test } from "vitest";
import { decide } from "./decide.ts";
import { writeFor } from "./progress.ts";

export const NOW = new Date("2026-03-04T05:06:07Z");
export const OVERDUE = { slaEndsAt: new Date(NOW.getTime() - 1) };
export const NO_MANAGER = { backend: undefined };
export const IDS = ["a", "b", "c"];
export const MANIFEST = { digest: "d1", label: "firmware_object_json:7" };
export const UPDATES = { firmware: { manifest: MANIFEST, components: [], force: false }, nvos: { manifest: MANIFEST } };
export const DEADLINES = { start_deadline: 1, firmware_deadline: 2, nvos_deadline: 3, fabric_deadline: 4 };
export const PROFILE = { rack_hardware_topology: "nvl72", rack_capabilities: { switch: { count: 3 } } };
export const IN_ERROR = { state: { state: "error", cause: "it broke" } };
export const PAUSED = { pause: { by: "ada", reason: "recabling", at: NOW.toISOString() } };

export function aPlan(selected = ACTIVITIES, rest = {}) {
  return planCycle({ selected, ...UPDATES, ...rest });
}

/** As the API records it: everything, for the whole rack. */
export const aCycle = (rest = {}) => ({
  ...newCycle({ id: "c2", requestedAt: NOW.toISOString(), plan: aPlan(), scope: IDS }),
  ...rest,
});

/** Columns of a switch that has taken up the request of a cycle. */
export function held(reprovisioning_state = "WaitingForNMXCConfigure", cycle_id = "c2") {
  const request = { initiator: "rack-r1", cycle_id };
  const state = { state: "reprovisioning", reprovisioning_state };
  return { state, reprovisioning: request, reprovisioningRequested: request };
}

function aMember(id: string, columns) {
  return {
    id,
    name: `tray-${id}`,
    rackId: "r1",
    bmcMac: `mac-${id}`,
    state: { state: "ready" },
    isPrimary: false,
    pause: null,
    bringUpFailure: null,
    decommissionRequested: false,
    maintenanceRequested: null,
    reprovisioning: null,
    reprovisioningRequested: null,
    firmwareUpgradeStatus: null,
    nvosUpdateStatus: null,
    fabricManagerStatus: null,
    ...columns,
  };
}

/**
 * A Ready rack of three usable switches, at a site with RMS. `switches` amends each by id or under `all`, and null
 * takes one away. With `cycle`, that cycle is running, and holds the switches that it has been posted on.
 */
export function aRack({ record = {}, policy = {}, switches = {}, cycle: given = undefined, ...facts } = {}) {
  const cycle = given && aCycle(given);
  const members = IDS.filter((id) => switches[id] !== null && switches.all !== null).map((id) =>
    aMember(id, { ...(cycle?.members?.includes(id) && held()), ...switches.all, ...switches[id] }),
  );
  return {
    now: NOW,
    holds: [],
    freshId: "fresh",
    policy: { backend: "rms", mtlsServices: [], deadlines: DEADLINES, verifyTimeoutMs: 300_000, ...policy },
    profile: PROFILE,
    expected: { rackProfileId: "NVL72" },
    missing: [],
    members,
    ...facts,
    record: {
      id: "r1",
      state: { state: "ready" },
      slaEndsAt: NOW,
      outcome: null,
      retries: 0,
      callKey: null,
      deleted: null,
      pause: null,
      fabricMembers: null,
      terminationRequested: null,
      cycle: cycle ?? null,
      maintenanceRequested: cycle ?? null,
      ...record,
    },
  };
}

const JOB_STATES = ["queued", "running", "completed", "failed", "lost"];

/** One switch's result. `lost` is a job whose outcome is unknown, and `held` a call that may still be flashing. */
export function resultOf(id: string, word: string, { message = "", batchId = "batch-1" } = {}) {
  return {
    outcome: word === "lost" || word === "held" ? "unknown" : word,
    message,
    ...(JOB_STATES.includes(word) && { jobId: `job-${id}`, batchId }),
    ...(word === "held" && { heldUntil: "2026-03-04T07:06:07Z" }),
  };
}

/** The result for each switch that was asked for: `usual`, unless `others` has a word for it. */
function resultsFor(ids: string[], usual: string, others) {
  const messageOf = (id: string) => (others[id] || usual !== "completed" ? "RMS said so" : "");
  return Object.fromEntries(ids.map((id) => [id, resultOf(id, others[id] ?? usual, { message: messageOf(id) })]));
}

export const answer = (usual: string, others = {}) => ({
  submit: ({ switchIds }) => resultsFor(switchIds, usual, others),
});
export const jobs = (usual: string, others = {}) => ({
  getCall: ({ switchIds }) => resultsFor(switchIds, usual, others),
});
export const passwords = (usual: string, others = {}) => ({
  submitEach: (requests) =>
    resultsFor(
      requests.flatMap(({ switchIds }) => switchIds),
      usual,
      others,
    ),
});
export const enabled = (...ids: string[]) => ({
  readFabric: ({ switchIds }) => ({
    members: switchIds.map((id) => ({ enabled: ids.includes(id), errorMessage: "" })),
  }),
});
export const RUNNING = { state: "ok", additionInfo: "CONTROL_PLANE_STATE_CONFIGURED" };
export const services = (others = {}) => ({
  readFabricServices: ({ switchIds }) => ({
    services: switchIds.map((id) => ({ a: RUNNING, ...others })[id] ?? { state: "not_ok", reason: "stopped by user" }),
  }),
});

/** Unless a scenario says otherwise, everything works, and the first switch becomes the primary. */
const GOOD_REPLIES = {
  ...answer("queued"),
  ...jobs("completed"),
  ...passwords("completed"),
  ...enabled("a"),
  ...services(),
  profileManifest: UPDATES,
};

export const LOGIC = { decide, allows: isRackEdge, label: rackStateLabel };

/** One pass. A reply is a value or a function of the request. An Error stands for a service that does not answer. */
export function pass(loaded, replies = {}) {
  const claims = {
    byMac: loaded.claims ?? new Map(),
    identities: new Map(),
    holds: new Map(),
    overriding: new Set<string>(),
    now: NOW,
  };
  const claim = ({ switchIds, whyNot }) =>
    loaded.members.filter(({ id }) => switchIds.includes(id)).flatMap((one) => whyNot(one, claims) ?? []);
  const reply = (name) => replies[name] ?? { ...GOOD_REPLIES, claim }[name];
  const { decision, change, requests } = playPass(stateLogic(LOGIC), loaded, reply);
  const { kind, to, error, reason } = decision;
  if (to) expect(parseRackState(to)).toEqual(to);
  const { facts } = change;
  const { after: record, ...write } = writeFor(change);
  const members = facts.members.map((one) => ({ ...one, ...applyRackEffects(one, "r1", write.effects) }));
  return {
    ...write,
    record,
    switches: Object.fromEntries(members.map((one) => [one.id, one])),
    /** The state that it moves to, less "Maintenance/", or else the kind of decision. */
    ends: to ? rackStateLabel(to).replace("Maintenance/", "") : kind,
    says: error ?? reason ?? to?.cause,
    calls: Object.keys(requests),
    requests,
    next: { ...facts, record, members },
  };
}

/** The same columns on each switch. */
export const each = (columns) => Object.fromEntries(IDS.map((id) => [id, columns]));

/** What every failure of a cycle comes to. */
export const FAILS = {
  ends: "Error",
  record: { state: { recovery_policy: "maintenance_request_required" }, maintenanceRequested: null },
  effects: { release: "c2" },
  operation: { state: "failed" },
};

export const failsWith = (code: string) => ({
  ...FAILS,
  record: { ...FAILS.record, failureCode: code },
  operation: { state: "failed", code },
});

/**
 * A test for each named scenario. `given` amends `base`, and both are as for `aRack`.
 * The other keys are what the pass must come to, and `says` is a part of its reason or cause.
 */
export function scenarios(base, table) {
  test.each(Object.entries(table))("%s", (_, { given = {}, replies, says, ...expected }) => {
    const both = (key: string) => (base[key] || given[key]) && { ...base[key], ...given[key] };
    const parts = { record: both("record"), cycle: both("cycle"), switches: both("switches"), policy: both("policy") };
    const result = pass(aRack({ ...base, ...given, ...parts }), replies);
    expect(result).toMatchObject(expected);
    if (says) expect(result.says).toContain(says);
  });
}
