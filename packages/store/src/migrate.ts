import { fileURLToPath } from "node:url";
import { databaseRole, errorMessage, SCHEMAS } from "@signalbox/model";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import type pg from "pg";
import { type Database, type Queryable, sqlState } from "./database.ts";

const MIGRATIONS = {
  migrationsFolder: fileURLToPath(new URL("../migrations", import.meta.url)),
  migrationsSchema: "signalbox",
  migrationsTable: "migrations",
};

/** Tables that a schema's role may read outside its schema. */
const ALSO_READS: Record<string, string[]> = { gateway: ["site.bmc_suppressions"] };

const NOT_ALLOWED = "42501";
const NO_SUCH_TABLE = "42P01";

function connectTo(db: Database): Promise<pg.PoolClient> {
  return db.$client.connect().catch((error: unknown) => {
    throw new Error(`cannot connect to PostgreSQL: ${errorMessage(error)}`);
  });
}

/** Rows only: no role may change a table. A site that runs every service as the owner has no such roles. */
async function grantToRoles(client: pg.PoolClient): Promise<void> {
  const { rows } = await client.query(
    `select nspname as schema, rolname as role from unnest($1::text[], $2::text[]) as wanted(nspname, rolname)
     join pg_namespace using (nspname) join pg_roles using (rolname)`,
    [SCHEMAS, SCHEMAS.map(databaseRole)],
  );
  for (const { schema, role } of rows) {
    await client.query(`
      grant usage on schema ${schema}, signalbox to ${role};
      grant select, insert, update, delete on all tables in schema ${schema} to ${role};
      grant usage on all sequences in schema ${schema} to ${role};
      grant select on signalbox.migrations to ${role}`);
    for (const table of ALSO_READS[schema] ?? []) {
      await client.query(
        `grant usage on schema ${table.split(".")[0]} to ${role}; grant select on ${table} to ${role}`,
      );
    }
  }
}

/** Applies what is missing, as the database's owner. Those who start together take turns. */
export async function migrate(db: Database): Promise<void> {
  const client = await connectTo(db);
  try {
    await client.query("set statement_timeout = 0; select pg_advisory_lock(hashtext('signalbox migrations'))");
    await applyMigrations(drizzle({ client }), MIGRATIONS);
    await grantToRoles(client);
  } catch (error) {
    if (sqlState(error) !== NOT_ALLOWED) throw error;
    throw new Error(`${client.user} may not migrate the database; run \`signalbox migrate\` as its owner`);
  } finally {
    // Ending the session frees the lock, however the work ended.
    client.release(true);
  }
}

/** The time of this version's newest migration. */
export function newestSchema(): number {
  return readMigrationFiles(MIGRATIONS).at(-1)?.folderMillis ?? 0;
}

/** The time of the newest migration that the database has had. */
export async function schemaOf(db: Queryable): Promise<number> {
  return Number((await db.execute("select max(created_at) as newest from signalbox.migrations")).rows[0]?.newest);
}

async function isMigrated(db: Database): Promise<boolean> {
  const client = await connectTo(db);
  try {
    const newest = newestSchema();
    return (await client.query("select from signalbox.migrations where created_at >= $1", [newest])).rowCount !== 0;
  } catch (error) {
    if ([NOT_ALLOWED, NO_SUCH_TABLE].includes(sqlState(error))) return false;
    throw error;
  } finally {
    client.release();
  }
}

/** For a service, which needs the owner's rights only if nobody has migrated before it starts. */
export async function ensureMigrated(db: Database): Promise<void> {
  if (!(await isMigrated(db))) await migrate(db);
}
