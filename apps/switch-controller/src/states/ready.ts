import { mapFinalDecision } from "@signalbox/reconciler";
import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { recheckAdoption } from "../steps/adoption.ts";
import { resumeBringUp } from "../steps/bring-up.ts";
import { recheck } from "../steps/recheck.ts";
import { rotateWhenDue } from "../steps/rotation-turn.ts";
import { startDecommissioning } from "./decommissioning.ts";
import { startMaintenance } from "./maintenance.ts";
import { startReprovisioning } from "./reprovisioning.ts";

/** Replaces a decision to wait, unless that has something to commit. */
function whileWaiting(decision: SwitchDecision, instead: (waiting: SwitchDecision) => SwitchDecision): SwitchDecision {
  return mapFinalDecision(decision, (final) => (final.kind === "wait" && !final.patch ? instead(final) : final));
}

/**
 * Takes up what has been asked of the switch, in order of priority (S30 to S36, W12, W22). The explorer reads the power state, so
 * an idle switch needs no passes (X12).
 */
export function ready(facts: SwitchFacts): SwitchDecision {
  const { record } = facts;
  if (record.deleted) return moveTo({ state: "deleting" });
  const isUncertain = Object.values(facts.rotations).some(({ stagedVersion }) => stagedVersion !== null);
  // The gate may refuse a request until a staged version is settled, so that rotation must not wait for the request.
  const settling = (request: SwitchDecision): SwitchDecision =>
    isUncertain ? whileWaiting(request, (waiting) => rotateWhenDue(facts, waiting)) : request;
  if (record.decommissionRequested) return settling(startDecommissioning(facts));
  const forRack = record.reprovisioningRequested ? startReprovisioning(record.reprovisioningRequested) : undefined;
  // Maintenance usually goes first. If the rack already has the claim, its cycle does, or each would wait for the
  // other.
  if (record.maintenanceRequested)
    return settling(startMaintenance(facts, record.maintenanceRequested, { refused: forRack }));
  if (forRack) return forRack;
  if (record.resumeRequested && record.bringUpFailure) return resumeBringUp(facts, record.bringUpFailure);
  // An adoption's reading logs in, and so is held back like any other.
  const isHeldBack = facts.rotations.nvos.stagedVersion !== null;
  return rotateWhenDue(facts, isHeldBack ? recheck(facts) : recheckAdoption(facts, recheck(facts)));
}
