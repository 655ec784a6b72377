export { writeFileAtomically } from "./files.ts";
export { type NatsLogin, type NatsServer, startNats } from "./nats.ts";
export { freePort } from "./ports.ts";
export { type PostgresServer, startPostgres } from "./postgres.ts";
export { type Child, outlast, watchChild } from "./processes.ts";
export type { Server } from "./server.ts";
export { openTether, type Tether } from "./tether.ts";
