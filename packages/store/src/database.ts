import { inSpan } from "@signalbox/telemetry";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import type pg from "pg";
import type { Logger } from "pino";
import { sqlState } from "./database-errors.ts";
import { Pool, type PoolOptions } from "./pool.ts";

export type Database = NodePgDatabase & { $client: Pool };
/** A database, or a transaction in one. */
export type Queryable = Pick<
  NodePgDatabase,
  "select" | "selectDistinctOn" | "insert" | "update" | "delete" | "execute"
>;

export interface DatabaseOptions extends PoolOptions {
  log: Logger;
}

export function openDatabase({ log, ...options }: DatabaseOptions): Database {
  const pool = new Pool(options);
  pool.on("connect", (client) => client.on("error", (error) => log.warn({ err: error }, "lost a database connection")));
  pool.on("error", () => {});
  return drizzle({ client: pool, casing: "snake_case" });
}

/** One more connection, for reads that must not wait for the pool's, or for a host that takes writes. */
export function openReserve({ $client }: Database, log: Logger): Database {
  return openDatabase({ ...$client.reserveOptions, log });
}

const DEADLOCK = "40P01";
const DEADLOCK_TRIES = 3;
const POSTGRESQL = { attributes: { "db.system.name": "postgresql" } };

/** Runs `work` in a transaction, and again from the start if PostgreSQL picks it as the loser of a deadlock. */
export async function inTransaction<Result>(db: Database, work: (tx: Queryable) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await inSpan("transaction", POSTGRESQL, () => db.$client.transaction((client) => work(sessionOn(client))));
    } catch (error) {
      if (sqlState(error) !== DEADLOCK || tries === DEADLOCK_TRIES) throw error;
    }
  }
}

/** Each keeps the column names that it has worked out, which is a good part of building a statement. */
const sessions = new WeakMap<pg.PoolClient, Queryable>();

function sessionOn(client: pg.PoolClient): Queryable {
  const session = sessions.get(client) ?? drizzle({ client, casing: "snake_case" });
  sessions.set(client, session);
  return session;
}
