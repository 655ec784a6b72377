import type { MaintenanceOperation, MaintenanceRequest } from "./switch-state.ts";
import { formatMicros } from "./version.ts";

export const POWER_ACTIONS = [
  "power-on",
  "power-off",
  "graceful-shutdown",
  "restart",
  "graceful-restart",
  "power-cycle",
] as const;

export type PowerAction = (typeof POWER_ACTIONS)[number];
export type MaintenanceKind = PowerAction | "certificate";
export type OperationKind =
  | MaintenanceKind
  | "firmware"
  | "password"
  | "bring-up"
  | "resume"
  | "decommission"
  | "rack-maintenance"
  | "rack-ingestion"
  | "rack-decommission"
  | "replace";
export type OperationState = "pending" | "running" | "succeeded" | "failed" | "cancelled";

/** An object has at most one open operation in each slot that its controller serves. Direct ones have no such limit. */
export type OperationSlot =
  "maintenance" | "resume" | "decommission" | "rack" | "direct" | "replacement" | "retirement";

/** Whether an operation's target is a rack. A replacement's is the new tray's BMC MAC. */
export function isRackSlot(slot: OperationSlot): boolean {
  return slot === "rack" || slot === "retirement";
}

/** Maintenance that goes through the controller, which has no power cycle. */
export type RoutedKind = Exclude<MaintenanceKind, "power-cycle">;

/** Off and restart are forced unless the caller asks otherwise (X13). */
export const MAINTENANCE_OPERATIONS: Readonly<Record<RoutedKind, MaintenanceOperation>> = {
  "power-on": { operation: "poweron" },
  "power-off": { operation: "poweroff", graceful: false },
  "graceful-shutdown": { operation: "poweroff", graceful: true },
  restart: { operation: "reset", graceful: false },
  "graceful-restart": { operation: "reset", graceful: true },
  certificate: { operation: "reconfigurecertificate" },
};

/** The initiator is NICo's. Who asked is on the operation. */
export function maintenanceRequest(kind: RoutedKind, micros: number): MaintenanceRequest {
  return {
    requested_at: formatMicros(micros),
    initiator: "component-manager",
    operation: MAINTENANCE_OPERATIONS[kind],
  };
}

export function maintenanceKind(operation: MaintenanceOperation): MaintenanceKind {
  switch (operation.operation) {
    case "poweron":
      return "power-on";
    case "poweroff":
      return operation.graceful ? "graceful-shutdown" : "power-off";
    case "reset":
      return operation.graceful ? "graceful-restart" : "restart";
    case "reconfigurecertificate":
      return "certificate";
  }
}

/** The power state that shows that an action has worked. A restart leaves no such trace. */
export function powerStateAfter(action: PowerAction): "on" | "off" | undefined {
  if (action === "power-on") return "on";
  return action === "power-off" || action === "graceful-shutdown" ? "off" : undefined;
}
