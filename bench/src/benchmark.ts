export interface Report {
  /** For --json. */
  figures: Record<string, unknown>;
  /** The same, for people. */
  lines: string[];
  /** A fault run that found a violation still reports it. */
  failed?: boolean;
}

export interface Options {
  racks?: number;
  seconds?: number;
  seed: number;
  faults?: number;
}

/** One invocation. Its benchmarks share what is slow to make: the peer's rate, and sites that have been brought up. */
export interface Run extends Options {
  /** Makes the thing at the first call with that name. If it is disposable, it is disposed of when the run ends. */
  once<Thing>(name: string, make: () => Promise<Thing>): Promise<Thing>;
}

/** Rejects when the run went wrong, so that no figure is printed for it. */
export type Benchmark = (run: Run) => Promise<Report>;

/** 10,008 switches. */
export const FULL_SITE_RACKS = 1112;

export function startRun(options: Options): Run & AsyncDisposable {
  const made = new Map<string, Promise<unknown>>();
  const owned = new AsyncDisposableStack();
  return {
    ...options,
    once<Thing>(name: string, make: () => Promise<Thing>): Promise<Thing> {
      const own = (thing: Thing): Thing =>
        Symbol.asyncDispose in Object(thing) ? owned.use(thing as Thing & AsyncDisposable) : thing;
      if (!made.has(name)) made.set(name, make().then(own));
      return made.get(name) as Promise<Thing>;
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

export function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

export function target(goal: string, isMet: boolean): string {
  return `  target: ${goal}: ${isMet ? "met" : "NOT met"}`;
}
