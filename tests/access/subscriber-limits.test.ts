import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { ensureLifecycleStream, ensureWakeStreams } from "@signalbox/bus";
import { subscribe, TooManySubscribersError } from "@signalbox/client";
import { startServers } from "@signalbox/testing";
import { expect, onTestFinished, test } from "vitest";

test("subscribers that use up their consumers are told so, and take nothing from the services", async () => {
  const { bus, subscriber, stop } = await startServers();
  onTestFinished(stop);
  await ensureLifecycleStream(bus);
  const nats = await connect({ servers: subscriber.url, user: subscriber.user, pass: subscriber.password });
  onTestFinished(() => nats.close());
  const { consumers } = await jetstreamManager(nats);
  const config = { ack_policy: "none", mem_storage: true, inactive_threshold: 600e9 };
  for (let made = 1; made < 2000; made++) await consumers.add("NICO_LIFECYCLE", config);

  const last = await subscribe(subscriber);
  for (const durable of [undefined, "scheduler"]) {
    const refused = subscribe({ ...subscriber, durable });
    await expect(refused).rejects.toThrow("NICO_LIFECYCLE has 2000 consumers, and NATS allows no more");
    await expect(refused).rejects.toBeInstanceOf(TooManySubscribersError);
  }

  await ensureWakeStreams(bus);
  const internal = await jetstreamManager(bus.internal);
  await internal.consumers.add("SIGNALBOX_WAKE", { durable_name: "switch", ack_policy: "explicit" });
  expect(await jetstream(bus.events).publish("NICO.v1.switch.a.state", "{}")).toMatchObject({ seq: 1 });

  await last.close();
  await (await subscribe(subscriber)).close();
});
