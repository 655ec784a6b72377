import { randomUUID } from "node:crypto";
import { jetstreamManager } from "@nats-io/jetstream";
import { jobSubject, WAKE_STREAM, wakeSubject } from "@signalbox/model";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startServers, type TestServers } from "../../testing/src/index.ts";
import { ensureWakeStreams, streamPublisher } from "./streams.ts";
import { consumeWakeUps } from "./wake-ups.ts";

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
  await ensureWakeStreams(servers.bus);
});
afterAll(() => servers.stop());

const publish = (subject: string) => streamPublisher(servers.bus)({ subject, messageId: randomUUID(), payload: "" });
const streams = async () => (await jetstreamManager(servers.bus.internal)).streams;
const unhandled = async () => (await (await streams()).info(WAKE_STREAM)).state.messages;

function consume(kind, woken: string[]) {
  onTestFinished(consumeWakeUps(servers.bus, kind, async (id) => void woken.push(id)));
}

test("a wake-up or a job event reaches one replica of its own kind, even one that starts later", async () => {
  await publish(wakeSubject("switch", "odd id.*"));
  await publish(jobSubject("switch", "job-owner"));
  await publish(wakeSubject("operation", "other-kind"));
  const [switches, operations] = [[], []];
  consume("switch", switches);
  consume("switch", switches);
  consume("operation", operations);

  await expect.poll(unhandled).toBe(0);
  await expect.poll(() => switches.toSorted()).toEqual(["job-owner", "odd id.*"]);
  expect(operations).toEqual(["other-kind"]);
});

test("a wake-up that a replica took and never finished goes to another", async () => {
  const taken = Promise.withResolvers();
  const stop = consumeWakeUps(servers.bus, "exploration", (id) => new Promise(() => taken.resolve(id)));
  await publish(wakeSubject("exploration", "a"));
  await taken.promise;
  await stop();

  const woken = [];
  consume("exploration", woken);
  await expect.poll(() => woken).toEqual(["a"]);
  await expect.poll(unhandled).toBe(0);
});

test("a consumer that a site has tuned is used as it is", async () => {
  const { consumers } = await jetstreamManager(servers.bus.internal);
  await consumers.add(WAKE_STREAM, {
    durable_name: "resource",
    filter_subject: wakeSubject("resource", "a").replace(/a$/, "*"),
    ack_policy: "explicit",
    max_ack_pending: 7,
  });
  const woken = [];
  consume("resource", woken);
  await publish(wakeSubject("resource", "a"));
  await expect.poll(() => woken).toEqual(["a"]);
  expect((await consumers.info(WAKE_STREAM, "resource")).config.max_ack_pending).toBe(7);
});

test("a backlog is taken a few at a time, and the rest waits until that work has ended", async () => {
  for (const id of ["a", "b", "c"]) await publish(wakeSubject("rack", id));
  const woken = [];
  const work = Promise.withResolvers();
  onTestFinished(consumeWakeUps(servers.bus, "rack", (id) => woken.push(id) && work.promise, 2));
  const { consumers } = await jetstreamManager(servers.bus.internal);
  await expect.poll(() => woken).toEqual(["a", "b"]);
  expect(await consumers.info(WAKE_STREAM, "rack")).toMatchObject({ num_ack_pending: 2, num_pending: 1 });
  work.resolve();
  await expect.poll(() => woken).toContain("c");
  await expect.poll(unhandled).toBe(0);
});

test("wake-ups flow again after NATS has restarted, and after it has lost the stream", async () => {
  const woken = [];
  consume("switch", woken);
  await publish(wakeSubject("switch", "before"));
  await expect.poll(() => woken).toContain("before");

  await servers.restartNats();
  await expect.poll(() => servers.bus.interruptions() > 0 && servers.bus.isConnected()).toBe(true);
  await publish(wakeSubject("switch", "restarted"));
  await expect.poll(() => woken).toContain("restarted");

  await (await streams()).delete(WAKE_STREAM);
  await expect.poll(unhandled).toBe(0);
  await publish(wakeSubject("switch", "recreated"));
  await expect.poll(() => woken).toContain("recreated");
});
