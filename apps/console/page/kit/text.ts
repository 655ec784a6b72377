export const figure = new Intl.NumberFormat("en").format;

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
}

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** In the two largest units, such as `3m 12s`. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [[unit, size] = ["s", 1], next] = UNITS.filter(([, length]) => length <= seconds);
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? ` ${rest}${next?.[0]}` : ""}`;
}

/** For steps that are often quicker than a second. */
export function fineDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : duration(ms);
}

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export const clockTime = (time: string | number): string => CLOCK.format(new Date(time));

export const topState = (label: string): string => label.split("/")[0] ?? label;

/** One of the API's sentences, with its times in the reader's zone. */
export function prose(text: string): string {
  const local = (time: string): string => (Number.isNaN(Date.parse(time)) ? time : clockTime(time));
  return sentence(text.replace(/\b\d{4}-\d\d-\d\dT[\d:.]+Z/g, local));
}
