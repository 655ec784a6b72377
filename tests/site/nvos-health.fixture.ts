// A site whose probes come round quickly, and ways to see what they have stored.
import { aggregateHealth, mergeOf, NO_REPORTS } from "@signalbox/model";
import { readHealth, requestNvosReadings } from "@signalbox/store";
import { eventually, PROFILE, type TestSwitch } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const PAIR = { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 2 } } };

export async function watchedSite(health: object = {}, racks = false) {
  const site = await operateSite({
    racks,
    settings: { rack_profiles: { PAIR }, signalbox: { health: { interval: "500ms", ...health } } },
  });
  const { db } = site.servers;
  const reports = async ({ id }: TestSwitch) => (await readHealth(db, "switch", [id])).get(id) ?? NO_REPORTS;
  const report = async (one: TestSwitch, source: string) => mergeOf(await reports(one), source) ?? null;

  /** Waits until a loop has made this many more passes over a switch, each of which moves its timer. */
  async function passes(table: string, column: string, key: string, count = 2) {
    const seen = new Set();
    const timer = `select due_at from site.${table} where ${column} = $1 and due_at < now() + interval '3s'`;
    await eventually(async () => {
      for (const { due_at } of await site.rows(timer, key)) seen.add(due_at.getTime());
      return seen.size > count;
    }, true);
  }

  return {
    ...site,
    report,
    reported: (one: TestSwitch, source: string, wanted: unknown) => eventually(() => report(one, source), wanted),
    alerts: async (one: TestSwitch) => aggregateHealth("switch", await reports(one), new Date()).alerts,
    isLeaking: async ({ id }: TestSwitch) =>
      (await site.rows("select from site.switch_health where id = $1 and leak_since is not null", id)).length > 0,
    change: ({ mac }: TestSwitch, change: object) => site.sim.changeHealth({ bmcMac: mac, ...change }),
    refresh: ({ mac }: TestSwitch) => requestNvosReadings(db, [mac]),
    portPasses: ({ id }: TestSwitch, count?: number) => passes("port_probes", "id", id, count),
    bmcPasses: ({ mac }: TestSwitch, count?: number) => passes("explorations", "bmc_mac", mac, count),
    nvuePasses: ({ mac }: TestSwitch) => passes("identities", "bmc_mac", mac),
    leakPasses: ({ id }: TestSwitch, count?: number) => passes("leak_power_offs", "id", id, count),
  };
}
