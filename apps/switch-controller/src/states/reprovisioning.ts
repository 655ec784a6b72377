// The switch does nothing here but follow what its rack writes on it.
import { isDeepStrictEqual } from "node:util";
import {
  type Activity,
  activityOrder,
  type Failure,
  failureCause,
  isFabricRunning,
  type ReprovisionRequest,
  type StateOf,
  type SwitchRecord,
  type UpdateStatus,
} from "@signalbox/model";
import { fail, moveTo, type Patch, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

type Wait = StateOf<"reprovisioning">["reprovisioning_state"];

const WAITS: Record<Activity, Wait> = {
  FirmwareUpgrade: "WaitingForRackFirmwareUpgrade",
  NvosUpdate: "WaitingForNVOSUpgrade",
  ConfigureNmxCluster: "WaitingForNMXCConfigure",
};

/** Goes to the first wait, or to the one after `finished`. The order is that of the request's activities (X48). */
function nextWait({ activities = [] }: ReprovisionRequest, finished?: Activity, patch?: Patch): SwitchDecision {
  const order = activityOrder(activities[0] === "NvosUpdate" && activities.includes("FirmwareUpgrade"));
  const next = order[finished ? order.indexOf(finished) + 1 : 0] as Activity;
  return moveTo({ state: "reprovisioning", reprovisioning_state: WAITS[next] }, patch);
}

/** Enters ReProvisioning for a rack's request, and fails anybody else's (S34, S35). */
export function startReprovisioning(request: ReprovisionRequest): SwitchDecision {
  if (request.initiator.startsWith("rack-")) return nextWait(request, undefined, { reprovisioning: request });
  const cause = `only a rack may ask for reprovisioning, and this request is from ${request.initiator}`;
  return fail({ step: "ReProvisioning", code: "unsupported", cause }, { reprovisioningRequested: null });
}

/** The statuses of this request. Those of any other cycle count as absent (X22). */
function ownStatuses(
  record: SwitchRecord,
  request: ReprovisionRequest,
): Pick<SwitchRecord, `${"firmwareUpgrade" | "nvosUpdate" | "fabricManager"}Status`> {
  const isSince = (time: string | null): boolean =>
    time !== null && Date.parse(time) >= Date.parse(request.requested_at);
  const own = (status: UpdateStatus | null): UpdateStatus | null => {
    if (!status || status.cycle_id !== request.cycle_id) return null;
    return request.cycle_id !== undefined || isSince(status.started_at) || isSince(status.ended_at) ? status : null;
  };
  const fabric = record.fabricManagerStatus;
  return {
    firmwareUpgradeStatus: own(record.firmwareUpgradeStatus),
    nvosUpdateStatus: own(record.nvosUpdateStatus),
    fabricManagerStatus: fabric?.cycle_id === request.cycle_id ? fabric : null,
  };
}

function updateFailure(step: Activity, status: UpdateStatus | null): Failure | undefined {
  const cause = failureCause(status);
  if (cause === undefined) return undefined;
  // The backend saw nothing wrong with an update that did not take effect.
  const backendMessage = status?.code === "versionMismatch" ? undefined : cause;
  return { step, code: status?.code ?? "unclassified", cause, jobId: status?.task_id, backendMessage };
}

/**
 * Follows the statuses that the rack writes, until one fails or the cycle is done with the switch (S49 to S57, X21,
 * X22).
 */
export function reprovisioning(
  { reprovisioning_state: at }: StateOf<"reprovisioning">,
  facts: SwitchFacts,
): SwitchDecision {
  const { record } = facts;
  const request = record.reprovisioning ?? record.reprovisioningRequested;
  if (!request) return moveTo({ state: "ready" });
  const stands = isDeepStrictEqual(request, record.reprovisioningRequested);
  const leaving: Patch = { reprovisioning: null, ...(stands && { reprovisioningRequested: null }) };
  const done = moveTo({ state: "ready" }, leaving);

  // A rack in Error sends its switches back to Ready. So the switch's own failure is checked first, or it would be
  // lost.
  const {
    firmwareUpgradeStatus: firmware,
    nvosUpdateStatus: nvos,
    fabricManagerStatus: fabric,
  } = ownStatuses(record, request);
  const fabricError = isFabricRunning(fabric) ? null : fabric?.error_message;
  const failure: Failure | undefined =
    updateFailure("FirmwareUpgrade", firmware) ??
    updateFailure("NvosUpdate", nvos) ??
    (fabricError
      ? { step: "ConfigureNmxCluster", code: "checkFailed", cause: fabricError, backendMessage: fabricError }
      : undefined);
  if (failure) return fail(failure, leaving);
  if (facts.rack.isInError && request.initiator.startsWith("rack-")) return done;

  const isOwn = (activity: Activity): boolean => request.activities?.includes(activity) ?? true;
  const waitFor = (what: string): SwitchDecision => (stands ? wait(`waiting for the rack's ${what}`) : done);
  switch (at) {
    case "WaitingForRackFirmwareUpgrade":
      if (isOwn("FirmwareUpgrade") && firmware?.status !== "completed") return waitFor("firmware upgrade");
      return request.continue_after_firmware_upgrade === false ? done : nextWait(request, "FirmwareUpgrade");
    case "WaitingForNVOSUpgrade":
      return isOwn("NvosUpdate") && nvos?.status !== "completed"
        ? waitFor("NVOS update")
        : nextWait(request, "NvosUpdate");
    case "WaitingForNMXCConfigure":
      if (!isOwn("ConfigureNmxCluster")) return done;
      if (!fabric) return waitFor("fabric configuration");
      if (fabric.awaiting_certificate) return waitFor("telemetry certificate for its primary");
      // Only the primary runs the fabric manager.
      return isFabricRunning(fabric) || !record.isPrimary ? done : waitFor("fabric manager to run");
  }
}
