// One order for certificates that come from several places: soonest first, and unknown ones last.
import type { ListedCertificate } from "@signalbox/proto/api";

/** It sorts after every time. */
export const UNKNOWN = "unknown";

/** Of those that expire together, the site's own come first. `id` is in the order of its group alone. */
export type Place = [end: string, group: "own" | "switch", id: string];

export interface Entry {
  place: Place;
  listed: ListedCertificate;
}

export const endOf = ({ certificate }: ListedCertificate): string => certificate?.notAfter?.toISOString() ?? UNKNOWN;

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const byEndAndGroup = ([endA, groupA]: Place, [endB, groupB]: Place): number =>
  compare(endA, endB) || compare(groupA, groupB);

/** For the site's own. The database orders those of switches, by its own rules for text. */
export const byPlace = (a: Place, b: Place): number => byEndAndGroup(a, b) || compare(a[2], b[2]);

export const keyOf = ({ place }: Entry): string => place.join(" ");

export function placeIn(key: string): Place | undefined {
  const [, end = "", group, id] = /^(\S+) (own|switch) (\P{Cc}+)$/u.exec(key) ?? [];
  const isEnd = end === UNKNOWN || (/^[1-9]\d{3}-/.test(end) && new Date(end).toJSON() === end);
  return id && isEnd ? [end, group as Place[1], id] : undefined;
}
