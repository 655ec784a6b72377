// Only so many switches are talked to at once. What waited for its turn is judged again before anything is sent.
import { createBatcher } from "@signalbox/batch";
import { whyPaused } from "@signalbox/paused";
import type { ServiceContext } from "@signalbox/service";
import { findResources, type Queryable, type ResourceView, type Timers } from "@signalbox/store";
import pLimit from "p-limit";
import type { Caller } from "./kind.ts";
import { SwitchFault } from "./nvue/fault.ts";

const BUSY_SWEEP_MS = 250;

export interface Visits {
  /** The resource, if it is still as the caller knew it and nothing holds it back. */
  current(caller: Caller): Promise<ResourceView | undefined>;
  inTurn<Result>(
    caller: Caller,
    work: (view: ResourceView) => Promise<Result>,
  ): Promise<Result | SwitchFault | "superseded">;
  /** Leaves due resources in the database until there is room for them. */
  pacing(timers: Timers): Timers;
}

/** In the order of `ids`. */
export async function loadResources(db: Queryable, ids: string[]): Promise<(ResourceView | undefined)[]> {
  const byId = new Map((await findResources(db, { ids })).map((view) => [view.id, view]));
  return ids.map((id) => byId.get(id));
}

export function createVisits({ db, settings }: ServiceContext, stopping: AbortSignal): Visits {
  const limit = pLimit(settings.signalbox.config.max_concurrency);
  const load = createBatcher({ maxSize: 250, concurrency: 2, run: (ids: string[]) => loadResources(db, ids) });

  const current: Visits["current"] = async ({ id, generation }) => {
    const view = stopping.aborted ? undefined : await load(id);
    return view?.generation === generation && whyPaused(view) === undefined ? view : undefined;
  };

  return {
    current,
    inTurn: (caller, work) =>
      limit(async () => {
        const view = await current(caller);
        if (!view) return "superseded";
        return work(view).catch((error: unknown) => {
          if (error instanceof SwitchFault) return error;
          throw error;
        });
      }),
    pacing: (timers) => ({
      ...timers,
      async claim(most, leaseMs) {
        const room = Math.min(most, limit.concurrency - limit.pendingCount);
        const claim = room > 0 ? await timers.claim(room, leaseMs) : { ids: [], nextInMs: null };
        return claim.ids.length >= room ? { ...claim, nextInMs: BUSY_SWEEP_MS } : claim;
      },
    }),
  };
}
