import { hash } from "node:crypto";

export interface SeededRandom {
  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number;
  pick<Item>(items: readonly Item[]): Item;
  weighted<Item extends { weight: number }>(items: readonly Item[]): Item;
}

/** A seed fixes what is asked and what is broken. It cannot fix what the site is doing at that moment. */
export function seededRandom(seed: string): SeededRandom {
  let draws = 0;
  const between = (least: number, most: number): number =>
    least + (hash("sha256", `${seed} ${draws++}`, "buffer").readUInt32BE() % (most - least + 1));
  const pick = <Item>(items: readonly Item[]): Item => items[between(0, items.length - 1)] as Item;
  return { between, pick, weighted: (items) => pick(items.flatMap((item) => Array(item.weight).fill(item))) };
}
