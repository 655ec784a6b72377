// A rack's cycle as the firmware status of the rack, or of one of its switches. Pure.
import { activitiesOf, type SwitchJob } from "@signalbox/model";
import {
  ComponentManagerStatusCode as Code,
  type ComponentResult,
  FirmwareUpdateState,
  type FirmwareUpdateStatus,
} from "@signalbox/proto/forge";
import { targetVersionOf, updateJobOf } from "../racks/messages.ts";
import type { CycleOperation } from "../storage/racks.ts";

function stateOf(
  { state, endedAt }: CycleOperation,
  jobs: (SwitchJob | undefined)[],
  isOneSwitch: boolean,
): FirmwareUpdateState {
  const statuses = jobs.map((job) => job?.status ?? "pending");
  if (state === "cancelled") return FirmwareUpdateState.FW_STATE_CANCELLED;
  if (statuses.length > 0 && statuses.every((status) => status === "completed"))
    return FirmwareUpdateState.FW_STATE_COMPLETED;
  // Another operation is seeing this switch's job to its end.
  if (isOneSwitch && jobs.some((job) => job?.operationId && job.status === "in_progress"))
    return FirmwareUpdateState.FW_STATE_IN_PROGRESS;
  if (endedAt || (isOneSwitch && statuses.includes("failed"))) return FirmwareUpdateState.FW_STATE_FAILED;
  return statuses.every((status) => status === "pending")
    ? FirmwareUpdateState.FW_STATE_QUEUED
    : FirmwareUpdateState.FW_STATE_IN_PROGRESS;
}

export function cycleStatus(
  result: ComponentResult,
  operation: CycleOperation,
  switchId?: string,
): FirmwareUpdateStatus {
  const { plan: cycle } = operation;
  const jobs = (switchId ? [switchId] : (cycle.scope ?? [])).flatMap((id) =>
    activitiesOf(cycle, id).flatMap((activity) =>
      activity === "ConfigureNmxCluster" ? [] : [updateJobOf(cycle, activity, id)],
    ),
  );
  const state = stateOf(operation, jobs, switchId !== undefined);
  const own = switchId && jobs.find((job) => job?.status === "failed");
  const error = own ? `${own.message}${own.jobId && ` (job ${own.jobId})`}` : operation.message;
  return {
    result: state === FirmwareUpdateState.FW_STATE_FAILED ? { ...result, status: Code.INTERNAL_ERROR, error } : result,
    state,
    targetVersion: targetVersionOf(cycle),
    updatedAt: operation.endedAt ?? operation.requestedAt,
  };
}
