// The files that are made from the passwords: those of the two servers, and the subscribers' folders.
import { databaseRole, namedSubscriber } from "@signalbox/model";
import { loginSql, NATS_SUBSCRIBER, natsAccounts, rolesSql } from "@signalbox/servers";
import { byUser, OWNER, type Passwords } from "./passwords.ts";

export const DATABASE = "signalbox";
export const DATABASE_SCRIPT = "postgres/init.sql";
export const SUPERUSER_PASSWORD = "postgres/password";
export const NATS_ACCOUNTS = "nats/nats.conf";

export function loginsSql(passwords: Passwords): string {
  return `${loginSql(databaseRole(OWNER), passwords.userOf(OWNER).password)}\n${rolesSql(byUser(passwords.accepted))}`;
}

/** The script needs psql, because CREATE DATABASE has no IF NOT EXISTS. */
export function databaseScript(passwords: Passwords): string {
  const owner = databaseRole(OWNER);
  return `\\set ON_ERROR_STOP on
${loginsSql(passwords)}
-- An administrator who is no superuser can give a database only to a role that it is a member of.
grant ${owner} to current_user;
select 'create database ${DATABASE} owner ${owner}' where not exists (select from pg_database where datname = '${DATABASE}') \\gexec
`;
}

/** A subscriber has some eighty imports. Each gets one line, so that the file fits a Kubernetes Secret. */
export function natsConfig(passwords: Passwords): string {
  const text = JSON.stringify(natsAccounts(byUser(passwords.accepted)), null, 2);
  return `accounts: ${text.replace(/\{\s+"(service|stream)": \{[^}]*\}\s+\}/g, (one) => one.replace(/\s+/g, " "))}\n`;
}

/** Undefined for a login that is no subscriber's. */
export function subscriberFolder(login: string): string | undefined {
  const named = namedSubscriber(login);
  return named ? `subscribers/${named.name}` : login === NATS_SUBSCRIBER ? "subscriber" : undefined;
}

/** By name, the files with each subscriber's login. */
export function subscriberFiles(passwords: Passwords): [name: string, text: string][] {
  return passwords.inUse.flatMap(({ login, user, password }): [string, string][] => {
    const at = subscriberFolder(login);
    return at
      ? [
          [`${at}/user`, `${user}\n`],
          [`${at}/password`, `${password}\n`],
        ]
      : [];
  });
}

/** Puts back what a subscriber's folder lacks. */
export async function keepSubscriberFolders(passwords: Passwords, cas: string): Promise<void> {
  const { folder, logins } = passwords;
  for (const [name, text] of subscriberFiles(passwords)) await folder.keep(name, text);
  for (const at of logins.flatMap((login) => subscriberFolder(login) ?? [])) await folder.keep(`${at}/ca.crt`, cas);
}
