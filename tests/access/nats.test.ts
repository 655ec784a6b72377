// What each NATS user can and cannot do, against the real server and the real vault.
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, createInbox } from "@nats-io/transport-node";
import { consumeWakeUps, ensureLifecycleStream, ensureWakeStreams, vaultClient } from "@signalbox/bus";
import { main as vaultMain } from "@signalbox/credential-vault";
import { ReadLoginsRequest, ReadLoginsResponse, WriteLoginsRequest } from "@signalbox/proto/internal";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

const STREAM = "NICO_LIFECYCLE";
const EVENT = "NICO.v1.switch.a.state";
const VAULT = "signalbox.rpc.v1.VaultService";
const PATH = "machines/bmc/02:00:00:00:00:01/root";
const LOGIN = { username: "root", password: "the planted password" };
const READ = ReadLoginsRequest.encode({ paths: [PATH] }).finish();
const VIOLATION = /permissions violation/i;
const SERVICES = [
  "bmc-gateway",
  "component-manager",
  "config-controller",
  "credential-vault",
  "rack-controller",
  "site-explorer",
  "switch-controller",
];

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
  await ensureLifecycleStream(servers.bus);
  await ensureWakeStreams(servers.bus);
  await servers.start("credential-vault", vaultMain);
  await vaultClient(servers.bus).write(PATH, LOGIN);
  await jetstream(servers.bus.events).publish(EVENT, "first");
});
afterAll(() => servers.stop());

async function open({ user, password }, inboxPrefix?: string) {
  const nats = await connect({ servers: servers.subscriber.url, user, pass: password, inboxPrefix, reconnect: false });
  onTestFinished(() => nats.close());
  return { nats, js: jetstream(nats), manager: await jetstreamManager(nats, { checkAPI: false }) };
}
const loginsOf = (service) => servers.loginsOf(service).signalbox.nats;
const asService = (name) => open(loginsOf(name), `signalbox.inbox.${name}`);
const asSubscriber = () => open(servers.subscriber);

/** Collects what arrives, and whether the server refused the subscription. */
async function listen(nats, subject, queue?: string) {
  const heard = { messages: [], refusal: undefined };
  nats.subscribe(subject, {
    queue,
    callback(error, message) {
      if (error) heard.refusal = error.message;
      else heard.messages.push(message);
    },
  });
  await nats.flush();
  return heard;
}

/** The services for which an attempt is not a violation of their permissions. */
async function whoMay(attempt) {
  const allowed = [];
  for (const name of SERVICES) {
    const outcome = await attempt(await asService(name), name).catch((error) => error.message);
    if (!VIOLATION.test(String(outcome))) allowed.push(name);
  }
  return allowed;
}

const lifecycle = async () => (await (await jetstreamManager(servers.bus.events)).streams.info(STREAM)).state;

