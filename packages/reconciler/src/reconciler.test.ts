import { fromNow, inTransaction } from "@signalbox/store";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { climb, published, startLadder } from "./ladder.fixture.ts";

let servers: TestServers;
let ladder: Awaited<ReturnType<typeof startLadder>>;
const logged = [];
beforeAll(async () => {
  servers = await startServers({ write: (line) => logged.push(JSON.parse(line)) });
});
beforeEach(async () => {
  ladder = await startLadder(servers);
});
afterAll(() => servers.stop());

const IDLE = { kind: "idle" };
const PAUSE = { by: "ops", reason: "leak check", at: "2026-03-04T05:06:07Z" };
const upTo =
  (top: number) =>
  ({ record: { state } }) =>
    state < top ? { kind: "move", to: state + 1 } : IDLE;
/** One rung, with a call that changes a device before it. */
const afterCall = ({ record: { id, state } }) =>
  state > 0
    ? IDLE
    : { kind: "call", name: "act", request: id, key: `${id}/0`, onReply: () => ({ kind: "move", to: 1 }) };

const becomes = (id: string, expected) => expect.poll(() => ladder.read(id)).toMatchObject(expected);
const idlesAt = (id: string, state: number) => becomes(id, { state, outcome: { outcome: "donothing" }, dueAt: null });

test("a wake-up takes an object straight on until it is idle, and an idle one has no timer", async () => {
  ladder.startReplica({ decide: upTo(3) });
  for (const id of ["first", "second"]) {
    await ladder.write(id);
    await idlesAt(id, 3);
    await expect.poll(() => published(servers, id)).toEqual(climb(id, 3));
  }
});

test("the sweep finds an object whose wake-up never comes", async () => {
  ladder.startReplica({ decide: upTo(1), relays: false, timing: { processor_dispatch_interval: 100 } });
  for (const id of ["unwoken-1", "unwoken-2"]) {
    await ladder.write(id);
    await idlesAt(id, 1);
  }
});

test("a wait gets its next pass when its timer is due, and not before", async () => {
  const passes = [];
  const decide = ({ now }) => (passes.push(now) < 3 ? { kind: "wait", reason: "warming up", recheckMs: 100 } : IDLE);
  await ladder.write("timed");
  ladder.startReplica({ decide, relays: false });
  await idlesAt("timed", 0);
  expect(Math.min(passes[1] - passes[0], passes[2] - passes[1])).toBeGreaterThanOrEqual(100);
});

test("X14 a call that fails is tried again after a growing delay, until it works", async () => {
  const tries = [];
  const act = async () => {
    if (tries.push(performance.now()) < 3) throw new Error("the backend is busy");
  };
  await ladder.write("flaky");
  ladder.startReplica({ decide: afterCall, calls: { act }, relays: false });
  await becomes("flaky", { state: 0, outcome: { outcome: "error", err: "the backend is busy" } });
  await becomes("flaky", { state: 1, retries: 0 });
  expect(tries[1] - tries[0]).toBeGreaterThanOrEqual(250);
  expect(tries[2] - tries[1]).toBeGreaterThanOrEqual(500);
});

test("P09 a move along no edge is refused, says so, and is not published", async () => {
  const stop = ladder.startReplica({ decide: () => ({ kind: "move", to: 2 }) });
  await ladder.write("leaper");
  await becomes("leaper", { state: 0, outcome: { kind: "noEdge", err: "no edge leads from rung 0 to rung 2" } });
  await stop();
  expect(await published(servers, "leaper")).toEqual([]);
});

test("an object whose decision throws, or cannot be stored, says why and holds up no other", async () => {
  const decide = (facts) => {
    if (facts.record.id === "throws") throw new Error("no such rung");
    return facts.record.id === "unstorable" ? { kind: "wait", reason: "\0" } : upTo(2)(facts);
  };
  for (const id of ["throws", "unstorable", "sound"]) await ladder.write(id);
  ladder.startReplica({ decide });
  await idlesAt("sound", 2);
  await becomes("throws", { outcome: { err: "no such rung" } });
  await becomes("unstorable", {
    outcome: { kind: "unstorable", err: expect.stringContaining("the result cannot be stored") },
  });
});

test("a handler's TypeError is logged with its stack", async () => {
  const readsNothing = ({ record }) => record.missing.rung;
  const log = await new Promise((resolve) => servers.start("ladder", async (context) => resolve(context.log)));
  ladder.startReplica({ decide: readsNothing, log });
  await ladder.write("buggy");
  await expect
    .poll(() => logged.find(({ id }) => id === "buggy"))
    .toMatchObject({ level: "error", err: { stack: expect.stringContaining("readsNothing") } });
});

