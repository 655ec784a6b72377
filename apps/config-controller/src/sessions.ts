// Only so many switches are talked to at once. A call that has waited for a session is judged again before anything is sent.

import { createBatcher } from "@signalbox/batch";
import { SwitchFault } from "@signalbox/nvue";
import { whyPaused } from "@signalbox/paused";
import type { ServiceContext } from "@signalbox/service";
import { anyOf, type Queryable, type ResourceView, readResourceViews } from "@signalbox/store";
import { resources } from "@signalbox/store/site";
import pLimit from "p-limit";
import type { Caller } from "./kind.ts";

export interface Sessions {
  /** Runs work that is for no resource, when a session is free. */
  limit<Result>(work: () => Promise<Result>): Promise<Result>;
  /** The resource, if it is still as the caller knew it and nothing holds it back. */
  current(caller: Caller): Promise<ResourceView | undefined>;
  inSession<Result>(
    caller: Caller,
    work: (view: ResourceView) => Promise<Result>,
  ): Promise<Result | SwitchFault | "superseded">;
}

/** In the order of `ids`. */
export async function loadResources(db: Queryable, ids: string[]): Promise<(ResourceView | undefined)[]> {
  const byId = new Map((await readResourceViews(db, anyOf(resources.id, ids))).map((view) => [view.id, view]));
  return ids.map((id) => byId.get(id));
}

export function createSessions({ db, settings }: ServiceContext, stopping: AbortSignal): Sessions {
  const limit = pLimit(settings.signalbox.config.max_concurrency);
  const load = createBatcher({ maxSize: 250, concurrency: 2, run: (ids: string[]) => loadResources(db, ids) });

  const current: Sessions["current"] = async ({ id, generation }) => {
    const view = stopping.aborted ? undefined : await load(id);
    return view?.generation === generation && whyPaused(view) === undefined ? view : undefined;
  };

  return {
    limit,
    current,
    inSession: (caller, work) =>
      limit(async () => {
        const view = await current(caller);
        if (!view) return "superseded";
        return work(view).catch((error: unknown) => {
          if (error instanceof SwitchFault) return error;
          throw error;
        });
      }),
  };
}
