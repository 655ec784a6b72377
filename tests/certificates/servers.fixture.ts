// PostgreSQL and NATS, started from the folders of `init` as docs/security.md says.
import { execFile } from "node:child_process";
import { readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { launch, locate } from "@signalbox/servers";

const exec = promisify(execFile);

export async function startPostgres(watchdog, folder, port) {
  const bin = dirname(await realpath(await locate("postgres")));
  const home = join(watchdog.dir, "postgres");
  // PostgreSQL refuses to run as root, and so gets a copy of its folder.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  async function copy() {
    await exec("cp", ["-r", `${folder}/.`, home]);
    if (user.uid) await exec("sh", ["-c", `chown ${user.uid}:${user.gid} . *`], { cwd: home });
  }
  await copy();
  const options = { ...user, cwd: home, env: { PGHOST: home, PGPORT: String(port), PGDATABASE: "postgres" } };
  await exec(join(bin, "initdb"), ["--pgdata=data", "--no-sync", "--encoding=UTF8", "--no-locale"], options);
  const args = `-D ${home}/data -h 127.0.0.1 -p ${port} -k ${home} -F --ssl=on --hba_file=${home}/pg_hba.conf
    --ssl_cert_file=${home}/tls.crt --ssl_key_file=${home}/tls.key`.split(/\s+/);
  const server = await launch(
    "postgres",
    { program: join(bin, "postgres"), args, ...user },
    "ready to accept",
    watchdog,
  );
  return {
    psql: (...words) => exec(join(bin, "psql"), ["-v", "ON_ERROR_STOP=1", "-At", ...words], options),
    reload: () => copy().then(() => process.kill(server.pid, "SIGHUP")),
    stop: () => server.stop(),
  };
}

export async function startNats(watchdog, folder, port) {
  const program = await locate("nats-server");
  const line = `cd "$1" && NATS_STORE_DIR="$2" exec "$3" -c server.conf -a 127.0.0.1 -p ${port}`;
  const command = { program: "sh", args: ["-c", line, "sh", folder, watchdog.dir, program] };
  const start = () => launch("nats", command, "Server is ready", watchdog);
  let server = await start();
  async function restart() {
    await server.stop();
    server = await start();
  }
  const canReload = !(await exec(program, ["--version"])).stdout.includes("v2.9.");
  return {
    canReload,
    restart,
    reload: async () => (canReload ? process.kill(server.pid, "SIGHUP") : restart()),
    log: () => readFile(join(watchdog.dir, "logs/nats.log"), "utf8"),
    stop: () => server.stop(),
  };
}
