// One connection to PostgreSQL, on which nothing waits for ever.
//
// A server that vanishes sends no reset, and TCP takes a quarter of an hour to give up on it. A fixed deadline would
// have to outlast the longest statement. So when an answer is late, the server is asked over another connection whether
// it is at work for us. If it is not, or does not say, this connection is destroyed, which also keeps it out of the pool.
import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "@signalbox/model";
import pg from "pg";
import { type DatabaseLogin, type Host, HostFailure, type Route, STATEMENT_MS } from "./route.ts";
import { prepared } from "./statement-names.ts";

const LATE_MS = 10_000;
/** For an answer that left the server just before it was asked. */
const IN_TRANSIT_MS = 500;
/** The server has ended the statement by then, unless it is a commit that waits for a standby. */
const DEADLINE_MS = STATEMENT_MS + 10_000;
const KEEPALIVE_MS = 10_000;
const GOODBYE_MS = 1_000;

/**
 * A pooler hides which server process is ours, so any old enough statement of this login counts. If the direct address
 * has another login, that cannot see the statements, and any session counts.
 */
const IS_AT_WORK = `
  select from pg_stat_activity where usename in ($1, session_user) and datname = current_database()
    and (usename <> session_user
      or state not like 'idle%' and coalesce(now() - query_start > interval '${LATE_MS / 2} ms', true))`;

/** A pooler makes up the process id that it gives a client, and does not pass the client's settings on. */
const describeServer = (processId: number): string => `
  select current_setting('transaction_read_only')::boolean as "isReadOnly",
    pg_backend_pid() <> ${processId} and not exists (
      select from pg_settings where name = 'idle_in_transaction_session_timeout' and source = 'client') as "isPooler"`;

/** PgBouncer gives one code for all that it refuses, so only the words tell. */
const SETTINGS_REFUSED = /^unsupported startup parameter/;

function unexpectedPooler({ options }: Route): Error {
  return new Error(
    options.kind === "session"
      ? "signalbox.database.direct_url leads to a pooler such as PgBouncer, and must lead to PostgreSQL itself"
      : "database_url leads to a pooler such as PgBouncer; set signalbox.database.direct_url to PostgreSQL's own address",
  );
}

function configFor(route: Route, host: Host): pg.ClientConfig {
  const config = { ...host.config(), keepAlive: true, keepAliveInitialDelayMillis: KEEPALIVE_MS };
  if (route.options.kind === "pooler") return config;
  // pg sends the two limits as parameters of their own, so they hold even if the URL has `options`.
  const { statement_timeout, idle_in_transaction_session_timeout, ...planner } = Object.fromEntries(route.settings);
  return {
    ...config,
    application_name: route.applicationName,
    statement_timeout: Number(statement_timeout),
    idle_in_transaction_session_timeout: Number(idle_in_transaction_session_timeout),
    options: Object.entries(planner)
      .map(([name, value]) => `-c ${name}=${value}`)
      .join(" "),
  };
}

export class Connection extends pg.Client {
  declare readonly processID: number;
  readonly #route: Route;
  readonly #host: Host;
  readonly #login: DatabaseLogin | undefined;
  readonly #late = setTimeout(() => this.#checkOnServer(), LATE_MS).unref();
  /** Undefined while no statement waits for its answer. */
  #askedAt: number | undefined;

