import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs, errorMessage } from "@signalbox/model";
import type { Child } from "@signalbox/servers";
import type { Logger } from "pino";

const BACKOFF = { firstMs: 100, maxMs: 5000 };
/** A process that lived this long was not in a crash loop. */
const STEADY_MS = 10_000;

export interface Kept<Process extends Child> {
  /** Absent between one process and the next. */
  current: Process | undefined;
  stop(): Promise<void>;
}

export interface KeepOptions<Process extends Child> {
  first: Process;
  restart(signal: AbortSignal): Promise<Process>;
  onChange(): void;
  log: Logger;
}

/** Starts a process again whenever it ends, until told to stop. */
export function keepRunning<Process extends Child>(options: KeepOptions<Process>): Kept<Process> {
  const { first, restart, onChange, log } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  let failures = 0;

  async function next(): Promise<Process | undefined> {
    while (!signal.aborted) {
      try {
        await sleep(backoffMs(++failures, BACKOFF), undefined, { signal });
        return await restart(signal);
      } catch (error) {
        if (!signal.aborted) log.error(errorMessage(error));
      }
    }
    return undefined;
  }

  async function watch(): Promise<void> {
    while (kept.current) {
      const startedAt = Date.now();
      if (signal.aborted) await kept.current.stop();
      const ending = await kept.current.exited;
      if (!signal.aborted) log.error(`process ${kept.current.pid} ended (${ending}); starting another`);
      kept.current = undefined;
      onChange();
      if (Date.now() - startedAt > STEADY_MS) failures = 0;
      kept.current = await next();
      onChange();
    }
  }

  const kept: Kept<Process> = {
    current: first,
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all([kept.current?.stop(), watching]);
    },
  };
  const watching = watch();
  return kept;
}
