// Guarantee B as far as it holds when commits are lost. Pure.
import { parseVersion } from "@signalbox/model";
import type { SeenEvent } from "./guarantees.ts";

/**
 * A reader has also seen lost transitions, and states that were sent again under a later time. But it must have every
 * transition that survived, in order, and its newest event must be the object's present state.
 */
export function unpublishedSurvivors(histories: Map<string, string[]>, events: SeenEvent[], reader: string): string[] {
  const bySubject = Map.groupBy(events, ({ subject }) => subject);
  return [...histories].flatMap(([subject, versions]) => {
    const seen = [...new Set(bySubject.get(subject)?.map(({ version }) => version))];
    const kept = seen.filter((version) => versions.includes(version));
    const missed = versions.find((version, index) => version !== kept[index]);
    if (missed) return `B: ${reader} lacks ${missed} on ${subject}, or has it out of order`;
    const newest = seen.map(parseVersion).reduce((a, b) => (b.micros > a.micros ? b : a));
    const present = versions.at(-1) as string;
    return newest.counter === parseVersion(present).counter
      ? []
      : `B: ${reader} ends with V${newest.counter} on ${subject}, where the history ends with ${present}`;
  });
}
