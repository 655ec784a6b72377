// What a rack's certificate renewals cost the API and the database, with one watch open and with a thousand.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, listSwitches, watchSwitches } from "@signalbox/client";
import { MaintenanceAction, RequestMaintenanceRequest, type Switch } from "@signalbox/proto/api";
import { type Benchmark, rounded } from "../benchmark.ts";
import { bringUpSite, type ReadySite } from "./ready-site.ts";
import { meter } from "./usage.ts";

const STREAMS = 1000;
const TIMES = 3;

/** Resolves after the first listing, with a map that goes on following the switches. */
async function follow(client: Client, index: number, signal: AbortSignal): Promise<Map<string, Switch>> {
  const known = new Map<string, Switch>();
  const listed = Promise.withResolvers<void>();
  async function read(): Promise<void> {
    // Every filter differs and matches everything, so that nothing is gained by sharing among equal filters.
    for await (const { switches, synced } of watchSwitches(client, { labelSelector: `!absent-${index}` }, signal)) {
      for (const one of switches) known.set(one.id, one);
      if (synced) listed.resolve();
    }
  }
  await Promise.race([listed.promise, read()]);
  return known;
}

async function cpuOfRenewals({ running }: ReadySite, streams: number): Promise<number> {
  const { client } = running;
  const stop = new AbortController();
  using owned = new DisposableStack();
  owned.defer(() => stop.abort());
  const watchers = await Promise.all(
    Array.from({ length: streams }, (_, index) => follow(client, index, AbortSignal.any([stop.signal]))),
  );
  const usage = await meter((await running.describe()).pids);
  for (let time = 0; time < TIMES; time++) {
    const before = (await Array.fromAsync(listSwitches(client))).slice(0, 9);
    const filter = { switches: before.map(({ id }) => id) };
    await client.switches.requestMaintenance(
      RequestMaintenanceRequest.create({ filter, action: MaintenanceAction.CERTIFICATE }),
    );
    const hasSeenAll = (known: Map<string, Switch>): boolean =>
      before.every(({ id, stateVersion }) => {
        const now = known.get(id);
        return now?.state === "Ready" && now.stateVersion !== stateVersion;
      });
    for (const giveUpAt = Date.now() + 300_000; !watchers.every(hasSeenAll); await sleep(50))
      if (Date.now() > giveUpAt) throw new Error("a watcher has not seen the renewals end");
  }
  const { "component-manager": api, postgres } = await usage();
  if (!api || !postgres) throw new Error("processes can be metered only on Linux");
  return rounded((api.cpuSeconds + postgres.cpuSeconds) / TIMES, 2);
}

export const watchers: Benchmark = async ({ racks = 1 }) => {
  await using ready = await bringUpSite(racks);
  const one = await cpuOfRenewals(ready, 1);
  const many = await cpuOfRenewals(ready, STREAMS);
  return {
    figures: { switches: ready.figures.switches, streams: STREAMS, cpuSeconds: { one, many } },
    lines: [
      `  nine renewals cost the component manager and PostgreSQL ${one} s of CPU with one watch, and ${many} s with ${STREAMS}`,
    ],
  };
};
