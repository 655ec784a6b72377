import { hash } from "node:crypto";

/** Even a hash of a secret lets it be guessed. */
const SECRET = /(password|token|secret)$/i;
/** What a client expects is read afresh when a command is repeated, and by then the request itself has changed it. */
const NOT_THE_REQUEST = new Set(["requestId", "expected", "expectedStopAt", "expectedVersion", "leftOut"]);

function canonical(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  return Object.entries(value)
    .filter(([name, inner]) => inner !== undefined && inner !== false && !SECRET.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, inner]) => [name, canonical(inner)]);
}

/** Equal for two requests that ask for the same. */
export function fingerprint(request: object): string {
  const asked = Object.entries(request).filter(([name]) => !NOT_THE_REQUEST.has(name));
  return hash("sha256", JSON.stringify(canonical(Object.fromEntries(asked))));
}
