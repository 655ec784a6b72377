import { isUsable, type RackStateOf } from "@signalbox/model";
import { beginCycle } from "../activities/cycle.ts";
import { moveTo, type RackDecision, type RackFacts, waitForChange } from "../decision.ts";

/**
 * A new request takes a rack out of Error. Unless a cycle failed, so does the recovery of all its switches (R10 to
 * R12).
 */
export function error({ recovery_policy }: RackStateOf<"error">, { record, members }: RackFacts): RackDecision {
  if (record.maintenanceRequested) return beginCycle(record.maintenanceRequested);
  if (recovery_policy === "maintenance_request_required") return waitForChange("waiting for a new maintenance request");
  if (members.length > 0 && members.every(isUsable)) return moveTo({ state: "ready" });
  return waitForChange("waiting for every switch to be usable");
}
