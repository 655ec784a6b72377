// The way to the database: its hosts, the one in use, and the settings that a connection by this way gets.
import { errorMessage, Outage } from "@signalbox/model";
import type pg from "pg";
import { databaseOutage } from "./database-errors.ts";
import { connectionConfig, type DatabaseTls } from "./database-tls.ts";
import { formatDatabaseUrl, readDatabaseUrl } from "./database-url.ts";

/** The most is below the pool's own limit, after which no other host would be tried. */
const CONNECT_SECONDS = { usual: 10, most: 25 };
export const STATEMENT_MS = 120_000;

/** As in a URL, and so percent-encoded. */
export type DatabaseLogin = Pick<URL, "username" | "password">;

export interface RouteOptions {
  url: string;
  /** Asked for each new connection. What it gives takes the place of the login in `url`. */
  login?(): DatabaseLogin | undefined;
  tls?: DatabaseTls;
  /** The service's. */
  name: string;
  /**
   * `direct` leads to PostgreSQL, and `pooler` to a pooler in transaction mode. `session` leads to PostgreSQL, on a
   * site that also has a pooler.
   */
  kind: "direct" | "pooler" | "session";
  /** Lets a statement take as long as the server works on it, as a migration's may. */
  hasNoTimeLimit?: boolean;
  /** For a pooler: the way past it. */
  direct?: Route;
  /**
   * For a pool of one connection that is seldom used. It begins at the host that this route has in use, and takes a
   * read-only one when none takes writes.
   */
  reserveOf?: Route;
}

export interface Host {
  address: string;
  config(): pg.ClientConfig;
}

function withLogin(config: pg.ClientConfig, login: DatabaseLogin | undefined): pg.ClientConfig {
  if (!login) return config;
  return { ...config, connectionString: Object.assign(new URL(config.connectionString as string), login).href };
}

/** One host's failure to give a connection, after which another may be tried. */
export class HostFailure extends Error {
  readonly host: Host;

  constructor(host: Host, cause: unknown) {
    super(host.address, { cause });
    this.host = host;
  }
}

/** A wrong password or certificate says more than an outage, and a host that answers says more than one that does not. */
function noneTakesWrites(failures: HostFailure[]): unknown {
  const codes = failures.map(databaseOutage);
  const mistake = failures[codes.indexOf(undefined)];
  if (mistake) return mistake.cause;
  const code = codes.find((each) => each === "databaseReadOnly" || each === "databaseBusy") ?? codes[0];
  const causes = failures.map((failure) => `${failure.host.address}: ${errorMessage(failure)}`);
  return new Outage(code ?? "databaseUnreachable", `no host takes writes (${causes.join("; ")})`);
}

export class Route {
  readonly options: RouteOptions;
  readonly hosts: Host[];
  readonly connectMs: number;
  #inUse = 0;
  #isSettling = false;
  #lastTurn: Promise<unknown> | undefined;

  constructor(options: RouteOptions) {
    const { url, hosts } = readDatabaseUrl(options.url);
    this.options = options;
    this.hosts = hosts.map((address) => {
      const config = connectionConfig(formatDatabaseUrl({ url, hosts: [address] }), options.tls);
      return { address, config: () => withLogin(config, options.login?.()) };
    });
    const seconds = Number(url.searchParams.get("connect_timeout"));
    this.connectMs = 1000 * (seconds > 0 ? Math.min(seconds, CONNECT_SECONDS.most) : CONNECT_SECONDS.usual);
  }

  /** It stays in use until it fails, so that a silent host before it in the list delays one connection, and not each. */
  get host(): Host {
    return this.hosts[this.#inUse] as Host;
  }

  /** A lone host is used even when it is read-only, so that the site can still be looked at. */
  get needsWritable(): boolean {
    return this.hosts.length > 1 && !this.#isSettling;
  }

  get applicationName(): string {
    return `signalbox ${this.options.name}`;
  }

  get settings(): [name: string, value: string | number][] {
    return Object.entries({
      statement_timeout: this.options.hasNoTimeLimit ? 0 : STATEMENT_MS,
      // So that a frozen replica cannot keep rows locked.
      idle_in_transaction_session_timeout: 30_000,
      // Every statement here is short, so compiling one costs more than running it. And each has an index, which the
      // planner would pass over while its statistics still describe the empty tables before an import. Without bitmap
      // scans, an OR of two indexed conditions reads the whole table: write a UNION.
      jit: "off",
      enable_seqscan: "off",
      enable_bitmapscan: "off",
    });
  }

  leave(host: Host): void {
    if (host === this.host) this.#inUse = (this.#inUse + 1) % this.hosts.length;
  }

  /** Runs `connect`, which connects to the host in use or leaves it, once for each host until it succeeds. */
  async onSomeHost<Connected>(connect: () => Promise<Connected>): Promise<Connected> {
    const { reserveOf } = this.options;
    if (!reserveOf) return this.#tryHosts(connect);
    // Callers that searched together would each meet only some of the hosts. Those who wait share a failure.
    const turn = Promise.resolve(this.#lastTurn).then(() => {
      this.#inUse = reserveOf.#inUse;
      return this.#tryHosts(connect);
    });
    this.#lastTurn = turn;
    return turn.finally(() => {
      if (this.#lastTurn === turn) this.#lastTurn = undefined;
    });
  }

  async #tryHosts<Connected>(connect: () => Promise<Connected>): Promise<Connected> {
    const failures: HostFailure[] = [];
    while (failures.length < this.hosts.length) {
      try {
        return await connect();
      } catch (error) {
        if (!(error instanceof HostFailure)) throw error;
        failures.push(error);
      }
    }
    const readable = failures.find((failure) => databaseOutage(failure) === "databaseReadOnly");
    if (readable && this.options.reserveOf) {
      this.#inUse = this.hosts.indexOf(readable.host);
      this.#isSettling = true;
      return connect().finally(() => {
        this.#isSettling = false;
      });
    }
    throw this.needsWritable ? noneTakesWrites(failures) : failures[0]?.cause;
  }
}
