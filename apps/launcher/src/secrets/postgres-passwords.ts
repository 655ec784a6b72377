// PostgreSQL's part of a rotation. An administrator's login does the work, so no step is left to the operator.
import { setTimeout as sleep } from "node:timers/promises";
import { CliError } from "@signalbox/cli/kit/errors";
import { errorMessage, otherUser } from "@signalbox/model";
import { passwordSql, roleOfUser } from "@signalbox/servers";
import { createLogger, SHOW_LOGIN_MS } from "@signalbox/service";
import { databaseUrlOf, loadSettings, poolerUrlOf, type Settings } from "@signalbox/service/settings";
import { checkRoutes, type Database, databaseOutage, openDatabase, sqlState } from "@signalbox/store";
import { formatDatabaseUrl, readDatabaseUrl } from "@signalbox/store/url";
import { DEFAULT_POSTGRES } from "../init/layout.ts";
import { DATABASE_SCRIPT, databaseScript, loginsSql, SUPERUSER_PASSWORD } from "../init/login-files.ts";
import { OWNER, type Passwords, SINGLE_USERS, SUPERUSER, type User } from "../init/passwords.ts";
import type { Progress, Sessions } from "./progress.ts";
import {
  editSecretsOf,
  foreignLogin,
  isPrivate,
  privateAdvice,
  type RotateOptions,
  type RotatingServer,
  readSecretsOf,
} from "./rotating-server.ts";

const SUPERUSER_ROLE = "postgres";
const POOLER_USERS = "pooler/userlist.txt";
/** The class of SQLSTATE for a login that is refused. */
const NO_LOGIN = "28";
const ENDING_TRIES = 50;

/** $1 has the roles that are retired, and $2 those that got a new password at $3. A local socket takes no password. */
const OLD_SESSIONS = `from pg_stat_activity where pid <> pg_backend_pid()
  and coalesce(backend_type in ('client backend', 'walsender'), true)
  and (usename = any($1) or usename = any($2) and client_port <> -1 and backend_start < $3::timestamptz)`;

/** A pooler keeps a session long after its last client has moved on, and every service shows its login more often than this. */
const IS_IN_USE = `coalesce(state <> 'idle' or application_name like 'signalbox %'
  or state_change > now() - interval '${3 * SHOW_LOGIN_MS} ms', true)`;

const folderOf = (login: string): string => (login === OWNER ? "migrate" : login);

