import { firmwareState, UNREAD_SWITCH } from "@signalbox/model";
import { FabricProblemKind } from "@signalbox/proto/internal";
import { describe, expect, test } from "vitest";
import { aRack, enabled, IN_ERROR, NOW, pass, scenarios, services } from "../scenario.fixture.ts";

const adoption = { ...UNREAD_SWITCH, readAt: "t1", newsAt: "t1", isClusterEnabled: false };
const DISCOVERING = { state: { state: "discovering" } };
const fabric = (topology: string, ...ids: string[]) => ({
  readFabric: (request) => ({ ...enabled(...ids).readFabric(request), topology }),
});
const inMs = (ms: number) => new Date(NOW.getTime() + ms).toISOString();
const finds = (verdict: string, text: string) => ({
  record: { fabricMembers: null, adoption: { fabric: verdict, findings: [expect.stringContaining(text)] } },
});

test.each([
  ["the rack's own entry", { expected: { rackProfileId: "NVL72", adoption: {} } }],
  ["the entry of a switch that has not appeared", { expectsAdoption: true }],
  ["one adopted switch", { switches: { b: { adoption } } }],
])("X41 %s keeps a rack from ingestion", (_, given) => {
  const reading = pass(aRack({ record: DISCOVERING, ...given }), fabric("nvl72", "a"));
  expect(reading.calls).toEqual(["readFabric", "readFabricServices"]);
  expect(pass(reading.next)).toMatchObject({ ends: "Ready", calls: [], opens: undefined, record: { cycle: null } });
});

test("X41 an ingestion that has taken no switch yet gives way, and a requested cycle does not", () => {
  const record = { state: firmwareState("Start"), maintenanceRequested: null };
  const passes = [pass(aRack({ record, cycle: {}, expectsAdoption: true }))];
  while (passes.at(-1).ends !== "Ready" && passes.length < 10) passes.push(pass(passes.at(-1).next));
  expect(passes.at(-1).ends).toBe("Ready");
  expect(passes.flatMap(({ calls }) => calls)).toEqual([]);
  expect(pass(aRack({ record: { state: record.state }, cycle: {}, expectsAdoption: true })).calls).toEqual(["claim"]);
});

describe("reading the fabric", () => {
  scenarios(
    { record: DISCOVERING, switches: { all: { adoption } } },
    {
      "X41 the primary and the statuses are stored": {
        replies: fabric("nvl72", "a"),
        record: { fabricMembers: ["a", "b", "c"], adoption: { fabric: "verified", dueAt: null } },
        switches: { a: { isPrimary: true, fabricManagerStatus: { fabric_manager_state: "ok" } } },
      },
      "X41 no primary": { replies: fabric(""), ...finds("wrong", "no switch has its cluster enabled") },
      "X41 another topology": { replies: fabric("nvl36", "a"), ...finds("wrong", "nvl36") },
      "X41 a topology that is not given is no match": { replies: fabric("", "a"), ...finds("unknown", "topology") },
      "X41 a fabric manager that is not running": {
        replies: { ...fabric("nvl72", "b"), ...services() },
        ...finds("wrong", "tray-b is not running"),
      },
      "X41 a short rack may have its primary still to come": {
        given: { switches: { c: null } },
        replies: fabric(""),
        ...finds("unknown", "no primary has been found yet"),
      },
      "X41 a rack with a switch in Error is read": {
        given: { switches: { c: IN_ERROR } },
        replies: fabric("nvl72", "a"),
        ends: "wait",
        switches: { a: { isPrimary: true } },
      },
      "X41 the backend is not sent a login that NVOS has refused": {
        given: { switches: { c: { adoption: { ...adoption, problem: "nvosLoginRefused", isClusterEnabled: null } } } },
        replies: fabric("nvl72", "a"),
        requests: { readFabric: { switchIds: ["a", "b"] }, readFabricServices: { switchIds: ["a", "b"] } },
        record: { adoption: { fabric: "unknown", dueAt: inMs(3_600_000) } },
      },
      "X41 without the backend NVUE's word gives the primary, and it is asked again soon": {
        given: { switches: { b: { adoption: { ...adoption, isClusterEnabled: true } } } },
        replies: { readFabric: { problem: { kind: FabricProblemKind.UNANSWERED, message: "RMS is down" } } },
        switches: { b: { isPrimary: true } },
        record: { adoption: { fabric: "unknown", dueAt: inMs(30_000) } },
      },
      "X41 it waits for a switch that is on its way": {
        given: { switches: { c: { state: { state: "fetchinfo" } } } },
        ends: "wait",
        calls: [],
      },
    },
  );
});
