import { BUNDLES, FaultKind, NsmStorage } from "@signalbox/simulator";
import { expect, test } from "vitest";
import { first, HOUR, outcomes, RESTART, SLOW, second, startBackend } from "../backends.fixture.ts";

const BUNDLE = { kind: "bundle", version: "2.0.0", components: [] };
const startNsm = (simulated, options) => startBackend("nsm", { simulated, ...options });

test("a job ends when every component is installed, and the switch is busy until then", async () => {
  const { backend, start, control, device } = await startNsm(SLOW);
  const poll = await start(BUNDLE, [first]);
  expect(outcomes(await poll())).toEqual(["queued"]);
  await control.advanceClock(5 * HOUR);
  expect(outcomes(await poll())).toEqual(["running"]);
  expect(outcomes(await backend.submit(BUNDLE, [first, second]))).toEqual(["rejected", "queued"]);
  await control.advanceClock(30 * HOUR);
  expect(await poll()).toEqual([{ outcome: "completed", message: "" }]);
  expect((await device(first)).versions).toEqual(BUNDLES.get("2.0.0"));
});

test("an old failure does not hide a new success, nor the other way round", async () => {
  const { start, run, fault } = await startNsm();
  await fault(FaultKind.JOB_FAILS, { times: 1, message: "bad image" });
  const pollOld = await start(BUNDLE, [first]);
  expect(await run({ ...BUNDLE, components: ["BIOS"] }, [first])).toEqual([{ outcome: "completed", message: "" }]);
  expect(await run(BUNDLE, [first])).toEqual([{ outcome: "completed", message: "" }]);
  expect(await pollOld()).toEqual([{ outcome: "failed", message: "BMC: bad image" }]);
});

test("a completed update that left another version says so", async () => {
  const { run, fault } = await startNsm();
  await fault(FaultKind.NSM_WRONG_VERSION, { times: 1 });
  expect(await run(BUNDLE, [first])).toEqual([
    { outcome: "completed", message: "BMC reports 88.0002.1950, not 88.0002.2010" },
  ]);
});

test("an unknown state value is never success", async () => {
  const { run, fault } = await startNsm();
  await fault(FaultKind.JOB_UNKNOWN_STATE);
  expect(outcomes(await run(BUNDLE, [first]))).toEqual(["running"]);
});

test("a bundle that NSM lacks is invalid, and an NSM without bundles rejects firmware but still does power", async () => {
  const { backend, fault, start } = await startNsm();
  expect(outcomes(await backend.submit({ ...BUNDLE, version: "9" }, [first]))).toEqual(["invalid"]);
  await fault(FaultKind.NSM_NO_FIRMWARE_MANAGER);
  expect(await backend.submit(BUNDLE, [first])).toEqual([
    { outcome: "rejected", message: expect.stringContaining("firmware manager not initialized") },
  ]);
  await start(RESTART, [first]);
});

test("a lost reply is settled by finding the new records", async () => {
  const { run, fault, device } = await startNsm();
  await fault(FaultKind.REPLY_LOST, { times: 1 });
  expect(await run(BUNDLE, [first])).toEqual([{ outcome: "completed", message: "" }]);
  expect((await device(first)).jobsSubmitted.nsmUpdate).toBe(1);
});

test("a lost request is settled as a rejection, though an earlier update looks the same", async () => {
  const { backend, run, fault } = await startNsm();
  await run(BUNDLE, [first]);
  await fault(FaultKind.REQUEST_LOST);
  expect(outcomes(await backend.submit(BUNDLE, [first]))).toEqual(["rejected"]);
});

test("a call that runs out of time stays unknown, since NSM may yet queue it", async () => {
  const { backend, fault } = await startNsm({}, { timeout: "750ms" });
  await expect.poll(() => backend.ready().then(() => true)).toBe(true);
  await fault(FaultKind.CALL_HANGS, { rpc: "QueueUpdates" });
  expect(outcomes(await backend.submit(BUNDLE, [first]))).toEqual(["unknown"]);
});

test("a reply lost to a restart that wipes the records stays unknown", async () => {
  const { backend, control, fault, calls } = await startNsm();
  await fault(FaultKind.REPLY_HANGS);
  await fault(FaultKind.REPLY_LOST);
  const submitting = backend.submit(BUNDLE, [first]);
  await expect.poll(() => calls("QueueUpdates")).toBe(1);
  await fault(FaultKind.NSM_RESTART);
  await control.clearFaults({ kind: FaultKind.REPLY_HANGS });
  expect(outcomes(await submitting)).toEqual(["unknown"]);
});

test("a half-saved chain is followed while it runs, and then fails", async () => {
  const { start, control, fault } = await startNsm(SLOW);
  await fault(FaultKind.NSM_HALF_SAVED_CHAIN);
  const poll = await start(BUNDLE, [first]);
  expect(outcomes(await poll())).toEqual(["queued"]);
  await control.advanceClock(30 * HOUR);
  expect(await poll()).toEqual([
    { outcome: "failed", message: "NSM saved only part of the update, and installed BMC" },
  ]);
});

test.each([
  [NsmStorage.MEMORY, "unknown"],
  [NsmStorage.PERSISTENT, "queued"],
])("after a restart with %s a job is %s, and the next operation works", async (nsmStorage, state) => {
  const { start, fault, device } = await startNsm({ ...SLOW, nsmStorage });
  const poll = await start(BUNDLE, [first]);
  await fault(FaultKind.NSM_RESTART);
  expect(outcomes(await poll())).toEqual([state]);
  await start(RESTART, [first]);
  expect((await device(first)).restarts).toBe(1);
});

test("a failure to register is a rejection, since the operation was never sent", async () => {
  const { backend, fault, calls } = await startNsm();
  await fault(FaultKind.REPLY_LOST, { rpc: "RegisterNVSwitches" });
  expect(outcomes(await backend.submit(RESTART, [first]))).toEqual(["rejected"]);
  expect(await calls("PowerControl")).toBe(0);
});
