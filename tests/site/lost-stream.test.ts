import { rm } from "node:fs/promises";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { subscribe } from "@signalbox/client";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { eventually, PROFILE, startSite } from "../site.fixture.ts";

const PAIR = { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 2 } } };
const site = await startSite({ racks: true, settings: { rack_profiles: { PAIR } } });
afterAll(site.stop);
const { servers, api } = site;
const rack = await site.readyRack(2, "PAIR");
const [one] = rack.switches;
const RELAYS = ["switch-controller", "rack-controller"] as const;
const query = async (text: string) => (await servers.db.$client.query(text)).rows;
const { streams } = await jetstreamManager(servers.bus.events);
await eventually(async () => (await api.racks.getRack({ rackId: rack.id })).rack.state, "Ready");
for (const each of rack.switches) await site.until(each, "Ready");

/** Leaves the outbox as on a site that has long been idle, with no recent event to send again. */
async function forgetRecentEvents() {
  await expect.poll(() => query("select from site.outbox where published_at is null")).toEqual([]);
  await query("delete from site.outbox");
}

async function newest() {
  const messages = await Array.fromAsync(await subscribe({ ...servers.subscriber, from: "newest", follow: false }));
  return Object.fromEntries(messages.map(({ subject, event }) => [subject, event.conditions ?? event]));
}

/** What the subjects of the other topics say, without the versions, which a refill raises. */
async function newestOfAll() {
  const topics = ["details", "health", "attention", "versions"];
  const messages = await Array.fromAsync(
    await subscribe({ ...servers.subscriber, topics, from: "newest", follow: false }),
  );
  return Object.fromEntries(
    messages.map(({ subject, event: { rack_id, switch_name, slot_number } }) => [
      subject,
      { rack_id, switch_name, slot_number },
    ]),
  );
}

const loseStorage = () => servers.restartNats(() => rm(join(servers.dir, "nats/jetstream"), { recursive: true }));

const LOSSES = {
  "is deleted": () => streams.delete(LIFECYCLE_STREAM),
  "loses its storage": loseStorage,
  async "loses its storage while the controllers are stopped"() {
    for (const name of RELAYS) await site.stopService(name);
    await loseStorage();
    for (const name of RELAYS) await site.startService(name);
  },
};

/** The controllers' own streams and consumers are back too, and carry a bring-up. */
async function expectControllersWork() {
  const { consumers } = await jetstreamManager(servers.bus.internal);
  for (const stream of ["SIGNALBOX_WAKE", "SIGNALBOX_JOBS"]) {
    const names = async () => (await consumers.list(stream).next()).map(({ name }) => name).sort();
    await expect.poll(names).toEqual(["exploration", "operation", "rack", "resource", "rollout", "switch"]);
  }
  await site.readyRack(1);
}

test.for(Object.keys(LOSSES))("a stream that %s gets every object's state again, and readers go on", async (loss) => {
  await forgetRecentEvents();
  const before = await newest();
  const [switches, racks] = [
    (await query("select from site.switches")).length,
    (await query("select from site.racks")).length,
  ];
  expect(Object.keys(before).filter((subject) => subject.endsWith(".state"))).toHaveLength(switches + racks);
  const told = await newestOfAll();
  expect(Object.keys(told).filter((subject) => subject.endsWith(".details"))).toHaveLength(switches + racks);
  const readers = [];
  for (const durable of [undefined, `reader-${Object.keys(LOSSES).indexOf(loss)}`]) {
    const subscription = await subscribe({ ...servers.subscriber, durable, switchId: one.id });
    const heard = [];
    const reading = Array.fromAsync(subscription, ({ json }) => void heard.push(json));
    onTestFinished(() => subscription.close().then(() => reading));
    await expect.poll(() => heard.join()).toContain('"usable":true');
    readers.push(heard);
  }

  await LOSSES[loss]();
  await expect.poll(newest).toMatchObject(before);
  await expect.poll(newestOfAll).toMatchObject(told);
  // A switch has a subject for its conditions too.
  await expect.poll(async () => Object.keys(await newest())).toHaveLength(2 * switches + racks);

  await api.switches.pauseSwitch({ switch: one.id, reason: `${loss}.` });
  for (const heard of readers) {
    await expect.poll(() => heard.join()).toContain(`${loss}.`);
    expect(new Set(heard).size).toBe(heard.length);
  }
  await api.switches.unpauseSwitch({ switch: one.id });
  await expectControllersWork();
});

test("a stream that survives a restart of NATS is not filled again", async () => {
  const fed = await query("select * from site.lifecycle_stream");
  await servers.restartNats();
  await api.switches.pauseSwitch({ switch: one.id, reason: "after a restart" });
  await expect.poll(async () => JSON.stringify(await newest())).toContain("after a restart");
  expect((await streams.info(LIFECYCLE_STREAM)).created).toBe(fed[0].created_at);
  await api.switches.unpauseSwitch({ switch: one.id });
});

test("a change to events_per_subject reaches a stream that exists", async () => {
  await site.stopService("rack-controller");
  onTestFinished(async () => void (await site.startService("rack-controller")));
  await site.reconfigure("switch-controller", { signalbox: { retention: { events_per_subject: 1 } } });
  const surplus = async () => {
    const { state } = await streams.info(LIFECYCLE_STREAM);
    return state.messages - state.num_subjects;
  };
  await expect.poll(async () => (await streams.info(LIFECYCLE_STREAM)).config.max_msgs_per_subject).toBe(1);
  await expect.poll(surplus).toBe(0);
});