describe("the subscriber", () => {
  test("cannot ask the vault, or any other service", async () => {
    const { nats } = await asSubscriber();
    for (const subject of [`${VAULT}.ReadLogins.bmc-gateway`, "signalbox.rpc.v1.GatewayService.ResetBmc"]) {
      await expect(nats.request(subject, READ)).rejects.toThrow(VIOLATION);
    }
  });

  test("hears events, but no request, reply or wake-up, though it listens to everything", async () => {
    const { nats } = await asSubscriber();
    const { messages } = await listen(nats, ">");
    expect(await vaultClient(servers.bus).read(PATH)).toEqual(LOGIN);
    await jetstream(servers.bus.internal).publish("signalbox.wake.rack.a");
    await lifecycle();
    for (const text of ["second", "last"]) await jetstream(servers.bus.events).publish(EVENT, text);
    await expect.poll(() => messages.at(-1)?.string()).toBe("last");
    expect(messages.map(({ subject }) => subject)).toEqual([EVENT, EVENT]);
  });

  test("cannot forge an event, by publishing it or by having an answer sent to its subject", async () => {
    const { nats, js, manager } = await asSubscriber();
    const forged = "NICO.v1.switch.forged.state";
    const before = await lifecycle();
    const services = await listen(servers.bus.events, "NICO.v1.>");
    const own = await listen(nats, forged);
    await expect(js.publish(forged, "forged")).rejects.toThrow(VIOLATION);

    await manager.consumers.add(STREAM, { durable_name: "reflector", ack_policy: "none" });
    nats.publish(`$JS.API.STREAM.INFO.${STREAM}`, "", { reply: forged });
    nats.publish(`$JS.API.STREAM.MSG.GET.${STREAM}`, '{"seq":1}', { reply: forged });
    nats.publish(`$JS.API.CONSUMER.MSG.NEXT.${STREAM}.reflector`, "1", { reply: forged });
    // All three answers are sent, but within the subscribers' account.
    await expect.poll(() => own.messages.length).toBe(3);
    expect((await lifecycle()).last_seq).toBe(before.last_seq);
    expect(services.messages).toEqual([]);
  });

  test("cannot have a consumer deliver to an event's subject", async () => {
    const { manager } = await asSubscriber();
    const config = { durable_name: "loop", ack_policy: "none", deliver_subject: "NICO.v1.switch.forged.state" };
    await expect(manager.consumers.add(STREAM, config)).rejects.toThrow(/cycle/);
  });

  test.for([
    `$JS.API.STREAM.PURGE.${STREAM}`,
    `$JS.API.STREAM.DELETE.${STREAM}`,
    `${VAULT}.DeleteLogins.admin`,
    "signalbox.wake.switch.forged",
    "signalbox.inbox.switch-controller-events.a.b",
  ])("does no harm with a consumer that delivers to %s", async (target) => {
    const { nats, manager } = await asSubscriber();
    const before = await lifecycle();
    const inside = await listen(servers.bus.internal, target);
    // NATS delivers only to a subject that somebody listens to. Without a body, a delivery is a well-formed request.
    const deliverTo = async (deliver_subject, queue) => {
      const heard = await listen(nats, deliver_subject, queue);
      const config = { ack_policy: "none", headers_only: true, deliver_subject, deliver_group: queue };
      await manager.consumers.add(STREAM, config);
      return heard;
    };
    for (const queue of [undefined, "group"]) {
      const heard = await deliverTo(target, queue);
      await expect.poll(() => heard.refusal ?? heard.messages[0]).toBeDefined();
    }
    const harmless = await deliverTo(createInbox());
    await expect.poll(() => harmless.messages.length, { timeout: 10_000 }).toBe(before.messages);
    expect(await lifecycle()).toMatchObject({ messages: before.messages, last_seq: before.last_seq });
    expect(inside.messages).toEqual([]);
  });

  test("cannot see, drain or delete the controllers' consumers", async () => {
    const woken = [];
    onTestFinished(consumeWakeUps(servers.bus, "switch", async (id) => void woken.push(id)));
    const wake = async (id) => {
      await jetstream(servers.bus.internal).publish(`signalbox.wake.switch.${id}`);
      await expect.poll(() => woken).toContain(id);
    };
    await wake("before");

    const { nats, manager } = await asSubscriber();
    expect(await manager.streams.names().next()).toEqual([STREAM]);
    for (const request of ["INFO", "DELETE", "MSG.NEXT", "DURABLE.CREATE"]) {
      await expect(nats.request(`$JS.API.CONSUMER.${request}.SIGNALBOX_WAKE.switch`)).rejects.toThrow(VIOLATION);
    }
    await expect(nats.request("$JS.API.STREAM.PURGE.SIGNALBOX_WAKE")).rejects.toThrow(VIOLATION);
    await expect(nats.request("$JS.ACK.SIGNALBOX_WAKE.switch.1.1.1.1.0", "+TERM", { timeout: 250 })).rejects.toThrow();
    await wake("after");
  });
});

