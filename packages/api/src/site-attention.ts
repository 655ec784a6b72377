// What needs a person about the site itself (X37), for the API, the gauges and the events alike.
import {
  CONTROLLERS,
  DEPENDENCIES,
  type Dependency,
  type OutageCode,
  type SiteAttention,
  STOPPED_AFTER_MS,
  siteAttention,
} from "@signalbox/model";
import { repeat, type ServiceContext } from "@signalbox/service";
import { beat, findStoppedRollouts, inTransaction, publishSiteAttention, readHeartbeats } from "@signalbox/store";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";
import type { ApiContext } from "./context.ts";
import type { DependencyCheck } from "./dependencies.ts";

const LOOK_EVERY_MS = 5_000;
const MOST_ROLLOUTS = 100;
const TURN = "site-attention";

export async function judgeSite(context: ApiContext, check: DependencyCheck): Promise<SiteAttention[]> {
  const failing = (await check()).flatMap(({ name, state, code }) =>
    state === "failing" ? { dependency: name as Dependency, code: code as OutageCode } : [],
  );
  // No controller can record its heartbeat while the database fails.
  const hasDatabase = failing.every(({ dependency }) => dependency !== "postgres");
  const signs = hasDatabase ? await readHeartbeats(context.db) : { heartbeats: undefined, now: new Date() };
  const stopped = hasDatabase ? await findStoppedRollouts(context.db, MOST_ROLLOUTS) : [];
  const stoppedRollouts = stopped.map(({ id, stop }) => ({ id, since: new Date(stop?.at ?? signs.now) }));
  return siteAttention({ failing, stoppedRollouts, ...signs });
}

export async function siteGauges(context: ApiContext, check: DependencyCheck): Promise<Gauge[]> {
  const site = await judgeSite(context, check);
  const samples = (reason: SiteAttention["cause"], parts: readonly string[]): Sample[] =>
    parts.map((part) => [Number(site.some(({ detail }) => detail === part)), { reason, part }]);
  return [
    gauge("signalbox_site_attention", "1 for a dependency that fails, or a controller that has stopped", [
      ...samples("dependency", DEPENDENCIES),
      ...samples("controller_stopped", CONTROLLERS),
    ]),
    gauge("signalbox_rollouts_stopped", "Rollouts that have stopped, and wait for a person", [
      [site.filter(({ cause }) => cause === "rollout_stopped").length, {}],
    ]),
  ];
}

/** While the database fails nothing can be published, and while NATS fails the events wait in the outbox. */
export function startPublishingSiteAttention(context: ApiContext & ServiceContext, check: DependencyCheck): void {
  const startedAt = performance.now();
  repeat(context, "publish what the site needs", LOOK_EVERY_MS, async (stopping) => {
    // A site starts one service after another, which is no news.
    if (performance.now() - startedAt < STOPPED_AFTER_MS) return;
    if (!(await beat(context.db, TURN, LOOK_EVERY_MS / 2))) return;
    const problems = await judgeSite(context, check);
    if (!stopping.aborted) await inTransaction(context.db, (tx) => publishSiteAttention(tx, problems));
  });
}
