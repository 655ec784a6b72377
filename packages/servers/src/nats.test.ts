import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { expect, onTestFinished, test } from "vitest";
import { awkwardFolder } from "./folder.fixture.ts";
import { startNats } from "./nats.ts";

const STREAM = "NICO_LIFECYCLE";
const SUBJECT = "NICO.v1.switch.a.state";

async function natsWithOneEvent() {
  const { watchdog } = await awkwardFolder();
  const server = await startNats(watchdog);
  onTestFinished(server.stop);
  async function login({ user, password }) {
    const connection = await connect({ servers: server.url, user, pass: password, reconnect: false });
    onTestFinished(() => connection.close());
    return { connection, js: jetstream(connection), manager: await jetstreamManager(connection) };
  }
  const publisher = await login(server.loginsOf("admin").events);
  await publisher.manager.streams.add({ name: STREAM, subjects: ["NICO.v1.>"] });
  await publisher.js.publish(SUBJECT, "first");
  return { watchdog, server, login, publisher };
}

async function firstOf(messages) {
  for await (const message of messages) return message;
}

test("the subscriber reads the lifecycle stream in every usual way", async () => {
  const { server, login, publisher } = await natsWithOneEvent();
  const { connection, js, manager } = await login(server.subscriber);
  expect(await manager.streams.names().next()).toEqual([STREAM]);
  expect(await manager.streams.list().next()).toHaveLength(1);
  expect((await manager.streams.getMessage(STREAM, { last_by_subj: SUBJECT })).string()).toBe("first");
  expect((await (await js.consumers.get(STREAM)).next()).string()).toBe("first");

  await manager.consumers.add(STREAM, { durable_name: "pull", ack_policy: "explicit", filter_subject: SUBJECT });
  expect(await (await (await js.consumers.get(STREAM, "pull")).next()).ackAck()).toBe(true);
  await manager.consumers.add(STREAM, { durable_name: "push", ack_policy: "explicit", deliver_subject: "mine" });
  expect((await firstOf(await (await js.consumers.getPushConsumer(STREAM, "push")).consume())).string()).toBe("first");
  expect(await manager.consumers.delete(STREAM, "push")).toBe(true);
  expect((await manager.consumers.list(STREAM).next()).map(({ name }) => name)).toContain("pull");

  const live = connection.subscribe("NICO.v1.>");
  await connection.flush();
  await publisher.js.publish(SUBJECT, "second");
  expect((await firstOf(live)).string()).toBe("second");
});

test("the subscriber cannot publish an event, change the stream, or see the services' streams", async () => {
  const { server, login, publisher } = await natsWithOneEvent();
  await (await login(server.loginsOf("admin"))).manager.streams.add({ name: "PRIVATE", subjects: ["signalbox.>"] });
  const { js, manager } = await login(server.subscriber);
  for (const attempt of [
    () => js.publish(SUBJECT, "forged"),
    () => manager.streams.purge(STREAM),
    () => manager.streams.deleteMessage(STREAM, 1),
    () => manager.streams.update(STREAM, { max_msgs: 1 }),
    () => manager.streams.delete(STREAM),
    () => manager.streams.add({ name: "OTHER" }),
  ]) {
    await expect(attempt()).rejects.toThrow(/permissions violation/i);
  }
  expect(await manager.streams.names().next()).toEqual([STREAM]);
  expect((await publisher.manager.streams.info(STREAM)).state).toMatchObject({ messages: 1, last_seq: 1 });
  await expect(connect({ servers: server.url })).rejects.toThrow(/authorization/i);
});

test("a new start on the folder ends the old server, and keeps its port, logins and events", async () => {
  const { watchdog, server, login } = await natsWithOneEvent();
  const again = await startNats(watchdog);
  onTestFinished(again.stop);
  expect(again.url).toBe(server.url);
  const { manager } = await login(server.subscriber);
  expect((await manager.streams.info(STREAM)).state.messages).toBe(1);
});
