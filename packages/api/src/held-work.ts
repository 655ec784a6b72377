// What to do about work that a restore or a failover has held (X35). Pure.
//
// None of this has a next action, because the right one depends on what the operator finds at the hardware.
import type { RackRecord, SwitchRecord } from "@signalbox/model";
import type { Advice } from "./explanation.ts";

function forSwitch({ state, decommissionRequested, maintenanceRequested }: SwitchRecord): string {
  const wasReset = "See whether NVOS or the BMC is at factory defaults, and how long NVOS has been up.";
  if (state.state === "decommissioning")
    return `${wasReset} If it got no reset or restart that this state has yet to send, unpause it. Otherwise finish by hand, and delete it with --force --expected.`;
  if (decommissionRequested)
    return `${wasReset} If it was not reset, unpause it. If it was, finish by hand, and delete it with --force --expected.`;
  if (maintenanceRequested || state.state === "maintenance")
    return "See its power state, and how long NVOS has been up. If the call did not happen, unpause it. If it did, cancel its operation first; should that be too late, unpausing sends nothing.";
  return "A flash may be running. Unpause it when the backend has no job for it, and then check its versions.";
}

export function heldSwitchAdvice(record: SwitchRecord): Advice {
  return { advice: forSwitch(record), nextAction: undefined };
}

function forRack({ state, maintenanceRequested }: RackRecord): string {
  const look = "Let any job in the backend end, and see which versions its switches have.";
  if (state.state !== "maintenance" && !maintenanceRequested)
    return `${look} Unpausing lets its ingestion flash them, whether or not it has done so before.`;
  const drop = state.state === "maintenance" ? "terminate its maintenance" : "cancel its operation";
  return `${look} If they got no flash that it has yet to send, unpause it. Otherwise ${drop} first, and then request what is left.`;
}

export function heldRackAdvice(record: RackRecord): Advice {
  return { advice: forRack(record), nextAction: undefined };
}
