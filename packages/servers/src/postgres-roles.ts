// A role for each schema, and a login for each service that is a member of the roles it needs. Migrating grants the rights.
import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import { databaseRole, otherUser, PRIVILEGES, SCHEMAS } from "@signalbox/model";

const ITERATIONS = 4096;

/** What PostgreSQL stores of a password (RFC 5803). Given this, neither a script nor a statement log holds the password. */
function scramVerifier(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, ITERATIONS, 32, "sha256");
  const key = (label: string): Buffer => createHmac("sha256", salted).update(label).digest();
  const storedKey = createHash("sha256").update(key("Client Key")).digest("base64");
  return `SCRAM-SHA-256$${ITERATIONS}:${salt.toString("base64")}$${storedKey}:${key("Server Key").toString("base64")}`;
}

function roleSql(role: string): string {
  return `do $$ begin if to_regrole('${role}') is null then create role ${role}; end if; end $$;`;
}

export function passwordSql(role: string, password: string): string {
  return `alter role ${role} login password '${scramVerifier(password)}';`;
}

export function loginSql(role: string, password: string): string {
  return `${roleSql(role)}\n${passwordSql(role, password)}`;
}

/** The role of a user of a login. */
export const roleOfUser = (user: string): string => databaseRole(user).replace(".", "_");

function noLoginSql(role: string): string {
  return `do $$ begin if to_regrole('${role}') is not null then alter role ${role} nologin password null; end if; end $$;`;
}

/** May be run again. `passwords` is by user, and a service's user that has none can no longer log in. */
export function rolesSql(passwords: Record<string, string>): string {
  const logins = Object.entries(PRIVILEGES).flatMap(([service, { schemas }]) =>
    [service, otherUser(service)].flatMap((user) => {
      const [role, password] = [roleOfUser(user), passwords[user]];
      if (!password) return noLoginSql(role);
      return [loginSql(role, password), `grant ${schemas.map(databaseRole).join(", ")} to ${role};`];
    }),
  );
  return [...SCHEMAS.map(databaseRole).map(roleSql), ...logins].join("\n");
}
