import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { listSwitches } from "@signalbox/client";
import { expect } from "vitest";

export const BRING_UP_PATH = [
  "Created",
  "Initializing/WaitForOsMachineInterface",
  "Configuring/DisableMtls/Start",
  "Configuring/DisableMtls/WaitForComplete",
  "Configuring/ConfigureCertificate/Start",
  "Configuring/ConfigureCertificate/WaitForComplete",
  "Configuring/RotateOsPassword",
  "FetchInfo",
  "Validating/ValidationComplete",
  "BomValidating/BomValidationComplete",
  "Ready",
];

export const SERVICES = [
  "credential-vault",
  "component-manager",
  "bmc-gateway",
  "switch-controller",
  "site-explorer",
  "rack-controller",
  "config-controller",
];

/** Racks wait for a tenth switch, so no fabric work follows bring-up, and each switch's jobs can be counted. */
export const BRING_UP_ONLY = { rack_profiles: { NVL72: { rack_capabilities: { switch: { count: 10 } } } } };

export function switchesOf({ client }, rackId = "") {
  return Array.fromAsync(listSwitches(client, { rackId }));
}

/** Waits until there are `count` switches in the rack, or the site, and each is in one of the states. */
export async function untilAllIn(running, states, count, rackId = "") {
  let switches = [];
  await expect
    .poll(
      async () => {
        switches = await switchesOf(running, rackId);
        const others = switches.filter(({ state }) => !states.includes(state));
        return { count: switches.length, others: others.map((each) => `${each.state}: ${each.explanation.summary}`) };
      },
      { interval: 100 },
    )
    .toEqual({ count, others: [] });
  return switches;
}

export async function historyOf({ client }, { id }) {
  return (await client.switches.getSwitchHistory({ switch: id })).entries;
}

export async function jobsOf({ simulator }, { bmcMac }) {
  const { disableMtls, certificate } = (await simulator.getSwitch(bmcMac)).jobsSubmitted;
  return { disableMtls, certificate };
}

/** Collects state events as any NATS client would, with nothing of Signalbox's but the login. */
export async function plainSubscriber(running) {
  const { url, user, password } = (await running.describe()).events;
  const connection = await connect({ servers: url, user, pass: password, maxReconnectAttempts: -1 });
  const events = [];
  const consumer = await jetstream(connection).consumers.get("NICO_LIFECYCLE", {
    filter_subjects: "NICO.v1.switch.*.state",
  });
  const messages = await consumer.consume({
    callback: (message) => void events.push({ subject: message.subject, ...message.json() }),
  });
  return {
    events,
    async [Symbol.asyncDispose]() {
      messages.stop();
      await connection.close();
    },
  };
}

/** Guarantee B: the stream holds what each switch's history holds, in its order. */
export async function expectEveryTransitionPublished(running) {
  await using subscriber = await plainSubscriber(running);
  for (const each of await switchesOf(running)) {
    const history = await historyOf(running, each);
    const published = () => subscriber.events.filter(({ switch_id }) => switch_id === each.id);
    await expect
      .poll(() => [...new Set(published().map(({ version }) => version))])
      .toEqual(history.map(({ version }) => version));
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
