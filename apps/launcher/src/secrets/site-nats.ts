// A site's NATS, as the commands for passwords and subscribers see it. They cannot reload it, so they ask what it does.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { AuthorizationError, connect, type NatsConnection, ProtocolError } from "@nats-io/transport-node";
import { type BusOptions, serverOptions } from "@signalbox/bus";
import { CliError } from "@signalbox/cli/kit/errors";
import { errorMessage, inboxOf } from "@signalbox/model";
import {
  CONNECTIONS_SUBJECT,
  monitorIn,
  NATS_MONITOR,
  type NatsLogin,
  natsAccountOf,
  natsLogins,
} from "@signalbox/servers";
import { loadSettings, required } from "@signalbox/service/settings";
import { API_FOLDER, DEFAULT_NATS } from "../init/layout.ts";
import { NATS_ACCOUNTS } from "../init/login-files.ts";
import { byUser, type Passwords } from "../init/passwords.ts";
import type { ProgressOptions, Sessions } from "./progress.ts";
import { isPrivate } from "./rotating-server.ts";

const CONNECT_MS = 10_000;
/** How long each further server of a cluster has to answer. */
const ANSWERS_MS = 1_000;
/** An account has at most 4,000 on one server, and the answer must fit a message. */
const PAGE = 1_000;

interface Connections {
  error?: { description: string };
  data: { total: number; connections: { authorized_user: string; name?: string; ip: string }[] };
}

export interface SiteNats {
  /** That of `up`. It has passwords of its own, and takes only the named subscribers from the folder. */
  isPrivate: boolean;
  /** What has NATS read its accounts again. */
  reloadAdvice: string[];
  /** Runs `work` on a connection of one of the site's own logins. */
  as<Result>(login: string, work: (connection: NatsConnection) => Promise<Result>): Promise<Result>;
  /** At each address, whether the login is taken, and then what `probe` finds. */
  tryEverywhere(login: NatsLogin, probe?: (connection: NatsConnection) => Promise<boolean>): Promise<Trial[]>;
  sessionsOf(users: string[]): Promise<Sessions[]>;
  /** A warning if NATS has more servers than addresses were tried. */
  clusterNotes(): string[];
}

export type Trial = "refused" | "taken" | "failsProbe";

async function privateServer(data: string): Promise<{ server: BusOptions; own: Record<string, string> }> {
  const { port, passwords } = JSON.parse(await readFile(join(data, "nats.json"), "utf8"));
  return { server: { url: `nats://127.0.0.1:${port}` }, own: passwords };
}

export async function siteNats(passwords: Passwords, { config, data }: ProgressOptions): Promise<SiteNats> {
  const { folder } = passwords;
  const { nats } = loadSettings(config, process.env, folder.pathOf(API_FOLDER)).settings.signalbox;
  const url = required(nats.url, "signalbox.nats.url");
  const isUnnamed = url === `tls://${DEFAULT_NATS}`;
  const ofUp = isUnnamed && isPrivate("nats", data) ? await privateServer(data) : undefined;
  const server = ofUp?.server ?? { ...nats, url };
  const addresses = server.url.split(",").map((address) => address.trim());
  const ownLogin = (login: string): NatsLogin => natsLogins(login, ofUp?.own ?? byUser(passwords.inUse));
  let servers = 0;

  function open({ user, password }: NatsLogin, at = server.url, inboxPrefix?: string): Promise<NatsConnection> {
    const how = { user, pass: password, inboxPrefix, name: "signalbox secrets", reconnect: false, timeout: CONNECT_MS };
    return connect({ ...serverOptions({ ...server, url: at }), ...how });
  }

  function unreachable(at: string, error: unknown): CliError {
    const other = `SIGNALBOX_NATS__URL gives another address${isUnnamed ? ", and --data the folder of a site of `up`" : ""}`;
    const advice =
      error instanceof AuthorizationError
        ? `give it ${folder.pathOf(NATS_ACCOUNTS)}, and reload it`
        : ofUp
          ? "start the site"
          : other;
    return new CliError(`cannot use NATS at ${at}: ${errorMessage(error)}; ${advice}`);
  }

  async function using<Result>(
    login: NatsLogin,
    work: (connection: NatsConnection) => Promise<Result>,
    inbox?: string,
  ): Promise<Result> {
    const connection = await open(login, server.url, inbox).catch((error: unknown) => {
      throw unreachable(server.url, error);
    });
    return work(connection).finally(() => connection.close());
  }

  async function connectionsIn(connection: NatsConnection): Promise<Connections["data"]["connections"]> {
    const found: Connections["data"]["connections"] = [];
    for (let [offset, most] = [0, 1]; offset < most; offset += PAGE) {
      const request = JSON.stringify({ auth: true, offset, limit: PAGE });
      const answers = await Array.fromAsync(
        await connection.requestMany(CONNECTIONS_SUBJECT, request, {
          strategy: "stall",
          maxWait: CONNECT_MS,
          stall: ANSWERS_MS,
        }),
      );
      if (answers.length === 0)
        throw new CliError("NATS does not say who is connected; to go on without knowing, add --force");
      for (const { data, error } of answers.map((answer) => answer.json<Connections>())) {
        if (error) throw new CliError(`NATS does not say who is connected: ${error.description}`);
        found.push(...data.connections);
        most = Math.max(most, data.total);
      }
    }
    return found;
  }

  return {
    isPrivate: ofUp !== undefined,
    reloadAdvice: ofUp
      ? [`\`up --secrets\` reloads its NATS by itself within seconds, if it runs from ${folder.pathOf("")}.`]
      : [
          `Give ${folder.pathOf(NATS_ACCOUNTS)} to every NATS server, and send it SIGHUP, or restart it if it is version 2.9.`,
          "With Compose: docker compose exec nats sh -c 'kill -HUP 1'",
        ],
    as: (login, work) => using(ownLogin(login), work),
    tryEverywhere: (login, probe) =>
      Promise.all(
        addresses.map(async (at): Promise<Trial> => {
          let connection: NatsConnection;
          try {
            connection = await open(login, at);
          } catch (error) {
            if (error instanceof AuthorizationError) return "refused";
            // The limit is looked at after the password, and whoever stole that may have used the connections up.
            if (error instanceof ProtocolError && /maximum account active connections/i.test(error.message))
              return "taken";
            throw unreachable(at, error);
          }
          servers = Math.max(servers, connection.info?.connect_urls?.length ?? 0);
          const passes = await (probe?.(connection) ?? Promise.resolve(true)).finally(() => connection.close());
          return passes ? "taken" : "failsProbe";
        }),
      ),
    async sessionsOf(users) {
      const monitors = [...new Set(users.map(natsAccountOf))].map((account) =>
        monitorIn(account, ownLogin(NATS_MONITOR)),
      );
      const all = (
        await Promise.all(monitors.map((monitor) => using(monitor, connectionsIn, inboxOf(NATS_MONITOR))))
      ).flat();
      const sessions = all
        .filter((one) => users.includes(one.authorized_user))
        .map((one) => ({ user: one.authorized_user, program: one.name ?? "", address: one.ip }));
      const groups = [...Map.groupBy(sessions, (one) => JSON.stringify(one))].sort(([a], [b]) => a.localeCompare(b));
      return groups.map(([, group]) => ({ ...(group[0] as Sessions), count: group.length }));
    },
    clusterNotes: () =>
      servers > addresses.length
        ? [
            `warning: NATS names ${servers} addresses of its cluster, and ${addresses.length} was tried. See that every server was reloaded, or list them all in SIGNALBOX_NATS__URL.`,
          ]
        : [],
  };
}
