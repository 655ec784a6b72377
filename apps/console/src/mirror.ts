// One copy of the site for all open pages, so that the API's load does not grow with their number.
// Watches bring every change that has an event, attention included. The rest is polled.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Client,
  listExpectedSwitches,
  listRacks,
  listSwitches,
  rpcFailure,
  watchRacks,
  watchSwitches,
} from "@signalbox/client";
import { errorMessage } from "@signalbox/model";
import type { Changes, RackRow, SiteFacts, SwitchRow, Trouble } from "./contract.ts";
import { missingRow, rackRow, switchRow } from "./rows.ts";
import { Table } from "./table.ts";

const POLL_MS = 1000;
/** A poll rests this many times as long as it took, so that watching a large site does not slow it down. */
const REST_FACTOR = 10;
const STATUS_DEADLINE_MS = 10_000;
/** A watch is opened afresh this often, for whatever else changes without an event. */
const RELIST_MS = 120_000;

type Batch<Row> = Changes<Row> & { synced: boolean };

export class Mirror implements Disposable {
  readonly switches = new Table<SwitchRow>();
  readonly missing = new Table<SwitchRow>();
  readonly racks = new Table<RackRow>();
  site: SiteFacts | undefined;
  readonly #api: () => Client;
  readonly #stopping = new AbortController();
  readonly #unread = new Set<string>();
  readonly #problems = new Map<string, string>();

  /** Ended sessions are a part like any other, so no row is sent before they are known, and they are as current as the rows. */
  constructor(api: () => Client, readEndedSessions: () => Promise<unknown>) {
    this.#api = api;
    this.#repeat("ended sessions", async () => void (await readEndedSessions()));
    this.#repeat("switches", (done) => this.#follow(this.switches, (signal) => this.#switchBatches(signal), done));
    this.#repeat("racks", (done) => this.#follow(this.racks, (signal) => this.#rackBatches(signal), done));
    this.#repeat("status", () => this.#pollStatus());
    this.#repeat("missing", () => this.#pollMissing());
    const troubled = { needsAttention: true };
    this.#repeat("troubled switches", () =>
      this.#pollTroubled(this.switches, () => Array.fromAsync(listSwitches(api(), troubled), switchRow)),
    );
    this.#repeat("troubled racks", () =>
      this.#pollTroubled(this.racks, () => Array.fromAsync(listRacks(api(), troubled), rackRow)),
    );
  }

  /** Every part has been read at least once. */
  get isWhole(): boolean {
    return this.#unread.size === 0;
  }

  /** Why some part is not current. */
  get problem(): string | undefined {
    return this.#problems.values().next().value;
  }

  /** `read` ends when its part is current. One that goes on after that calls `done`. */
  async #repeat(part: string, read: (done: () => void) => Promise<void>): Promise<void> {
    const { signal } = this.#stopping;
    this.#unread.add(part);
    while (!signal.aborted) {
      const startedAt = performance.now();
      let restMs = POLL_MS;
      let isDone = false;
      const done = (): void => {
        isDone = true;
        this.#unread.delete(part);
        this.#problems.delete(part);
      };
      try {
        await read(done);
        if (!isDone) restMs += Math.min(30_000, REST_FACTOR * (performance.now() - startedAt));
        done();
      } catch (error) {
        this.#problems.set(part, rpcFailure(error)?.message ?? errorMessage(error));
      }
      await sleep(restMs, undefined, { signal }).catch(() => {});
    }
  }

  async *#switchBatches(signal: AbortSignal): AsyncGenerator<Batch<SwitchRow>> {
    for await (const { switches, removedIds, synced } of watchSwitches(this.#api(), {}, signal)) {
      this.missing.apply({ rows: [], removed: switches.map(({ bmcMac }) => bmcMac) });
      yield { rows: switches.map(switchRow), removed: removedIds, synced };
    }
  }

  async *#rackBatches(signal: AbortSignal): AsyncGenerator<Batch<RackRow>> {
    for await (const { racks, removedIds, synced } of watchRacks(this.#api(), {}, signal)) {
      yield { rows: racks.map(rackRow), removed: removedIds, synced };
    }
  }

  async #follow<Row extends { id: string }>(
    table: Table<Row>,
    watch: (signal: AbortSignal) => AsyncIterable<Batch<Row>>,
    done: () => void,
  ): Promise<void> {
    const expiry = AbortSignal.timeout(RELIST_MS);
    let listed: Set<string> | undefined = new Set();
    for await (const batch of watch(AbortSignal.any([this.#stopping.signal, expiry]))) {
      table.apply(batch);
      for (const { id } of batch.rows) listed?.add(id);
      if (!listed || !batch.synced) continue;
      table.keepOnly(listed);
      listed = undefined;
      done();
    }
    if (listed || !expiry.aborted) throw new Error("the watch of the site has ended");
  }

  async #pollStatus(): Promise<void> {
    const limit = { deadline: Date.now() + STATUS_DEADLINE_MS };
    const [status, { groups }] = await Promise.all([
      this.#api().switches.getSiteStatus({}, limit),
      this.#api().attention.getAttention({}, limit),
    ]);
    const problems = groups.filter(({ kind }) => kind === "site").map(({ summary, advice }) => ({ summary, advice }));
    this.site = { name: status.sitename, backend: status.backend, openOperations: status.openOperations, problems };
  }

  async #pollMissing(): Promise<void> {
    const listed = await Array.fromAsync(listExpectedSwitches(this.#api(), { onlyMissing: true }));
    const found = new Set(this.switches.rows().map(({ macs }) => macs[0]));
    const rows = listed.filter(({ bmcMac }) => !found.has(bmcMac)).map(missingRow);
    this.missing.apply({ rows, removed: [] });
    this.missing.keepOnly(new Set(rows.map(({ id }) => id)));
  }

  /** While its cause stays the same, an object gets other advice without an event, and a rack is paused without one. */
  async #pollTroubled<Row extends { id: string; trouble?: Trouble }>(
    table: Table<Row>,
    list: () => Promise<Row[]>,
  ): Promise<void> {
    if (!table.rows().some(({ trouble }) => trouble)) return;
    const { revision } = table;
    const rows = await list();
    // The watch may have brought a newer row during the poll. It also brings the end of each trouble that it has begun.
    const newer = new Set(table.since(revision).rows.map(({ id }) => id));
    table.apply({ rows: rows.filter(({ id }) => table.get(id)?.trouble && !newer.has(id)), removed: [] });
  }

  [Symbol.dispose](): void {
    this.#stopping.abort();
  }
}
