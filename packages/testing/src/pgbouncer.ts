import { chmod, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, launch, locate, startWatchdog } from "@signalbox/servers";

export interface PgBouncer extends AsyncDisposable {
  /** A URL of the server, with the pooler's port. */
  through(url: string): string;
}

export const hasPgBouncer = (): Promise<boolean> => locate("pgbouncer").then(Boolean, () => false);

/**
 * A PgBouncer in transaction mode before the server of these URLs, whose logins it takes. It has few sessions, so that
 * clients are sure to share them. `settings` are more lines for its `[pgbouncer]` section.
 */
export async function startPgBouncer(urls: string[], ...settings: string[]): Promise<PgBouncer> {
  await using cleanUp = new AsyncDisposableStack();
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-pgbouncer-")));
  const logins = urls.map((url) => new URL(url));
  const port = await freePort();
  const [config, users] = [join(dir, "pgbouncer.ini"), join(dir, "users.txt")];
  const lines = [
    "[databases]",
    `* = host=127.0.0.1 port=${logins[0]?.port}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = scram-sha-256",
    `auth_file = ${users}`,
    "pool_mode = transaction",
    "default_pool_size = 4",
    "max_client_conn = 500",
    // It refuses to run as root.
    ...(process.getuid?.() === 0 ? ["user = nobody"] : []),
    ...settings,
  ];
  await writeFile(config, `${lines.join("\n")}\n`);
  await writeFile(users, logins.map(({ username, password }) => `"${username}" "${password}"\n`).join(""));
  await chmod(dir, 0o711);

  const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
  const command = { program: await locate("pgbouncer"), args: [config] };
  // On SIGINT it would wait for its clients.
  cleanUp.adopt(await launch("pgbouncer", command, "process up", watchdog), (child) => child.stop(0));
  const running = cleanUp.move();
  return {
    through: (url) => Object.assign(new URL(url), { port }).href,
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
