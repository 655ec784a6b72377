import { parseVersion } from "@signalbox/model";

/**
 * Gives a test that is true once for each version of a subject, and false for a repeat. Time decides, not the
 * counter: a switch that is removed and discovered again keeps its id and counts from V1 again.
 */
export function newVersionTest(): (subject: string, version: string) => boolean {
  const newest = new Map<string, { counter: number; micros: number }>();
  return (subject, text) => {
    const version = parseVersion(text);
    const seen = newest.get(subject);
    if (seen && (version.micros - seen.micros || version.counter - seen.counter) <= 0) return false;
    newest.set(subject, version);
    return true;
  };
}
