export { readIfPresent, writeFileAtomically } from "./files.ts";
export { NATS_MAX_FILE_STORE, type NatsServer, startNats } from "./nats.ts";
export {
  CONNECTIONS_SUBJECT,
  monitorIn,
  NATS_ADMIN,
  NATS_MONITOR,
  NATS_SUBSCRIBER,
  NATS_USERS,
  type NatsLogin,
  natsAccountOf,
  natsAccounts,
  natsLogins,
} from "./nats-accounts.ts";
export { freePort } from "./ports.ts";
export { type PostgresServer, startPostgres } from "./postgres.ts";
export { loginSql, passwordSql, roleOfUser, rolesSql } from "./postgres-roles.ts";
export { type Child, locate, STOP_LIMIT_MS, waitForEarlierProcess, watchChild } from "./processes.ts";
export { launch, newPassword, type Server } from "./server.ts";
export { type Standby, takeStandby } from "./standby.ts";
export { startWatchdog, type Watchdog } from "./watchdog.ts";
