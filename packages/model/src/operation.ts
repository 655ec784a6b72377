import type { MaintenanceOperation } from "./switch-state.ts";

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
  MaintenanceKind | "firmware" | "resume" | "decommission" | "rack-maintenance" | "rack-ingestion";
export type OperationState = "pending" | "running" | "succeeded" | "failed" | "cancelled";

/** An object has at most one open operation in each slot that its controller serves. Direct ones have no such limit. */
export type OperationSlot = "maintenance" | "resume" | "decommission" | "rack" | "direct";

/** Off and restart are forced unless the caller asks otherwise (X13). The controller has no power cycle. */
export const MAINTENANCE_OPERATIONS: Readonly<Record<Exclude<MaintenanceKind, "power-cycle">, MaintenanceOperation>> = {
  "power-on": { operation: "poweron" },
  "power-off": { operation: "poweroff", graceful: false },
  "graceful-shutdown": { operation: "poweroff", graceful: true },
  restart: { operation: "reset", graceful: false },
  "graceful-restart": { operation: "reset", graceful: true },
  certificate: { operation: "reconfigurecertificate" },
};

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
