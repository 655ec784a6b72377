// A whole site in the test's own process: every service, real PostgreSQL and NATS, and the simulator.
// Tests of one file share a site, and each takes racks of its own.
import { setTimeout as sleep } from "node:timers/promises";
import { main as bmcGateway } from "@signalbox/bmc-gateway";
import { connect } from "@signalbox/client";
import { main as componentManager } from "@signalbox/component-manager";
import { main as configController } from "@signalbox/config-controller";
import { main as credentialVault } from "@signalbox/credential-vault";
import { deriveSwitchId } from "@signalbox/model";
import { ListSuppressionsRequest, SwitchFilter } from "@signalbox/proto/api";
import { ExpectedRack, ExpectedSwitch } from "@signalbox/proto/forge";
import { main as rackController } from "@signalbox/rack-controller";
import { connectSimulator, generateSite, startSimulator } from "@signalbox/simulator";
import { main as siteExplorer } from "@signalbox/site-explorer";
import { main as switchController } from "@signalbox/switch-controller";
import { startServers } from "@signalbox/testing";
import { expect, onTestFinished, vi } from "vitest";

const SERVICES = {
  "credential-vault": credentialVault,
  "bmc-gateway": bmcGateway,
  "component-manager": componentManager,
  "switch-controller": switchController,
  "site-explorer": siteExplorer,
  "rack-controller": rackController,
  "config-controller": configController,
};

export const PROFILE = {
  product_family: "gb200",
  rack_hardware_topology: "gb200_nvl72r1_c2g4_topology",
  rack_capabilities: { switch: { vendor: "NVIDIA", count: 9 } },
};

const TRIES = 600;

/**
 * Waits until what is read matches, as in `toMatchObject`. Unlike `expect.poll`, it works in concurrent tests.
 * The limit is in tries and not in seconds. The services run on this same thread, so a busy machine that delays them
 * delays the tries alike.
 */
export async function eventually(read: () => Promise<unknown>, wanted: unknown) {
  for (let tries = 1; ; tries++) {
    try {
      return expect({ value: await read() }).toMatchObject({ value: wanted });
    } catch (error) {
      if (tries === TRIES) throw error;
      await sleep(100);
    }
  }
}

export type TestSite = Awaited<ReturnType<typeof startSite>>;
export type TestRack = Awaited<ReturnType<TestSite["newRack"]>>;
export type TestSwitch = TestRack["switches"][number];

/**
 * `settings` is part of a site file, merged into the usual one. `backend: null` is a site with no component manager.
 * With `dhcp` the simulator is the site's DHCP server, and decommissioning waits for its refusals.
 * The rack controller runs only with `racks`, since it takes the switches of a full rack through ReProvisioning.
 */
