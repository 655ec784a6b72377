import { expect, test } from "vitest";
import { refreshParts } from "./refresh-status.ts";

const NOW = new Date("2026-03-04T05:06:07Z");
const inSeconds = (seconds: number) => new Date(NOW.getTime() + seconds * 1000);
const DOUBTED = { doubts: [{ message: "another tray answers" }] };
const lost = (action: string) => ({
  holder: { id: "op", kind: "firmware", requester: "ada", owner: { kind: "operation", id: "op" } },
  since: NOW.toISOString(),
  call: { action, outcome: "unknown", sentAt: NOW.toISOString() },
});

/** The parts that have ended, of a switch of which no loop has stored anything yet. */
function ended({ view = {}, identity = {}, ...facts }) {
  const parts = refreshParts({
    view: {
      ...{ state: { state: "ready" }, bringUpFailure: null, rackId: "r", expected: {}, claim: null, now: NOW },
      ...{
        reading: { failures: 0 },
        identity: { doubts: [], heldBack: [], failures: 0, dueAt: inSeconds(1), ...identity },
      },
      ...view,
    },
    ...{ placement: { failures: 0, dueAt: NOW }, hasBackend: true, since: inSeconds(-1) },
    ...facts,
  });
  return parts.flatMap(({ part, status }) => (status === "pending" ? [] : `${part} ${status}`));
}

const NOT_LOGGED_IN = ["nvos failed", "slot failed"];
const ONLY_BMC = ["versions failed", ...NOT_LOGGED_IN];

test.each([
  ["is at rest", {}, []],
  ["is paused", { view: { pause: { by: "ada", reason: "recabling", at: NOW.toISOString() } } }, NOT_LOGGED_IN],
  ["has its NVOS login held back", { identity: { heldBack: ["nvos"] } }, NOT_LOGGED_IN],
  ["has lost a flash", { view: { claim: lost("firmware") } }, NOT_LOGGED_IN],
  ["has lost another call", { view: { claim: lost("password") } }, ONLY_BMC],
  ["is off", { view: { reading: { failures: 0, powerState: "off", observedAt: NOW } } }, ["nvos failed"]],
  ["is in Error, however short the intervals", { view: { state: { state: "error" } } }, ["nvos failed"]],
  ["is being decommissioned", { view: { state: { state: "decommissioning" } } }, ONLY_BMC],
  ["has left the inventory", { view: { expected: null, reading: null } }, ONLY_BMC.toSpliced(1, 0, "bmc failed")],
  ["is in doubt, and has yet to be asked", { identity: DOUBTED }, ["slot failed"]],
  ["is in doubt, and has been asked", { identity: { ...DOUBTED, dueAt: inSeconds(30) } }, NOT_LOGGED_IN],
  ["is in doubt, however short the intervals", { identity: DOUBTED, since: inSeconds(-31) }, NOT_LOGGED_IN],
  ["is in doubt on a site with no backend", { identity: DOUBTED, hasBackend: false }, ONLY_BMC],
  ["has been asked, and did not say which tray it is", { identity: { dueAt: inSeconds(3600) } }, ["nvos failed"]],
])("X40: a refresh waits for no reading that will not come, of a switch that %s", (_, facts, parts) => {
  expect(ended(facts)).toEqual(parts);
});
