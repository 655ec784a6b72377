import { fabricState, firmwareState, nvosState, whyNoCycle } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import {
  aCycle,
  aPlan,
  aRack,
  each,
  FAILS,
  held,
  IDS,
  IN_ERROR,
  NOW,
  OVERDUE,
  PAUSED,
  PROFILE,
  scenarios,
} from "../scenario.fixture.ts";

const UNCLAIMED = {
  byMac: new Map(),
  identities: new Map(),
  holds: new Map(),
  overriding: new Set<string>(),
  now: NOW,
};
const UNTOUCHED = each({ reprovisioningRequested: null });
const asks = (activities, goesOn = true) => ({
  reprovisioningRequested: { activities, continue_after_firmware_upgrade: goesOn },
});
const UNAVAILABLE = [
  ["is paused by ada", PAUSED],
  ["is in Error", IN_ERROR],
  ["is not usable", { bringUpFailure: { step: "FetchInfo", cause: "" } }],
  ["is not usable: its NVOS password", { passwordOwed: "c1/image/1" }],
  ["is about to be decommissioned", { decommissionRequested: true }],
];

describe("posting the request", () => {
  const old = { status: "completed", cycle_id: "c1" };
  const oldStatuses = { firmwareUpgradeStatus: old, nvosUpdateStatus: old, fabricManagerStatus: old };
  scenarios(
    { record: { state: firmwareState("Start") }, cycle: {} },
    {
      "X20 X21 every switch is asked, and nothing is submitted": {
        ends: "wait",
        calls: ["claim"],
        record: { cycle: { members: IDS } },
        switches: each({
          reprovisioningRequested: {
            requested_at: NOW.toISOString(),
            initiator: "rack-r1",
            cycle_id: "c2",
            activities: ["FirmwareUpgrade", "NvosUpdate", "ConfigureNmxCluster"],
          },
        }),
      },
      "X20 X21 a scope limits the updates, and the fabric takes every switch": {
        given: { cycle: { scope: ["b"], plan: aPlan(["FirmwareUpgrade", "ConfigureNmxCluster"]) } },
        switches: { ...each(asks(["ConfigureNmxCluster"])), b: asks(["FirmwareUpgrade", "ConfigureNmxCluster"]) },
      },
      "X21 firmware alone goes no further, and a switch outside it may be in any state": {
        given: { cycle: { scope: ["b"], plan: aPlan(["FirmwareUpgrade"]) }, switches: { a: IN_ERROR } },
        switches: { ...UNTOUCHED, b: asks(["FirmwareUpgrade"], false) },
      },
      "X20 the request lists only what will run": {
        given: { cycle: { plan: aPlan(undefined, { nvos: undefined }) } },
        switches: each(asks(["FirmwareUpgrade", "ConfigureNmxCluster"])),
      },
      "X22 it clears the statuses of its own activities, and no others": {
        given: { cycle: { plan: aPlan(["FirmwareUpgrade", "ConfigureNmxCluster"]) }, switches: { all: oldStatuses } },
        switches: each({ firmwareUpgradeStatus: null, nvosUpdateStatus: old, fabricManagerStatus: null }),
      },
      "X20 a switch that has left the rack fails the cycle": {
        given: { switches: { c: null } },
        ...FAILS,
        says: "c is no longer in the rack",
      },
      "R19 R28 R37 without a profile it fails before any switch is asked": {
        given: { profile: null },
        ...FAILS,
        says: "no profile",
      },
      "R37 and so it does without a topology": {
        given: { profile: { ...PROFILE, rack_hardware_topology: undefined } },
        ...FAILS,
        says: "rack_hardware_topology",
      },
    },
  );
});

