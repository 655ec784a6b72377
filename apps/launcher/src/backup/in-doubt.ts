// Which work may have sent a reset, a flash or a power call after a backup was taken. Pure.
import {
  type Action,
  type Cycle,
  type DirectPlan,
  inheritedKey,
  isFlash,
  type MaintenanceOperation,
  type RackState,
  type SwitchRecord,
  type SwitchState,
  stepKey,
} from "@signalbox/model";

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
    // It sends nothing of its own, and its rack is judged by itself.
    case "reprovisioning":
      return false;
    case "maintenance":
      return changesPower(state.operation);
    case "decommissioning":
      return state.decommissioning_state.state !== "decommissioned";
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
export function isRackInDoubt(state: RackState, open: { cycle: Pick<Cycle, "plan"> | null } | undefined): boolean {
  switch (state.state) {
    // A rack that has no plan yet will take one from its profile, which may name firmware.
    case "created":
    case "discovering":
    case "unrecognized":
      return true;
    case "maintenance":
    case "validating":
    case "ready":
    case "error":
    case "deleting": {
      const plan = open?.cycle?.plan;
      return open !== undefined && (!plan || plan.firmware !== undefined || plan.nvos !== undefined);
    }
  }
}

/** The flashes that a direct operation sends, each with its key in the ledger. It only follows those of a rack's cycle. */
export function flashesOf(operationId: string, plan: DirectPlan): { key: string; action: Action["kind"] }[] {
  return plan.steps.flatMap(({ kind }, at) => {
    const atStep = { ...plan, at, repeats: undefined };
    return isFlash(kind) && !inheritedKey(atStep) ? { key: stepKey(operationId, atStep), action: kind } : [];
  });
}
