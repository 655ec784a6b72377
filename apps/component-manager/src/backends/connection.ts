// One connection to RMS or NSM. A call goes out only on a connection that is already up, so a failure to connect proves
// that nothing was sent. A broken connection is replaced rather than left to gRPC's own reconnecting, which backs off
// for minutes, waits for ever on a silent peer, and would never notice renewed certificate files.
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { type ChannelCredentials, type ChannelOptions, Client, connectivityState, credentials } from "@grpc/grpc-js";
import { type WatchedTls, watchServers, watchTls } from "@signalbox/certificates";
import { type CheckCode, foreignText } from "@signalbox/model";
import type { TlsFiles } from "@signalbox/service/settings";
import { textOf } from "./answers.ts";

export interface ConnectionOptions {
  /** For messages. */
  name: string;
  url: string;
  tls: TlsFiles;
  /** The name that the server's certificate must have, if not the URL's host. */
  serverName?: string;
  callTimeoutMs: number;
  keepaliveMs: number;
  /** A harmless call. gRPC says why it cannot connect only in the error of a call. */
  probe(client: Client, deadline: number): Promise<unknown>;
}

export interface Connection {
  /** A client that is connected now. Rejects with the reason why there is none. */
  open(): Promise<Client>;
  close(): void;
}

export class NotConnected extends Error {
  readonly finding: CheckCode;

  constructor(finding: CheckCode, message: string) {
    super(message);
    this.finding = finding;
  }
}

/** What became of the server's certificate: not seen or not signed by the CA, signed but for another name, or good. */
type ServerTrust = "none" | "misnamed" | "trusted";

const CONNECT_TIMEOUT_MS = 3_000;
/** For this long a failure is repeated to callers without another attempt. */
const RECONNECT_AFTER_MS = 500;

const CHANNEL: ChannelOptions = {
  "grpc.enable_retries": 0,
  "grpc.service_config_disable_resolution": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.use_local_subchannel_pool": 1,
  // RMS's catalog comes with every manifest in it.
  "grpc.max_receive_message_length": 64 * 2 ** 20,
};

const isUp = (client: Client): boolean => client.getChannel().getConnectivityState(false) === connectivityState.READY;

/** gRPC's own `waitForReady` has a client that was closed connect again, which keeps a command from ending. */
function whenUp(client: Client, deadline: number, then: () => void): void {
  const channel = client.getChannel();
  const state = channel.getConnectivityState(false);
  if (state === connectivityState.READY) then();
  else if (state !== connectivityState.SHUTDOWN)
    channel.watchConnectivityState(state, deadline, (error) => error || whenUp(client, deadline, then));
}

/** In TLS 1.3 a server objects to our certificate only after its own has passed, and often without a word. */
function connectFailure(peer: string, details: string, trust: ServerTrust): [CheckCode, string] {
  const cause = details
    .replace(/^No connection established\. Last error: (Error: )?/, "")
    .replace(/\.? Resolution note:.*$/s, "")
    .replace(/\s*\(\d{4}-\d\d-\d\dT[^)]*\)/, "")
    // OpenSSL's own codes and source lines, which differ from one attempt to the next.
    .replace(/^.*:SSL routines:[^:]*:([^:]+):.*$/s, "$1");
  const unreachable = (why: string): [CheckCode, string] => ["backendUnreachable", `cannot connect to ${peer}: ${why}`];
  const untrusted = `the certificate of ${peer} is not trusted: ${cause}`;
  if (/^Deadline exceeded/.test(cause)) return unreachable("it does not answer");
  if (/wrong version number|packet length too long/.test(cause)) return unreachable("it does not use TLS");
  if (trust === "trusted" || /alert.*(certificate|unknown ca)/.test(cause)) {
    const message = `${peer} ended the TLS session, so it probably does not trust our client certificate (${cause})`;
    return ["backendRefusesClient", message];
  }
  if (trust === "misnamed") return ["backendWrongName", untrusted];
  return /certificate/i.test(cause) ? ["backendUntrusted", untrusted] : unreachable(cause);
}

export function createConnection(options: ConnectionOptions): Connection {
  const { name, tls, callTimeoutMs, keepaliveMs, probe } = options;
  const url = new URL(options.url);
  const isSecure = url.protocol === "https:";
  const address = `${url.hostname}:${url.port || (isSecure ? 443 : 80)}`;
  const serverName = options.serverName || url.hostname.replace(/^\[|\]$/g, "");
  const channel: ChannelOptions = {
    ...CHANNEL,
    "grpc.keepalive_time_ms": keepaliveMs,
    // gRPC always sends a server name, and TLS forbids an IP address there.
    "grpc.ssl_target_name_override": isIP(serverName) ? `${name.toLowerCase()}.invalid` : serverName,
  };

  let client: Client | undefined;
  let attempt: Promise<Client> | undefined;
  let attemptStandsUntil = 0;
  const watching = new DisposableStack();
  let files: WatchedTls | undefined;

  function watchedFiles(): WatchedTls {
    if (files) return files;
    const use = name.toLowerCase();
    files = watching.use(watchTls(use, tls));
    watching.use(watchServers(use, [{ protocol: "https", address, name: serverName }], files));
    return files;
  }

  try {
    if (isSecure) watchedFiles();
  } catch {
    // Damaged files do not stop the API. Each attempt to connect tries them again, and fails with the cause.
  }

  function mutualTls(onVerified: (trust: ServerTrust) => void): ChannelCredentials {
    const { ca, key, cert } = watchedFiles().pem;
    return credentials.createSsl(ca, key, cert, {
      checkServerIdentity(_sent, certificate) {
        const mismatch = checkServerIdentity(serverName, certificate);
        onVerified(mismatch ? "misnamed" : "trusted");
        return mismatch;
      },
    });
  }

  async function connect(): Promise<Client> {
    let trust: ServerTrust = "none";
    if (watching.disposed) throw new Error(`the connection to ${name} has been closed`);
    const security = isSecure ? mutualTls((found) => (trust = found)) : credentials.createInsecure();
    // Calls that the old connection still carries run to their end.
    client?.close();
    const fresh = new Client(`dns:${address}`, security, channel);
    client = fresh;

    const deadline = Date.now() + Math.min(callTimeoutMs, CONNECT_TIMEOUT_MS);
    const failure = await new Promise((resolve) => {
      whenUp(fresh, deadline, () => resolve(undefined));
      probe(fresh, deadline).then(() => resolve(undefined), resolve);
    });
    if (isUp(fresh)) return fresh;
    fresh.close();
    const [finding, words] = connectFailure(`${name} at ${address}`, textOf(failure), trust);
    const cause = foreignText(words);
    throw new NotConnected(finding, files?.explain(cause) ?? cause);
  }

  return {
    async open() {
      if (client && isUp(client)) return client;
      if (!attempt || performance.now() >= attemptStandsUntil) {
        attemptStandsUntil = Number.POSITIVE_INFINITY;
        attempt = connect();
        attempt.then(
          () => (attemptStandsUntil = 0),
          () => (attemptStandsUntil = performance.now() + RECONNECT_AFTER_MS),
        );
      }
      return attempt;
    },
    close() {
      watching.dispose();
      client?.close();
    },
  };
}
