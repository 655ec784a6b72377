// PostgreSQL against what docs/servers.md demands.
import { type Checked, type CheckFinding, errorMessage, PRIVILEGES } from "@signalbox/model";
import { postgresServers, postgresTlsFiles } from "@signalbox/service";
import { databaseUrlOf, poolerUrlOf, type Settings } from "@signalbox/service/settings";
import { type Database, databaseOutage, newestSchema, schemaOf } from "@signalbox/store";
import { readDatabaseUrl } from "@signalbox/store/url";
import { reachPostgres } from "../supervisor/site-plan.ts";
import { checkTlsTo, isUnusable } from "./certificates.ts";

const OLDEST_VERSION = 15;
/** One replica of each service: a pool of eight, one more for a relay, and the two reserves. */
const LEAST_CONNECTIONS = Object.values(PRIVILEGES).reduce((sum, { relays }) => sum + (relays ? 9 : 8), 2);

export type PostgresFacts = {
  version: number;
  isReadOnly: boolean;
  syncsToDisk: boolean;
  waitsForCommit: boolean;
  hasSynchronousStandby: boolean;
  hasStandby: boolean;
  connections: number;
  mayMigrate: boolean;
  mayUseTemporaryTables: boolean;
  isEncrypted: boolean;
};

const FACTS = `select
  current_setting('server_version_num')::int / 10000 as version,
  current_setting('transaction_read_only')::boolean as "isReadOnly",
  current_setting('fsync')::boolean as "syncsToDisk",
  current_setting('synchronous_commit') <> 'off' as "waitsForCommit",
  current_setting('synchronous_standby_names') <> '' as "hasSynchronousStandby",
  exists (select from pg_stat_replication) as "hasStandby",
  current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int as connections,
  has_database_privilege(current_database(), 'create') as "mayMigrate",
  has_database_privilege(current_database(), 'temporary') as "mayUseTemporaryTables",
  coalesce((select ssl from pg_stat_ssl where pid = pg_backend_pid()), false) as "isEncrypted"`;

export interface PostgresSetUp {
  schema: "none" | "older" | "current" | "newer";
  hasPooler: boolean;
  hosts: number;
}

export function judgePostgres(facts: PostgresFacts, { schema, hasPooler, hosts }: PostgresSetUp): CheckFinding[] {
  const { version, connections } = facts;
  const canFailOver = facts.hasStandby || hosts > 1;
  const rules: [isBroken: boolean, code: CheckFinding["code"], message: string][] = [
    [
      version < OLDEST_VERSION,
      "serverTooOld",
      `it is version ${version}, and ${OLDEST_VERSION} is the oldest that works`,
    ],
    [facts.isReadOnly, "databaseReadOnly", "it takes no writes"],
    [schema === "newer", "schemaNewer", "the database was migrated by a newer Signalbox"],
    [
      (schema === "none" || schema === "older") && !facts.mayMigrate,
      "schemaOutdated",
      "the database needs a migration, which this login may not make",
    ],
    [!facts.syncsToDisk, "serverAtRisk", "fsync is off, so a crash can lose commits"],
    [!facts.waitsForCommit, "serverAtRisk", "synchronous_commit is off, so a crash can lose commits"],
    [
      canFailOver && !facts.hasSynchronousStandby,
      "serverAtRisk",
      "no standby is synchronous, so a failover can lose commits",
    ],
    [
      !hasPooler && connections < LEAST_CONNECTIONS,
      "serverAtRisk",
      `it allows ${connections} connections, and one replica of each service can take ${LEAST_CONNECTIONS}`,
    ],
    [
      !facts.mayUseTemporaryTables,
      "serverAtRisk",
      "the login lacks the right TEMPORARY, so no probe notices a full disk",
    ],
  ];
  return rules.flatMap(([isBroken, code, message]) => (isBroken ? [{ code, message }] : []));
}

export interface CheckedPostgres extends Checked {
  /** Only where it holds a site of this version. */
  db?: Database;
}

const end = (db: Database): Promise<void> => db.$client.end();

function failure(error: unknown): CheckFinding {
  const codes = ["databaseUnreachable", "databaseSilent", "databaseBusy", "databaseReadOnly", "databaseFull"] as const;
  const code = codes.find((one) => one === databaseOutage(error)) ?? "databaseRefuses";
  return { code, message: errorMessage(error) };
}

/** `owner` migrates the database. Of `services`, only the login is tried. */
export async function checkPostgres(
  owner: Settings,
  services: Settings[],
  cleanUp: AsyncDisposableStack,
): Promise<CheckedPostgres> {
  const url = databaseUrlOf(owner);
  const { hosts } = readDatabaseUrl(url);
  const where = hosts.join(", ");
  const servers = [url, poolerUrlOf(owner)].flatMap((one) => (one ? postgresServers(one) : []));
  const findings = await checkTlsTo(servers, postgresTlsFiles(url));
  if (isUnusable(findings)) return { summary: where, findings };
  try {
    const db = cleanUp.adopt(await reachPostgres(owner), end);
    const facts = (await db.execute<PostgresFacts>(FACTS)).rows[0] as PostgresFacts;
    const [found, newest] = [await schemaOf(db), newestSchema()];
    const schema = found === newest ? "current" : found === 0 ? "none" : found < newest ? "older" : "newer";
    findings.push(...judgePostgres(facts, { schema, hasPooler: db.$client.hasPooler, hosts: hosts.length }));

    if (schema === "older")
      findings.push({
        code: "siteNotRead",
        message: "its inventory and logins were not read, since the site is of an earlier version",
      });
    for (const one of new Map(services.map((each) => [each.database_url, each])).values()) {
      if (one.database_url === owner.database_url) continue;
      await reachPostgres(one).then(end, (error: unknown) => findings.push(failure(error)));
    }
    const holds = { none: "no site yet", current: "a site", older: "a site to upgrade", newer: "a newer site" }[schema];
    const summary = `${where}, version ${facts.version}, ${facts.isEncrypted ? "TLS" : "plaintext"}, ${holds}`;
    return { summary, findings, db: schema === "current" ? db : undefined };
  } catch (error) {
    return { summary: where, findings: [failure(error), ...findings] };
  }
}
