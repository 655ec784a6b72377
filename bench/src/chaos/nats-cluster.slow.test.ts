import { connectBus, ensureLifecycleStream, streamPublisher } from "@signalbox/bus";
import { subscribe } from "@signalbox/client";
import { lifecycleSubject } from "@signalbox/model";
import { createLogger } from "@signalbox/service";
import { expect, onTestFinished, test, vi } from "vitest";
import { readStream } from "./events.ts";
import { startNatsCluster } from "./nats-cluster.ts";

const PATIENT = { timeout: 60_000, interval: 250 };
// Each reader is placed on one of the three servers at random, so among this many some meet the lost one.
const READERS = 16;

const subjectOf = (id) => lifecycleSubject("switch", id, "state");

async function clusterWithStream() {
  const cluster = await startNatsCluster();
  onTestFinished(() => cluster[Symbol.asyncDispose]());
  const bus = await connectBus(cluster.nats.settings, "test", createLogger("test", "silent"));
  onTestFinished(bus.close);
  await vi.waitFor(() => ensureLifecycleStream(bus), PATIENT);
  const send = (id) => streamPublisher(bus)({ subject: subjectOf(id), messageId: id, payload: '{"version":"V1-T1"}' });
  return {
    subscriber: cluster.nats.subscriber,
    publish: (id) => vi.waitFor(() => send(id), PATIENT),
    loseLeader: () => vi.waitFor(cluster.loseLeader, PATIENT),
  };
}

/** The subjects that each reader has had so far. */
function follow(optionsOf) {
  async function reader(_, index) {
    const subscription = await subscribe(optionsOf(index));
    onTestFinished(subscription.close);
    const subjects = [];
    void Array.fromAsync(subscription, ({ subject }) => subjects.push(subject));
    return subjects;
  }
  return Promise.all(Array.from({ length: READERS }, reader));
}

const expectEach = (readers, ids) =>
  vi.waitFor(() => expect(readers).toEqual(readers.map(() => ids.map(subjectOf))), { ...PATIENT, timeout: 120_000 });

test("every new reader gets the stream while one of its three servers is lost", async () => {
  const { subscriber, publish, loseLeader } = await clusterWithStream();
  await loseLeader();
  await publish("a");
  // This also waits until the cluster can make consumers again.
  expect(await readStream(subscriber)).toMatchObject([{ subject: subjectOf("a") }]);

  const read = async () => Array.fromAsync(await subscribe({ ...subscriber, follow: false }));
  const all = await Promise.all(Array.from({ length: READERS }, read));
  expect(all).toMatchObject(all.map(() => [{ subject: subjectOf("a") }]));
});

test("every reader goes on from where it was when one of the three servers is lost", async () => {
  const { subscriber, publish, loseLeader } = await clusterWithStream();
  await publish("before");
  const fromStart = await follow(() => subscriber);
  const fromNow = await follow(() => ({ ...subscriber, from: "now" }));
  const durable = await follow((index) => ({ ...subscriber, durable: `reader-${index}` }));
  await expectEach([...fromStart, ...durable], ["before"]);

  await loseLeader();
  await publish("after");
  await expectEach([...fromStart, ...durable], ["before", "after"]);
  await expectEach(fromNow, ["after"]);
});
