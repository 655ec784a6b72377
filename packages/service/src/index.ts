export { createLogger } from "./log.ts";
export { runService, type ServingMessage } from "./process.ts";
export { type RunningService, type ServiceContext, type ServiceMain, startService } from "./service.ts";
