export type { Inventory } from "./entries.ts";
export { type ReadFile, readInventory } from "./read.ts";
