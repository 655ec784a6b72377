export { readIfPresent, writeFileAtomically } from "./files.ts";
export { type NatsServer, startNats } from "./nats.ts";
export { NATS_ADMIN, NATS_SUBSCRIBER, NATS_USERS, type NatsLogin, natsAccounts, natsLogins } from "./nats-accounts.ts";
export { freePort } from "./ports.ts";
export { type PostgresServer, startPostgres } from "./postgres.ts";
export { loginSql, rolesSql } from "./postgres-roles.ts";
export { type Child, locate, STOP_LIMIT_MS, waitForEarlierProcess, watchChild } from "./processes.ts";
export { launch, type Server } from "./server.ts";
export { startWatchdog, type Watchdog } from "./watchdog.ts";
