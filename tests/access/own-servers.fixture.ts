// The folder of `init`, with a PostgreSQL and a NATS that run from it.
import { chmod, mkdtempDisposable, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "@nats-io/transport-node";
import { freePort, startWatchdog } from "@signalbox/servers";
import { runCli } from "@signalbox/testing/site";
import { expect } from "vitest";
import { initSite } from "../../apps/launcher/src/init/init.ts";
import { startNats, startPostgres } from "../certificates/servers.fixture.ts";

export async function ownServers({ withPostgres = true } = {}) {
  await using cleanUp = new AsyncDisposableStack();
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-logins-")));
  await chmod(dir, 0o711);
  const secrets = join(dir, "secrets");
  const ports = { postgres: await freePort(), nats: await freePort() };
  const addresses = { postgres: `localhost:${ports.postgres}`, nats: `localhost:${ports.nats}` };
  const init = (renew = false) => initSite(secrets, { ...addresses, renew });
  await init();
  const read = async (name: string) => (await readFile(join(secrets, name), "utf8")).trim();

  const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
  const nats = cleanUp.adopt(await startNats(watchdog, join(secrets, "nats"), ports.nats), ({ stop }) => stop());
  const postgres = withPostgres ? await startPostgres(watchdog, join(secrets, "postgres"), ports.postgres) : undefined;
  if (postgres) {
    cleanUp.defer(postgres.stop);
    const superuser = `do $$ begin create role postgres; exception when duplicate_object then end $$;
      alter role postgres superuser login password '${await read("postgres/password")}'`;
    await postgres.psql("-c", superuser, "-f", "init.sql");
    expect(await runCli(["migrate", "--secrets", join(secrets, "migrate")])).toMatchObject({ status: 0 });
  }

  const ca = await read("subscriber/ca.crt");
  const url = `tls://${addresses.nats}`;
  const reloads = async () => (await nats.log()).split("Reloaded server configuration").length;
  const held = cleanUp.move();
  return {
    dir,
    secrets,
    ports,
    url,
    ca,
    init,
    read,
    postgres,
    async reloadNats() {
      const before = await reloads();
      await nats.reload();
      await expect.poll(reloads).toBeGreaterThan(before);
    },
    /** `DIR` stands for the folder. */
    async command(line: string, environment?) {
      const words = line.split(" ").map((word) => (word === "DIR" ? secrets : word));
      const result = await runCli(["secrets", ...words, "--json", "--yes"], environment);
      return { ...result, ...(result.stdout && JSON.parse(result.stdout)) };
    },
    loginIn: async (at: string) => ({ user: await read(`${at}/user`), password: await read(`${at}/password`) }),
    async connectAs({ user, password }) {
      const connection = await connect({ servers: url, user, pass: password, tls: { ca }, reconnect: false });
      return held.adopt(connection, () => connection.close());
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
