export { asCall, type Decision, mapVerdict, type Verdict } from "./decision.ts";
export type { Change, Machine } from "./machine.ts";
export { startReconciler } from "./reconciler.ts";
export { startRelay } from "./relay/relay.ts";
export { countsBy, objectGauges, type Population, stateGauges, total } from "./state-gauges.ts";
export { changeFor } from "./verdicts.ts";
export { startWorkLoop, type WorkLoop } from "./work-loop.ts";
