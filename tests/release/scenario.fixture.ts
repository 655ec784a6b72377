// The site that each release stores: which switch or rack is left in which state. record.ts puts them there.
import {
  type Client,
  listAuditEntries,
  listExpectedSwitches,
  listOperations,
  listRacks,
  listResources,
  listRollouts,
  listSwitches,
} from "@signalbox/client";
import { generateSite } from "@signalbox/simulator";

/** The racks of these switches wait for more, so no rack cycle touches them. */
export const SWITCHES = {
  inBringUp: "rack-01-switch-1",
  inError: "rack-01-switch-2",
  inDirectUpdate: "rack-01-switch-3",
  inMaintenance: "rack-01-switch-4",
  awaitingMaintenance: "rack-01-switch-5",
  paused: "rack-01-switch-6",
  configured: "rack-01-switch-7",
  unknownFlash: "rack-01-switch-8",
  inDecommissioning: "rack-02-switch-1",
  decommissioned: "rack-02-switch-2",
  unknownReset: "rack-02-switch-3",
};

/** Each has two switches. Where a job is held, it is that of the first. */
export const RACKS = {
  inFirmware: "rack-03",
  inImage: "rack-04",
  beforePassword: "rack-05",
  inPassword: "rack-06",
  paused: "rack-07",
  inError: "rack-08",
  rolledOut: "rack-09",
  inRollout: "rack-10",
  awaitingRollout: "rack-11",
};

export const switchesIn = (rackId: string) => [1, 2].map((tray) => `${rackId}-switch-${tray}`);

const generated = generateSite(11);
const names = [...Object.values(SWITCHES), ...Object.values(RACKS).flatMap(switchesIn)];

/** By name: the line of the inventory, and the simulated tray. */
export const TRAYS = new Map(
  generated.expectedSwitches.expected_switches
    .map((entry, index) => [entry.metadata.name, { entry, spec: generated.switches[index] }] as const)
    .filter(([name]) => names.includes(name)),
);

export const macOf = (name: string): string => TRAYS.get(name).spec.bmcMac;

export const VAULT_KEY = `${Buffer.from("example vault key".padEnd(32, ".")).toString("base64")}\n`;
export const SESSION_KEY = "example session key".padEnd(32, ".");
export const CONSOLE_LOGIN = { name: "alice", password: "example-console-password" };
export const NEW_VERSION = "9.9";

const profile = (count: number) => ({
  product_family: "gb200",
  rack_hardware_topology: "gb200_nvl72r1_c2g4_topology",
  rack_capabilities: { switch: { vendor: "NVIDIA", count } },
});

/** A stored site is opened years later, and must not lose its records to retention then. */
export const SITE_FILE = {
  listen_mode: "plaintext_http2",
  component_manager: { nv_switch_backend: "rms", nv_switch_use_state_controller: true },
  site_explorer: { switches_created_per_run: 100 },
  rack_profiles: { PAIR: profile(2), INCOMPLETE: profile(10) },
  signalbox: {
    access: { audit_retention_days: 36_500 },
    retention: { history_days: 36_500, operation_days: 36_500, ledger_days: 36_500 },
    vault: { access_retention_days: 36_500 },
  },
};

/** As JSON, which is how a recording keeps it. */
export const plain = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_key, field) => (typeof field === "bigint" ? String(field) : field)));

async function keyed<Item>(items: AsyncIterable<Item>, describe: (item: Item) => Promise<[string, object]>) {
  return Object.fromEntries(await Promise.all((await Array.fromAsync(items)).map(describe)));
}

/** What the public API tells of a site. */
export async function readEverything(client: Client) {
  return plain({
    switches: await keyed(listSwitches(client), async (one) => [
      one.name,
      { ...one, history: (await client.switches.getSwitchHistory({ switch: one.id })).entries },
    ]),
    racks: await keyed(listRacks(client), async (rack) => [
      rack.id,
      { ...rack, history: (await client.racks.getRackHistory({ rackId: rack.id })).entries },
    ]),
    operations: await keyed(listOperations(client), async (operation) => [operation.id, operation]),
    rollouts: await keyed(listRollouts(client), async ({ id }) => [
      id,
      (await client.rollouts.getRollout({ id })).rollout,
    ]),
    expectedSwitches: await Array.fromAsync(listExpectedSwitches(client)),
    resources: await Array.fromAsync(listResources(client)),
    audit: await Array.fromAsync(listAuditEntries(client)),
    vaultKeys: (await client.vault.listVaultKeys({})).keys,
  });
}
