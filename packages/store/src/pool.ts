import pg from "pg";
import { Connection, connectBy } from "./connection.ts";
import { databaseOutage } from "./database-errors.ts";
import { type DatabaseLogin, Route, type RouteOptions } from "./route.ts";

/** How long a statement waits for one of the pool's connections. */
const QUEUE_MS = 30_000;

type OnConnected = (error?: Error, client?: pg.PoolClient, release?: pg.PoolClient["release"]) => void;

export interface PoolOptions extends Omit<RouteOptions, "kind" | "direct"> {
  poolSize: number;
  /** A pooler in transaction mode. With one, `url` serves only what needs a session. */
  pooler?: Pick<RouteOptions, "url" | "tls">;
}

export interface DatabaseLogins {
  direct: DatabaseLogin;
  pooler?: DatabaseLogin;
}

/** A pooler hands its sessions from client to client, so there our settings must end with the transaction. */
function beginning(route: Route): string {
  if (route.options.kind !== "pooler") return "begin";
  const settings = [...route.settings, ["application_name", route.applicationName]];
  return ["begin", ...settings.map(([name, value]) => `set local ${name} = ${pg.escapeLiteral(`${value}`)}`)].join(";");
}

export class Pool extends pg.Pool {
  readonly hasPooler: boolean;
  readonly #route: Route;
  readonly #sessions: Route;
  readonly #begin: string;
  readonly #logins: Partial<DatabaseLogins>;

  constructor({ poolSize, pooler, ...options }: PoolOptions) {
    const logins: Partial<DatabaseLogins> = {};
    const sessions = new Route({ login: () => logins.direct, ...options, kind: pooler ? "session" : "direct" });
    const route = pooler
      ? new Route({
          ...options,
          url: pooler.url,
          tls: pooler.tls,
          login: () => logins.pooler,
          kind: "pooler",
          direct: sessions,
        })
      : sessions;
    class Client extends Connection {
      constructor() {
        super(route);
      }
    }
    super({ Client, max: poolSize, connectionTimeoutMillis: QUEUE_MS });
    this.hasPooler = route !== sessions;
    this.#route = route;
    this.#sessions = sessions;
    this.#begin = beginning(route);
    this.#logins = logins;
  }

  /**
   * Moves to other logins, with the reserve and the sessions. Work that is under way ends on its old connection.
   * Rejects, and changes nothing, unless the logins are taken.
   */
  async logIn({ direct, pooler = direct }: DatabaseLogins): Promise<void> {
    for (const route of new Set([this.#sessions, this.#route])) {
      const login = route === this.#sessions ? direct : pooler;
      await (await connectBy(new Route({ ...route.options, login: () => login }))).end();
    }
    Object.assign(this.#logins, { direct, pooler });
  }

  async #take(): Promise<pg.PoolClient> {
    for (;;) {
      const client = await super.connect();
      if (!(client instanceof Connection && client.isOutdated)) return client;
      client.release(true);
    }
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: OnConnected): void;
  override connect(callback?: OnConnected): Promise<pg.PoolClient> | undefined {
    const connecting = this.#route.onSomeHost(() => this.#take());
    if (!callback) return connecting;
    connecting.then((client) => callback(undefined, client, client.release), callback);
    return undefined;
  }

  /** Behind a pooler even a lone statement runs in a transaction, since only that carries our settings. */
  override query: pg.Pool["query"] = (...statement: unknown[]) =>
    (this.hasPooler
      ? this.transaction((client) => Reflect.apply(client.query, client, statement))
      : Reflect.apply(pg.Pool.prototype.query, this, statement)) as never;

  /** Unlike drizzle's own, this gives the connection back even when BEGIN fails. */
  async transaction<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.connect();
    try {
      await client.query(this.#begin);
      const result = await work(client);
      await client.query("commit");
      client.release();
      return result;
    } catch (error) {
      await client.query("rollback").then(
        // A new connection may lead to the server that has taken over.
        () => client.release(databaseOutage(error) === "databaseReadOnly"),
        () => client.release(true),
      );
      throw error;
    }
  }

  /** For a reserve. It goes past any pooler, where it would wait in one queue with this pool's connections. */
  get reserveOptions(): PoolOptions {
    return { ...this.#sessions.options, poolSize: 1, reserveOf: this.#sessions };
  }

  /** A connection of its own to PostgreSQL itself, for what outlasts a transaction. The caller ends it. */
  session(
    options?: Pick<RouteOptions, "name" | "hasNoTimeLimit">,
  ): Promise<pg.Client & Pick<Connection, "isOutdated">> {
    return connectBy(options ? new Route({ ...this.#sessions.options, ...options }) : this.#sessions);
  }
}
