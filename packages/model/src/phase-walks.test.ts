// Walks over every allowed edge, with a rack that may come and go at any step.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { phaseAfter } from "./phase.ts";
import { SWITCH_EDGES } from "./switch-edges.ts";
import { STORED_STATES } from "./switch-state.fixture.ts";
import { parseSwitchState, switchStateLabel } from "./switch-state.ts";

const EDGES = Object.values(SWITCH_EDGES).flat();
const STATES = new Map(
  STORED_STATES.map(([, json]) => parseSwitchState(JSON.parse(json))).map((state) => [switchStateLabel(state), state]),
);
const ORDER = ["Pending", "Provisioning", "Provisioned", "Running"];
const START = { label: "Created", phase: "Pending", broughtUp: true, provisioned: false };

const inBringUp = (label) => /^(Created|Initializing|Configuring|FetchInfo|Validating|BomValidating)/.test(label);
const isResume = ({ from, to }) => ["Ready", "Error"].includes(from) && (inBringUp(to) || to === "Ready");
/** An operator's `import --adopt` calls off a bring-up that has changed nothing (X41). */
const isCalledOff = ({ from, to }) => from === "Configuring/DisableMtls/Start" && to.startsWith("Initializing");
/** The switch controller takes these edges only for a request, as its own tests show. */
const isRequested = (edge) => isResume(edge) || /^(Maintenance|Deleting)/.test(edge.to);

const ROTATION = SWITCH_EDGES["nvos-rotation"];

/** A resume goes back into bring-up exactly when that is unfinished. Only a running switch rotates from Ready. */
function exits({ label, phase, broughtUp }) {
  const edges = EDGES.filter((edge) => edge.from === label);
  return edges.filter((edge) => {
    if (ROTATION.includes(edge)) return phase === "Running";
    if (phase === "Running" && inBringUp(label)) return false;
    return !isResume(edge) || inBringUp(edge.to) !== broughtUp;
  });
}

function step(at, edge, provisions) {
  const broughtUp = inBringUp(edge.to) || (at.broughtUp && !(inBringUp(edge.from) && edge.to === "Error"));
  const before = { state: STATES.get(edge.from), phase: at.phase };
  const phase = phaseAfter(before, STATES.get(edge.to), { provisions, broughtUp });
  const goesOn = inBringUp(edge.to) && !isCalledOff(edge);
  const provisioned = phase === "Provisioning" || phase === "Provisioned" || (at.provisioned && goesOn);
  return { label: edge.to, phase, broughtUp, provisioned };
}

function check(at, edge, next) {
  const [from, to] = [at.phase, next.phase];
  const what = `${edge.from} (${from}) to ${edge.to} (${to})`;
  if (edge.from === "Error") expect(isRequested(edge), what).toBe(true);
  if (ROTATION.includes(edge)) expect(to, what).toBe("Running");
  if (from === to) return;
  if (to === "Failed") return expect(edge.to, what).toBe("Error");
  // A switch is in Maintenance with the phase Failed only because an operator asked for that from Error.
  if (from === "Failed") return expect(isResume(edge) || edge.from.startsWith("Maintenance"), what).toBe(true);
  const isNext = ORDER.indexOf(to) === ORDER.indexOf(from) + 1;
  const hadNothingToProvision = from === "Pending" && to === "Running" && !at.provisioned && inBringUp(edge.from);
  expect(isNext || hadNothingToProvision || isResume(edge) || isCalledOff(edge), what).toBe(true);
}

test("P02 P03 P04 P09 P10 on any walk, no phase is skipped or lowered, and Failed is left, only on request", async () => {
  const moves = fc.array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 40, maxLength: 120 });
  const walk = fc.property(moves, (choices) => {
    let at = START;
    for (const [choice, provisions] of choices) {
      const edges = exits(at);
      if (edges.length === 0) return;
      const edge = edges[choice % edges.length];
      const next = step(at, edge, provisions);
      check(at, edge, next);
      at = next;
    }
  });
  await fc.assert(walk, { seed: 9, numRuns: 200 });
});

test("P09 the same holds for every edge, in every situation in which it can be taken", () => {
  const reached = new Map([[JSON.stringify(START), START]]);
  const taken = new Set();
  for (const at of reached.values()) {
    for (const edge of exits(at)) {
      taken.add(edge);
      for (const next of [step(at, edge, true), step(at, edge, false)]) {
        check(at, edge, next);
        reached.set(JSON.stringify(next), next);
      }
    }
  }
  expect(EDGES.filter((edge) => !taken.has(edge))).toEqual([]);
});
