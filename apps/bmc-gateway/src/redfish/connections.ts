// TLS connections to BMCs. They are opened here and not by undici, so that the certificate is judged before a byte is
// written, and a failure is known to have come either before a request left or after.
import { isIP } from "node:net";
import { connect, type SecureContext, type TLSSocket } from "node:tls";
import { type Address, formatAddress } from "@signalbox/service/settings";
import { Client } from "undici";

const CONNECT_TIMEOUT_MS = 10_000;
/** An idle connection lasts long enough to span the requests of one call, yet a large site holds few sockets. */
const IDLE_TIMEOUT_MS = 2_000;

export interface Connection {
  socket: TLSSocket;
  /** Resolves when the handshake is over. */
  secured: Promise<void>;
  client: Client;
  /** Offers it to the next request. */
  release(): void;
}

export interface Connections {
  /** Takes one that is idle, unless a fresh one is wanted. */
  take(peer: Address, fresh: boolean | undefined): Connection;
  close(): void;
}

function handshake(socket: TLSSocket): Promise<void> {
  const giveUp = (): void => void socket.destroy(new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  return new Promise<void>((resolve, reject) => {
    socket.once("secureConnect", resolve).on("error", reject);
  }).finally(() => clearTimeout(timer));
}

/** It speaks over this socket alone, and never opens another in its place. */
function clientOver(socket: TLSSocket): Client {
  return new Client("http://bmc", {
    connect(_, done) {
      // undici expects to be answered later.
      queueMicrotask(() =>
        socket.destroyed ? done(new Error("the connection was closed"), null) : done(null, socket),
      );
    },
    keepAliveTimeout: IDLE_TIMEOUT_MS,
    keepAliveMaxTimeout: IDLE_TIMEOUT_MS,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}

export function createConnections(secureContext?: () => SecureContext): Connections {
  const idle = new Map<string, Connection[]>();

  function open(peer: Address, key: string): Connection {
    // `Trust` checks certificates. Sessions are not resumed: one that is presents none, and saves little.
    const socket = connect({
      ...peer,
      secureContext: secureContext?.(),
      servername: isIP(peer.host) ? "" : peer.host,
      rejectUnauthorized: false,
      checkServerIdentity: () => undefined,
    }).setNoDelay(true);
    const connection: Connection = {
      socket,
      secured: handshake(socket),
      client: clientOver(socket),
      release() {
        if (socket.destroyed) return;
        if (!idle.get(key)?.push(connection)) idle.set(key, [connection]);
      },
    };
    socket.once("close", () => {
      const others = idle.get(key)?.filter((one) => one !== connection) ?? [];
      if (others.length > 0) idle.set(key, others);
      else idle.delete(key);
    });
    return connection;
  }

  return {
    take(peer, fresh) {
      const key = formatAddress(peer);
      const kept = fresh ? undefined : idle.get(key)?.pop();
      return kept && !kept.socket.destroyed ? kept : open(peer, key);
    },
    close() {
      for (const { socket } of [...idle.values()].flat()) socket.destroy();
    },
  };
}
