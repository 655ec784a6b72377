export { type Failover, holdAfterFailover } from "./failover.ts";
export type { HeldWork } from "./hold.ts";
export { markRestored } from "./restored.ts";
