// How much work a replica takes on while what it calls is slow. Each test outlasts a lease, so they run side by side.
import { jetstreamManager } from "@nats-io/jetstream";
import { WAKE_STREAM } from "@signalbox/model";
import { startServers } from "@signalbox/testing";
import { type TestContext, test } from "vitest";
import { LEASE_MS } from "./change.ts";
import { startLadder } from "./ladder.fixture.ts";

const IDS = Array.from({ length: 7 }, (_, index) => `slow-${index}`);

/** Seven objects, each with a wake-up and a timer, for a replica that takes one at a time and whose calls all hang. */
async function overloaded({ onTestFinished }: TestContext, deviceCalls: string[]) {
  const servers = await startServers();
  onTestFinished(servers.stop);
  const ladder = await startLadder(servers, onTestFinished);
  const answer = Promise.withResolvers<void>();
  const called: string[] = [];
  for (const id of IDS) await ladder.write(id);
  ladder.startReplica({
    atOnce: 1,
    deviceCalls,
    timing: { processor_dispatch_interval: 100 },
    calls: { act: (id) => called.push(id) && answer.promise },
    decide: ({ record: { id, state } }) =>
      state > 0
        ? { kind: "idle" }
        : { kind: "call", name: "act", request: id, onReply: () => ({ kind: "move", to: 1 }) },
  });
  onTestFinished(() => answer.resolve());

  const { streams } = await jetstreamManager(servers.bus.internal);
  return {
    called,
    answer: answer.resolve,
    wakeUpsLeft: async () => (await streams.info(WAKE_STREAM)).state.messages,
    states: () => Promise.all(IDS.map(async (id) => (await ladder.read(id)).state)),
    /** How far the first call's lease reaches, which grows for as long as the call lasts. */
    leaseEnd: async () => (await ladder.read(called[0])).dueAt.getTime(),
  };
}

test.concurrent("a slow vault or database leaves the backlog in the timers and in JetStream", async (context) => {
  const { expect } = context;
  const { called, answer, wakeUpsLeft, states, leaseEnd } = await overloaded(context, []);
  await expect.poll(() => called.length).toBeGreaterThan(0);
  const calledAt = Date.now();
  // By then the call has outlasted both a lease and the time that NATS waits for an acknowledgement.
  await expect.poll(leaseEnd).toBeGreaterThan(calledAt + 2 * LEASE_MS + 500);
  // One object came from its timer, and one from its wake-up. They may be the same.
  expect(called.length).toBeLessThanOrEqual(2);
  expect(await wakeUpsLeft()).toBe(IDS.length);

  answer();
  await expect.poll(states).toEqual(IDS.map(() => 1));
  await expect.poll(wakeUpsLeft).toBe(0);
});

test.concurrent("a device that hangs makes room for another object", async (context) => {
  const { called } = await overloaded(context, ["act"]);
  await context.expect.poll(() => called.length).toBeGreaterThan(2);
});
