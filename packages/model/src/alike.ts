// Switches with one cause are told of once.
import { switchTitle } from "./rack-record.ts";
import type { SwitchRecord } from "./switch-record.ts";

type Named = Pick<SwitchRecord, "id" | "name">;

/** Ids are long, so a list of more switches than this has only their names. */
const MOST_WITH_IDS = 3;

export function switchNames(switches: readonly Named[]): string {
  return switches.map((one) => (switches.length <= MOST_WITH_IDS ? switchTitle(one) : one.name)).join(", ");
}

/** For what is said of each without naming it: `a, b: this; c: that`. */
export function describeAlike(said: readonly [who: string, what: string][]): string {
  return [...Map.groupBy(said, ([, what]) => what)]
    .map(([what, same]) => `${same.map(([who]) => who).join(", ")}: ${what}`)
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
