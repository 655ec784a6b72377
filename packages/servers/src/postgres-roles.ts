// A role for each schema, and a login for each service that is a member of the roles it needs. Migrating grants the rights.
import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import { databaseRole, PRIVILEGES, SCHEMAS } from "@signalbox/model";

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

export function loginSql(role: string, password: string): string {
  return `${roleSql(role)}\nalter role ${role} login password '${scramVerifier(password)}';`;
}

/** May be run again. `passwords` is by service. */
export function rolesSql(passwords: Record<string, string>): string {
  const logins = Object.entries(PRIVILEGES).flatMap(([service, { schemas }]) => [
    loginSql(databaseRole(service), passwords[service] as string),
    `grant ${schemas.map(databaseRole).join(", ")} to ${databaseRole(service)};`,
  ]);
  return [...SCHEMAS.map(databaseRole).map(roleSql), ...logins].join("\n");
}