describe("a service", () => {
  test.for([
    ...SERVICES.map((name) => [`VaultService.ReadLogins.${name}`, name === "credential-vault" ? [] : [name]]),
    ["VaultService.ReadLogins.admin", []],
    ["VaultService.ReadLogins", []],
    ["GatewayService.Ping", ["component-manager"]],
    ["ComponentService.ReadFabric", ["rack-controller"]],
    ["GatewayService.ResetBmc", ["switch-controller"]],
    ["ComponentService.Submit", ["rack-controller", "switch-controller"]],
    ["ComponentService.GetPower", ["switch-controller"]],
  ])("may call %s only if it is one of %j", async ([method, callers]) => {
    expect(await whoMay(({ nats }) => nats.request(`signalbox.rpc.v1.${method}`))).toEqual(callers);
  });

  test("that may read a secret gets it", async () => {
    const reply = await (await asService("bmc-gateway")).nats.request(`${VAULT}.ReadLogins.bmc-gateway`, READ);
    expect(ReadLoginsResponse.decode(reply.data).logins).toMatchObject([{ login: LOGIN }]);
  });

  test.for([
    [">", []],
    ["signalbox.inbox.>", []],
    ["signalbox.inbox.*.>", []],
    [`${VAULT}.WriteLogins.component-manager`, ["credential-vault"]],
    ["signalbox.rpc.v1.GatewayService.ResetBmc", ["bmc-gateway"]],
    ["signalbox.rpc.v1.ComponentService.Submit", ["component-manager"]],
    ...SERVICES.map((name) => [`signalbox.inbox.${name}.>`, [name]]),
  ])("may listen to %s only if it is one of %j", async ([subject, listeners]) => {
    expect(await whoMay(async ({ nats }) => (await listen(nats, subject)).refusal)).toEqual(listeners);
  });

  test.for([
    ["switch", "switch-controller"],
    ["rack", "rack-controller"],
    ["resource", "config-controller"],
  ])("may use the consumer of %s wake-ups only if it is the %s, and none may delete it", async ([kind, owner]) => {
    expect(await whoMay(({ manager }) => manager.consumers.info("SIGNALBOX_WAKE", kind))).toEqual([owner]);
    expect(await whoMay(({ manager }) => manager.consumers.delete("SIGNALBOX_WAKE", kind))).toEqual([]);
  });

  test("may publish events only if it is a controller of switches or racks, and none may purge them", async () => {
    const onStream = (attempt) =>
      whoMay(async (own, name) => {
        const { events } = loginsOf(name);
        return attempt(events ? await open(events, `signalbox.inbox.${events.user}`) : own);
      });
    expect(await onStream(({ js }) => js.publish(EVENT, "more"))).toEqual(["rack-controller", "switch-controller"]);
    expect(await onStream(({ manager }) => manager.streams.purge(STREAM))).toEqual([]);
  });

  test("cannot reach the vault by having a message of its own delivered there", async () => {
    const { nats, js, manager } = await asService("rack-controller");
    const logins = [{ path: PATH, login: { username: "root", password: "overwritten" }, problem: "" }];
    await js.publish("signalbox.jobs.rollout.a", WriteLoginsRequest.encode({ logins }).finish());
    const config = { durable_name: "rollout", filter_subject: "signalbox.jobs.rollout.*", ack_policy: "explicit" };
    await manager.consumers.add("SIGNALBOX_JOBS", config);

    const delivered = await listen(servers.bus.internal, `${VAULT}.WriteLogins.component-manager`);
    nats.publish("$JS.API.CONSUMER.MSG.NEXT.SIGNALBOX_JOBS.rollout", "1", {
      reply: `${VAULT}.WriteLogins.component-manager`,
    });
    await expect.poll(() => delivered.messages.length).toBe(1);
    // A later write has ended, so that one would have too.
    const vault = vaultClient(servers.bus);
    await vault.write("switches/b/bmc", LOGIN);
    expect(await vault.read(PATH)).toEqual(LOGIN);
  });
});
