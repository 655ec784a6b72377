// How a rollout goes through its racks (X44). Requests and policies give it as text, which is read only here.
import { z } from "zod";
import { parseDuration } from "./duration.ts";
import { parseWindow, type Window } from "./window.ts";

type WaveSize = { racks: number } | { percent: number };

export interface RolloutStrategy {
  /** The racks that these leave over make one more wave. */
  waves: WaveSize[];
  window: Window | null;
  /** How long a wave runs before it is checked. Null where waves are not checked. */
  soakMs: number | null;
  maxConcurrent: number;
  maxFailures: number;
}

const MAX_LIMIT = 100_000;
const MAX_WAVES = 20;
const MAX_TEXT = 200;
const DEFAULT_SOAK_MS = 5 * 60_000;
const MAX_SOAK_MS = 30 * 86_400_000;

function parseWaves(text: string): WaveSize[] | string {
  const words = text.split(",").map((word) => word.trim().toLowerCase());
  if (words.at(-1) === "rest") words.pop();
  if (words.length > MAX_WAVES) return `must be at most ${MAX_WAVES} waves`;
  if (!words.every((word) => /^([1-9]\d{0,5}|([1-9]\d?|100) ?%)$/.test(word)))
    return "must be numbers of racks or whole percentages, with the rest last, such as 1,10%,rest";
  return words.map((word) => (word.endsWith("%") ? { percent: Number.parseInt(word, 10) } : { racks: Number(word) }));
}

function parseSoak(text: string): number | string {
  const ms = parseDuration(text.trim()) ?? Number.NaN;
  return ms <= MAX_SOAK_MS ? Math.round(ms) : "must be a duration of at most 30d, such as 30m or 1h30m";
}

/** YAML makes a number of `waves: 1` and of `soak: 0`. */
function parsed<Value>(parse: (text: string) => Value | string): z.ZodType<Value, string | number> {
  return z.union([z.string(), z.number()], "must be text").transform((given, context) => {
    const text = String(given);
    const value = text.length > MAX_TEXT ? `is longer than ${MAX_TEXT} characters` : parse(text);
    if (typeof value !== "string") return value;
    context.addIssue(value);
    return z.NEVER;
  });
}

const limit = z.int("must be a whole number").min(1, "is at least 1").max(MAX_LIMIT, `is at most ${MAX_LIMIT}`);

export interface StrategyText {
  waves?: string | number;
  window?: string | number;
  soak?: string | number;
  max_concurrent?: number;
  max_failures?: number;
}

/** With neither waves nor a soak, all racks are one wave, and nothing is checked after it. */
export const strategySchema: z.ZodType<RolloutStrategy, StrategyText> = z
  .strictObject({
    waves: parsed<WaveSize[]>(parseWaves).optional(),
    window: parsed<Window>(parseWindow).optional(),
    soak: parsed<number>(parseSoak).optional(),
    max_concurrent: limit.default(1),
    max_failures: limit.default(1),
  })
  .transform(({ waves, window, soak, max_concurrent, max_failures }) => ({
    waves: waves ?? [],
    window: window ?? null,
    soakMs: soak ?? (waves ? DEFAULT_SOAK_MS : null),
    maxConcurrent: max_concurrent,
    maxFailures: max_failures,
  }));

export function describeWaves(waves: WaveSize[]): string {
  return [...waves.map((size) => ("racks" in size ? size.racks : `${size.percent}%`)), "rest"].join(",");
}

/** The wave of each of `count` racks, from the wave `first` on. A percentage is of `total`, and is rounded up. */
export function dealWaves(waves: WaveSize[], count: number, total = count, first = 1): number[] {
  const dealt: number[] = [];
  for (let wave = first; dealt.length < count; wave++) {
    const size = waves[wave - 1] ?? { racks: count };
    const end = Math.min(
      count,
      dealt.length + ("racks" in size ? size.racks : Math.ceil((total * size.percent) / 100)),
    );
    while (dealt.length < end) dealt.push(wave);
  }
  return dealt;
}
