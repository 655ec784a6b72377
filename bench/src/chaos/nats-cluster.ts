// Three JetStream servers on loopback.
import { randomBytes } from "node:crypto";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { type Child, freePort, launch, openTether } from "@signalbox/servers";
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
  const tether = owned.adopt(await openTether(dir), ({ close }) => close());
  const [services, events] = ["services", "events"].map((user) => ({
    user,
    password: randomBytes(24).toString("hex"),
  }));
  const accounts = {
    SIGNALBOX: { jetstream: "enabled", users: [services] },
    LIFECYCLE: { jetstream: "enabled", users: [events] },
  };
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
    const child = await launch(name, { program: "nats-server", args }, "Server is ready", tether);
    children.set(
      name,
      owned.adopt(child, ({ stop }) => stop()),
    );
  }

  const servers = nodes.map(({ listen }) => `nats://${listen}`);
  const url = servers.join(",");
  const held = owned.move();
  return {
    nats: {
      settings: { url, ...services, events, stream_replicas: NODES.length },
      subscriber: { url, user: "events", password: events?.password ?? "" },
    },
    async loseLeader(): Promise<void> {
      const connection = await connect({ servers, user: events?.user, pass: events?.password });
      const info = jetstreamManager(connection).then(({ streams }) => streams.info(LIFECYCLE_STREAM));
      const { cluster } = await info.finally(() => connection.close());
      const leader = children.get(cluster?.leader ?? "");
      if (!leader || cluster?.replicas?.length !== NODES.length - 1) throw new Error("the stream is not replicated");
      process.kill(leader.pid, "SIGKILL");
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
