export { type BatcherOptions, createBatcher, isolatingFailures } from "./batcher.ts";
export { createThrottle } from "./throttle.ts";
