import { BRING_UP } from "@signalbox/model";
import { expect } from "vitest";
import { scenarios, TRAY, tray } from "../scenario.fixture.ts";

const NEXT = "BomValidating/BomValidationComplete";
const ENFORCED = { policy: { enforcesChecks: true } };
const finding = (message: string) => ({ step: "Validating", message: expect.stringContaining(message) });
const UNREACHABLE = { inspectBmc: { result: { $case: "failure", value: { message: "connection refused" } } } };

scenarios(
  { state: BRING_UP.Validating },
  {
    "S28 a sound tray passes, and the findings of an earlier try are dropped": {
      given: { ...ENFORCED, record: { findings: [{ step: "Validating", message: "was off" }] } },
      replies: tray({ health: "Warning" }),
      ends: NEXT,
      record: { findings: [], tray: TRAY },
    },
    "X11 findings are recorded, and by default stop nothing": {
      replies: tray({ powerState: "off", health: "Critical" }),
      ends: NEXT,
      record: { findings: [finding("power state is off"), finding("Critical")] },
    },
    "X11 a BMC that does not answer is a finding": {
      replies: UNREACHABLE,
      ends: NEXT,
      record: { findings: [finding("connection refused")], tray: null },
    },
    "X11 a BMC without an address is a finding": {
      given: { bmcIp: null },
      calls: [],
      record: { findings: [finding("no address")] },
    },
    "X11 an enforced finding is an Error": {
      given: ENFORCED,
      replies: tray({ health: "Critical" }),
      ends: "Error",
      says: "Critical",
      record: { bringUpFailure: { step: "Validating" } },
    },
    "X11 a gateway that does not answer says nothing about the tray": {
      given: ENFORCED,
      replies: { inspectBmc: new Error("bmc-gateway is not running") },
      ends: "retry",
      record: { findings: [] },
    },
  },
);
