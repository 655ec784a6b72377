// The database of a data folder, and PostgreSQL's own programs for copying it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { SCHEMAS } from "@signalbox/model";
import { locate, startPostgres, startWatchdog } from "@signalbox/servers";
import { databaseUrlOf, type Settings } from "@signalbox/service/settings";
import { formatDatabaseUrl, readDatabaseUrl } from "@signalbox/store/url";
import type { DataFolder } from "../supervisor/data-folder.ts";

/** The schema `signalbox` holds the list of applied migrations. */
export const OWN_SCHEMAS = [...SCHEMAS, "signalbox"];

/** So that a program gives up on a host that has vanished. */
const LIBPQ_LIMITS = { connect_timeout: "10", keepalives_idle: "10", keepalives_interval: "5", keepalives_count: "4" };

/** The address of the site file's database, or of the private one, which runs until `cleanUp` is disposed of. */
export async function databaseOf(
  folder: DataFolder,
  settings: Settings,
  cleanUp: AsyncDisposableStack,
): Promise<string> {
  // This also waits for the services of a killed `up` to drain.
  const watchdog = cleanUp.adopt(await startWatchdog(folder.path), ({ close }) => close());
  if (settings.database_url) return databaseUrlOf(settings);
  return cleanUp.adopt(await startPostgres(watchdog, { fsync: true }), ({ stop }) => stop()).url;
}

async function* run(program: string, url: string, args: string[], input?: Readable): AsyncGenerator<Buffer> {
  // Anyone on the host can read a command line, so the password goes in the environment.
  const { url: address, hosts } = readDatabaseUrl(url);
  for (const [name, value] of Object.entries(LIBPQ_LIMITS))
    if (!address.searchParams.has(name)) address.searchParams.set(name, value);
  if (hosts.length > 1) address.searchParams.set("target_session_attrs", "read-write");
  const password = address.searchParams.get("password") ?? decodeURIComponent(address.password);
  address.password = "";
  if (address.searchParams.has("password")) address.searchParams.delete("password");
  // `searchParams` writes a space as a plus sign, which libpq takes as it is.
  address.search = address.search.replaceAll("+", "%20");
  const path = join(dirname(await locate("postgres")), program);
  const child = spawn(path, [...args, "--no-password", `--dbname=${formatDatabaseUrl({ url: address, hosts })}`], {
    env: { ...process.env, ...(password && { PGPASSWORD: password }) },
  });
  await once(child, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot run ${path} (${code}); it comes with PostgreSQL's client programs`);
  });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  // A broken pipe is ignored, because the program that stopped reading reports the real cause.
  child.stdin.on("error", () => {});
  input?.on("error", () => child.kill()).pipe(child.stdin);
  try {
    yield* child.stdout;
    const [[status], complaint] = await ended;
    if (status !== 0) throw new Error(`${program} failed: ${complaint.trim()}`);
  } finally {
    child.kill();
  }
}

export function dumpDatabase(url: string, snapshot: string): AsyncIterable<Buffer> {
  const schemas = OWN_SCHEMAS.map((schema) => `--schema=${schema}`);
  return run("pg_dump", url, ["--format=custom", `--snapshot=${snapshot}`, ...schemas]);
}

/** Loads the dump in one transaction, without its grants. The migration that follows grants the rights again. */
export async function loadDump(url: string, dump: Readable): Promise<void> {
  await Array.fromAsync(run("pg_restore", url, ["--single-transaction", "--no-owner", "--no-privileges"], dump));
}
