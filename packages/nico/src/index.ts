export { NicoError } from "./connect.ts";
export { historyEntry, type Logins } from "./entries.ts";
export { type Choice, planImport, type Skip, type Unit } from "./plan.ts";
export { type NicoDatabase, openNico } from "./read.ts";
