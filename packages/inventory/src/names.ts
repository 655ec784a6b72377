// Matches the column headings and JSON keys that people wrote to the fields that we know.
import { distance } from "fastest-levenshtein";
import { refuse } from "./problem.ts";

const MAX_QUOTED = 60;

/** Letter case, spacing, punctuation and a remark in brackets make no difference. */
export const normalise = (name: string): string => name.toLowerCase().replace(/\([^()]*\)|[^\p{L}\d]/gu, "");

export const quoted = (name: string): string => JSON.stringify(name.slice(0, MAX_QUOTED));

export interface Vocabulary {
  fieldOf(name: string): string | undefined;
  /**
   * The field behind each name; undefined for a name that is not ours. Refuses a field that is named twice, and a
   * name that looks like a slip for a field that is absent.
   */
  match(names: readonly string[], noun: string): (string | undefined)[];
}

/** From each field to its other names. */
export function vocabulary(aliases: Record<string, readonly string[]>): Vocabulary {
  const spellings = Object.entries(aliases).flatMap(([field, others]) =>
    [field, ...others].map((name): [string, string] => [normalise(name), field]),
  );
  const fields = new Map(spellings);
  const fieldOf = (name: string): string | undefined =>
    Object.hasOwn(aliases, name) ? name : fields.get(normalise(name));

  function resembled(name: string): string | undefined {
    const written = normalise(name);
    const slips = written.length > 5 ? 2 : 1;
    const near = spellings
      .filter(([spelling]) => Math.abs(spelling.length - written.length) <= slips)
      .map(([spelling, field]) => ({ field, apart: distance(spelling, written) }))
      .filter(({ apart }) => apart <= slips);
    return near.sort((a, b) => a.apart - b.apart)[0]?.field;
  }

  function match(names: readonly string[], noun: string): (string | undefined)[] {
    const matched = names.map(fieldOf);
    for (const [index, name] of names.entries()) {
      const field = matched[index];
      const first = field ? matched.indexOf(field) : index;
      if (first < index) refuse(`the ${noun}s ${quoted(names[first] ?? "")} and ${quoted(name)} both mean ${field}`);
      const meant = field ? undefined : resembled(name);
      if (meant && !matched.includes(meant)) refuse(`unknown ${noun} ${quoted(name)}; did you mean ${meant}?`);
    }
    return matched;
  }

  return { fieldOf, match };
}
