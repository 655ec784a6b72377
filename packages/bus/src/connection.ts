import { setTimeout as sleep } from "node:timers/promises";
import {
  ConnectionError,
  connect,
  type NatsConnection,
  type NodeConnectionOptions,
  TimeoutError,
} from "@nats-io/transport-node";
import { inboxOf, Outage } from "@signalbox/model";
import type { Logger } from "pino";

interface NatsLogin {
  user?: string;
  password?: string;
}

export interface BusLogins extends NatsLogin {
  /** The login to the account that holds the lifecycle stream. Without one, the stream shares the services' account. */
  events?: NatsLogin;
}

export interface BusOptions extends BusLogins {
  /** One address, or several separated by commas. */
  url: string;
  ca_file?: string;
  cert_file?: string;
  key_file?: string;
  /** Takes the place of those files. The client reads its properties again for each connection. */
  pem?: object;
  stream_replicas?: number;
  eventsPerSubject?: number;
}

/** Left to itself, the client takes plaintext from a server that offers no TLS, even for a `tls://` address. */
export function serverOptions({ url, ca_file, cert_file, key_file, pem }: BusOptions): NodeConnectionOptions {
  const needsTls = ca_file || cert_file || /tls:\/\//i.test(url);
  return {
    servers: url.split(",").map((address) => address.trim()),
    ...(needsTls && { tls: pem ?? { caFile: ca_file, certFile: cert_file, keyFile: key_file } }),
  };
}

/** The connections of one login. */
export interface Link {
  /** The services' private account, for their calls. */
  internal: NatsConnection;
  /**
   * The same account, for JetStream. A server works on a stream while it reads the connection that asked, so a stream
   * that hangs, as one does in 2.9 after a full disk, would stop every call that shared the connection.
   */
  streams: NatsConnection;
  /** The account that outside subscribers share. */
  events: NatsConnection;
  isConnected(): boolean;
  close(): Promise<void>;
}

const GOODBYE_MS = 2_000;

/** For what is worth sending before a stop, but not worth waiting for a server that hangs. */
export async function briefly(goodbyes: Promise<unknown>[]): Promise<void> {
  await Promise.race([Promise.allSettled(goodbyes), sleep(GOODBYE_MS, undefined, { ref: false })]);
}

export async function openLink(options: BusOptions, name: string, log: Logger, onLost: () => void): Promise<Link> {
  const down = new Set<NatsConnection>();

  async function follow(connection: NatsConnection): Promise<void> {
    for await (const status of connection.status()) {
      if (status.type === "disconnect") {
        down.add(connection);
        onLost();
        log.warn("lost the connection to NATS");
      } else if (status.type === "reconnect") {
        down.delete(connection);
        log.info("connected to NATS again");
      } else if (status.type === "error") {
        log.error({ err: status.error }, "NATS reports an error");
      }
    }
  }

  async function open({ user, password }: NatsLogin): Promise<NatsConnection> {
    const connection = await connect({
      ...serverOptions(options),
      name,
      inboxPrefix: inboxOf(user || name),
      user,
      pass: password,
      maxReconnectAttempts: -1,
      ignoreAuthErrorAbort: true,
      reconnectTimeWait: 250,
      pingInterval: 10_000,
      noAsyncTraces: true,
    }).catch((error: Error) => {
      const message = `cannot connect to NATS: ${error.message}`;
      const isLookUp = (error as NodeJS.ErrnoException).syscall === "getaddrinfo";
      const isOutage = error instanceof ConnectionError || error instanceof TimeoutError || isLookUp;
      throw isOutage ? new Outage("natsUnreachable", message) : new Error(message);
    });
    void follow(connection);
    return connection;
  }

  await using opened = new AsyncDisposableStack();
  const keep = (connection: NatsConnection): NatsConnection => opened.adopt(connection, () => connection.close());
  const internal = keep(await open(options));
  const streams = keep(await open(options));
  const events = options.events?.user ? keep(await open(options.events)) : streams;
  opened.move();
  const connections = [...new Set([internal, streams, events])];
  const isConnected = (): boolean => down.size === 0 && !connections.some((connection) => connection.isClosed());
  return {
    internal,
    streams,
    events,
    isConnected,
    async close(): Promise<void> {
      // The last replies may still be in the client's buffer.
      if (isConnected()) await briefly(connections.map((connection) => connection.flush()));
      await Promise.all(connections.map((connection) => connection.close()));
    },
  };
}
