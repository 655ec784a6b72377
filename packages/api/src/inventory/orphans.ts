// Logins that no expected switch refers to: replaced, removed, or left by an edit that did not commit.
import { setTimeout as sleep } from "node:timers/promises";
import { EXPECTED_LOGIN_PREFIX } from "@signalbox/model";
import type { ApiContext } from "../context.ts";
import { referencedLoginPaths } from "../storage/inventory.ts";
import { withInventoryLock } from "./lock.ts";

const SWEEP_INTERVAL_MS = 10 * 60_000;
const PAGE = 5000;

/**
 * An edit holds the lock from before it writes a path until it has committed, and never takes up an old path. So one
 * that was listed before the lock was taken here, and has no reference under it, will never have one.
 */
async function findOrphans({ db, vault }: ApiContext, stopping: AbortSignal): Promise<string[]> {
  const orphans: string[] = [];
  for (let after = ""; !stopping.aborted; ) {
    const paths = await vault.list(EXPECTED_LOGIN_PREFIX, after, PAGE);
    if (paths.length === 0) break;
    const referenced = await withInventoryLock(db, (tx) => referencedLoginPaths(tx, paths));
    orphans.push(...paths.filter((path) => !referenced.has(path)));
    after = paths.at(-1) as string;
  }
  return orphans;
}

/** Each sweep deletes what the one before it found, which leaves time for readers that still hold an old reference. */
export function startOrphanCollector(context: ApiContext, intervalMs = SWEEP_INTERVAL_MS): () => Promise<void> {
  const { vault, log } = context;
  const stopping = new AbortController();
  const { signal } = stopping;

  async function sweepUntilStopped(): Promise<void> {
    let orphans: string[] = [];
    while (await sleep(intervalMs, true, { signal }).catch(() => false)) {
      try {
        while (orphans.length > 0 && !signal.aborted) await Promise.all(orphans.splice(-PAGE).map(vault.delete));
        orphans = await findOrphans(context, signal);
      } catch (error) {
        log.warn({ err: error }, "could not collect unused logins from the vault");
      }
    }
  }

  const sweeping = sweepUntilStopped();
  return () => {
    stopping.abort();
    return sweeping;
  };
}
