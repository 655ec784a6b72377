// What each service's login can and cannot do in the real PostgreSQL.
import { startServers, type TestServers } from "@signalbox/testing";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const SCHEMAS_OF = {
  "bmc-gateway": ["gateway"],
  "component-manager": ["audit", "ledger", "site"],
  "config-controller": ["site"],
  "credential-vault": ["vault"],
  "rack-controller": ["site"],
  "site-explorer": ["site"],
  "switch-controller": ["site"],
};

let servers: TestServers;
let tables: string[];
beforeAll(async () => {
  servers = await startServers();
  const { rows } = await servers.db.$client.query(
    "select schemaname || '.' || tablename as name from pg_tables where schemaname !~ '^(pg_|information_)' order by 1",
  );
  tables = rows.map(({ name }) => name);
});
afterAll(() => servers.stop());

/** Whether the service is allowed a statement. Any other failure is the test's. */
async function loginOf(service) {
  const client = new pg.Client(servers.loginsOf(service).database_url);
  await client.connect();
  onTestFinished(() => client.end());
  return (statement) =>
    client.query(statement).then(
      () => true,
      (error) => (error.code === "42501" ? false : Promise.reject(error)),
    );
}

test.for(Object.entries(SCHEMAS_OF))("%s uses the rows of %j, and is refused the rest", async ([service, schemas]) => {
  const may = await loginOf(service);
  async function allowed(statement) {
    const found = [];
    for (const table of tables) if (await may(statement(table))) found.push(table);
    return found;
  }
  const own = tables.filter((table) => schemas.includes(table.split(".")[0]) || table === "site.loaded_certificates");
  const alsoRead = [
    "signalbox.applied_migrations",
    ...(service === "bmc-gateway" ? ["site.bmc_suppressions", "site.switches", "site.timeline"] : []),
  ];
  expect(own).not.toEqual([]);
  expect((await allowed((table) => `select from ${table}`)).sort()).toEqual([...own, ...alsoRead].sort());
  expect(await allowed((table) => `insert into ${table} select where false`)).toEqual(own);
  expect(await allowed((table) => `delete from ${table} where false`)).toEqual(own);
  expect(await allowed((table) => `truncate ${table} cascade`)).toEqual([]);
  expect(await allowed((table) => `alter table ${table} add column extra int`)).toEqual([]);
});

test.for(Object.entries(SCHEMAS_OF))("%s creates nothing, and takes no other role", async ([service, [schema]]) => {
  const may = await loginOf(service);
  const other = service === "credential-vault" ? "site" : "vault";
  for (const statement of [
    `create table ${schema}.extra ()`,
    "create table public.extra ()",
    "create schema extra",
    "create role extra",
    "select from pg_authid",
    `set role signalbox_${other}`,
    "set role signalbox",
  ]) {
    expect(await may(statement), statement).toBe(false);
  }
});
