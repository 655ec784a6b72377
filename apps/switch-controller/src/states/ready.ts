import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { recheckAdoption } from "../steps/adoption.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { recheck } from "../steps/recheck.ts";
import { startDecommissioning } from "./decommissioning.ts";
import { startMaintenance } from "./maintenance.ts";
import { startReprovisioning } from "./reprovisioning.ts";

/**
 * Takes up what has been asked of the switch, in order of priority (S30 to S36). The explorer reads the power state, so
 * an idle switch needs no passes (X12).
 */
export function ready(facts: SwitchFacts): SwitchDecision {
  const { record } = facts;
  if (record.deleted) return moveTo({ state: "deleting" });
  if (record.decommissionRequested) return startDecommissioning(facts);
  const forRack = record.reprovisioningRequested ? startReprovisioning(record.reprovisioningRequested) : undefined;
  // Maintenance usually goes first. If the rack already has the claim, its cycle does, or each would wait for the
  // other.
  if (record.maintenanceRequested) return startMaintenance(facts, record.maintenanceRequested, { refused: forRack });
  if (forRack) return forRack;
  if (record.resumeRequested && record.bringUpFailure) return resumeBringUp(facts, record.bringUpFailure);
  return recheckAdoption(facts, recheck(facts));
}
