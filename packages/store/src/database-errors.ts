import { Outage, type OutageCode } from "@signalbox/model";
import pg from "pg";

export const NOT_ALLOWED = "42501";

export function sqlState(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return cause instanceof pg.DatabaseError ? (cause.code ?? "") : "";
}

/** Whether PostgreSQL refused a value (bad data or a broken constraint), rather than failing as a whole. */
export function isRowError(error: unknown): boolean {
  return /^(22|23|54)/.test(sqlState(error));
}

/** The first that fits a SQLSTATE counts. */
const BY_STATE: [states: RegExp, code: OutageCode][] = [
  [/^25006/, "databaseReadOnly"],
  [/^53100/, "databaseFull"],
  [/^53/, "databaseBusy"],
  [/^57014/, "databaseSilent"],
  [/^(08|57|55000)/, "databaseUnreachable"],
];
/** PgBouncer gives these the code of a lost server, so only the words tell. */
const LOGIN_REFUSED = /authentication failed|^no such (user|database)/;
/** pg gives these no code. */
const CONNECTION_LOST = /^Connection terminated|is not queryable$/;
const POOL_EXHAUSTED = "timeout exceeded when trying to connect";
const NETWORK_CALLS = ["connect", "getaddrinfo", "read", "write"];

/** How the database is failing, if a statement's error says that it is. */
export function databaseOutage(error: unknown): OutageCode | undefined {
  if (!(error instanceof Error)) return undefined;
  if (error instanceof Outage) return error.code;
  if (error instanceof pg.DatabaseError) {
    if (LOGIN_REFUSED.test(error.message)) return undefined;
    return BY_STATE.find(([states]) => states.test(error.code ?? ""))?.[1];
  }
  if (error.message === POOL_EXHAUSTED) return "databaseSilent";
  const { syscall = "" } = error as NodeJS.ErrnoException;
  if (CONNECTION_LOST.test(error.message) || NETWORK_CALLS.includes(syscall)) return "databaseUnreachable";
  return databaseOutage(error instanceof AggregateError ? error.errors[0] : error.cause);
}
