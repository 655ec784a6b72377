export { createRollout, type NewRollout, type PlannedRack, planRollout, type RackToPlan } from "./create.ts";
export { type EarlierFinder, earlierFinder, partsOf, storedManifest } from "./earlier.ts";
export { isAtManifest, standingOf, versionsOf } from "./standing.ts";
