import { type Placeholder, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";

interface Prepared<Row> {
  execute(values: { keys: readonly string[] }): Promise<Row[]>;
}

/**
 * A select whose one parameter is a list of keys. Building a wide one costs more than running it, so it is built once
 * for each pool and each connection.
 */
export function selectByKeys<Row>(
  build: (db: Queryable, keys: Placeholder) => { prepare(name: string): Prepared<Row> },
): (db: Queryable, keys: readonly string[]) => Promise<Row[]> {
  const built = new WeakMap<Queryable, Prepared<Row>>();
  return (db, keys) => {
    // The client names each statement itself.
    const query = built.get(db) ?? build(db, sql.placeholder("keys")).prepare("");
    built.set(db, query);
    return query.execute({ keys });
  };
}
