// Only one version of Signalbox runs on a database at a time, because a migration may drop what the last one uses.
// So a migration runs only when the services are gone, and a service starts only on the schema of its own version.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { databaseRole, PRIVILEGES, SCHEMAS } from "@signalbox/model";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import type pg from "pg";
import type { Database, Queryable } from "./database.ts";
import { cannotConnect } from "./database-checks.ts";
import { NOT_ALLOWED, sqlState } from "./database-errors.ts";

const migrationsFolder = fileURLToPath(new URL("../migrations", import.meta.url));

/**
 * The list of applied migrations. Version 0.1.0 would run on any later schema, but it cannot start without the list
 * under its first name. So the list is renamed once a migration has succeeded.
 */
const LIST = "applied_migrations";
const FIRST_LIST = "migrations";

/** A service's connections carry its name. One that is starting has only a session named `migrate`. */
const SERVICE_CONNECTIONS = Object.keys(PRIVILEGES).map((service) => `signalbox ${service}`);
const LEAVING_MS = 2_000;
const LEAVING_POLL_MS = 100;

/** What a schema's role may read of the schema `site`. */
const ALSO_READS: Record<string, string[]> = {
  gateway: ["on site.bmc_suppressions, site.timeline", "(bmc_mac, pause, call_key) on site.switches"],
};

/** Takes the lock from a migration whose host has vanished. */
const IDLE_LIMIT = "30s";

/** Ending the session frees its lock, however the work ended. */
async function inSession<Result>(db: Database, work: (client: pg.Client) => Promise<Result>): Promise<Result> {
  const client = await db.$client.session({ name: "migrate", hasNoTimeLimit: true }).catch(cannotConnect);
  return work(client).finally(() => client.end());
}

/**
 * Rows only: no role may change a table. Every service says which certificates it has loaded. A site that runs every
 * service as the owner has no such roles.
 */
async function grantToRoles(client: pg.Client): Promise<void> {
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
      grant select on signalbox.${LIST} to ${role};
      grant usage on schema site to ${role};
      grant select, insert, update, delete on site.loaded_certificates to ${role}`);
    for (const what of ALSO_READS[schema] ?? []) await client.query(`grant select ${what} to ${role}`);
  }
}

/** The time of this version's newest migration. */
export function newestSchema(): number {
  return readMigrationFiles({ migrationsFolder }).at(-1)?.folderMillis ?? 0;
}

/** Undefined for a database that has never been migrated. Anyone may read the catalogue. */
async function listIn(db: Queryable): Promise<string | undefined> {
  const { rows } = await db.execute<{ name: string }>(
    "select tablename as name from pg_tables where schemaname = 'signalbox'",
  );
  return [LIST, FIRST_LIST].find((list) => rows.some(({ name }) => name === list));
}

/** The time of the newest migration that the database has had, or 0. */
export async function schemaOf(db: Queryable): Promise<number> {
  const list = await listIn(db);
  return list
    ? Number((await db.execute(`select max(created_at) as newest from signalbox.${list}`)).rows[0]?.newest)
    : 0;
}

function refuseNewer(schema: number): void {
  if (schema <= newestSchema()) return;
  throw new Error(
    "the database was migrated by a newer Signalbox, and this one cannot run on it; " +
      "use that version or a later one, or restore a backup from before the upgrade",
  );
}

/** The last defence, since a service that is idle may have no connection. A deployment stops its services first. */
async function refuseWhileServing(client: pg.Client): Promise<void> {
  const giveUpAt = performance.now() + LEAVING_MS;
  for (;;) {
    const { rows } = await client.query<{ name: string }>(
      `select distinct split_part(application_name, ' ', 2) as name from pg_stat_activity
       where datname = current_database() and application_name = any($1) order by name`,
      [SERVICE_CONNECTIONS],
    );
    if (rows.length === 0) return;
    if (performance.now() > giveUpAt) {
      throw new Error(
        `the database needs a migration, but an earlier Signalbox is still connected (${rows.map(({ name }) => name).join(", ")}); ` +
          "stop all of its services, and try again",
      );
    }
    await sleep(LEAVING_POLL_MS);
  }
}

async function migrateOn(client: pg.Client): Promise<void> {
  const session = drizzle({ client });
  try {
    await client.query(`set idle_session_timeout = '${IDLE_LIMIT}'`);
    await client.query("select pg_advisory_lock(hashtext('signalbox migrations'))");
    const schema = await schemaOf(session);
    refuseNewer(schema);
    if (schema > 0 && schema < newestSchema()) await refuseWhileServing(client);
    const migrationsTable = (await listIn(session)) ?? LIST;
    await applyMigrations(session, { migrationsFolder, migrationsSchema: "signalbox", migrationsTable });
    if (migrationsTable === FIRST_LIST) await client.query(`alter table signalbox.${FIRST_LIST} rename to ${LIST}`);
    await grantToRoles(client);
  } catch (error) {
    if (sqlState(error) !== NOT_ALLOWED) throw error;
    throw new Error(`${client.user} may not migrate the database; run \`signalbox migrate\` as its owner`);
  }
}

async function isMigrated(client: pg.Client): Promise<boolean> {
  try {
    const schema = await schemaOf(drizzle({ client }));
    refuseNewer(schema);
    return schema === newestSchema();
  } catch (error) {
    if (sqlState(error) === NOT_ALLOWED) return false;
    throw error;
  }
}

/** Applies what is missing, as the database's owner. Those who start together take turns. */
export function migrate(db: Database): Promise<void> {
  return inSession(db, migrateOn);
}

/** For a service, which needs the owner's rights only if nobody has migrated before it starts. */
export function ensureMigrated(db: Database): Promise<void> {
  return inSession(db, async (client) => {
    if (!(await isMigrated(client))) await migrateOn(client);
  });
}
