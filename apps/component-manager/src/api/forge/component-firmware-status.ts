// Status comes from the newest request for each switch, so it never describes an earlier one.
import {
  ComponentManagerStatusCode as Code,
  FirmwareUpdateState,
  type FirmwareUpdateStatus,
} from "@signalbox/proto/forge";
import { latestOperations, type OperationRecord } from "@signalbox/store";
import type { Plan } from "../../direct/plan.ts";
import type { ApiContext } from "../context.ts";
import { type Hardware, requireHardware, unimplemented } from "../hardware.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { failure, type Named, namedSwitches } from "./component-targets.ts";

function stateOf({ state }: OperationRecord, { at, jobStatus = "queued" }: Plan): FirmwareUpdateState {
  if (state === "succeeded") return FirmwareUpdateState.FW_STATE_COMPLETED;
  if (state === "failed") return FirmwareUpdateState.FW_STATE_FAILED;
  if (jobStatus === "verifying") return FirmwareUpdateState.FW_STATE_VERIFYING;
  return at === 0 && jobStatus === "queued"
    ? FirmwareUpdateState.FW_STATE_QUEUED
    : FirmwareUpdateState.FW_STATE_IN_PROGRESS;
}

function directStatus(named: Named, operation: OperationRecord): FirmwareUpdateStatus {
  const plan = operation.plan as Plan;
  return {
    result: operation.state === "failed" ? failure(named, Code.INTERNAL_ERROR, operation.message) : named.result,
    state: stateOf(operation, plan),
    targetVersion: plan.targetVersion ?? "",
    updatedAt: operation.endedAt ?? operation.requestedAt,
  };
}

function noStatus(named: Named): FirmwareUpdateStatus {
  const result = named.endpoint ? failure(named, Code.INTERNAL_ERROR, "no firmware update is on record") : named.result;
  return { result, state: FirmwareUpdateState.FW_STATE_UNKNOWN, targetVersion: "" };
}

export function firmwareStatusHandlers({ db }: ApiContext, hardware: Hardware | undefined): ForgeHandlers {
  return {
    async getComponentFirmwareStatus({ target }) {
      requireHardware(hardware);
      if (target?.$case === "rackIds") throw unimplemented("rack maintenance is not built");
      const named = await namedSwitches(db, target);
      // An update that was made before the switch was discovered is filed under its BMC MAC.
      const keysOf = ({ endpoint }: Named): string[] =>
        endpoint ? [endpoint.record?.id ?? "", endpoint.expected.bmcMac] : [];
      const latest = await latestOperations(db, named.flatMap(keysOf), "firmware");
      const byTarget = new Map(latest.map((operation) => [operation.target, operation]));
      const statuses = named.map((entry) => {
        const candidates = keysOf(entry).flatMap((key) => byTarget.get(key) ?? []);
        const [operation] = candidates.sort((a, b) => b.sequence - a.sequence);
        return operation ? directStatus(entry, operation) : noStatus(entry);
      });
      return { statuses };
    },
  };
}
