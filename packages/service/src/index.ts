export { startHeartbeat } from "./heartbeat.ts";
export { keepTrying } from "./keep-trying.ts";
export { createLogger } from "./log.ts";
export { runService, type ServingMessage } from "./process.ts";
export { startPruning } from "./pruning.ts";
export { repeat } from "./repeat.ts";
export { type Check, outageOf, type ServerChecks, timely } from "./server-checks.ts";
export { natsServers, postgresServers, postgresTlsFiles } from "./server-tls.ts";
export { type RunningService, type ServiceContext, type ServiceMain, startService } from "./service.ts";