test("a change is offered to a locked row less and less often, and the call before it is not repeated", async () => {
  const act = vi.fn(async () => {});
  const decide = (facts) => ({ ...afterCall(facts), key: undefined });
  const offers = [];
  await ladder.write("locked");
  await inTransaction(servers.db, async (tx) => {
    await tx.execute("select from climbers for update");
    ladder.startReplica({ decide, calls: { act }, onCommit: () => offers.push(performance.now()) });
    await expect.poll(() => offers.length).toBeGreaterThanOrEqual(7);
  });
  await idlesAt("locked", 1);
  expect(act).toHaveBeenCalledOnce();
  // The sixth delay is 320 ms, of which the jitter may take half.
  expect(offers[6] - offers[5]).toBeGreaterThanOrEqual(150);
});

test("a call that hangs delays no other object, and a stop waits for its result", async () => {
  const gate = Promise.withResolvers();
  const act = vi.fn(async (id) => id === "hung" && gate.promise);
  for (const id of ["hung", "beside"]) await ladder.write(id);
  const stop = ladder.startReplica({ decide: afterCall, calls: { act } });
  await idlesAt("beside", 1);
  await ladder.write("after");
  await idlesAt("after", 1);
  expect(await ladder.read("hung")).toMatchObject({ state: 0, callKey: "hung/0" });

  const stopping = stop();
  gate.resolve();
  await stopping;
  expect(await published(servers, "hung")).toEqual(climb("hung", 1));
});

test("X14 a pass that outlasts its deadline ends in a retry", async () => {
  const calls = { act: () => new Promise(() => {}) };
  ladder.startReplica({ decide: afterCall, calls, timing: { max_object_handling_time: 50 } });
  await ladder.write("slow");
  await becomes("slow", {
    state: 0,
    callKey: "slow/0",
    outcome: { kind: "timeout", err: "the pass took longer than 0.05 s" },
  });
});

test("P07 a paused object keeps its state and gets no call, until it is unpaused", async () => {
  const act = vi.fn(async () => {});
  ladder.startReplica({ decide: afterCall, calls: { act } });
  await ladder.write("paused", { pause: PAUSE });
  await becomes("paused", { state: 0, dueAt: null, outcome: { outcome: "wait", reason: "paused by ops: leak check" } });
  expect(act).not.toHaveBeenCalled();
  await ladder.write("paused", { pause: null });
  await idlesAt("paused", 1);
});

test("P07 a pause that lands in the middle of a pass stops the call that would change the device", async () => {
  const calls = { read: (id) => ladder.write(id, { pause: PAUSE }), act: vi.fn(async () => {}) };
  const decide = (facts) => ({ kind: "call", name: "read", request: facts.record.id, onReply: () => afterCall(facts) });
  ladder.startReplica({ decide, calls });
  await ladder.write("overtaken");
  await becomes("overtaken", { state: 0, callKey: null, outcome: { reason: "paused by ops: leak check" } });
  expect(calls.act).not.toHaveBeenCalled();
});

test("a wait becomes an error when the state's time is up, and the state stays", async () => {
  ladder.startReplica({ decide: () => ({ kind: "wait", reason: "no address" }) });
  await ladder.write("in-time", { slaEndsAt: fromNow(600_000) });
  await ladder.write("late", { slaEndsAt: fromNow(500) });
  await becomes("late", { state: 0, outcome: { outcome: "error", kind: "overdue", err: "overdue: no address" } });
  await becomes("in-time", { outcome: { outcome: "wait", reason: "no address" } });
});

test("an object that is removed gets no further pass", async () => {
  const decide = vi.fn(() => ({ kind: "remove" }));
  await ladder.write("removed");
  const stop = ladder.startReplica({ decide });
  await expect.poll(() => ladder.read("removed")).toBeUndefined();
  await stop();
  expect(decide).toHaveBeenCalledOnce();
});

test("two replicas that race for the same objects commit each transition once", async () => {
  const ids = Array.from({ length: 8 }, (_, index) => `raced-${index}`);
  const replicas = [vi.fn(upTo(10)), vi.fn(upTo(10))];
  for (const decide of replicas) ladder.startReplica({ decide });
  const haveAllWorked = async () => {
    await Promise.all(ids.map((id) => ladder.write(id)));
    return replicas.every(({ mock }) => mock.calls.length > 0);
  };
  await expect.poll(haveAllWorked).toBe(true);
  for (const id of ids) await idlesAt(id, 10);

  // The stream would hide a second commit, since it drops a repeated message id.
  const { rows } = await servers.db.$client.query("select from site.outbox where message_id like 'raced-%'");
  expect(rows).toHaveLength(80);
  for (const id of ids) await expect.poll(() => published(servers, id)).toEqual(climb(id, 10));
});
