import { inSpan } from "@signalbox/telemetry";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import pg from "pg";
import type { Logger } from "pino";
import { connectionConfig, type DatabaseTls } from "./database-tls.ts";
import { PreparingClient } from "./preparing-client.ts";

export type Database = NodePgDatabase & { $client: pg.Pool };
/** A database, or a transaction in one. */
export type Queryable = Pick<
  NodePgDatabase,
  "select" | "selectDistinctOn" | "insert" | "update" | "delete" | "execute"
>;

export interface DatabaseOptions {
  url: string;
  poolSize: number;
  name: string;
  log: Logger;
  tls?: DatabaseTls;
}

export function openDatabase({ url, poolSize, name, log, tls }: DatabaseOptions): Database {
  const pool = new pg.Pool({
    Client: PreparingClient,
    ...connectionConfig(url, tls),
    max: poolSize,
    application_name: `signalbox ${name}`,
    connectionTimeoutMillis: 30_000,
    statement_timeout: 120_000,
    // So that a frozen replica cannot keep rows locked.
    idle_in_transaction_session_timeout: 30_000,
    // Every statement here is short, so compiling one costs more than running it. And each has an index, which the
    // planner would pass over while its statistics still describe the empty tables before an import. Without bitmap
    // scans, an OR of two indexed conditions reads the whole table: write a UNION.
    options: "-c jit=off -c enable_seqscan=off -c enable_bitmapscan=off",
    keepAlive: true,
  });
  // A lost connection also fails the statement that uses it; unheard, the event would end the process.
  pool.on("connect", (client) => client.on("error", (error) => log.warn({ err: error }, "lost a database connection")));
  pool.on("error", () => {});
  return drizzle({ client: pool, casing: "snake_case" });
}

export function sqlState(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return cause instanceof pg.DatabaseError ? (cause.code ?? "") : "";
}

const DEADLOCK = "40P01";
const DEADLOCK_TRIES = 3;
const POSTGRESQL = { attributes: { "db.system.name": "postgresql" } };

/** Runs `work` in a transaction, and again from the start if PostgreSQL picks it as the loser of a deadlock. */
export async function inTransaction<Result>(db: Database, work: (tx: Queryable) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await inSpan("transaction", POSTGRESQL, () => transaction(db, work));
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

/** Unlike drizzle's own, this gives the connection back even when BEGIN fails. */
async function transaction<Result>(db: Database, work: (tx: Queryable) => Promise<Result>): Promise<Result> {
  const client = await db.$client.connect();
  try {
    await client.query("begin");
    const result = await work(sessionOn(client));
    await client.query("commit");
    client.release();
    return result;
  } catch (error) {
    await client.query("rollback").then(
      () => client.release(),
      () => client.release(true),
    );
    throw error;
  }
}

/** Whether PostgreSQL refused a value (bad data or a broken constraint), rather than failing as a whole. */
export function isRowError(error: unknown): boolean {
  return /^(22|23|54)/.test(sqlState(error));
}
