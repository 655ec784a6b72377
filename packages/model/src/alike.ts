// Switches with one cause are told of once.
import { switchTitle } from "./rack-record.ts";
import type { SwitchRecord } from "./switch-record.ts";

type Named = Pick<SwitchRecord, "id" | "name">;

/** Ids are long, so a list of more switches than this has only their names. */
const MOST_WITH_IDS = 3;

export function switchNames(switches: readonly Named[]): string {
  return switches.map((one) => (switches.length <= MOST_WITH_IDS ? switchTitle(one) : one.name)).join(", ");
}

const MOST_NAMED = 3;

function fewOf(names: string[]): string {
  const sorted = names.toSorted();
  return sorted.length > MOST_NAMED ? `${sorted[0]} and ${sorted.length - 1} more` : sorted.join(", ");
}

/** For what is said of each without naming it: `a, b: this; c: that`. */
export function describeAlike(said: readonly [who: string, what: string][]): string {
  return [...Map.groupBy(said, ([, what]) => what)]
    .map(([what, same]) => `${fewOf(same.map(([who]) => who))}: ${what}`)
    .join("; ");
}

/** For sentences that each name their switch. Of those that differ in nothing else, only the first is given whole. */
export function describeEach(said: readonly [Named, sentence: string][]): string {
  const alike = Map.groupBy(said, ([one, sentence]) => sentence.replaceAll(switchTitle(one), ""));
  return [...alike.values()]
    .map(
      ([first, ...others]) =>
        `${first?.[1]}${others.length > 0 ? ` (likewise ${others.map(([{ name }]) => name).join(", ")})` : ""}`,
    )
    .join("; ");
}
