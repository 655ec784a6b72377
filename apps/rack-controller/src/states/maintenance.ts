import {
  type Cycle,
  isFabricStep,
  isOverdue,
  maintenanceLabel,
  type RackMaintenanceState,
  type RackStateOf,
} from "@signalbox/model";
import { mapFinalDecision } from "@signalbox/reconciler";
import { type CycleFacts, failCycle } from "../activities/cycle.ts";
import { configureFabric } from "../activities/fabric.ts";
import { upgradeFirmware } from "../activities/firmware.ts";
import { givesWayToAdoption, planIngestion } from "../activities/ingestion.ts";
import { updateNvos } from "../activities/nvos.ts";
import { moveTo, type RackDecision, type RackFacts } from "../decision.ts";

function stillRunning({ members }: Cycle): string {
  return members ? "; jobs that were already submitted may still be running" : "";
}

function work(step: RackMaintenanceState, facts: RackFacts, cycle: Cycle): RackDecision {
  // The cycle's work is done, so its switches are released (R15).
  if (step === "Completed") {
    return moveTo(
      { state: "validating", validating_state: "Pending" },
      { maintenanceRequested: null, release: cycle.id },
    );
  }
  // The state in which ingestion began has settled its order, whatever the site file says by now.
  if (!cycle.plan || givesWayToAdoption(facts, cycle))
    return planIngestion(facts, cycle, cycle.plan ? cycle.plan.nvosFirst === true : "NVOSUpdate" in step);
  const cycleFacts: CycleFacts = { ...facts, cycle, plan: cycle.plan };
  if ("FirmwareUpgrade" in step) return upgradeFirmware(step.FirmwareUpgrade.rack_firmware_upgrade, cycleFacts);
  if ("NVOSUpdate" in step) return updateNvos(step.NVOSUpdate.nvos_update, cycleFacts);
  const fabricStep = step.ConfigureNmxCluster.configure_nmx_cluster;
  return isFabricStep(fabricStep)
    ? configureFabric(fabricStep, cycleFacts)
    : failCycle(facts, "unsupported", "this step has been retired");
}

/** Takes the cycle's next step, unless it has been terminated or the step is past its deadline (R13 to R47). */
export function maintenance({ maintenance_state: step }: RackStateOf<"maintenance">, facts: RackFacts): RackDecision {
  const { record, now } = facts;
  const { cycle, terminationRequested: by } = record;
  if (!cycle) return failCycle(facts, "incomplete", "the rack has no record of what was requested");
  if (by !== null)
    return failCycle(
      facts,
      "terminated",
      `maintenance was terminated by ${by} in ${maintenanceLabel(step)}${stillRunning(cycle)}`,
    );

  // The step is decided before its deadline is checked, since it may have ended while the controller was down (X23).
  return mapFinalDecision(work(step, facts, cycle), (decision) => {
    const reason =
      decision.kind === "retry"
        ? decision.error
        : decision.kind === "wait" && decision.recheckMs !== 0 && decision.reason;
    if (!reason || !isOverdue(record, now)) return decision;
    return failCycle(
      facts,
      "deadlineExceeded",
      `${maintenanceLabel(step)} passed its deadline: ${reason}${stillRunning(cycle)}`,
      decision.patch,
    );
  });
}
