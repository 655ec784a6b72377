import { IDLE, moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { startMaintenance } from "./maintenance.ts";

/** S30 to S36, in order of priority. Power is read by the explorer, so an idle switch costs no passes (X12). */
export function ready({ record }: SwitchFacts): SwitchDecision {
  if (record.deleted) return moveTo({ state: "deleting" });
  if (record.maintenanceRequested) return startMaintenance(record.maintenanceRequested);
  if (record.resumeRequested && record.bringUpFailure) return resumeBringUp(record.bringUpFailure);
  return IDLE;
}