function withLogin(text: string, username: string, password: string): string {
  const parsed = readDatabaseUrl(text);
  Object.assign(parsed.url, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
  return formatDatabaseUrl(parsed);
}

/** The caller ends it. */
async function connectAs(url: string, role: string, password: string, poolerUrl?: string): Promise<Database> {
  const pooler = poolerUrl ? { url: withLogin(poolerUrl, role, password) } : undefined;
  const log = createLogger("secrets", "silent");
  const db = openDatabase({ url: withLogin(url, role, password), pooler, poolSize: 1, name: "secrets", log });
  await checkRoutes(db).catch(async (error: unknown) => {
    await db.$client.end();
    throw error;
  });
  return db;
}

async function connectAsAdmin(
  passwords: Passwords,
  settings: Settings,
  { admin, data }: RotateOptions,
): Promise<Database> {
  const url = databaseUrlOf(settings);
  const where = readDatabaseUrl(url).hosts.join(",");
  const isUnnamed = where === DEFAULT_POSTGRES;
  if (isUnnamed && isPrivate("postgres", data))
    throw new CliError(`the site in ${data} does not use these passwords; ${privateAdvice("postgres", data)}`);
  const own = (await passwords.folder.read(SUPERUSER_PASSWORD))?.trim();
  // After a crash, the server may have either of the superuser's.
  const candidates = admin ? [process.env.PGPASSWORD] : [own, passwords.rotation?.passwords[SUPERUSER]];
  let failure: unknown = new Error(admin ? "PGPASSWORD is not set" : `${SUPERUSER_PASSWORD} is missing`);
  for (const password of new Set(candidates)) {
    try {
      if (password) return await connectAs(url, admin ?? SUPERUSER_ROLE, password);
    } catch (error) {
      failure = error;
    }
  }
  const advice = [
    databaseOutage(failure) && "SIGNALBOX_DATABASE__DIRECT_URL gives another address",
    databaseOutage(failure) && isUnnamed && "for a site of `up`, name its folder with --data",
    !admin && sqlState(failure).startsWith(NO_LOGIN) && "for a server of your own, name its administrator with --admin",
  ].flatMap((one) => (one ? `; ${one}` : []));
  throw new CliError(
    `cannot log in to PostgreSQL at ${where} as ${admin ?? SUPERUSER_ROLE}: ${errorMessage(failure)}${advice.join("")}`,
  );
}

export async function rotatingPostgres(passwords: Passwords, options: RotateOptions): Promise<RotatingServer> {
  const { folder } = passwords;
  const { settings } = loadSettings(options.config, process.env, folder.pathOf("migrate"));
  const poolerUrl = poolerUrlOf(settings);
  const { $client: pool } = await connectAsAdmin(passwords, settings, options);
  const superuser = (): string | undefined => passwords.rotation?.passwords[SUPERUSER];
  const paired = (users: User[]): User[] => users.filter(({ login }) => !SINGLE_USERS.includes(login));

  /** Brings the server and its script into line with the record. The statements are one transaction. */
  async function apply(): Promise<void> {
    const password = passwords.rotation?.step === "offered" ? undefined : superuser();
    // An administrator who is no superuser sees and ends only the sessions of roles that it is a member of.
    const roles = passwords.accepted.map(({ user }) => roleOfUser(user));
    const joining = options.admin ? `grant ${roles.join(", ")} to current_user;` : "";
    await pool.query(`${loginsSql(passwords)}${joining}${password ? passwordSql(SUPERUSER_ROLE, password) : ""}`);
    await folder.write(DATABASE_SCRIPT, databaseScript(passwords));
    if (password) await folder.update(SUPERUSER_PASSWORD, `${password}\n`);
    if (!poolerUrl) return;
    const users = new Map(
      [...passwords.accepted, ...passwords.incoming].map((one) => [roleOfUser(one.user), one.password]),
    );
    await folder.update(POOLER_USERS, [...users].map(([role, secret]) => `"${role}" "${secret}"\n`).join(""));
  }

  function oldOnes(): unknown[] {
    const single = [
      ...(passwords.rotation?.passwords[OWNER] ? [roleOfUser(OWNER)] : []),
      ...(superuser() ? [SUPERUSER_ROLE] : []),
    ];
    return [paired(passwords.outgoing).map(({ user }) => roleOfUser(user)), single, passwords.rotation?.changedAt];
  }

  /** Why the first of the new users that cannot log in cannot. */
  async function refusal(through?: string): Promise<string | undefined> {
    for (const { user, password } of paired(passwords.incoming)) {
      try {
        await (await connectAs(databaseUrlOf(settings), roleOfUser(user), password, through)).$client.end();
      } catch (error) {
        return `${roleOfUser(user)}: ${errorMessage(error)}`;
      }
    }
    return undefined;
  }

  return {
    title: "PostgreSQL",
    logins: [...passwords.logins, ...(options.admin ? [] : [SUPERUSER])],
    async checkFolders(logins) {
      for (const login of logins.filter((one) => one !== SUPERUSER)) {
        const { database_url } = readSecretsOf(folder, folderOf(login));
        const role = database_url && readDatabaseUrl(database_url).url.username;
        if (![login, otherUser(login)].some((user) => roleOfUser(user) === role))
          throw foreignLogin(folder, folderOf(login), "PostgreSQL");
      }
    },
    async offer(): Promise<Progress | undefined> {
      await apply();
      const direct = await refusal();
      if (direct)
        throw new CliError(
          `PostgreSQL refuses the new user ${direct}; let it in like the old one, in pg_hba.conf and with CONNECT, and run this again`,
        );
      const pooled = poolerUrl && (await refusal(poolerUrl));
      if (!pooled) return undefined;
      const notes = [`Give it the users in ${folder.pathOf(POOLER_USERS)}, and reload it.`];
      return { summary: `The pooler does not take the new user ${pooled}`, waitsFor: "poolerLogins", notes };
    },
    async handOut() {
      await apply();
      const { rotation } = passwords;
      if (rotation && !rotation.changedAt)
        await passwords.record({ ...rotation, changedAt: (await pool.query("select now()::text")).rows[0].now });
      for (const { login, user, password } of passwords.incoming)
        await editSecretsOf(folder, folderOf(login), (secrets) => {
          secrets.database_url = withLogin(secrets.database_url ?? "", roleOfUser(user), password);
        });
      const notes = options.admin ? [`The password of ${options.admin} is yours to change.`] : [];
      return { copy: [...passwords.incoming.map(({ login }) => folderOf(login)), "postgres"], notes };
    },
    async oldSessions() {
      const { rows } = await pool.query<Sessions>(
        `select usename as user, application_name as program, coalesce(host(client_addr), '') as address, count(*)::int
         ${OLD_SESSIONS} and ${IS_IN_USE} group by 1, 2, 3 order by 1, 2, 3`,
        oldOnes(),
      );
      return rows;
    },
    async retire() {
      // A session may change its own role's password, and one that was logging in appears late. So this goes on until
      // two rounds in a row find none.
      for (let [tries, empty] = [0, 0]; empty < 2; tries++) {
        if (tries === ENDING_TRIES) throw new CliError("sessions with an old password do not end; run this again");
        await apply();
        const { rows } = await pool.query(`select pg_terminate_backend(pid) ${OLD_SESSIONS}`, oldOnes());
        empty = rows.length === 0 ? empty + 1 : 0;
        await sleep(100);
      }
      return {
        copy: ["postgres"],
        notes: poolerUrl
          ? [`Give the pooler ${folder.pathOf(POOLER_USERS)} again, which no longer has the old users.`]
          : [],
      };
    },
    [Symbol.asyncDispose]: () => pool.end(),
  };
}
