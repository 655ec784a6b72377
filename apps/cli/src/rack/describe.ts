import type { ActivityProgress, DrainRequest, Hold, Rack, RackSwitch } from "@signalbox/proto/api";
import type { Columns } from "../kit/output.ts";
import { enumWords } from "../kit/text.ts";

export function activityName({ activity }: Pick<ActivityProgress, "activity">): string {
  return enumWords(activity, "ACTIVITY_");
}

export function rackStanding({ state, retired }: Rack): string {
  return retired ? "Retired" : state;
}

export function rackConditions({
  state,
  fabricOutdated,
  markedForDeletion,
  missingSwitches,
  lostSwitches,
  explanation,
  pause,
  holds,
  drainRequests,
}: Rack): string {
  const conditions = {
    held: holds.length > 0,
    DrainRequested: drainRequests.length > 0,
    paused: pause !== undefined,
    "needs-operator": explanation?.needsOperator,
    "missing-switches": missingSwitches.length + lostSwitches.length > 0,
    "fabric-outdated": state === "Ready" && fabricOutdated,
    deleting: markedForDeletion,
  };
  return Object.entries(conditions)
    .flatMap(([name, isSo]) => (isSo ? name : []))
    .join(",");
}

export const holdEnd = ({ endsAt }: Hold): string => endsAt?.toISOString() ?? "it is released";
export const waiterText = ({ kind, id }: DrainRequest): string => `${kind} ${id}`;

export function holdDetails(holds: Hold[], drainRequests: DrainRequest[] = []): Record<string, string> {
  return {
    "Held by": holds.map((one) => `${one.holder} (${one.reason}), until ${holdEnd(one)}`).join("; "),
    "Drain for": drainRequests.map((one) => `the ${waiterText(one)} of ${one.requester}`).join("; "),
  };
}

const failureOf = ({ progress }: RackSwitch): ActivityProgress | undefined =>
  progress.find(({ status }) => status === "failed");

/** A cause that several switches share is written out once. */
function faultOf(one: RackSwitch, all: RackSwitch[]): string | undefined {
  const failed = failureOf(one);
  if (!failed) return undefined;
  const first = all.find((other) => failureOf(other)?.message === failed.message) ?? one;
  return `${first === one ? failed.message : `as ${first.name}`}${failed.jobId && ` (job ${failed.jobId})`}`;
}

/** With a column for each activity of the rack's cycle. */
export function switchColumns({ cycle, switches }: Rack): Columns<RackSwitch> {
  const activities = (cycle?.activities ?? []).map((activity) => [
    activityName({ activity }).toUpperCase(),
    ({ progress }: RackSwitch) => progress.find((each) => each.activity === activity)?.status,
  ]);
  return {
    SLOT: ({ slotNumber }) => slotNumber,
    SWITCH: ({ name }) => name,
    ROLE: ({ isPrimary }) => (isPrimary ? "primary" : ""),
    STATE: ({ state, paused }) => (paused ? `${state},paused` : state),
    ...Object.fromEntries(activities),
    POWER: ({ powerState }) => powerState,
    ATTENTION: ({ attention }) => attention,
    DETAIL: (one) => faultOf(one, switches),
  };
}
