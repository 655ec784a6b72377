// How NICo's metrics name a state. The values are few, whatever job or cause the state holds.
import type { RackState } from "./rack-state.ts";
import { maintenanceLabel } from "./rack-state.ts";
import { type SwitchState, switchStateLabel } from "./switch-state.ts";

export type StateLabels = { state: string; substate: string };

function snakeCase(name = ""): string {
  return name.replace(/(?<=.)(?=[A-Z][a-z])/g, "_").toLowerCase();
}

export function switchMetricLabels(state: SwitchState): StateLabels {
  if (state.state !== "maintenance" && state.state !== "decommissioning") return { state: state.state, substate: "" };
  const [, step, job] = switchStateLabel(state).split("/");
  return { state: state.state, substate: snakeCase(step) + (job === "WaitForComplete" ? "_wait" : "") };
}

export function rackMetricLabels(state: RackState): StateLabels {
  const step = state.state === "maintenance" ? maintenanceLabel(state.maintenance_state).split("/")[0] : "";
  return { state: state.state, substate: snakeCase(step) };
}