describe.each(UNAVAILABLE)("a switch that %s", (reason, b) => {
  const says = `tray-b (b) ${reason}`;
  scenarios(
    { record: { state: firmwareState("Start") }, cycle: {}, switches: { b } },
    {
      "X20 keeps the others in service": { ends: "wait", says, calls: ["claim"], switches: UNTOUCHED },
      "X20 is named when the deadline passes": { given: { record: OVERDUE }, ...FAILS, says },
    },
  );

  test("X20 is named when the request is refused", () => {
    const { record, members } = aRack({ switches: { b } });
    expect(whyNoCycle(record, members, UNCLAIMED, aCycle())).toMatchObject({
      message: expect.stringContaining(says),
      isBusy: false,
    });
  });
});

const ASKED = { maintenanceRequested: { operation: "poweron" } };

test("X27 a rollout waits for a switch's own maintenance", () => {
  const { record, members } = aRack({ switches: { b: ASKED } });
  expect(whyNoCycle(record, members, UNCLAIMED, aCycle())).toMatchObject({
    message: expect.stringContaining("has a request waiting"),
    isBusy: true,
  });
});

test.each([false, true])(
  "X47 a rollout waits for an uncertain password, unless that is stuck: %s",
  (isHoldBackStuck) => {
    const { record, members } = aRack();
    const identities = new Map([["mac-b", { doubts: [], override: null, heldBack: ["nvos"], isHoldBackStuck }]]);
    const refusal = whyNoCycle(record, members, { ...UNCLAIMED, identities }, aCycle());
    expect(refusal).toMatchObject({ code: "passwordUncertain", isBusy: !isHoldBackStuck });
  },
);

describe("a switch that another operation claims", () => {
  const holder = { id: "op-1", kind: "firmware", requester: "ada", owner: { kind: "operation", id: "op-1" } };
  const claims = new Map([["mac-b", { holder, isOpen: true, call: null }]]);
  scenarios(
    { record: { state: firmwareState("Start") }, cycle: {}, claims },
    { "X30 keeps the others in service": { ends: "wait", says: "operation op-1 of ada", switches: UNTOUCHED } },
  );

  test("X30 X27 has a request refused, and a rollout wait", () => {
    const { record, members } = aRack();
    const refusal = whyNoCycle(
      record,
      members,
      { byMac: claims, identities: new Map(), holds: new Map(), overriding: new Set<string>(), now: NOW },
      aCycle(),
    );
    expect(refusal).toMatchObject({ code: "claimed", blocker: { operationId: "op-1", person: "ada" }, isBusy: true });
  });
});

scenarios(
  { record: { state: firmwareState("Start") }, cycle: {}, switches: { b: ASKED } },
  {
    "X31 a request that waits behind the cycle's claim does not hold the cycle up": {
      record: { cycle: { members: IDS } },
    },
  },
);

test.each([
  ["is paused", { b: { ...ASKED, ...PAUSED } }],
  ["waits for an operator", { b: { ...ASKED, outcome: { outcome: "error", err: "lost", manual: true } } }],
  ["has a neighbour in Error", { a: IN_ERROR, b: ASKED }],
])("X27 a rollout does not wait for the maintenance of a switch that %s", (_, switches) => {
  const { record, members } = aRack({ switches });
  expect(whyNoCycle(record, members, UNCLAIMED, aCycle())).toMatchObject({ isBusy: false });
});

describe.each([
  firmwareState("Start"),
  nvosState("Start"),
  fabricState("Start"),
  fabricState({ WaitForScaleUpFabricManagerJob: { job_id: "lost" } }),
])("submitting in %j", (state) => {
  const waits = (b, says: string) => ({ given: { switches: { b } }, ends: "wait", calls: [], says });
  scenarios(
    { record: { state }, cycle: { members: IDS } },
    {
      "X20 once every switch is held": { calls: ["submit"], requests: { submit: { switchIds: IDS } } },
      "X20 not while one is still Ready": waits(
        { state: { state: "ready" } },
        "tray-b (b) has not entered ReProvisioning",
      ),
      "X20 nor while one is held by the cycle before": waits(held(undefined, "c1"), "tray-b (b) has not entered"),
      "X20 nor while one is paused": waits(PAUSED, "tray-b (b) is paused by ada"),
    },
  );
});
