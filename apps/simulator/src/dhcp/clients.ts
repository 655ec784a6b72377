// The trays' DHCP clients, together with the server that they would ask. No packet is sent: what a server would have
// seen is reported through the site's API.
import { setTimeout as sleep } from "node:timers/promises";
import { Client, credentials } from "@grpc/grpc-js";
import { DhcpServiceService, type Lease } from "@signalbox/proto/api";
import { messagesOf, type RpcClient, rpcClient } from "@signalbox/proto/grpc";
import type { Port, Tray } from "../tray.ts";
import { canonicalMac, type World } from "../world.ts";

/** A port that is suppressed while it is up keeps its address this long before it asks afresh. */
const LEASE_REST_MS = 60_000;
const SERVER = "simulator";
const TICK_MS = 25;
const RETRY_MS = 200;
const DEADLINE_MS = 10_000;
const PER_REPORT = 5_000;

type Api = RpcClient<typeof DhcpServiceService>;

export class DhcpClients {
  readonly #world: World;
  #suppressed = new Set<string>();
  /** Not yet reported, by MAC. */
  readonly #leases = new Map<string, Lease>();
  readonly #refusals = new Map<string, { mac: string }>();
  #connected: AbortController | undefined;

  constructor(world: World) {
    this.#world = world;
    world.onBoot = (tray, port) => this.#ask(tray, port);
  }

  connect(address: string): void {
    this.disconnect();
    this.#connected = new AbortController();
    const { signal } = this.#connected;
    const channel = new Client(address, credentials.createInsecure(), {
      "grpc.enable_http_proxy": 0,
      "grpc.initial_reconnect_backoff_ms": 100,
      "grpc.max_reconnect_backoff_ms": 500,
      "grpc.max_receive_message_length": -1,
    });
    const api = rpcClient(DhcpServiceService, channel, () => ({ deadline: Date.now() + DEADLINE_MS }));
    const repeat = async (step: () => Promise<void>, restMs: number): Promise<void> => {
      while (!signal.aborted)
        await step().then(
          () => sleep(restMs),
          () => sleep(RETRY_MS),
        );
    };
    void Promise.all([
      repeat(() => this.#follow(api, signal), RETRY_MS),
      repeat(() => this.#report(api), TICK_MS),
    ]).then(() => channel.close());
    for (const tray of this.#world.byBmcMac.values())
      for (const port of ["bmc", "nvos"] as const) this.#ask(tray, port);
  }

  disconnect(): void {
    this.#connected?.abort();
    this.#connected = undefined;
    this.#suppressed = new Set();
    this.#leases.clear();
    this.#refusals.clear();
  }

  #ask({ spec, powerOn }: Tray, port: Port): void {
    const [mac, address] = port === "bmc" ? [spec.bmcMac, spec.bmcIp] : [spec.nvosMac, spec.nvosIp];
    if (!this.#connected || !mac || (port === "nvos" && !powerOn)) return;
    if (this.#suppressed.has(mac)) this.#refusals.set(mac, { mac });
    else if (spec.reportsLeases && address) this.#leases.set(mac, { mac, address, hostname: "", expiresAt: undefined });
  }

  #load(macs: Set<string>): void {
    const before = this.#suppressed;
    this.#suppressed = macs;
    const { byBmcMac, byNvosMac, clock } = this.#world;
    clock.catchUp();
    for (const mac of macs.symmetricDifference(before)) {
      const tray = byBmcMac.get(mac) ?? byNvosMac.get(mac);
      if (!tray) continue;
      const ask = (): void => this.#ask(tray, byBmcMac.has(mac) ? "bmc" : "nvos");
      this.#refusals.delete(mac);
      if (macs.has(mac)) clock.after(LEASE_REST_MS, ask);
      else ask();
    }
  }

  async #follow(api: Api, signal: AbortSignal): Promise<void> {
    for await (const { macs, unconfirmedIds: ids } of messagesOf(api.followSuppressions({ server: SERVER }), signal)) {
      if (signal.aborted) return;
      this.#load(new Set(macs.flatMap((mac) => canonicalMac(mac) ?? [])));
      if (ids.length > 0) await api.confirmSuppressions({ server: SERVER, ids });
    }
  }

  async #report(api: Api): Promise<void> {
    // Simulated time moves only on a request. A lease must run out even if none comes, so time is moved here.
    if (this.#suppressed.size > 0) this.#world.clock.catchUp();
    await drain(this.#leases, (leases) => api.reportLeases({ server: SERVER, leases }));
    await drain(this.#refusals, (all) => api.reportRefusals({ server: SERVER, macs: all.map(({ mac }) => mac) }));
  }
}

/** Keeps what could not be sent, and what was replaced while it was being sent. */
async function drain<Item>(waiting: Map<string, Item>, send: (items: Item[]) => Promise<unknown>): Promise<void> {
  while (waiting.size > 0) {
    const batch = [...waiting.entries().take(PER_REPORT)];
    await send(batch.map(([, item]) => item));
    for (const [key, item] of batch) if (waiting.get(key) === item) waiting.delete(key);
  }
}
