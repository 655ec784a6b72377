// The passwords to one server that `init` has made, and how far their replacement has come. Every other file that holds
// one is made from these, so `init` and an interrupted command can always be run again.
import { readdir } from "node:fs/promises";
import { CliError } from "@signalbox/cli/kit/errors";
import { namedSubscriber, otherUser, PRIVILEGES } from "@signalbox/model";
import { NATS_USERS, newPassword } from "@signalbox/servers";
import type { SecretsFolder } from "./secrets-folder.ts";

export type ServerName = "postgres" | "nats";

export const OWNER = "owner";
export const SUPERUSER = "superuser";
export const SERVICES = Object.keys(PRIVILEGES);

/** No service runs as these, and the tables belong to the first. So each has one user, whose password is changed. */
export const SINGLE_USERS = [OWNER, SUPERUSER];

const LOGINS: Record<ServerName, string[]> = { postgres: [OWNER, ...SERVICES], nats: NATS_USERS };

export interface Rotation {
  /**
   * `offered`: the server is to take the old and the new passwords, and the folders have the old. `handedOut`: the
   * folders have the new. `retiring`: the server is to take only the new.
   */
  step: "offered" | "handedOut" | "retiring";
  /** The new ones, by login. */
  passwords: Record<string, string>;
  /** When the single users got theirs, by the database's clock. */
  changedAt?: string;
}

interface State {
  /** The logins whose settled password is that of their second user. */
  second: string[];
  rotation?: Rotation;
}

export interface User {
  login: string;
  user: string;
  password: string;
}

export const byUser = (users: User[]): Record<string, string> =>
  Object.fromEntries(users.map(({ user, password }) => [user, password]));

export class Passwords {
  readonly folder: SecretsFolder;
  readonly server: ServerName;
  /** By login. */
  #settled: Record<string, string> = {};
  #state: State = { second: [] };

  private constructor(folder: SecretsFolder, server: ServerName) {
    this.folder = folder;
    this.server = server;
  }

  /** Makes those that are missing. */
  static async keep(folder: SecretsFolder, server: ServerName): Promise<Passwords> {
    for (const login of LOGINS[server]) await folder.keep(`authority/${server}/${login}`, () => `${newPassword()}\n`);
    return Passwords.read(folder, server);
  }

  static async read(folder: SecretsFolder, server: ServerName): Promise<Passwords> {
    const found = new Passwords(folder, server);
    const files = await readdir(folder.pathOf(`authority/${server}`)).catch((): string[] => []);
    for (const login of [...LOGINS[server], ...files.filter(namedSubscriber).sort()]) {
      const password = (await folder.read(found.fileOf(login)))?.trim();
      if (!password)
        throw new CliError(
          `${folder.pathOf(found.fileOf(login))} is missing or empty; name the whole folder, after this version's init has run on it`,
        );
      found.#settled[login] = password;
    }
    const text = await folder.read(found.#stateFile);
    try {
      if (text !== undefined) found.#state = JSON.parse(text);
    } catch {
      // The parser's own message quotes the file.
      throw new CliError(`${folder.pathOf(found.#stateFile)} is not valid JSON; put it back from a backup`);
    }
    return found;
  }

  get #stateFile(): string {
    return `authority/${this.server}.json`;
  }

  fileOf(login: string): string {
    return `authority/${this.server}/${login}`;
  }

  get logins(): string[] {
    return Object.keys(this.#settled);
  }

  get rotation(): Rotation | undefined {
    return this.#state.rotation;
  }

  #old(login: string): User {
    const user = this.#state.second.includes(login) ? otherUser(login) : login;
    return { login, user, password: this.#settled[login] as string };
  }

  /** The users that the rotation replaces. */
  get outgoing(): User[] {
    return this.incoming.map(({ login }) => this.#old(login));
  }

  get incoming(): User[] {
    return this.logins.flatMap((login) => {
      const password = this.rotation?.passwords[login];
      const user = SINGLE_USERS.includes(login) ? login : otherUser(this.#old(login).user);
      return password ? { login, user, password } : [];
    });
  }

  /** One user of each login: the one that belongs in the folders. */
  get inUse(): User[] {
    const incoming = this.rotation?.step === "offered" ? [] : this.incoming;
    return this.logins.map((login) => incoming.find((one) => one.login === login) ?? this.#old(login));
  }

  userOf(login: string): User {
    return this.inUse.find((one) => one.login === login) as User;
  }

  /** The users that the server is to take. */
  get accepted(): User[] {
    const others = { offered: this.incoming, handedOut: this.outgoing, retiring: [] }[
      this.rotation?.step ?? "retiring"
    ];
    return [...this.inUse, ...others.filter(({ login }) => !SINGLE_USERS.includes(login))];
  }

  async #save(state: State): Promise<void> {
    await this.folder.write(this.#stateFile, `${JSON.stringify(state, null, 2)}\n`);
    this.#state = state;
  }

  record(rotation: Rotation): Promise<void> {
    return this.#save({ ...this.#state, rotation });
  }

  /** Ends the rotation. Until its record is gone, that says which passwords count, whatever the files have. */
  async settle(): Promise<void> {
    const { inUse, incoming } = this;
    for (const { login, password } of incoming) {
      await this.folder.write(this.fileOf(login), `${password}\n`);
      this.#settled[login] = password;
    }
    await this.#save({ second: inUse.flatMap(({ login, user }) => (user === login ? [] : login)) });
  }
}