export async function startSite({
  backend = "rms" as "rms" | "nsm" | "mock" | null,
  settings = {} as object,
  dhcp = false,
  racks = false,
  bmcsAtOwnAddresses = false,
  logTo = undefined as Parameters<typeof startServers>[0],
} = {}) {
  await using cleanUp = new AsyncDisposableStack();
  const simulator = cleanUp.adopt(await startSimulator({ bmcsAtOwnAddresses }), ({ stop }) => stop());
  const sim = cleanUp.adopt(connectSimulator(simulator.addresses.control), ({ close }) => close());
  const servers = cleanUp.adopt(await startServers(logTo), ({ stop }) => stop());
  const nsm = { url: `http://${simulator.addresses.nsm}` };
  const usual = {
    ...(backend && { component_manager: { nv_switch_backend: backend, nv_switch_use_state_controller: true, nsm } }),
    rms: { api_url: `http://${simulator.addresses.rms}`, enforce_tls: false },
    rack_profiles: { NVL72: PROFILE },
    signalbox: {
      bmc: bmcsAtOwnAddresses
        ? { port: Number(simulator.addresses.bmc.split(":")[1]) }
        : { connect_to: simulator.addresses.bmc },
      nvue: { proxy: simulator.addresses.nvue, tls: "unverified" },
      dhcp: { prefixes: dhcp ? ["127.0.0.0/8"] : [] },
    },
  };

  const running = new Map();
  /** One more beside the site's own, for the caller to stop. `stopService` and `restartService` do not touch it. */
  const startReplica = (name: keyof typeof SERVICES, ...overrides: object[]) =>
    servers.start(name, SERVICES[name], usual, settings, ...overrides);
  async function startService(name: keyof typeof SERVICES, ...overrides: object[]) {
    const service = await startReplica(name, ...overrides);
    running.set(name, service);
    return service;
  }
  const names = Object.keys(SERVICES).filter((name) => racks || name !== "rack-controller");
  for (const name of names) await startService(name as keyof typeof SERVICES);
  const address: string = running.get("component-manager").addresses.api;
  const api = cleanUp.adopt(connect({ address, requester: "tester" }), ({ close }) => close());
  if (dhcp) {
    await sim.configure({ dhcpApi: address });
    const isFollowed = async () => (await api.dhcp.listSuppressions(ListSuppressionsRequest.create())).followers.length;
    await vi.waitUntil(isFollowed, { timeout: 60_000 });
  }

  /** With the API on the address that it had. */
  async function restartService(name: keyof typeof SERVICES, overrides: object = {}) {
    await running.get(name).stop();
    await startService(name, { listen: address }, overrides);
  }

  let racksTaken = 0;
  /** Simulated, but not yet imported. A test may change each switch's `entry`, which is its line of the inventory. */
  async function newRack(size = 9, profile = "NVL72") {
    const generated = generateSite(++racksTaken);
    const specs = generated.switches.slice(-9).slice(0, size);
    const entries = generated.expectedSwitches.expected_switches.slice(-9);
    await sim.addSwitches(specs);
    const switches = specs.map((spec, index) => ({
      id: deriveSwitchId(spec.serial, "NVIDIA"),
      name: entries[index].metadata.name,
      mac: spec.bmcMac.toUpperCase(),
      spec,
      entry: entries[index] as Record<string, unknown>,
    }));
    return { id: specs[0].rackId, profile, switches };
  }

  const importRacks = (...racks: Awaited<ReturnType<typeof newRack>>[]) =>
    api.inventory.importInventory({
      racks: racks.map(({ id, profile }) => ({
        origin: id,
        rack: ExpectedRack.fromJSON({ rack_id: { id }, rack_profile_id: { id: profile } }),
      })),
      switches: racks
        .flatMap(({ switches }) => switches)
        .map(({ name, entry }) => ({
          origin: name,
          switch: ExpectedSwitch.fromJSON({ ...entry, rack_id: entry.rack_id && { id: entry.rack_id } }),
        })),
      dryRun: false,
    });

  const show = async ({ id }: { id: string }) => (await api.switches.getSwitch({ switch: id })).switch;
  /** Waits until the switch's message matches, and returns it. Text is short for its state. */
  async function until(which: { id: string; mac?: string }, wanted: string | object) {
    try {
      await eventually(() => show(which), typeof wanted === "string" ? { state: wanted } : wanted);
    } catch (error) {
      // The difference shows only the fields that were asked for, and those seldom say why the switch is held up.
      const { explanation } = await api.switches.explainSwitch({ switch: which.mac ?? which.id }).catch(() => ({}));
      throw Object.assign(error, { message: `${error.message}. The switch says: ${explanation?.summary}` });
    }
    return show(which);
  }

  const owned = cleanUp.move();
  return {
    address,
    api,
    sim,
    servers,
    simulator,
    newRack,
    importRacks,
    show,
    until,
    startService,
    stopService: (name: keyof typeof SERVICES): Promise<void> => running.get(name).stop(),
    startReplica,
    restartService,
    /** Runs the service with other settings until the end of the test, which must not be a concurrent one. */
    async reconfigure(name: keyof typeof SERVICES, overrides: object) {
      onTestFinished(async () => {
        await restartService(name);
        await eventually(() => api.switches.getSiteStatus({}), {});
      });
      await restartService(name, overrides);
    },
    /** A rack whose switches have all been brought up. */
    async readyRack(size = 9, profile = "NVL72") {
      const rack = await newRack(size, profile);
      await importRacks(rack);
      for (const one of rack.switches) await until(one, { usable: true });
      return rack;
    },
    filter: (...switches: { id: string }[]) => SwitchFilter.create({ switches: switches.map(({ id }) => id) }),
    history: async ({ id }: { id: string }) =>
      (await api.switches.getSwitchHistory({ switch: id })).entries.map(({ state }) => state),
    /** The operation as it stands when it has ended. */
    async ended(operation?: { id: string }) {
      const timeout = { seconds: 55n, nanos: 0 };
      return (await api.operations.waitOperation({ id: operation?.id ?? "", timeout })).operation;
    },
    stop: () => owned.disposeAsync(),
  };
}
