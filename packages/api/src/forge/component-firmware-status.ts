// Status comes from the newest request for each switch, so it never describes an earlier one.

import type { DirectPlan } from "@signalbox/model";
import {
  ComponentManagerStatusCode as Code,
  FirmwareUpdateState,
  type FirmwareUpdateStatus,
  type RackIdList,
} from "@signalbox/proto/forge";
import { latestOperations, type OperationRecord, type Queryable } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { requireDevices } from "../hardware.ts";
import { invalid } from "../refusals.ts";
import { findRackIds, latestUpdateCycles } from "../storage/racks.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { failure, type NamedSwitch, namedSwitches } from "./component-targets.ts";
import { cycleStatus } from "./cycle-status.ts";

function stateOf({ state }: OperationRecord, { at, jobStatus = "queued", blockedBy }: DirectPlan): FirmwareUpdateState {
  if (state === "succeeded") return FirmwareUpdateState.FW_STATE_COMPLETED;
  if (state === "failed") return FirmwareUpdateState.FW_STATE_FAILED;
  // A flash whose outcome is unknown may be running, whatever was last heard of its job.
  if (blockedBy === "outcomeUnknown") return FirmwareUpdateState.FW_STATE_IN_PROGRESS;
  if (jobStatus === "verifying") return FirmwareUpdateState.FW_STATE_VERIFYING;
  return at === 0 && jobStatus === "queued"
    ? FirmwareUpdateState.FW_STATE_QUEUED
    : FirmwareUpdateState.FW_STATE_IN_PROGRESS;
}

function directStatus(named: NamedSwitch, operation: OperationRecord): FirmwareUpdateStatus {
  const plan = operation.plan as DirectPlan;
  return {
    result: operation.state === "failed" ? failure(named, Code.INTERNAL_ERROR, operation.message) : named.result,
    state: stateOf(operation, plan),
    targetVersion: plan.targetVersion ?? "",
    updatedAt: operation.endedAt ?? operation.requestedAt,
  };
}

function noStatus(named: NamedSwitch): FirmwareUpdateStatus {
  const result = named.endpoint ? failure(named, Code.INTERNAL_ERROR, "no firmware update is on record") : named.result;
  return { result, state: FirmwareUpdateState.FW_STATE_UNKNOWN, targetVersion: "" };
}

async function rackStatuses(db: Queryable, { rackIds }: RackIdList): Promise<FirmwareUpdateStatus[]> {
  if (rackIds.length === 0) throw invalid("rack_ids", "is empty");
  const ids = rackIds.map(({ id }) => readRackId("rack_ids", id));
  const known = new Set(await findRackIds(db, { ids }));
  const cycles = await latestUpdateCycles(db, "racks", [...known]);
  return ids.map((componentId) => {
    const result = known.has(componentId)
      ? { componentId, status: Code.SUCCESS, error: "" }
      : { componentId, status: Code.NOT_FOUND, error: "there is no such rack" };
    const cycle = cycles.get(componentId);
    return cycle
      ? cycleStatus(result, cycle)
      : { result, state: FirmwareUpdateState.FW_STATE_UNKNOWN, targetVersion: "" };
  });
}

export function firmwareStatusHandlers({ db, hardware }: ApiContext): ForgeHandlers {
  return {
    async getComponentFirmwareStatus({ target }) {
      requireDevices(hardware);
      if (target?.$case === "rackIds") return { statuses: await rackStatuses(db, target.value) };
      const named = await namedSwitches(db, target);
      // An update that was made before the switch was discovered is stored under its BMC MAC.
      const keysOf = ({ endpoint }: NamedSwitch): string[] =>
        endpoint ? [endpoint.record?.id ?? "", endpoint.expected.bmcMac] : [];
      const latest = await latestOperations(db, named.flatMap(keysOf), "firmware");
      const byTarget = new Map(latest.map((operation) => [operation.target, operation]));
      const switchIds = named.flatMap(({ endpoint }) => endpoint?.record?.id ?? []);
      const cycles = await latestUpdateCycles(db, "switches", switchIds);
      const statuses = named.map((entry) => {
        const candidates = keysOf(entry).flatMap((key) => byTarget.get(key) ?? []);
        const [operation] = candidates.sort((a, b) => b.sequence - a.sequence);
        const id = entry.endpoint?.record?.id ?? "";
        const cycle = cycles.get(id);
        const isCycles =
          !cycle?.endedAt || cycle.sequence > (operation?.sequence ?? 0) || operation?.parentId === cycle.id;
        if (cycle && isCycles) return cycleStatus(entry.result, cycle, id);
        return operation ? directStatus(entry, operation) : noStatus(entry);
      });
      return { statuses };
    },
  };
}
