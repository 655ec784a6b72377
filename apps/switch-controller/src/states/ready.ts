import { IDLE, moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { startDecommissioning } from "./decommissioning.ts";
import { startMaintenance } from "./maintenance.ts";
import { startReprovisioning } from "./reprovisioning.ts";

/** S30 to S36, in order of priority. Power is read by the explorer, so an idle switch costs no passes (X12). */
export function ready({ record }: SwitchFacts): SwitchDecision {
  if (record.deleted) return moveTo({ state: "deleting" });
  if (record.decommissionRequested) return startDecommissioning();
  if (record.maintenanceRequested) return startMaintenance(record.maintenanceRequested);
  if (record.reprovisioningRequested) return startReprovisioning(record.reprovisioningRequested);
  if (record.resumeRequested && record.bringUpFailure) return resumeBringUp(record.bringUpFailure);
  return IDLE;
}
