import type { ActivityProgress, Rack, RackSwitch } from "@signalbox/proto/api";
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
}: Rack): string {
  const holds = {
    paused: pause !== undefined,
    "needs-operator": explanation?.needsOperator,
    "missing-switches": missingSwitches.length + lostSwitches.length > 0,
    "fabric-outdated": state === "Ready" && fabricOutdated,
    deleting: markedForDeletion,
  };
  return Object.entries(holds)
    .flatMap(([name, isSo]) => (isSo ? name : []))
    .join(",");
}

function faultOf({ progress }: RackSwitch): string | undefined {
  const failed = progress.find(({ status }) => status === "failed");
  return failed && `${failed.message}${failed.jobId && ` (job ${failed.jobId})`}`;
}

/** With a column for each activity of the rack's cycle. */
export function switchColumns({ cycle }: Rack): Columns<RackSwitch> {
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
    DETAIL: faultOf,
  };
}
