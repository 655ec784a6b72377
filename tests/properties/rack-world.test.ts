// The rack's and the switch's decisions together, through random requests, faults and orders of delivery.
import { ACTIVITIES } from "@signalbox/model";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { aPlan } from "../../apps/rack-controller/src/scenario.fixture.ts";
import { IDS, REAL, rackWorld } from "./rack-world.fixture.ts";

const OPTIONS = { seed: 20_260_304, numRuns: 200 };

const id = fc.constantFrom(...IDS);
/** Two replicas of each controller. */
const worker = fc.constantFrom(
  "rack/1",
  "rack/2",
  "rack/1",
  "rack/2",
  ...IDS.flatMap((one) => [`${one}/1`, `${one}/2`]),
);
const event = (weight: number, is: string, fields = {}) => ({
  weight,
  arbitrary: fc.record({ is: fc.constant(is), ...fields }),
});

const anyEvent = fc.oneof(
  event(50, "step", { worker }),
  event(30, "run", { worker }),
  event(30, "turn"),
  event(3, "crash", { worker }),
  event(12, "request", {
    activities: fc.subarray([...ACTIVITIES]),
    scope: fc.subarray(IDS, { minLength: 1 }),
    nvosFirst: fc.boolean(),
  }),
  event(12, "endJob", { index: fc.nat(8), word: fc.constantFrom("completed", "completed", "failed", "lost") }),
  event(2, "hardware", { change: fc.record({ nextAnswer: fc.constantFrom("rejected", "unknown", "unsupported") }) }),
  event(4, "hardware", { change: fc.record({ nextPrimary: id, unreadable: fc.constantFrom("", "", "", ...IDS) }) }),
  event(2, "terminate"),
  event(1, "pause", { id }),
  event(8, "repair"),
  event(1, "outlastDeadline"),
);

function property(logic = REAL, seen = {}) {
  const anySite = fc.record({ hasTelemetry: fc.boolean(), nvosFirst: fc.boolean() });
  return fc.property(anySite, fc.array(anyEvent, { maxLength: 300, size: "max" }), (site, events) => {
    const world = rackWorld(site, logic, seen);
    for (const each of events) world.apply(each);
    world.settle();
  });
}

test("X20 X22 X48 in either order of updates, no switch is left in ReProvisioning or sent work outside it, no status crosses cycles, and there is one primary at most", async () => {
  const seen = {};
  await fc.assert(property(REAL, seen), OPTIONS);
  const sent = ["firmware", "image", "password", "rack-certificate", "fabric"].map((kind) => `${kind} sent`);
  const wanted = [
    ...sent,
    "firmware sent second",
    "image sent second",
    "cycle succeeded",
    "cycle failed",
    "switch failed",
    "terminated",
    "stale rack pass",
  ];
  expect(
    wanted.filter((what) => !(seen[what] > 50)),
    JSON.stringify(seen),
  ).toEqual([]);
});

/** Each takes one safeguard out of the real logic. */
const SABOTAGE = {
  "submitted outside ReProvisioning": {
    decideRack(facts) {
      const takenUp = (one) => ({ state: { state: "reprovisioning" }, reprovisioning: one.reprovisioningRequested });
      const members = facts.members.map((one) => (one.reprovisioningRequested ? { ...one, ...takenUp(one) } : one));
      return REAL.decideRack({ ...facts, members });
    },
  },
  "read another cycle's status": {
    decideSwitch({ record, ...facts }) {
      const cycle_id = record.reprovisioning?.cycle_id;
      const firmwareUpgradeStatus = record.firmwareUpgradeStatus && { ...record.firmwareUpgradeStatus, cycle_id };
      return REAL.decideSwitch({ ...facts, record: { ...record, firmwareUpgradeStatus } });
    },
  },
  "left in ReProvisioning": {
    applyRackEffects: (record, rackId, effects) =>
      REAL.applyRackEffects(record, rackId, {
        ...effects,
        release: record.reprovisioning ? undefined : effects.release,
      }),
    decideSwitch: (facts) => REAL.decideSwitch({ ...facts, rack: { isInError: false } }),
  },
  "out of order": {
    decideRack(facts) {
      const request = facts.record.maintenanceRequested;
      const maintenanceRequested = request && { ...request, plan: aPlan(request.plan.selected) };
      return REAL.decideRack({ ...facts, record: { ...facts.record, maintenanceRequested } });
    },
  },
  "more than one primary": {
    applyRackEffects: (record, rackId, effects) => ({
      ...REAL.applyRackEffects(record, rackId, effects),
      isPrimary: record.isPrimary || record.id === effects.primary,
    }),
  },
};

test.each(Object.entries(SABOTAGE))("with a safeguard taken out, the property finds: %s", async (finding, broken) => {
  const run = fc.assert(property({ ...REAL, ...broken }), { ...OPTIONS, endOnFailure: true });
  await expect(run).rejects.toMatchObject({ cause: { message: expect.stringContaining(finding) } });
});
