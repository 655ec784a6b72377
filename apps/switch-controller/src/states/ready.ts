import { IDLE, moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { startDecommissioning } from "./decommissioning.ts";
import { startMaintenance } from "./maintenance.ts";
import { startReprovisioning } from "./reprovisioning.ts";

/** S30 to S36, in order of priority. Power is read by the explorer, so an idle switch costs no passes (X12). */
export function ready(facts: SwitchFacts): SwitchDecision {
  const { record } = facts;
  if (record.deleted) return moveTo({ state: "deleting" });
  if (record.decommissionRequested) return startDecommissioning(facts);
  const forRack = record.reprovisioningRequested ? startReprovisioning(record.reprovisioningRequested) : undefined;
  // When the rack has the claim, maintenance cannot go first: each would wait for the other.
  if (record.maintenanceRequested) return startMaintenance(facts, record.maintenanceRequested, { refused: forRack });
  if (forRack) return forRack;
  if (record.resumeRequested && record.bringUpFailure) return resumeBringUp(record.bringUpFailure);
  return IDLE;
}
