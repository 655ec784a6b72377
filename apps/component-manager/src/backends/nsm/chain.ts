// NSM has no jobs, only a record for each component. The chain of one switch's records is our job.
import { status } from "@grpc/grpc-js";
import type { CallResult } from "@signalbox/model";
import { type FirmwareUpdateInfo, UpdateState } from "@signalbox/proto/nsm";
import { codeOf } from "../answers.ts";
import type { Nsm } from "./link.ts";

const { QUEUED, VERIFY, CLEANUP, COMPLETED, FAILED, CANCELLED, UNKNOWN, UNRECOGNIZED } = UpdateState;
const AT_REST: readonly UpdateState[] = [QUEUED, COMPLETED, FAILED, CANCELLED];

/** The batch id holds all that polling needs, so any replica can do it. `isWhole`: NSM saved every record asked for. */
export function chainJob(switchUuid: string, records: FirmwareUpdateInfo[], isWhole: boolean): CallResult {
  const ids = records.toSorted((a, b) => a.sequenceOrder - b.sequenceOrder).map(({ id }) => id);
  const batchId = [switchUuid, isWhole ? "whole" : "part", ...ids].join(" ");
  return { outcome: "queued", message: "", jobId: ids[0] ?? "", batchId };
}

const nameOf = ({ component }: FirmwareUpdateInfo): string => component.replace("NVSWITCH_COMPONENT_", "");

/** NSM completes a record whatever version it finds afterwards. Devices spell versions their own way, so this only warns. */
function completion(records: FirmwareUpdateInfo[]): CallResult {
  const doubts = records
    .filter(({ versionActual, versionTo }) => versionActual !== versionTo)
    .map((record) => `${nameOf(record)} reports ${record.versionActual || "no version"}, not ${record.versionTo}`);
  return { outcome: "completed", message: doubts.join("; ") };
}

export function readChain(records: FirmwareUpdateInfo[], isWhole: boolean): CallResult {
  const inState = (state: UpdateState): FirmwareUpdateInfo | undefined => records.find((each) => each.state === state);
  // While one record is at work the switch is being flashed, even if the rest has been cancelled.
  const active = records.find(({ state }) => !AT_REST.includes(state));
  if (active?.state === UNKNOWN || active?.state === UNRECOGNIZED) {
    return { outcome: "running", message: `NSM reports the ${nameOf(active)} update in an unknown state` };
  }
  if (active)
    return { outcome: active.state === VERIFY || active.state === CLEANUP ? "verifying" : "running", message: "" };

  const failed = inState(FAILED);
  if (failed)
    return { outcome: "failed", message: `${nameOf(failed)}: ${failed.errorMessage || "NSM gave no reason"}` };
  if (inState(QUEUED)) return { outcome: inState(COMPLETED) ? "running" : "queued", message: "" };
  const cancelled = inState(CANCELLED);
  if (cancelled) return { outcome: "failed", message: `the ${nameOf(cancelled)} update was cancelled in NSM` };
  if (isWhole) return completion(records);
  return {
    outcome: "failed",
    message: `NSM saved only part of the update, and installed ${records.map(nameOf).join(", ")}`,
  };
}

async function findRecord(nsm: Nsm, updateId: string): Promise<FirmwareUpdateInfo | undefined> {
  try {
    const { update } = await nsm.getUpdate({ updateId });
    if (!update) throw new Error(`NSM's answer leaves out update ${updateId}`);
    return update;
  } catch (error) {
    if (codeOf(error) === status.NOT_FOUND) return undefined;
    throw error;
  }
}

export async function pollChain(nsm: Nsm, batchId: string): Promise<CallResult> {
  const [switchUuid = "", extent, ...ids] = batchId.split(" ");
  if (ids.length === 0) return { outcome: "unknown", message: `job ${batchId} is not one of NSM's` };
  // GetUpdate says NOT_FOUND for trouble with its storage too, so it is believed only after this call has worked.
  const { updates } = await nsm.getUpdatesForSwitch({ switchUuid });
  const records: FirmwareUpdateInfo[] = [];
  for (const id of ids) {
    const record = updates.find((update) => update.id === id) ?? (await findRecord(nsm, id));
    if (!record) return { outcome: "unknown", message: `NSM no longer knows update ${id}: it has probably restarted` };
    records.push(record);
  }
  return readChain(records, extent === "whole");
}
