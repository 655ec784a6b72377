import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { ensureLifecycleStream, streamPublisher } from "@signalbox/bus";
import { subscribe } from "@signalbox/client";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";

let servers: TestServers;
let sent = 0;

beforeAll(async () => {
  servers = await startServers();
  await ensureLifecycleStream(servers.bus);
});
beforeEach(async () => void (await (await jetstreamManager(servers.bus.events)).streams.purge(LIFECYCLE_STREAM)));
afterAll(() => servers?.stop());

/** Each has a message id of its own, so that the stream keeps a repeat. */
function publish(id, counter, { micros = counter, topic = "state", ...more } = {}) {
  const event = { switch_id: id, version: `V${counter}-T${micros}`, state: { state: "ready" }, usable: true, ...more };
  const subject = `NICO.v1.switch.${id}.${topic}`;
  return streamPublisher(servers.bus)({ subject, messageId: String(++sent), payload: JSON.stringify(event) });
}

async function versions(options) {
  const subscription = await subscribe({ ...servers.subscriber, follow: false, ...options });
  return (await Array.fromAsync(subscription)).map(({ event }) => event.version);
}

test("the example counts usable switches, and stops on SIGTERM", async () => {
  await publish("x", 1);
  await writeFile(join(servers.dir, "site.json"), JSON.stringify({ api: "unused", events: servers.subscriber }));
  const example = spawn(process.execPath, [
    join(import.meta.dirname, "../../packages/client/examples/usable-switches.ts"),
    servers.dir,
  ]);
  onTestFinished(() => void example.kill("SIGKILL"));
  let output = "";
  example.stdout.on("data", (text) => {
    output += text;
  });
  await expect.poll(() => output).toContain("x is ready; 1 usable");
  await publish("x", 2, { usable: false, removed: true });
  await expect.poll(() => output).toContain("x is removed; 0 usable");
  example.kill();
  expect(await once(example, "exit")).toEqual([0, null]);
});

test("gives one switch's events in order, without repeats or kinds that it does not know", async () => {
  for (const counter of [1, 2, 1, 2, 3]) await publish("a", counter);
  await publish("a", 9, { topic: "later-kind" });
  await publish("other", 7);
  expect(await versions({ switchId: "a" })).toEqual(["V1-T1", "V2-T2", "V3-T3"]);
  expect(await versions({ switchId: "a", from: "newest" })).toEqual(["V3-T3"]);
  expect(await versions({ switchId: "a", from: "now" })).toEqual([]);
  expect(await versions({ switchId: "*" })).toEqual([]);
});

test("a switch that is removed and found again counts from 1, and is no repeat", async () => {
  await publish("b", 12);
  await publish("b", 1, { micros: 50 });
  expect(await versions({ switchId: "b" })).toEqual(["V12-T12", "V1-T50"]);
});

test("a durable subscription goes on at the event that was not finished", async () => {
  for (const counter of [1, 2, 3]) await publish("c", counter);
  const options = { switchId: "c", durable: "reader" };
  for await (const { event } of await subscribe({ ...servers.subscriber, ...options })) {
    if (event.version === "V2-T2") break;
  }
  expect(await versions(options)).toEqual(["V2-T2", "V3-T3"]);
  expect(await versions(options)).toEqual([]);
});

test("a wrong login is refused without being repeated", async () => {
  const attempt = subscribe({ ...servers.subscriber, password: "wrong-secret" });
  await expect(attempt).rejects.toThrow(/^cannot connect to the event stream: Authorization Violation$/);
});

test("follows through a restart of NATS", async () => {
  const subscription = await subscribe({ ...servers.subscriber, switchId: "d", from: "now" });
  const seen = [];
  const reading = (async () => {
    for await (const { event } of subscription) seen.push(event.version);
  })();
  await publish("d", 1);
  await expect.poll(() => seen).toEqual(["V1-T1"]);
  await servers.restartNats();
  await expect.poll(() => publish("d", 2).then(() => true)).toBe(true);
  await expect.poll(() => seen).toEqual(["V1-T1", "V2-T2"]);
  await subscription.close();
  await reading;
});
