// Three JetStream servers on loopback.
import { randomBytes } from "node:crypto";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import {
  type Child,
  freePort,
  launch,
  NATS_ADMIN,
  NATS_SUBSCRIBER,
  NATS_USERS,
  natsAccounts,
  natsLogins,
  startWatchdog,
} from "@signalbox/servers";
import type { FaultRun } from "./fault-run.ts";

const NODES = ["a", "b", "c"];

export interface NatsCluster extends AsyncDisposable {
  nats: NonNullable<FaultRun["nats"]>;
  /** Kills the node that leads the lifecycle stream, for good. */
  loseLeader(): Promise<void>;
}

export async function startNatsCluster(): Promise<NatsCluster> {
  await using owned = new AsyncDisposableStack();
  const { path: dir } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-cluster-")));
  const watchdog = owned.adopt(await startWatchdog(dir), ({ close }) => close());
  const passwords = Object.fromEntries(NATS_USERS.map((user) => [user, randomBytes(24).toString("hex")]));
  const accounts = natsAccounts(passwords);
  const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
  const nodes = await Array.fromAsync(NODES, async (name) => ({
    name,
    listen: await address(),
    route: await address(),
  }));
  const routes = nodes.map(({ route }) => `nats://${route}`);

  const children = new Map<string, Child>();
  for (const { name, listen, route } of nodes) {
    const file = join(dir, `${name}.conf`);
    const cluster = { name: "bench", listen: route, routes };
    await writeFile(file, JSON.stringify({ server_name: name, listen, accounts, cluster }, null, 2));
    const args = ["--config", file, "--jetstream", "--store_dir", join(dir, name)];
    const child = await launch(name, { program: "nats-server", args }, "Server is ready", watchdog);
    children.set(
      name,
      owned.adopt(child, ({ stop }) => stop()),
    );
  }

  const servers = nodes.map(({ listen }) => `nats://${listen}`);
  const url = servers.join(",");
  const subscriber = natsLogins(NATS_SUBSCRIBER, passwords);
  const held = owned.move();
  return {
    nats: {
      settings: { url, ...natsLogins(NATS_ADMIN, passwords), stream_replicas: NODES.length },
      subscriber: { url, ...subscriber },
    },
    async loseLeader(): Promise<void> {
      const connection = await connect({ servers, user: subscriber.user, pass: subscriber.password });
      const info = jetstreamManager(connection).then(({ streams }) => streams.info(LIFECYCLE_STREAM));
      const { cluster } = await info.finally(() => connection.close());
      const leader = children.get(cluster?.leader ?? "");
      if (!leader || cluster?.replicas?.length !== NODES.length - 1) throw new Error("the stream is not replicated");
      process.kill(leader.pid, "SIGKILL");
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
