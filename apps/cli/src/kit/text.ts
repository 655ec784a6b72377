// Words and figures for people.
import { duration } from "@signalbox/model/duration";

export { duration, parseDuration } from "@signalbox/model/duration";

/** Control characters, line separators, and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line that cannot steer a terminal. The escapes are JSON's, so a line of JSON keeps its meaning. */
export function printable(line: string): string {
  return line.replace(UNPRINTABLE, unicodeEscape);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
}

/** The first few, and how many more there are. */
export function someOf(names: readonly string[], most = 10): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

export function age(since: Date | undefined): string {
  return since ? duration(Date.now() - since.getTime()) : "";
}

export function timeAndAge(time: Date | undefined): string {
  return time ? `${time.toISOString().replace(/\.\d+/, "")} (${age(time)} ago)` : "";
}

/** `needs operator` from the enum value `PREFIX_NEEDS_OPERATOR`. */
export function enumWords(value: string, prefix: string): string {
  return value.replace(prefix, "").replaceAll("_", " ").toLowerCase();
}

/** Puts rack-2 before rack-10. */
export function naturalOrder(): (a: string, b: string) => number {
  return new Intl.Collator("en", { numeric: true }).compare;
}
