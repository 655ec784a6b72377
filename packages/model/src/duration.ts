// Lengths of time, as people read and type them.

const UNIT_SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };

/** In the two largest units, such as `3m12s`. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const units = Object.entries(UNIT_SECONDS).filter(([, size]) => size <= seconds);
  const [[unit, size] = ["s", 1], next] = units;
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? `${rest}${next?.[0]}` : ""}`;
}

/** Milliseconds from text such as `90`, `30s` or `1h30m`; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const spelled = /^[\d.]+$/.test(text) ? `${text}s` : text.toLowerCase();
  if (!/^(\d+(\.\d+)?[dhms])+$/.test(spelled)) return undefined;
  let seconds = 0;
  for (const [, amount, unit] of spelled.matchAll(/([\d.]+)(.)/g)) {
    seconds += Number(amount) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS];
  }
  return seconds * 1000;
}
