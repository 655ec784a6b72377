// A standby that lags, and its promotion in the primary's place, for tests and fault runs.
import { execFile } from "node:child_process";
import { lchown, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import type { PostgresServer } from "./postgres.ts";
import { locate, POLL_MS } from "./processes.ts";
import type { Watchdog } from "./watchdog.ts";

export interface Standby {
  /** Crashes the primary, and serves at its address. Every commit since the standby was taken is lost. */
  promote(): Promise<void>;
}

async function promoteWhenUp(url: string, starting: Promise<void>): Promise<void> {
  for (let isPromoted = false; !isPromoted; await Promise.race([starting, sleep(POLL_MS)])) {
    const client = new pg.Client(url).on("error", () => {});
    isPromoted = await client.connect().then(
      () => true,
      () => false,
    );
    if (isPromoted) await client.query("select pg_promote(wait => false)").finally(() => client.end());
  }
  await starting;
}

/** `primary` was started with this watchdog. The standby receives nothing after its base backup. */
export async function takeStandby(primary: PostgresServer, watchdog: Watchdog): Promise<Standby> {
  const data = join(watchdog.dir, "postgres");
  const copy = await mkdtemp(join(watchdog.dir, "standby-"));
  const { hostname, port, username, password } = new URL(primary.url);
  await promisify(execFile)(
    join(dirname(await locate("postgres")), "pg_basebackup"),
    ["--pgdata", copy, "--checkpoint=fast", "--no-sync", "--no-manifest", "--no-password"],
    { env: { ...process.env, PGHOST: hostname, PGPORT: port, PGUSER: username, PGPASSWORD: password } },
  );
  await writeFile(join(copy, "standby.signal"), "");
  const { uid, gid } = await stat(data);
  for (const name of ["", ...(await readdir(copy, { recursive: true }))]) await lchown(join(copy, name), uid, gid);

  return {
    async promote(): Promise<void> {
      process.kill(primary.process.pid, "SIGQUIT");
      await primary.process.exited;
      await rm(data, { recursive: true });
      await rename(copy, data);
      await promoteWhenUp(primary.url, primary.restart());
    },
  };
}
