import { connectBus, ensureLifecycleStream, streamPublisher } from "@signalbox/bus";
import { subscribe } from "@signalbox/client";
import { lifecycleSubject } from "@signalbox/model";
import { createLogger } from "@signalbox/service";
import { expect, onTestFinished, test, vi } from "vitest";
import { readStream } from "./events.ts";
import { startNatsCluster } from "./nats-cluster.ts";

const PATIENT = { timeout: 60_000, interval: 250 };

test("every new reader gets the stream while one of its three servers is lost", async () => {
  await using cluster = await startNatsCluster();
  const { settings, subscriber } = cluster.nats;
  const bus = await connectBus(settings, "test", createLogger("test", "silent"));
  onTestFinished(bus.close);
  await vi.waitFor(() => ensureLifecycleStream(bus), PATIENT);
  await vi.waitFor(cluster.loseLeader, PATIENT);
  const subject = lifecycleSubject("switch", "a", "state");
  await vi.waitFor(() => streamPublisher(bus)({ subject, messageId: "1", payload: '{"version":"V1-T1"}' }), PATIENT);
  // This also waits until the cluster can make consumers again.
  expect(await readStream(subscriber)).toMatchObject([{ subject }]);

  // A third of the readers are placed on the lost server at first.
  const read = async () => Array.fromAsync(await subscribe({ ...subscriber, follow: false }));
  const all = await Promise.all(Array.from({ length: 16 }, read));
  expect(all).toMatchObject(all.map(() => [{ subject }]));
});
