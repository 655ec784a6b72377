export { type Change, LEASE_MS } from "./change.ts";
export { type Decision, type FinalDecision, mapFinalDecision } from "./decision.ts";
export { healthGauges } from "./health-gauges.ts";
export { type Reconciler, type ReconcilerHandle, startReconciler } from "./reconciler.ts";
export { startRelay } from "./relay/relay.ts";
export { type StateController, startStateController } from "./state-controller.ts";
export { countsBy, objectGauges, type Population, stateGauges, total } from "./state-gauges.ts";
