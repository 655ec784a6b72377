export { createRollout, type NewRollout, type PlannedRack, planRollout, type RackToPlan } from "./create.ts";
export { type EarlierFinder, earlierFinder, partsOf, storedManifest } from "./earlier.ts";
export {
  countOf,
  describeProgress,
  endState,
  failuresLeft,
  needsAttention,
  nextStep,
  phaseOf,
  type Step,
  tallyOf,
  whyStopped,
} from "./progress.ts";
export { isAtManifest, type Standing, standingOf, versionsOf } from "./standing.ts";
