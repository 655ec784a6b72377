// As much of a container engine as the Compose file and the chart's pods need, on top of the sandboxes.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildImage } from "./image.fixture.ts";
import { BASE_PATH, baseImage, privateNetwork, sandboxed } from "./sandbox.fixture.ts";
import { run } from "./shell.fixture.ts";

/** What the entry point of PostgreSQL's image does with a password file and a folder of scripts. */
const POSTGRES_ENTRY = `
  shift
  export PGHOST=/var/run/postgresql
  set -- "$@" --unix_socket_directories=$PGHOST
  if [ ! -e "$PGDATA" ]; then
    initdb --username=postgres --pwfile="$POSTGRES_PASSWORD_FILE"
    pg_ctl --wait --options="$* --listen_addresses=''" start
    for script in /docker-entrypoint-initdb.d/*.sql; do psql -v ON_ERROR_STOP=1 --username=postgres -f "$script"; done
    pg_ctl --wait stop
  fi
  exec postgres "$@" --listen_addresses=*`;

async function serverImages(dir) {
  const [postgres, nats] = [join(dir, "postgres"), join(dir, "nats")];
  await run([
    "install",
    "-d",
    "-m",
    "1777",
    ...["lib", "run"].map((name) => join(postgres, "root/var", name, "postgresql")),
  ]);
  await mkdir(join(nats, "root"), { recursive: true });
  return {
    postgres: {
      root: join(postgres, "root"),
      mounts: await baseImage(postgres, { postgres: ["initdb", "pg_ctl", "psql", "pg_isready", "pg_dump"] }),
      env: { PATH: BASE_PATH, PGDATA: "/var/lib/postgresql/18/docker" },
      entrypoint: ["sh", "-ec", POSTGRES_ENTRY, "sh"],
      stopSignal: "SIGINT",
    },
    nats: {
      root: join(nats, "root"),
      mounts: await baseImage(nats, { "nats-server": [] }),
      env: { PATH: BASE_PATH },
      entrypoint: [],
      stopSignal: "SIGINT",
    },
  };
}

export async function startEngine(dir, cleanUp) {
  const images = { signalbox: await buildImage(dir), ...(await serverImages(dir)) };
  const network = await privateNetwork(dir, cleanUp);
  const hosts = new Map();
  const hostOf = (name) => hosts.get(name) ?? hosts.set(name, network.join(name)).get(name);
  const volumePath = (name) => join(dir, "volumes", name);
  await mkdir(volumePath(""));

  /** A new volume takes over the owner and mode of the image's folder. */
  async function sourceOf({ type, source, target, volume }, image) {
    if (type === "bind") return source;
    const path = volumePath(source);
    if (!existsSync(path)) {
      const inImage = join(image.root, target);
      await run(existsSync(inImage) ? ["cp", "-aT", inImage, path] : ["mkdir", "-p", path]);
    }
    return join(path, volume?.subpath ?? "");
  }

  /** Takes a service as `docker-compose config` prints it. */
  async function create(name, service, input?: string) {
    const image = images[service.image.split(":")[0]];
    const root = await mkdtemp(join(dir, "container-"));
    // Linked, not copied: no container writes to a file of its image.
    await run(["cp", "-alT", image.root, root]);
    const mounts = [...image.mounts, "--ro-bind", network.hosts, "/etc/hosts"];
    for (const volume of service.volumes) {
      await mkdir(dirname(join(root, volume.target)), { recursive: true });
      mounts.push(volume.read_only ? "--ro-bind" : "--bind", await sourceOf(volume, image), volume.target);
    }
    const host = await hostOf(name);
    const env = { HOME: "/", ...image.env, ...service.environment };
    const shape = { root, mounts, env, host, user: service.user ?? image.user, readOnly: service.read_only };
    const command = [...image.entrypoint, ...service.command];
    const main = await sandboxed({ ...shape, command, cwd: service.working_dir, input });
    cleanUp.defer(() => main.stop("SIGKILL"));
    const exec = async (command) => (await sandboxed({ ...shape, command })).ended;
    const failure = ({ status, stdout, stderr }) =>
      new Error(`${name} ended with status ${status}:\n${stdout}${stderr}`);
    return {
      output: main.output,
      exec,
      stop: () => main.stop(image.stopSignal),
      async completed() {
        const result = await main.ended;
        if (result.status !== 0) throw failure(result);
        return result.stdout;
      },
      async passes(check) {
        for (const giveUpAt = Date.now() + 120_000; ; ) {
          const { status, stderr } = await exec(check);
          if (status === 0) return;
          if (Date.now() > giveUpAt) throw new Error(`${name} is not healthy: ${stderr}${main.output.stderr}`);
          // Each check starts Node, and so takes the processor from what it waits for.
          const result = await Promise.race([main.ended, sleep(4000)]);
          if (result) throw failure(result);
        }
      },
    };
  }

  /** Starts each service once what it depends on is healthy or complete, and waits until it is so itself. */
  async function up(services, names) {
    await Promise.all(names.map(hostOf));
    const starting = new Map();
    const containers = new Map();
    async function start(name) {
      const { depends_on = {}, healthcheck } = services[name];
      await Promise.all(Object.keys(depends_on).map(once));
      const container = await create(name, services[name]);
      await (healthcheck ? container.passes(healthcheck.test.slice(1)) : container.completed());
      containers.set(name, container);
    }
    const once = (name) => starting.get(name) ?? starting.set(name, start(name)).get(name);
    await Promise.all(names.map(once));
    return containers;
  }

  return { image: images.signalbox, create, up, volumePath };
}
