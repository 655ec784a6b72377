// Parsing makes an object of a hundred bytes or more from two characters, so the size of the text says too little.

export interface JsonLimits {
  depth: number;
  /** Keys count too. */
  values: number;
}

/** What follows the name of the thing that is past one of the limits. */
export function pastJsonLimit(limits: JsonLimits, which: keyof JsonLimits): string {
  return which === "depth"
    ? `is nested more than ${limits.depth} levels deep`
    : `has more than ${limits.values} keys and values`;
}

/** Counts without parsing, and stops at the first limit that is passed. Whether the text is JSON is not judged. */
export function whyJsonTooLarge(text: string, limits: JsonLimits): string | undefined {
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === ":") values++;
    else if (character === "[" || character === "{") {
      values++;
      if (++depth > limits.depth) return pastJsonLimit(limits, "depth");
    }
    if (values > limits.values) return pastJsonLimit(limits, "values");
  }
  return undefined;
}