  /** To the host that the route has in use. */
  constructor(route: Route) {
    super(configFor(route, route.host));
    this.#route = route;
    this.#host = route.host;
    this.#login = route.options.login?.();
    this.on("drain", () => {
      this.#askedAt = undefined;
    });
    this.on("end", () => {
      this.#askedAt = undefined;
      clearTimeout(this.#late);
    });
    // A lost connection also fails the statement that uses it; unheard, the event would end the process.
    this.on("error", () => {});
  }

  /** Whether the route has had a new login since this was opened. It should then be closed at the next chance. */
  get isOutdated(): boolean {
    return this.#login !== this.#route.options.login?.();
  }

  override connect(...[given]: unknown[]): never {
    const callback = given as ((error?: unknown) => void) | undefined;
    const opening = this.#open();
    return (callback ? opening.then(() => callback(), callback) : opening) as never;
  }

  override query(...[config, values, ...rest]: unknown[]): never {
    this.#askedAt = performance.now();
    this.#late.refresh();
    // Behind a pooler, the next transaction may run in a session that has other statements under our names.
    const statement = this.#route.options.kind === "pooler" ? config : prepared(config, values);
    return Reflect.apply(super.query, this, [statement, values, ...rest]) as never;
  }

  override end(...callback: unknown[]): never {
    const limit = setTimeout(() => this.connection.stream.destroy(), GOODBYE_MS).unref();
    this.once("end", () => clearTimeout(limit));
    return Reflect.apply(super.end, this, callback) as never;
  }

  #abandon(reason: Outage): void {
    this.connection.stream.destroy(reason);
  }

  async #open(): Promise<void> {
    const route = this.#route;
    const limit = setTimeout(() => this.#abandon(new Outage("databaseSilent")), route.connectMs);
    try {
      await super.connect().catch((error: Error) => {
        throw SETTINGS_REFUSED.test(error.message) && route.options.kind !== "pooler" ? unexpectedPooler(route) : error;
      });
      const { rows }: pg.QueryResult = await this.query(describeServer(this.processID));
      if (rows[0].isPooler && route.options.kind !== "pooler") throw unexpectedPooler(route);
      if (rows[0].isReadOnly && route.needsWritable) throw new Outage("databaseReadOnly");
    } catch (error) {
      this.connection.stream.destroy();
      route.leave(this.#host);
      throw new HostFailure(this.#host, error);
    } finally {
      clearTimeout(limit);
    }
    // Otherwise a connection that only reads would stay with a server that another has taken over from.
    this.connection.on("parameterStatus", ({ parameterName, parameterValue }) => {
      if (route.needsWritable && parameterName === "default_transaction_read_only" && parameterValue === "on")
        this.#abandon(new Outage("databaseReadOnly"));
    });
  }

  async #isAtWork({ config }: Host): Promise<boolean> {
    let scout: pg.Client | undefined;
    const limit = setTimeout(() => scout?.connection.stream.destroy(), this.#route.connectMs);
    try {
      scout = new pg.Client(config()).on("error", () => {});
      await scout.connect();
      return (await scout.query(IS_AT_WORK, [this.user])).rows.length > 0;
    } catch (error) {
      // A server that refuses one more connection is still there.
      return error instanceof pg.DatabaseError;
    } finally {
      // The limit stays, for a server that goes silent now.
      limit.unref();
      void scout?.end();
    }
  }

  async #checkOnServer(): Promise<void> {
    const askedAt = this.#askedAt;
    if (askedAt === undefined) return;
    const bytesRead = (): number => (this.connection.stream as { bytesRead?: number }).bytesRead ?? 0;
    const readBefore = bytesRead();
    // A pooler may have no session left for the question, and does not say which host it uses.
    const hosts = this.#route.options.direct?.hosts ?? [this.#host];
    const isAtWork = (await Promise.all(hosts.map((host) => this.#isAtWork(host)))).includes(true);
    await sleep(IN_TRANSIT_MS, undefined, { ref: false });
    if (this.#askedAt !== askedAt) return;
    const isOverdue = !this.#route.options.hasNoTimeLimit && performance.now() - askedAt > DEADLINE_MS;
    if (isOverdue || (!isAtWork && bytesRead() === readBefore)) this.#abandon(new Outage("databaseSilent"));
    else this.#late.refresh();
  }
}

/** A connection outside any pool. */
export function connectBy(route: Route): Promise<Connection> {
  return route.onSomeHost(async () => {
    const connection = new Connection(route);
    await connection.connect();
    return connection;
  });
}
