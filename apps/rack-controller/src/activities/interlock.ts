// Nothing is submitted until the cycle has claimed every one of its switches, and each has left Ready for it (X20).
import {
  type Activity,
  activitiesOf,
  cycleMembers,
  describeEach,
  isInCycle,
  type RackWritten,
  runningActivities,
  type SwitchRecord,
  switchStateLabel,
  switchTitle,
  whyNoMember,
} from "@signalbox/model";
import type { ClaimRequest } from "@signalbox/store";
import { ask, moveTo, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, failCycle, stateAfter } from "./cycle.ts";

/** Nothing wakes a rack when somebody else's claim on one of its switches ends. */
const CLAIM_RECHECK_MS = 1_000;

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
  if (gone) return failCycle(facts, "removed", `the switch ${gone} is no longer in the rack`);
  if (!profile) return failCycle(facts, "incomplete", "the rack has no profile");
  if (runningActivities(plan).includes("ConfigureNmxCluster") && !profile.rack_hardware_topology) {
    return failCycle(
      facts,
      "incomplete",
      "cannot configure the fabric: the rack's profile has no rack_hardware_topology",
    );
  }

  // The switches are asked to leave Ready only when all are claimed. Otherwise a cycle that cannot start would take
  // some out of service.
  const switchIds = cycleMembers(cycle, members).map(({ id }) => id);
  const whyNot: ClaimRequest["whyNot"] = (one, obstacles) => whyNoMember(one, obstacles, cycle.id);
  return ask("claim", { target: facts.record.id, slot: "rack", switchIds, whyNot }, (refusals) => {
    if (refusals.length > 0)
      return wait(refusals.map(({ message }) => message).join("; "), undefined, CLAIM_RECHECK_MS);
    return wait("waiting for the switches to enter ReProvisioning", {
      cycle: { ...cycle, members: switchIds },
      writes: Object.fromEntries(switchIds.map((id) => [id, requestFor(facts, activitiesOf(cycle, id))])),
    });
  });
}

/** Goes on only when each of these switches is in ReProvisioning for this cycle, and is not paused. */
export function whenHeld(facts: CycleFacts, ids: string[], onward: () => RackDecision): RackDecision {
  const obstacles: [SwitchRecord, string][] = [];
  for (const id of ids) {
    const one = facts.members.find((member) => member.id === id);
    if (!one) return failCycle(facts, "removed", `the switch ${id} is no longer in the rack`);
    if (one.pause) obstacles.push([one, `the switch ${switchTitle(one)} is paused by ${one.pause.by}`]);
    else if (!isInCycle(one, facts.cycle.id)) {
      obstacles.push([
        one,
        `the switch ${switchTitle(one)} has not entered ReProvisioning: it is in ${switchStateLabel(one.state)}`,
      ]);
    }
  }
  return obstacles.length > 0 ? wait(describeEach(obstacles)) : onward();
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
  // If a call may have been sent already, its outcome must be read even if a switch has since been paused or has left.
  return record.callKey === null ? whenHeld(facts, ids, () => submit(ids)) : submit(ids);
}
