export interface BackoffLimits {
  firstMs: number;
  maxMs: number;
}

/** Doubles with each failure in a row. Half of the delay is random, so that objects that failed together drift apart. */
export function backoffMs(failures: number, { firstMs, maxMs }: BackoffLimits, random: number = Math.random()): number {
  const ceiling = Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
  return Math.round((ceiling * (1 + random)) / 2);
}
