// What other commands need to know of the folder that `init` writes.

/** The servers' names in Compose. */
export const DEFAULT_POSTGRES = "postgres:5432";
export const DEFAULT_NATS = "nats:4222";

export const VAULT_KEY = "credential-vault/vault.key";
export const ADMIN_CERTS = "clients/admin";
