// Subscribers with logins of their own, against the real server.
import { join } from "node:path";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { subscribe, TooManySubscribersError } from "@signalbox/client";
import { namedSubscriber } from "@signalbox/model";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import { ownServers } from "./own-servers.fixture.ts";

const STREAM = "NICO_LIFECYCLE";

/** Each event has a subject of its own, and its number for an id. */
async function siteWith(...names: string[]) {
  const servers = await ownServers({ withPostgres: false });
  onTestFinished(servers[Symbol.asyncDispose]);
  const admin = await servers.connectAs({
    user: "admin-events",
    password: await servers.read("authority/nats/admin-events"),
  });
  const manager = await jetstreamManager(admin);
  await manager.streams.add({ name: STREAM, subjects: ["NICO.v1.>"] });
  let published = 0;
  async function publish(count = 1) {
    for (const end = published + count; published < end; published++) {
      const event = JSON.stringify({ switch_id: published, version: "V1-T1" });
      await jetstream(admin).publish(`NICO.v1.switch.${published}.state`, event);
    }
  }
  for (const name of names) await servers.command(`subscriber add DIR ${name}`);
  for (const _ of names.length > 0 ? [1, 2] : []) await servers.reloadNats();
  async function open(name: string, options = {}) {
    const subscription = await subscribe({ url: servers.url, secrets: join(servers.secrets, name), ...options });
    onTestFinished(subscription.close);
    return subscription;
  }
  return { ...servers, admin, manager, publish, open };
}

const idsIn = (subscription) => Array.fromAsync(subscription, ({ event }) => event.switch_id);
const upTo = (count: number) => Array.from({ length: count }, (_, at) => at);

function collect(subscription) {
  const heard = { ids: [], ended: undefined };
  heard.ended = (async () => {
    for await (const { event } of subscription) heard.ids.push(event.switch_id);
  })().catch((error) => error.message);
  return heard;
}

test("a subscriber is added, gets a new password and is removed, while it and the others go on reading", async () => {
  const { command, reloadNats, publish, open, manager, ...site } = await siteWith();
  const shared = collect(await open("subscriber"));
  await publish(3);
  expect((await command("subscriber add DIR A.b")).stderr).toContain("a subscriber's name is");
  expect(await command("subscriber add DIR flow")).toMatchObject({ status: 2, waits_for: "serverReload" });
  do await reloadNats();
  while ((await command("subscriber add DIR flow")).waits_for === "secondReload");
  const flow = collect(await open("subscribers/flow"));
  expect(await idsIn(await open("subscribers/flow", { durable: "work", follow: false }))).toEqual(upTo(3));

  const old = await site.loginIn("subscribers/flow");
  await command("rotate nats DIR --only subscribers/flow");
  await reloadNats();
  expect(await command("rotate nats DIR --only subscribers/flow")).toMatchObject({
    status: 0,
    copy: ["subscribers/flow"],
  });
  expect(await command("subscriber list DIR")).toMatchObject({ 1: { name: "flow", state: "rotating" } });
  await expect
    .poll(() => publish(20).then(() => command("rotate nats DIR finish")))
    .toMatchObject({ waits_for: "serverReload" });
  await site.init(true);
  await reloadNats();
  expect(await command("rotate nats DIR finish")).toMatchObject({ status: 0 });
  await expect(site.connectAs(old)).rejects.toThrow("Authorization Violation");
  await publish();
  const all = upTo((await manager.streams.info(STREAM)).state.messages);
  for (const { ids } of [flow, shared]) await expect.poll(() => ids).toEqual(all);
  expect(await idsIn(await open("subscribers/flow", { durable: "work", follow: false }))).toEqual(all.slice(3));

  const last = await site.loginIn("subscribers/flow");
  expect((await command("subscriber remove DIR flw")).stderr).toContain("no subscriber is named flw");
  expect(await command("subscriber remove DIR flow")).toMatchObject({ status: 2, waits_for: "serverReload" });
  await site.init(true);
  await reloadNats();
  expect(await command("subscriber remove DIR flow")).toMatchObject({ status: 0 });
  expect(await flow.ended).toMatch(/lost the connection|Authorization/);
  await expect(site.connectAs(last)).rejects.toThrow("Authorization Violation");
  expect((await manager.consumers.list(STREAM).next()).filter(({ name }) => name.startsWith("flow"))).toEqual([]);
});

