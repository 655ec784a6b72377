// What a rotation of passwords needs of a server.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CliError } from "@signalbox/cli/kit/errors";
import { readTable, SECRETS_FILE } from "@signalbox/service/settings";
import { stringify } from "smol-toml";
import type { ServerName } from "../init/passwords.ts";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import type { Progress, ProgressOptions, Sessions } from "./progress.ts";

export interface RotateOptions extends ProgressOptions {
  only?: string[];
  force?: boolean;
  admin?: string;
}

export interface RotatingServer extends AsyncDisposable {
  title: string;
  /** Those that it can give a new password. */
  logins: string[];
  /** Throws if a folder of these logins could not be given its new password. */
  checkFolders(logins: string[]): Promise<void>;
  /** Has the server take the new users too. Resolves with what it waits for, if anything. */
  offer(): Promise<Progress | undefined>;
  /** Writes the new logins to their folders. */
  handOut(): Promise<Pick<Progress, "copy" | "notes">>;
  oldSessions(): Promise<Sessions[]>;
  /** Has the server refuse the old passwords, and end their sessions. */
  retire(): Promise<Pick<Progress, "waitsFor" | "notes"> & Partial<Progress>>;
}

interface Secrets {
  database_url?: string;
  signalbox?: { nats?: { user?: string } };
}

export const readSecretsOf = (folder: SecretsFolder, at: string): Secrets =>
  readTable(folder.pathOf(join(at, SECRETS_FILE)));

/** Other settings in the file stay as they are. */
export async function editSecretsOf(
  folder: SecretsFolder,
  at: string,
  edit: (secrets: Secrets) => void,
): Promise<void> {
  const secrets = readSecretsOf(folder, at);
  const before = stringify(secrets);
  edit(secrets);
  if (stringify(secrets) !== before) await folder.write(join(at, SECRETS_FILE), `${stringify(secrets)}\n`);
}

export function foreignLogin(folder: SecretsFolder, at: string, server: string): CliError {
  return new CliError(
    `${folder.pathOf(join(at, SECRETS_FILE))} has a login to ${server} that init did not make; leave it out with --only`,
  );
}

/** Whether the site in the data folder has a private server. Such a one does not know the passwords of `init`. */
export const isPrivate = (server: ServerName, data: string): boolean => existsSync(join(data, `${server}.json`));

export function privateAdvice(server: ServerName, data: string): string {
  return `to give the private server of \`up\` new passwords, stop the site, delete ${join(data, `${server}.json`)}, and start it again`;
}
