// The kinds of value that a site file holds, read the way NICo reads them.

import { fillHostName, isHostName } from "@signalbox/model";
import { parseDatabaseUrl } from "@signalbox/store/url";
import { z } from "zod";

const DAY_MS = 86_400_000;
const UNITS: [names: RegExp, ms: number][] = [
  [/^(ns|nanoseconds?)$/, 1e-6],
  [/^(us|µs|microseconds?)$/, 1e-3],
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?|)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
  [/^(mon|months?)$/, 30 * DAY_MS],
  [/^(y|years?)$/, 365 * DAY_MS],
];
const QUANTITY = /(\d+(?:\.\d+)?)\s*([a-zµ]*)\s*/g;

/** `1m30s`, or NaN. */
function runTogetherMs(text: string): number {
  if (text === "" || text.replace(QUANTITY, "") !== "") return Number.NaN;
  const quantities = [...text.matchAll(QUANTITY)];
  // In "1h30" or "2 000", a number without a unit is unlikely to mean seconds.
  if (quantities.length > 1 && quantities.some(([, , unit]) => !unit)) return Number.NaN;
  let total = 0;
  for (const [, amount, unit = ""] of quantities) {
    total += Number(amount) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
  }
  return total;
}

/** `1m*10`, or NaN. At most one factor has a unit. */
function productMs(text: string): number {
  const factors = text.split("*").map((factor) => factor.trim());
  const [length = "", ...counts] = factors.toSorted((a, b) => Number(/[a-zµ]/.test(b)) - Number(/[a-zµ]/.test(a)));
  return counts.reduce(
    (ms, count) => ms * (/^[\d.]+$/.test(count) ? Number(count) : Number.NaN),
    runTogetherMs(length),
  );
}

/** A wrong value, for a message. One that looks as if it holds a login is not repeated. */
function shown(value: string | number): string {
  return String(value).includes("@") ? "the value" : JSON.stringify(value);
}

/** Node's timers overflow at about 24.8 days. */
export const MAX_DURATION_MS = 24 * DAY_MS;

/** In milliseconds. A bare number means seconds. */
export const duration = z
  .union([z.string(), z.number()], 'must be a duration such as "30s"')
  .transform((value, context) => {
    const terms = String(value).toLowerCase().split("+");
    const ms = terms.reduce((sum, term) => sum + productMs(term), 0);
    if (ms >= 0) return Math.min(ms > 0 ? Math.max(1, Math.round(ms)) : 0, MAX_DURATION_MS);
    context.addIssue(`${shown(value)} is not a duration such as "30s" or "3m"`);
    return z.NEVER;
  });

export const positiveDuration = duration.refine((ms) => ms > 0, "must be longer than zero");

export interface Address {
  host: string;
  port: number;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function parseAddress(text: string): Address | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:\s/]+)):(\d{1,5})$/.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  return host !== undefined && Number(port) <= 65_535 ? { host, port: Number(port) } : undefined;
}

export const address = z.string().transform((text, context): Address => {
  const parsed = parseAddress(text);
  if (!parsed) context.addIssue(`${shown(text)} is not an address such as "127.0.0.1:1079" or "[::]:1079"`);
  return parsed ?? z.NEVER;
});

export const prefix = z
  .string()
  .trim()
  .refine(
    (text) => z.union([z.cidrv4(), z.cidrv6()]).safeParse(text).success,
    'must be a network prefix such as "10.20.0.0/16"',
  );

/** The value is kept out of the message, since a URL can hold a password. */
function urlThat(isValid: (text: string) => unknown, schemes: string[]): z.ZodString {
  const starts = schemes.map((scheme) => `${scheme}://`);
  return z
    .string()
    .trim()
    .refine(
      (text) => starts.some((start) => text.toLowerCase().startsWith(start)),
      `must be a URL that starts with ${starts.join(" or ")}`,
    )
    .refine(isValid, "is not a valid URL; check its host and port, and percent-encode any / ? or # in a password");
}

export function url(...schemes: string[]): z.ZodString {
  return urlThat(URL.canParse, schemes);
}

const STANDBY_TARGETS = ["read-only", "standby", "prefer-standby"];

export const databaseUrl = urlThat(parseDatabaseUrl, ["postgres", "postgresql"]).refine(
  (text) => !STANDBY_TARGETS.includes(parseDatabaseUrl(text)?.url.searchParams.get("target_session_attrs") ?? ""),
  "asks for a standby in target_session_attrs, but Signalbox needs the primary; use read-write",
);

/** One of these words, in any letter case. */
export function oneOf<const Word extends string>(...words: Word[]): z.ZodType<Word, string> {
  return z.string().transform((text, context): Word => {
    const word = words.find((candidate) => candidate === text.trim().toLowerCase());
    if (!word) context.addIssue(`${shown(text)} is not one of ${words.join(", ")}`);
    return word ?? z.NEVER;
  });
}

export const hostNameTemplate = z
  .string()
  .refine(
    (template) => isHostName(fillHostName(template, { name: "a", rack: "a", serial: "a", ip: "a" })),
    "must be a host name, in which {name}, {rack}, {serial} and {ip} stand for the switch's",
  );
