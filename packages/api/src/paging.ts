// A token holds the key of the last row of a page, so rows that come and go meanwhile shift nothing.
import { invalid } from "./refusals.ts";

const DEFAULT_PAGE_SIZE = 100;
const MAX_PAGE_SIZE = 1000;

export function pageSize(requested: number): number {
  return Math.min(requested || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
}

/** The key that the page before ended with, or undefined for the first page. `isKey` tells this listing's keys. */
export function readPageToken(token: string, isKey: (key: string) => boolean): string | undefined {
  if (token === "") return undefined;
  const key = Buffer.from(token, "base64url").toString();
  if (!isKey(key)) throw invalid("page_token", "is not a token that this method gave out");
  return key;
}

/** Cuts a page from `rows`, which were read with a limit of `size + 1`. */
export function pageOf<Row>(
  rows: Row[],
  size: number,
  keyOf: (row: Row) => string,
): { page: Row[]; nextPageToken: string } {
  const last = rows.length > size ? rows[size - 1] : undefined;
  return {
    page: rows.slice(0, size),
    nextPageToken: last === undefined ? "" : Buffer.from(keyOf(last)).toString("base64url"),
  };
}
