// Which work may have sent a reset, a flash or a power call in commits that the database has lost. Pure.
import {
  actionName,
  type Cycle,
  type DecommissioningStep,
  type DirectPlan,
  inheritedKey,
  isEmergency,
  isFlash,
  type MaintenanceOperation,
  type RackState,
  type SwitchRecord,
  type SwitchState,
  stepKey,
} from "@signalbox/model";

const AFTER_LAST_RESET: DecommissioningStep[] = [
  "waitingforbmcdhcpacknowledgement",
  "deletingmanagedcredentials",
  "decommissioned",
];

function changesPower({ operation }: MaintenanceOperation): boolean {
  return operation !== "reconfigurecertificate";
}

/** A new state does not compile until it is judged here. */
function isInDoubt(state: SwitchState): boolean {
  switch (state.state) {
    // The jobs of bring-up do no harm when they are repeated.
    case "created":
    case "initializing":
    case "configuring":
    case "fetchinfo":
    case "validating":
    case "bomvalidating":
    case "ready":
    case "error":
    case "deleting":
      return false;
    // The gateway finds out which password the BMC has before it sends one.
    case "rotatingbmc":
      return false;
    // It sends nothing of its own, and its rack is judged by itself.
    case "reprovisioning":
      return false;
    case "maintenance":
      return changesPower(state.operation);
    case "decommissioning":
      return !AFTER_LAST_RESET.includes(state.decommissioning_state.state);
    case "unrecognized":
      return true;
  }
}

/** A request that was still waiting may have been carried out since. */
export function isSwitchInDoubt({
  state,
  decommissionRequested,
  maintenanceRequested: request,
}: Pick<SwitchRecord, "state" | "decommissionRequested" | "maintenanceRequested">): boolean {
  return isInDoubt(state) || decommissionRequested || (request !== null && changesPower(request.operation));
}

/** `open` is the rack's open operation, if it has one. */
export function isRackInDoubt(
  state: RackState,
  open: { cycle: Pick<Cycle, "plan"> | null } | undefined,
  mayIngestionFlash: boolean,
): boolean {
  switch (state.state) {
    // A rack that has no plan yet will take one from its profile, which may name firmware.
    case "created":
    case "discovering":
      return mayIngestionFlash;
    case "unrecognized":
      return true;
    case "maintenance":
    case "validating":
    case "ready":
    case "error":
    case "deleting": {
      if (!open) return false;
      const plan = open.cycle?.plan;
      return plan ? plan.firmware !== undefined || plan.nvos !== undefined : mayIngestionFlash;
    }
  }
}

/**
 * The flashes and power calls that a direct operation sends, each with its key in the ledger. It only follows the flashes
 * of a rack's cycle, and an emergency power-off is never held.
 */
export function directCallsInDoubt(operationId: string, plan: DirectPlan): { key: string; action: string }[] {
  return plan.steps.flatMap((action, at) => {
    const atStep = { ...plan, at, repeats: undefined };
    const isInDoubt =
      action.kind === "power"
        ? !isEmergency({ route: "direct", action })
        : isFlash(action.kind) && !inheritedKey(atStep);
    return isInDoubt ? { key: stepKey(operationId, atStep), action: actionName(action) } : [];
  });
}
