// X20: nothing is submitted until every switch of the cycle has left Ready for it.
import {
  type Activity,
  activitiesOf,
  isInCycle,
  type RackWritten,
  runningActivities,
  switchStateLabel,
  switchTitle,
  whyUnavailable,
} from "@signalbox/model";
import { moveTo, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, failCycle, stateAfter } from "./cycle.ts";

function requestFor({ record, cycle, now }: CycleFacts, activities: Activity[]): Partial<RackWritten> {
  return {
    reprovisioningRequested: {
      requested_at: now.toISOString(),
      initiator: `rack-${record.id}`,
      continue_after_firmware_upgrade: activities.some((activity) => activity !== "FirmwareUpgrade"),
      activities,
      cycle_id: cycle.id,
    },
    ...(activities.includes("FirmwareUpgrade") && { firmwareUpgradeStatus: null }),
    ...(activities.includes("NvosUpdate") && { nvosUpdateStatus: null }),
    ...(activities.includes("ConfigureNmxCluster") && { fabricManagerStatus: null }),
  };
}

function post(facts: CycleFacts): RackDecision {
  const { members, plan, profile } = facts;
  const scope = facts.cycle.scope ?? members.map(({ id }) => id);
  const cycle = { ...facts.cycle, scope };
  const gone = scope.find((id) => !members.some((member) => member.id === id));
  if (gone) return failCycle(facts, `the switch ${gone} is no longer in the rack`);
  if (!profile) return failCycle(facts, "the rack has no profile");
  if (runningActivities(plan).includes("ConfigureNmxCluster") && !profile.rack_hardware_topology) {
    return failCycle(facts, "cannot configure the fabric: the rack's profile has no rack_hardware_topology");
  }

  // Only when all are free, so that a cycle that cannot start takes no switch out of service.
  const targets = members.filter(({ id }) => activitiesOf(cycle, id).length > 0);
  const obstacles = targets.flatMap((one) => {
    const reason = whyUnavailable(one);
    return reason ? `the switch ${switchTitle(one)} ${reason}` : [];
  });
  if (obstacles.length > 0) return wait(obstacles.join("; "));
  return wait("waiting for the switches to enter ReProvisioning", {
    cycle: { ...cycle, members: targets.map(({ id }) => id) },
    writes: Object.fromEntries(targets.map(({ id }) => [id, requestFor(facts, activitiesOf(cycle, id))])),
  });
}

/** Goes on only when each of these switches is in ReProvisioning for this cycle, and is not paused. */
export function whenHeld(facts: CycleFacts, ids: string[], onward: () => RackDecision): RackDecision {
  const obstacles: string[] = [];
  for (const id of ids) {
    const one = facts.members.find((member) => member.id === id);
    if (!one) return failCycle(facts, `the switch ${id} is no longer in the rack`);
    if (one.pause) obstacles.push(`the switch ${switchTitle(one)} is paused by ${one.pause.by}`);
    else if (!isInCycle(one, facts.cycle.id)) {
      obstacles.push(
        `the switch ${switchTitle(one)} has not entered ReProvisioning: it is in ${switchStateLabel(one.state)}`,
      );
    }
  }
  return obstacles.length > 0 ? wait(obstacles.join("; ")) : onward();
}

/** The `Start` of every activity: skips it (R14, R18, R27, R36, X25), or gathers its switches and submits. */
export function startActivity(
  facts: CycleFacts,
  activity: Activity,
  submit: (ids: string[]) => RackDecision,
): RackDecision {
  const { cycle, plan, record, members } = facts;
  const skip = moveTo(stateAfter(plan, activity));
  if (!runningActivities(plan).includes(activity)) return skip;
  if (cycle.members === null) return members.length === 0 && !cycle.scope?.length ? skip : post(facts);
  const ids = cycle.members.filter((id) => activitiesOf(cycle, id).includes(activity));
  if (ids.length === 0) return skip;
  // A call that may have been sent is asked about whatever has happened since.
  return record.callKey === null ? whenHeld(facts, ids, () => submit(ids)) : submit(ids);
}
