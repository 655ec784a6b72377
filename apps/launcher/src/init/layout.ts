// What other commands need to know of the folder that `init` writes.

/** The servers' names in Compose. */
export const DEFAULT_POSTGRES = "postgres:5432";
export const DEFAULT_NATS = "nats:4222";

export const VAULT_KEY = "credential-vault/vault.key";
export const ADMIN_CERTS = "clients/admin";

/** The folders with a certificate and a key, apart from those under `clients/`. */
export const API_FOLDER = "component-manager";
export const SERVER_FOLDERS = [API_FOLDER, "postgres", "nats"];
export const SERVICE_CLIENTS = ["console", "dhcp-adapter"];

export const CA_STEPS = ["trust", "issue", "drop"] as const;
export type CaStep = (typeof CA_STEPS)[number];

export const PASSWORD_STEPS = ["start", "finish"] as const;
export type PasswordStep = (typeof PASSWORD_STEPS)[number];
