import { expect, test } from "vitest";
import { databaseUrlOf, poolerUrlOf } from "./database-url.ts";
import { settingsFrom } from "./load.ts";

const load = (database_url, database = {}) => settingsFrom({ database_url, signalbox: { database } }, "test").settings;

test("a list of hosts is kept, with a CA too", () => {
  const url = "postgres://u:p%40,x@h1:5432,[::1]:5433,h3/db?target_session_attrs=read-write";
  expect(databaseUrlOf(load(url))).toBe(url);
  expect(databaseUrlOf(load(url, { ca_file: "ca" }))).toBe(`${url}&sslmode=verify-full&sslrootcert=ca`);
  expect(poolerUrlOf(load(url))).toBeUndefined();
});

test.each([
  ["postgres://h1,h2:5433", "postgres://u:p@h1,h2:5433/db?sslmode=require"],
  ["postgres://h/real?sslmode=disable", "postgres://u:p@h/real?sslmode=disable"],
  ["postgres://other@h/", "postgres://other@h/db?sslmode=require"],
])("direct_url %s takes the rest from database_url", (direct_url, whole) => {
  const pooler = "postgres://u:p@pooler:6432/db?sslmode=require";
  const settings = load(pooler, { direct_url });
  expect([databaseUrlOf(settings), poolerUrlOf(settings)]).toEqual([whole, pooler]);
});

test.each([
  ["postgres://u:hunter2@h1:5432,/db", "is not a valid URL"],
  ["postgres://u:hunter2@h1:5432,h2:port/db", "is not a valid URL"],
  ["postgres://u:hunter2@h1,h2/db?target_session_attrs=standby", "needs the primary"],
])("%s is refused, without its password", (url, cause) => {
  expect(() => load(url)).toThrow(cause);
  expect(() => load(url)).not.toThrow("hunter2");
});