test.for(["subscribers/other", "subscriber"])(
  "%s cannot touch or hear another's consumer, even knowing its name",
  async (at) => {
    const { manager, publish, connectAs, loginIn } = await siteWith("owner", "other");
    await publish(5);
    const [ownerLogin, login] = [await loginIn("subscribers/owner"), await loginIn(at)];
    const [owner, other] = [await connectAs(ownerLogin), await connectAs(login)];
    const [name, unused] = namedSubscriber(ownerLogin.user).consumers;
    const mine = namedSubscriber(login.user)?.consumers ?? upTo(10).map((number) => `mine${number}`);
    const inbox = [];
    owner.subscribe("_INBOX.owner", { callback: (_error, message) => void inbox.push(message) });
    await (await jetstreamManager(owner)).consumers.add(STREAM, {
      durable_name: name,
      ack_policy: "explicit",
      ack_wait: 600e9,
    });
    const consumer = await jetstream(owner).consumers.get(STREAM, name);
    const first = await consumer.next();
    const stateOf = async () => {
      const { config, delivered, ack_floor, num_waiting } = await manager.consumers.info(STREAM, name);
      return { config, delivered, ack_floor, num_waiting };
    };
    const before = await stateOf();

    const creating = (config) =>
      JSON.stringify({ stream_name: STREAM, config: { ack_policy: "explicit", description: "taken", ...config } });
    const ack = `$JS.ACK.${STREAM}.${name}.1.1.1.${first.info.timestampNanos}.4`;
    const api = (request: string, target = name) => `$JS.API.CONSUMER.${request}.${STREAM}.${target}`;
    for (const [subject, body] of [
      [api("INFO")],
      [api("DELETE")],
      [api("MSG.NEXT"), "1"],
      [ack, "+ACK"],
      [api("CREATE"), creating({ durable_name: name })],
      [api("CREATE", unused), creating({})],
      [api("CREATE", `${name}.NICO.v1.>`), creating({ durable_name: name, filter_subject: "NICO.v1.>" })],
      [api("DURABLE.CREATE"), creating({ durable_name: name })],
      [`$JS.API.CONSUMER.CREATE.${STREAM}`, creating({ name })],
      [`$JS.API.CONSUMER.NAMES.${STREAM}`],
      [`$JS.API.CONSUMER.LIST.${STREAM}`],
    ])
      await expect(other.request(subject, body), subject).rejects.toThrow(/permissions violation|no responders/i);

    const overheard = [];
    for (const subject of [">", "*.*.*", "_INBOX.*.*"])
      other.subscribe(subject, { callback: (_error, message) => void overheard.push(message?.reply) });
    await other.flush();

    // These are its own to send, and name the other's consumer or inbox only where NATS checks no permission.
    await other.request(api("CREATE", mine[0]), creating({ name }));
    await other.request(api("DURABLE.CREATE", mine[1]), creating({ name, durable_name: mine[1] }));
    await other.request(api("CREATE", mine[2]), creating({ ack_policy: "none", headers_only: true }));
    for (const [index, target] of [api("MSG.NEXT"), api("DELETE"), ack, "_INBOX.owner"].entries()) {
      await other.request(
        api("CREATE", mine[3 + index]),
        creating({ ack_policy: "none", headers_only: true, deliver_subject: target }),
      );
      other.publish(api("MSG.NEXT", mine[2]), "1", { reply: target });
    }
    await other.request(api("INFO", mine[2]));
    expect(await stateOf()).toEqual(before);
    expect((await consumer.next()).seq).toBe(2);
    await other.flush();
    expect(inbox).toEqual([]);
    expect(overheard.filter((reply) => reply?.includes(name))).toEqual([]);
  },
);

test("a subscriber that uses up its consumers and connections takes none from another", async () => {
  const { open, publish, connectAs, loginIn } = await siteWith("greedy", "modest");
  await publish();
  const first = await open("subscribers/greedy");
  for (const _ of upTo(9)) await open("subscribers/greedy");
  for (const durable of [undefined, "work"])
    await expect(open("subscribers/greedy", { durable })).rejects.toBeInstanceOf(TooManySubscribersError);
  await first.close();
  await open("subscribers/greedy");
  const greedy = await loginIn("subscribers/greedy");
  await expect(Promise.all(upTo(64).map(() => connectAs(greedy)))).rejects.toThrow(
    /maximum account active connections/i,
  );
  for (const at of ["subscribers/modest", "subscriber"])
    expect(await idsIn(await open(at, { follow: false }))).toEqual([0]);
});

test("a named subscriber misses nothing when deliveries are lost, or its consumer is", async () => {
  const { open, publish, admin, manager } = await siteWith("flow");
  await publish(3);
  const subscription = await open("subscribers/flow");
  const nameInUse = async () => (await manager.consumers.list(STREAM).next())[0].name;
  const lose = async (count: number) => {
    const taken = await (await jetstream(admin).consumers.get(STREAM, await nameInUse())).fetch({
      max_messages: count,
    });
    expect(await Array.fromAsync(taken)).toHaveLength(count);
  };
  // With all three gone, no later message shows the gap.
  await lose(3);
  const { ids } = collect(subscription);
  await expect.poll(() => ids).toEqual(upTo(3));
  await manager.consumers.delete(STREAM, await nameInUse());
  await publish(2);
  await expect.poll(() => ids).toEqual(upTo(5));
  await subscription.close();

  const second = await open("subscribers/flow");
  await lose(1);
  const again = collect(second);
  await expect.poll(() => again.ids).toEqual(upTo(5));
});

test("the private NATS of `up --secrets` takes named subscribers by itself", async () => {
  await using site = await simulatedSite({ racks: 1 });
  const secrets = join(site.dir, "secrets");
  await runCli(["init", secrets]);
  const running = await site.up("--secrets", secrets);
  await site.importRacks();
  const { events, pids } = await running.describe();
  const command = (...words: string[]) => site.cli("secrets", ...words, "--yes", "--wait");
  expect(await command("subscriber", "add", secrets, "flow")).toMatchObject({ status: 0 });
  for (const server of ["postgres", "nats"])
    expect((await command("rotate", server, secrets)).stderr).toContain(`delete ${join(site.data, `${server}.json`)}`);
  expect(await command("rotate", "nats", secrets, "--only", "subscribers/flow")).toMatchObject({ status: 0 });
  expect(await command("rotate", "nats", secrets, "finish")).toMatchObject({ status: 0 });
  const heard = collect(await subscribe({ url: events.url, secrets: join(secrets, "subscribers/flow") }));
  await expect.poll(() => new Set(heard.ids).size).toBeGreaterThanOrEqual(9);
  expect(await command("subscriber", "remove", secrets, "flow")).toMatchObject({ status: 0 });
  expect(await heard.ended).toMatch(/lost the connection|Authorization/);
  expect((await running.describe()).pids).toEqual(pids);
});
