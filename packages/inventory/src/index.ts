export type { Inventory } from "./entries.ts";
export { InventoryError } from "./problem.ts";
export { type ReadFile, readInventory } from "./read.ts";
