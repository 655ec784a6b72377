import { status } from "@grpc/grpc-js";
import * as nsm from "@signalbox/proto/nsm";
import { expect, test } from "vitest";
import { readChain } from "./chain.ts";
import { readPowerResult } from "./power.ts";
import { readQueueError, readQueueResult } from "./queue.ts";
import { readRegistration } from "./register.ts";

const { INVALID_ARGUMENT, INTERNAL_ERROR } = nsm.StatusCode;
const internal = (error) => ({ uuid: "sw", switchUuid: "sw", status: INTERNAL_ERROR, error });

test.each([
  [{}, "rejected"],
  [{ status: INVALID_ARGUMENT }, "invalid"],
  [{ status: INTERNAL_ERROR }, "rejected"],
])("the registration %j is %s", (entry, outcome) => {
  expect(readRegistration(nsm.RegisterNVSwitchResponse.create(entry)).outcome).toBe(outcome);
});

test.each([
  [{ uuid: "sw" }, "completed"],
  [{}, "unknown"],
  [{ uuid: "other" }, "unknown"],
  [{ status: INVALID_ARGUMENT }, "invalid"],
  [{ uuid: "sw", status: INVALID_ARGUMENT }, "invalid"],
  [internal("switch not found: sw"), "rejected"],
  [internal("ForceRestart failed: 401"), "failed"],
  [internal("ForceRestart failed: context deadline exceeded"), "unknown"],
  [internal("something else"), "unknown"],
])("S40 S41 the power result %j is %s", (entry, outcome) => {
  expect(readPowerResult([nsm.NVSwitchResponse.create(entry)], "sw").outcome).toBe(outcome);
});

test.each([
  [{ switchUuid: "sw", updates: [{ id: "1" }] }, "queued"],
  [{ switchUuid: "sw" }, "unknown"],
  [{ updates: [{ id: "1" }] }, "unknown"],
  [{ switchUuid: "sw", status: INVALID_ARGUMENT }, "invalid"],
  [internal("failed to queue: update already in progress for switch sw: 1"), "rejected"],
  [internal("switch not found: sw"), "rejected"],
  [internal("invalid bundle version: 9"), "invalid"],
  [internal("component cpld not found in bundle"), "invalid"],
  [internal("invalid switch UUID"), "invalid"],
  [internal("failed to save update"), "unknown"],
])("the queueing result %j is %s", (entry, outcome) => {
  expect(readQueueResult([nsm.QueueUpdateResult.create(entry)], "sw").outcome).toBe(outcome);
});

test.each([
  ["INVALID_ARGUMENT", "unknown component", "invalid"],
  ["UNIMPLEMENTED", "unknown method", "unsupported"],
  ["UNAVAILABLE", "firmware manager not initialized", "rejected"],
  ["UNAVAILABLE", "connection reset", "unknown"],
  ["INTERNAL", "panic", "unknown"],
])("queueing that ends in %s (%s) is %s", (code, details, outcome) => {
  expect(readQueueError({ code: status[code], details }).outcome).toBe(outcome);
});

test.each([
  ["QUEUED QUEUED", "queued"],
  ["COMPLETED QUEUED", "running"],
  ...["POWER_CYCLE", "WAIT_REACHABLE", "COPY", "UPLOAD", "INSTALL", "POLL_COMPLETION"].map((step) => [step, "running"]),
  ["VERIFY", "verifying"],
  ["COMPLETED CLEANUP", "verifying"],
  ["COMPLETED COMPLETED", "completed"],
  ["FAILED CANCELLED", "failed"],
  ["FAILED QUEUED", "failed"],
  ["COMPLETED CANCELLED", "failed"],
  ["INSTALL CANCELLED", "running"],
  ["COMPLETED UNKNOWN", "running"],
  ["UNRECOGNIZED", "running"],
])("a chain in %s is %s", (names, state) => {
  const records = names.split(" ").map((name) => nsm.FirmwareUpdateInfo.create({ state: nsm.UpdateState[name] }));
  expect(readChain(records, true).outcome).toBe(state);
});
