// Whether the database can be reached as the settings say, and whether it does its work.
import { randomInt } from "node:crypto";
import { errorMessage, Outage } from "@signalbox/model";
import type { Database } from "./database.ts";
import { databaseOutage, NOT_ALLOWED, sqlState } from "./database-errors.ts";

/** For the first connection of a service or a command. An outage stays one, so that the caller may wait for its end. */
export function cannotConnect(error: unknown): never {
  const message = `cannot connect to PostgreSQL: ${errorMessage(error)}`;
  const code = databaseOutage(error);
  throw code ? new Outage(code, message) : new Error(message);
}

/** Rejects unless the pool and the sessions reach one database. A relay on another would find nothing, and look well. */
export async function checkRoutes({ $client: pool }: Database): Promise<void> {
  await using cleanUp = new AsyncDisposableStack();
  // Under this name it does not keep a service that starts with us from migrating.
  const session = cleanUp.adopt(await pool.session({ name: "check" }), (client) => client.end());
  if (!pool.hasPooler) return;
  const key = randomInt(2 ** 47);
  await session.query(`select pg_advisory_lock(${key})`);
  const { rows } = await pool.query(`select pg_try_advisory_xact_lock(${key}) as "isFree"`);
  if (rows[0].isFree) throw new Error("database_url and signalbox.database.direct_url lead to different databases");
}

/** Rejects unless the database answers, and says that it takes writes. */
export async function checkAnswers({ $client: pool }: Database): Promise<void> {
  // Thrown inside, so that the pool drops this connection.
  await pool.transaction(async (client) => {
    const { rows } = await client.query(`select current_setting('transaction_read_only')::boolean as "isReadOnly"`);
    if (rows[0].isReadOnly) throw new Outage("databaseReadOnly");
  });
}

/**
 * Rejects unless the database takes a write. A new table needs a new block on the disk, and its entry in the catalogue
 * goes through the write-ahead log to any synchronous standby. A login that may not make one is only asked.
 */
export async function checkWrites(db: Database): Promise<void> {
  const write = "create temporary table probe on commit drop as select 1 as one";
  await db.$client.query(write).catch((error: unknown) => {
    if (sqlState(error) !== NOT_ALLOWED) throw error;
    return checkAnswers(db);
  });
}
