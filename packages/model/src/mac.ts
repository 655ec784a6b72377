const IN_PAIRS = /^[0-9a-f]{1,2}([:\- .])[0-9a-f]{1,2}(\1[0-9a-f]{1,2}){4}$/i;
const IN_RUNS = /^([0-9a-f]{4}([.:\- ]?)[0-9a-f]{4}\2[0-9a-f]{4}|[0-9a-f]{6}[:-][0-9a-f]{6})$/i;

/** A MAC in any usual spelling, as upper case with colons; undefined when the text is not one. */
export function parseMac(text: string): string | undefined {
  const trimmed = text.trim().toUpperCase();
  if (IN_PAIRS.test(trimmed)) {
    return trimmed
      .split(/[:\- .]/)
      .map((pair) => pair.padStart(2, "0"))
      .join(":");
  }
  return IN_RUNS.test(trimmed) ? trimmed.match(/[0-9A-F]{2}/g)?.join(":") : undefined;
}
