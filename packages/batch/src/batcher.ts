// Callers ask about one item; below them, items that arrive together share a statement or a call.
// A batch is whatever gathered while the earlier ones ran, so an idle site pays no delay and a busy one few round trips.
import { currentTraces, type Traces, within } from "@signalbox/telemetry";

type Run<Item, Result> = (items: Item[]) => Promise<(Result | Error)[]>;

export interface BatcherOptions<Item, Result> {
  /** Gives one result for each item, in order. A result that is an Error fails that item alone. */
  run: Run<Item, Result>;
  maxSize: number;
  /** Batches in flight at once. */
  concurrency?: number;
  /** How long the first item waits for more to arrive. Set it where a call costs more than the wait. */
  lingerMs?: number;
}

/**
 * A round trip costs as much as tens of items. So the larger a batch was, the later the next one starts: under load they
 * grow until that cost no longer matters, and after a lone item there is no pause at all.
 */
const PACE = { perItemMs: 4, maxMs: 60 };

interface Waiting<Item, Result> extends PromiseWithResolvers<Result> {
  item: Item;
  traces: Traces;
}

export function createBatcher<Item, Result>(options: BatcherOptions<Item, Result>): (item: Item) => Promise<Result> {
  const { run, maxSize, concurrency = 1, lingerMs } = options;
  const queue: Waiting<Item, Result>[] = [];
  let running = 0;
  let scheduled = false;
  let pacedUntil = 0;

  async function settle(batch: Waiting<Item, Result>[]): Promise<void> {
    running++;
    pacedUntil = performance.now() + Math.min(PACE.maxMs, (batch.length - 1) * PACE.perItemMs);
    try {
      const traces = batch.flatMap((waiting) => waiting.traces);
      const results = await within(traces, () => run(batch.map(({ item }) => item)));
      if (results.length !== batch.length) throw new Error(`${results.length} results for ${batch.length} items`);
      batch.forEach(({ resolve, reject }, index) => {
        const result = results[index];
        if (result instanceof Error) reject(result);
        else resolve(result as Result);
      });
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    running--;
    schedule();
  }

  function flush(): void {
    scheduled = false;
    while (queue.length > 0 && running < concurrency) void settle(queue.splice(0, maxSize));
  }

  function schedule(): void {
    if (scheduled || queue.length === 0) return;
    scheduled = true;
    const waitMs = queue.length >= maxSize ? 0 : Math.max(lingerMs ?? 0, pacedUntil - performance.now());
    if (waitMs > 0) setTimeout(flush, waitMs);
    else setImmediate(flush);
  }

  return (item) => {
    const waiting = { item, traces: currentTraces(), ...Promise.withResolvers<Result>() };
    queue.push(waiting);
    schedule();
    return waiting.promise;
  };
}

/** Halves a batch that fails until the bad items stand alone. Only for work that is undone whole when it fails. */
export function isolatingFailures<Item, Result>(
  run: Run<Item, Result>,
  mayBeOneItem: (error: unknown) => boolean,
): Run<Item, Result> {
  const attempt: Run<Item, Result> = async (items) => {
    try {
      return await run(items);
    } catch (error) {
      if (items.length === 1 || !mayBeOneItem(error)) return items.map(() => error as Error);
      const half = Math.ceil(items.length / 2);
      return [...(await attempt(items.slice(0, half))), ...(await attempt(items.slice(half)))];
    }
  };
  return attempt;
}
