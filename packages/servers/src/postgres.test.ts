import { stat } from "node:fs/promises";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { awkwardFolder } from "./folder.fixture.ts";
import { startPostgres } from "./postgres.ts";

async function query(url, text) {
  const client = new pg.Client(url);
  try {
    await client.connect();
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

test("keeps its data, login and port through a kill and a new start, in a private folder that stays private", async () => {
  const { parent, watchdog } = await awkwardFolder();
  const first = await startPostgres(watchdog, { fsync: true });
  onTestFinished(first.stop);
  await query(first.url, "create table kept as select 7 as value");
  await expect(query(first.url.replace(/:\w+@/, ":wrong@"), "select")).rejects.toThrow("password authentication");

  process.kill(first.process.pid, "SIGKILL");
  expect(await first.process.exited).toBe("SIGKILL");
  // Refused until the old backends have noticed.
  await expect.poll(() => first.restart()).toBeUndefined();

  // The first is still running, as it would be after its owner was killed.
  const second = await startPostgres(watchdog, { fsync: true });
  onTestFinished(second.stop);
  expect(await first.process.exited).toBe("status 0");
  expect(second.url).toBe(first.url);
  expect(await query(second.url, "select value, current_setting('fsync') as fsync from kept")).toEqual([
    { value: 7, fsync: "on" },
  ]);
  expect((await stat(parent)).mode & 0o777).toBe(0o700);
});
