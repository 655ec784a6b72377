// The states outside Maintenance.
import { fabricState, firmwareState, isFabricOutdated, isRackMember } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import { aCycle, aPlan, aRack, each, IDS, IN_ERROR, NOW, PROFILE, pass, scenarios } from "./scenario.fixture.ts";

const NOT_USABLE = { bringUpFailure: { step: "ConfigureCertificate", cause: "it broke" } };
const counting = (count: number) => ({ profile: { ...PROFILE, rack_capabilities: { switch: { count } } } });
const asked = (...selected) => ({ record: { maintenanceRequested: aCycle({ plan: aPlan(selected) }) } });

describe("deletion", () => {
  const states = [
    { state: "created" },
    { state: "discovering" },
    { state: "ready" },
    { state: "validating", validating_state: "Pending" },
    IN_ERROR.state,
    firmwareState("Start"),
    fabricState({ WaitForScaleUpFabricManagerJob: { job_id: "j" } }),
  ];
  test.each(states)("R01 a deleted rack leaves $state, and releases its switches", (state) => {
    expect(pass(aRack({ record: { state, deleted: NOW }, cycle: { members: IDS } }))).toMatchObject({
      ends: "Deleting",
      calls: [],
      switches: each({ reprovisioningRequested: null }),
    });
  });
  scenarios({ record: { state: { state: "deleting" } } }, { "R01 Deleting removes the record": { record: "removed" } });
});

describe.each(["created", "discovering"])("%s", (state) => {
  scenarios(
    { record: { state: { state } }, profile: null },
    {
      "R02 an unknown profile": { ends: "wait", says: "no rack profile NVL72" },
      "R02 no expected rack": { given: { expected: null }, ends: "wait", says: "not among the expected racks" },
    },
  );
});

describe("Created", () => {
  scenarios(
    { record: { state: { state: "created" } } },
    {
      "R03 enough switches, in whatever state": { given: { switches: { a: IN_ERROR } }, ends: "Discovering" },
      "R03 the count is a minimum": { given: counting(2), ends: "Discovering" },
      "R03 a count of 0 passes at once": { given: { ...counting(0), switches: { all: null } }, ends: "Discovering" },
      "R03 X26 a rack that is short says which switch is missing": {
        given: { switches: { c: null }, missing: [{ name: "tray-c", bmcMac: "02:00:00:00:00:03" }] },
        ends: "wait",
        says: "2 of its 3 switches; expected but missing: tray-c (02:00:00:00:00:03)",
      },
      "X26 or that the inventory is short": { given: counting(4), ends: "wait", says: "the inventory expects no more" },
    },
  );

  test.each([
    [{}, true],
    [{ deleted: NOW }, false],
    [{ state: { state: "decommissioning", decommissioning_state: { state: "factoryresetnvos" } } }, true],
    [{ state: { state: "decommissioning", decommissioning_state: { state: "decommissioned" } } }, false],
  ])("X26 a deleted or decommissioned switch is no longer the rack's (%#)", (a, isMember) => {
    expect(isRackMember(aRack({ switches: { a } }).members[0])).toBe(isMember);
  });
});

describe("Discovering", () => {
  scenarios(
    { record: { state: { state: "discovering" } } },
    {
      "R04 enough usable switches begin ingestion, as an operation": {
        given: { record: { cycle: aCycle({ firmwareJobs: { a: { status: "failed" } } }) } },
        ends: "FirmwareUpgrade/Start",
        record: {
          cycle: { id: "fresh", plan: null, firmwareJobs: expect.not.objectContaining({ a: expect.anything() }) },
        },
        opens: { id: "fresh", kind: "rack-ingestion" },
      },
      "R04 a switch in Error is named": {
        given: { switches: { b: IN_ERROR } },
        ends: "wait",
        says: "tray-b (b) is in Error",
      },
      "X26 a switch that is Ready but not usable does not count": {
        given: { switches: { b: NOT_USABLE } },
        ends: "wait",
        says: "2 of its 3 switches are usable; tray-b (b) is not usable",
      },
    },
  );
});

describe("Ready", () => {
  scenarios(
    {},
    {
      "R07 a request begins at its first activity, in the fixed order, and stays set": {
        given: asked("ConfigureNmxCluster", "NvosUpdate"),
        ends: "NVOSUpdate/Start",
        record: { cycle: { id: "c2" }, maintenanceRequested: { id: "c2" } },
        operation: { state: "running" },
      },
      "R07 a request for nothing is completed": { given: asked(), ends: "Completed" },
      "R07 a request goes before a switch in Error": {
        given: { ...asked("FirmwareUpgrade"), switches: { a: IN_ERROR } },
        ends: "FirmwareUpgrade/Start",
      },
      "R08 switches in Error are listed": {
        given: { switches: { a: IN_ERROR, c: IN_ERROR } },
        ends: "Error",
        says: "tray-a (a), tray-c (c)",
        record: { state: { recovery_policy: "components_ready" } },
      },
      "R09 X28 otherwise it rests, and reads nothing even without a primary": { ends: "wait", calls: [] },
    },
  );

  test.each([
    [IDS, false],
    [["a", "b"], true],
    [["a", "b", "x"], true],
    [[...IDS, "x"], true],
    [null, true],
  ])("X28 with a fabric that was configured for %j, outdated is %s", (fabricMembers, isOutdated) => {
    const { record, members } = aRack({ record: { fabricMembers } });
    expect(isFabricOutdated(record, members)).toBe(isOutdated);
  });
});

describe("Error", () => {
  const needsRequest = { state: { ...IN_ERROR.state, recovery_policy: "maintenance_request_required" } };
  scenarios(
    { record: { state: { ...IN_ERROR.state, recovery_policy: "components_ready" } } },
    {
      "R10 a request begins": { given: asked("ConfigureNmxCluster"), ends: "ConfigureNmxCluster/Start" },
      "R10 also after a failed cycle": {
        given: { record: { ...needsRequest, maintenanceRequested: aCycle() } },
        ends: "FirmwareUpgrade/Start",
      },
      "R11 every switch is usable again": { ends: "Ready" },
      "R11 a rack without switches does not heal": { given: { switches: { all: null } }, ends: "wait" },
      "R12 a switch is still in Error": { given: { switches: { b: IN_ERROR } }, ends: "wait" },
      "R12 X26 or is Ready but not usable": { given: { switches: { b: NOT_USABLE } }, ends: "wait" },
      "R12 a failed cycle never retries by itself": {
        given: { record: needsRequest },
        ends: "wait",
        says: "new maintenance",
      },
    },
  );
});

describe("Validating", () => {
  scenarios(
    { record: { state: { state: "validating", validating_state: "Pending" } }, cycle: {} },
    {
      "R16 the rack is Ready, and the operation has succeeded": { ends: "Ready", operation: { state: "succeeded" } },
      "R16 a switch's fault fails the operation, and not the rack": {
        given: { cycle: { findings: ["tray-b does not answer"] } },
        ends: "Ready",
        operation: { state: "failed", message: "tray-b does not answer" },
      },
    },
  );
});
