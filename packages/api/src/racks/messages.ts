// Stored racks as the messages of signalbox.v1.

import {
  type Activity,
  activitiesOf,
  attentionOf,
  type Cycle,
  isFabricOutdated,
  isRetired,
  isUsable,
  nvosJobOf,
  rackConditions,
  rackStateLabel,
  runningActivities,
  type SwitchAttentionFacts,
  type SwitchJob,
  type SwitchRecord,
  switchStateLabel,
} from "@signalbox/model";
import type { ActivityProgress, Cycle as CycleMessage, Rack, RackSwitch } from "@signalbox/proto/api";
import { type RackSnapshot, type RackView, readSwitchFacts } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { rackHealthSummary } from "../health/messages.ts";
import { holdFields } from "../holds/messages.ts";
import { pauseMessage } from "../requests/expected.ts";
import { explainRack } from "./explain.ts";
import { type Judgement, judgeRacks } from "./judged.ts";
import { ACTIVITY_NAMES } from "./work.ts";

const STATUSES = { pending: "queued", in_progress: "running", completed: "completed", failed: "failed" } as const;

/** A switch's job for one of a cycle's updates, once it has been submitted. */
export function updateJobOf(cycle: Cycle, activity: Activity, switchId: string): SwitchJob | undefined {
  if (activity === "FirmwareUpgrade") return cycle.firmwareJobs[switchId];
  const image = cycle.imageJobs[switchId];
  return image && nvosJobOf(image, cycle.passwordJobs[switchId]);
}

function fabricJobOf(
  { record }: RackSnapshot,
  cycle: Cycle,
  { id, fabricManagerStatus: status }: SwitchRecord,
): SwitchJob | undefined {
  const { state } = record;
  const failure =
    state.state === "error" && state.certificate_failure?.node_failures.find(({ node_id }) => node_id === id);
  const isCurrent = cycle.id === record.cycle?.id;
  if (failure && isCurrent) return { status: "failed", jobId: failure.job_id ?? "", message: failure.message };
  const jobId = cycle.fabricJobId ?? "";
  if (status?.cycle_id === cycle.id && !status.awaiting_certificate) {
    return { status: status.error_message ? "failed" : "completed", jobId, message: status.error_message ?? "" };
  }
  const hasBegun = isCurrent && (jobId !== "" || rackStateLabel(state).includes("ConfigureNmxCluster/Wait"));
  return hasBegun ? { status: "in_progress", jobId, message: "" } : undefined;
}

function progressOf(rack: RackSnapshot, cycle: Cycle, isOpen: boolean, one: SwitchRecord): ActivityProgress[] {
  return activitiesOf(cycle, one.id).map((activity) => {
    const job =
      activity === "ConfigureNmxCluster" ? fabricJobOf(rack, cycle, one) : updateJobOf(cycle, activity, one.id);
    const progress = { activity: ACTIVITY_NAMES[activity], jobId: job?.jobId ?? "", message: job?.message ?? "" };
    if (!job) return { ...progress, status: isOpen ? "waiting" : "not-run" };
    if (job.operationId && job.isHeld) return { ...progress, status: "unknown" };
    if (isOpen || job.operationId || job.status === "completed" || job.status === "failed")
      return { ...progress, status: STATUSES[job.status] };
    return { ...progress, status: "unknown", message: "the cycle ended before this did" };
  });
}

export function targetVersionOf({ plan }: Cycle): string {
  return (plan?.firmware ?? plan?.nvos)?.manifest.label ?? "";
}

function cycleMessage(cycle: Cycle, open: boolean): CycleMessage {
  return {
    operationId: cycle.id,
    requestedAt: new Date(cycle.requestedAt),
    open,
    activities: runningActivities(cycle.plan).map((activity) => ACTIVITY_NAMES[activity]),
    skipped: Object.entries(cycle.plan?.skipped ?? {}).map(([step, reason]) => ({ step, reason })),
    targetVersion: targetVersionOf(cycle),
    rolloutId: cycle.rolloutId ?? "",
  };
}

function rackMessage(rack: RackView & Judgement, switchFacts: ReadonlyMap<string, SwitchAttentionFacts>): Rack {
  const { record, expected, members, missing } = rack;
  const { state, pause } = record;
  const retired = isRetired(rack);
  const isRunning = state.state === "maintenance" || state.state === "validating";
  const cycle = isRunning ? record.cycle : (record.maintenanceRequested ?? record.cycle);
  const isOpen = isRunning || record.maintenanceRequested !== null;
  const standingOf = (facts: SwitchAttentionFacts | undefined): Pick<RackSwitch, "powerState" | "attention"> => ({
    powerState: facts?.bmc.powerState ?? undefined,
    attention: facts && attentionOf(facts)?.cause,
  });
  const switchMessage = (one: SwitchRecord): RackSwitch => ({
    id: one.id,
    name: one.name,
    slotNumber: one.slotNumber ?? undefined,
    trayIndex: one.trayIndex ?? undefined,
    state: switchStateLabel(one.state),
    phase: one.phase,
    usable: isUsable(one),
    paused: one.pause !== null,
    isPrimary: one.isPrimary,
    ...standingOf(switchFacts.get(one.id)),
    progress: cycle && (cycle.members ?? [one.id]).includes(one.id) ? progressOf(rack, cycle, isOpen, one) : [],
  });
  const slotOf = ({ slotNumber }: SwitchRecord): number => slotNumber ?? Number.MAX_SAFE_INTEGER;
  return {
    id: record.id,
    ...rack.metadata,
    metadataVersion: rack.metadataVersion,
    profileId: expected?.rackProfileId ?? "",
    state: rackStateLabel(state),
    stateJson: JSON.stringify(state),
    stateVersion: record.stateVersion,
    markedForDeletion: record.deleted !== null,
    explanation: explainRack(rack),
    attention: rack.attention?.cause,
    wantedSwitches: rack.wanted,
    lostSwitches: rack.lost,
    switches: members.toSorted((a, b) => slotOf(a) - slotOf(b) || a.name.localeCompare(b.name)).map(switchMessage),
    retired,
    missingSwitches: retired ? [] : missing.map(({ name, bmcMac }) => name || bmcMac),
    fabricOutdated: !retired && isFabricOutdated(record, members),
    health: rackHealthSummary(rack),
    ...holdFields(rack),
    conditions: rackConditions(rack.drainRequests).map(({ last_transition_time: since, ...condition }) => ({
      ...condition,
      lastTransitionTime: new Date(since),
    })),
    cycle: cycle ? cycleMessage(cycle, isOpen) : undefined,
    pause: pauseMessage(pause),
  };
}

export async function rackMessages(context: ApiContext, racks: RackView[]): Promise<Rack[]> {
  const members = await readSwitchFacts(
    context.db,
    racks.flatMap((rack) => rack.members.map(({ id }) => id)),
  );
  const switchFacts = new Map(members.map(({ id, facts }) => [id, facts]));
  return (await judgeRacks(context, racks)).map((rack) => rackMessage(rack, switchFacts));
}
