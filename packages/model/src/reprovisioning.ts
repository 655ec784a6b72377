// What a rack writes on its switches during a cycle. The spellings are NICo's; `cycle_id` and `code` are ours.
import type { ProblemCode } from "./problem.ts";

/** In NICo's order. */
export const ACTIVITIES = ["FirmwareUpgrade", "NvosUpdate", "ConfigureNmxCluster"] as const;
export type Activity = (typeof ACTIVITIES)[number];

export interface ReprovisionRequest {
  requested_at: string;
  initiator: string;
  continue_after_firmware_upgrade?: boolean;
  /** This switch's own, in their order. Without them, the flag alone decides (X21). */
  activities?: Activity[];
  cycle_id?: string;
}

export interface UpdateStatus {
  task_id: string;
  status: "started" | "inprogress" | "completed" | { failed: { cause: string } };
  started_at: string | null;
  ended_at: string | null;
  /** Why it failed. */
  code?: ProblemCode;
  cycle_id?: string;
}

export interface FabricManagerStatus {
  fabric_manager_state: "ok" | "not_ok" | "unknown";
  addition_info: string | null;
  reason: string | null;
  error_message: string | null;
  cycle_id?: string;
  /** On the primary, until its telemetry certificate is installed. */
  awaiting_certificate?: true;
}

/** The columns of a switch that its rack's controller writes. The switch also clears the request when it leaves. */
export interface RackWritten {
  reprovisioningRequested: ReprovisionRequest | null;
  firmwareUpgradeStatus: UpdateStatus | null;
  nvosUpdateStatus: UpdateStatus | null;
  fabricManagerStatus: FabricManagerStatus | null;
}

export function isFabricRunning(status: FabricManagerStatus | null): boolean {
  return status?.fabric_manager_state === "ok" && status.addition_info === "CONTROL_PLANE_STATE_CONFIGURED";
}

export function failureCause(status: UpdateStatus | null | undefined): string | undefined {
  return typeof status?.status === "object" ? status.status.failed.cause : undefined;
}

export function isFinished(status: UpdateStatus | null | undefined): boolean {
  return status?.status === "completed" || failureCause(status) !== undefined;
}
