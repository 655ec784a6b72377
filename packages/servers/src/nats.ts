import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { writeFileAtomically } from "./files.ts";
import { locate, outlast } from "./processes.ts";
import { keepAccess, launch, restartable, type Server, STOP_SIGNAL } from "./server.ts";
import type { Tether } from "./tether.ts";

export interface NatsLogin {
  user: string;
  password: string;
}

export interface NatsServer extends Server {
  url: string;
  /** To the services' private account. */
  services: NatsLogin;
  /** To the account of the lifecycle stream, with every right. */
  publisher: NatsLogin;
  /** To the same account, for reading only. */
  subscriber: NatsLogin;
}

/** Everything that reading a stream has to publish. */
const READER_SUBJECTS = [
  "$JS.API.INFO",
  "$JS.API.STREAM.NAMES",
  "$JS.API.STREAM.LIST",
  ...["STREAM.INFO", "STREAM.MSG.GET", "DIRECT.GET", "CONSUMER.CREATE", "CONSUMER.NAMES", "CONSUMER.LIST"].map(
    (request) => `$JS.API.${request}.${LIFECYCLE_STREAM}`,
  ),
  ...["CREATE", "DURABLE.CREATE", "INFO", "DELETE", "MSG.NEXT"].map(
    (request) => `$JS.API.CONSUMER.${request}.${LIFECYCLE_STREAM}.>`,
  ),
  `$JS.API.DIRECT.GET.${LIFECYCLE_STREAM}.>`,
  "$JS.ACK.>",
  "$JS.FC.>",
];

/** A NATS server with JetStream on loopback, with its data and logins in the tether's folder. */
export async function startNats(tether: Tether): Promise<NatsServer> {
  const program = await locate("nats-server");
  const data = join(tether.dir, "nats");
  const pidFile = join(data, "nats.pid");
  await outlast(pidFile, data, STOP_SIGNAL);
  await mkdir(data, { recursive: true, mode: 0o700 });
  const { port, passwords } = await keepAccess(`${data}.json`, ["services", "publisher", "subscriber"]);
  const login = (user: keyof typeof passwords): NatsLogin => ({ user, password: passwords[user] });
  const logins = { services: login("services"), publisher: login("publisher"), subscriber: login("subscriber") };

  const reader = { ...logins.subscriber, permissions: { publish: { allow: READER_SUBJECTS } } };
  const accounts = {
    SIGNALBOX: { jetstream: "enabled", users: [logins.services] },
    LIFECYCLE: { jetstream: "enabled", users: [logins.publisher, reader] },
  };
  const config = join(data, "nats.conf");
  await writeFileAtomically(config, JSON.stringify({ listen: `127.0.0.1:${port}`, accounts }, null, 2));
  const args = ["--config", config, "--jetstream", "--store_dir", data, "--pid", pidFile];
  return restartable({ url: `nats://127.0.0.1:${port}`, ...logins }, () =>
    launch("nats", { program, args }, "Server is ready", tether),
  );
}
