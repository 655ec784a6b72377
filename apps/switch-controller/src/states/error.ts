import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { recheck } from "../steps/recheck.ts";
import { startMaintenance } from "./maintenance.ts";

/** A switch leaves Error only when it is deleted, resumed or asked for maintenance (S37, S38, X05, P10). */
export function error(facts: SwitchFacts): SwitchDecision {
  const { record } = facts;
  if (record.deleted) return moveTo({ state: "deleting" });
  // The failure is kept, so that a cancelled request can come back here.
  if (record.maintenanceRequested)
    return startMaintenance(facts, record.maintenanceRequested, { patch: { failure: record.failure } });
  if (!record.resumeRequested) return recheck(facts);
  return record.bringUpFailure ? resumeBringUp(facts, record.bringUpFailure) : moveTo({ state: "ready" });
}
