import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { subscribe } from "@signalbox/client";
import { expect, test } from "vitest";
import { unpackFolder, withDatabaseOf } from "./folders.fixture.ts";
import { RELEASES } from "./releases.fixture.ts";
import { CONSOLE_LOGIN, readEverything, VAULT_KEY } from "./scenario.fixture.ts";
import {
  expectNothingLost,
  expectRunningJobsProtected,
  expectSelectorTakesOver,
  expectWorkFinishes,
  RENEW_DEADLINES,
  type StoredSite,
  storedSite,
} from "./stored-site.fixture.ts";

/** The folder as the release left it, with its cluster made again from the release's roles, grants and database. */
async function unpackDataFolder({ data, recorded: { dataFolder, cluster } }: StoredSite) {
  await unpackFolder(data, dataFolder);
  await writeFile(join(data, "vault.key"), VAULT_KEY);

  await withDatabaseOf(data, async (owner) => {
    // PostgreSQL opens only a cluster of its own major version.
    expect(await readFile(join(data, "postgres/PG_VERSION"), "utf8")).toBe(cluster.version);
    const { rows } = await owner.query("select rolname from pg_roles where starts_with(rolname, 'signalbox_')");
    await owner.query(`drop role ${rows.map(({ rolname }) => rolname).join(", ")}`);
    await owner.query(cluster.roles.replace("CREATE ROLE signalbox;", ""));
    await owner.query(cluster.database);
    await owner.query(RENEW_DEADLINES);
  });
  await writeFile(join(data, "postgres.json"), dataFolder["postgres.json"]);
}

test.for(RELEASES)(
  "the data folder of %s starts whole, and its work finishes with nothing destructive sent twice",
  { timeout: 300_000 },
  async (release) => {
    await using site = await storedSite(release);
    await unpackDataFolder(site);
    const { client, describe } = await site.up();

    await expectNothingLost(site, client);
    await expectRunningJobsProtected(site, client);
    await expectWorkFinishes(site, client);
    await expectSelectorTakesOver(client);

    const { events, console } = await describe();
    const login = await fetch(`${console}/api/login`, {
      method: "POST",
      headers: { "content-type": "application/json", "x-signalbox-console": "1" },
      body: JSON.stringify(CONSOLE_LOGIN),
    });
    expect(login.ok, await login.text()).toBe(true);

    // A subscriber keeps its login, and finds the release's events followed by today's.
    expect(events.password).toBe(JSON.parse(site.recorded.dataFolder["nats.json"]).passwords.subscriber);
    const { switches } = await readEverything(client);
    const versions = Object.values(switches).flatMap(({ id, history }) => history.map(({ version }) => id + version));
    const unpublished = async () => {
      const messages = await Array.fromAsync(await subscribe({ ...events, follow: false }));
      const published = new Set(messages.map(({ event }) => event.switch_id + event.version));
      return versions.filter((version) => !published.has(version));
    };
    await expect.poll(unpublished, { interval: 250 }).toEqual([]);
  },
);
