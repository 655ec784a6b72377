export { type BatcherOptions, createBatcher, isolatingFailures } from "./batcher.ts";
