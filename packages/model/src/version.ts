/** NICo's version text: a counter from 1, and the time of the change in microseconds since 1970. */
export function formatVersion(counter: number, micros: number): string {
  return `V${counter}-T${micros}`;
}

/** Whether it is well formed, and has a time that a `Date` can hold. */
export function isVersion(text: string): boolean {
  return /^V\d{1,15}-T\d{1,16}$/.test(text);
}

export function parseVersion(version: string): { counter: number; micros: number } {
  const [, counter, micros] = /^V(\d+)-T(\d+)$/.exec(version) ?? [];
  if (counter === undefined) throw new Error(`${JSON.stringify(version)} is not a version`);
  return { counter: Number(counter), micros: Number(micros) };
}

export function nextVersion(version: string, micros: number): string {
  const last = parseVersion(version);
  // Subscribers order versions by time, so it must rise even when the clock is set back.
  return formatVersion(last.counter + 1, Math.max(micros, last.micros + 1));
}

export function versionTime(version: string): Date {
  return new Date(Math.floor(parseVersion(version).micros / 1000));
}

/** RFC 3339, with all six digits of the fraction. */
export function formatMicros(micros: number): string {
  const seconds = new Date(Math.floor(micros / 1000)).toISOString().slice(0, "2026-01-01T00:00:00".length);
  return `${seconds}.${String(micros % 1_000_000).padStart(6, "0")}Z`;
}

/** The two fields by which an event tells its time. */
export function stamp(version: string): { timestamp: string; version: string } {
  return { timestamp: formatMicros(parseVersion(version).micros), version };
}
