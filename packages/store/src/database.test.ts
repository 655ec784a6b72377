import { readFileSync } from "node:fs";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startServers, type TestServers } from "../../testing/src/index.ts";
import { inTransaction, openDatabase } from "./database.ts";
import { ensureMigrated, migrate } from "./migrate.ts";

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

function open(name: string) {
  const url = new URL(name, servers.settings().database_url).href;
  const db = openDatabase({ url, poolSize: 2, name: "test", log: pino({ level: "silent" }) });
  onTestFinished(() => db.$client.end());
  return db;
}

test("replicas that start together on an empty database apply each migration once", async () => {
  const name = `empty_${process.pid}`;
  await servers.db.$client.query(`create database ${name}`);
  onTestFinished(async () => void (await servers.db.$client.query(`drop database ${name} with (force)`)));
  const replicas = [1, 2, 3, 4, 5].map(() => open(name));
  await Promise.all(replicas.map(ensureMigrated));

  const journal = JSON.parse(readFileSync(new URL("../migrations/meta/_journal.json", import.meta.url), "utf8"));
  expect((await replicas[0].execute(sql`select from signalbox.applied_migrations`)).rowCount).toBe(
    journal.entries.length,
  );
  expect((await replicas[4].execute(sql`select from site.switches`)).rowCount).toBe(0);
});

test("a database that is not there is named", async () => {
  await expect(migrate(open("absent"))).rejects.toThrow(
    'cannot connect to PostgreSQL: database "absent" does not exist',
  );
});

test("the loser of a deadlock runs again, and nothing of its first run is left", async () => {
  const { db } = servers;
  await db.$client.query("create table counters as select id, 0 as count from generate_series(0, 1) as id");
  const holding = [Promise.withResolvers(), Promise.withResolvers()];
  let runs = 0;
  const countBoth = (first: number) =>
    inTransaction(db, async (tx) => {
      runs++;
      await tx.execute(sql`update counters set count = count + 1 where id = ${first}`);
      holding[first].resolve();
      await holding[1 - first].promise;
      await tx.execute(sql`update counters set count = count + 1 where id = ${1 - first}`);
    });
  await Promise.all([0, 1].map(countBoth));
  expect(runs).toBeGreaterThan(2);
  expect((await db.execute(sql`select count from counters`)).rows).toEqual([{ count: 2 }, { count: 2 }]);
});

test("a connection that is lost in a transaction fails it, and leaves the pool usable", async () => {
  const db = open(servers.settings().database_url);
  for (const _ of [1, 2, 3]) {
    const lost = inTransaction(db, (tx) => tx.execute(sql`select pg_terminate_backend(pg_backend_pid())`));
    await expect(lost).rejects.toThrow();
  }
  expect((await inTransaction(db, (tx) => tx.execute(sql`select 1 as one`))).rows).toEqual([{ one: 1 }]);
});
