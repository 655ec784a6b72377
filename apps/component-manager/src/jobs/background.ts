/** Work that may go on after its caller has had an answer, and that a stop waits for. */
export interface Background {
  /** Undefined when the work has not ended in time. It then goes on, and `isLate` tells it so. */
  within<Result>(ms: number, work: (isLate: () => boolean) => Promise<Result>): Promise<Result | undefined>;
  /** For work whose caller waits to the end. */
  run<Result>(work: Promise<Result>): Promise<Result>;
  drain(): Promise<void>;
}

export function createBackground(): Background {
  const running = new Set<Promise<unknown>>();
  function run<Result>(work: Promise<Result>): Promise<Result> {
    const result = work.finally(() => running.delete(result));
    running.add(result);
    return result;
  }
  return {
    run,
    async within(ms, work) {
      let late = false;
      const timeout = Promise.withResolvers<undefined>();
      const timer = setTimeout(() => {
        late = true;
        timeout.resolve(undefined);
      }, ms);
      const result = run(work(() => late));
      return Promise.race([result, timeout.promise]).finally(() => clearTimeout(timer));
    },
    async drain() {
      await Promise.allSettled(running);
    },
  };
}
