// Turns a pass's change into what is stored.
import { isRetired, maintenanceLabel, type RackState, UNRECOGNIZED_RECHECK_MS } from "@signalbox/model";
import type { Change } from "@signalbox/reconciler";
import type { RackWrite } from "./commit.ts";
import { IDLE_RECHECK_MS, type Patch, type Policy, type RackFacts } from "./decision.ts";

/** Only maintenance has deadlines: a rack may be short of switches, or in Error, for as long as it takes (X23). */
export function deadlineMs(state: RackState, { deadlines }: Policy): number | null {
  if (state.state !== "maintenance") return null;
  const step = maintenanceLabel(state.maintenance_state);
  if (step === "FirmwareUpgrade/WaitForComplete") return deadlines.firmware_deadline;
  if (step === "NVOSUpdate/WaitForComplete") return deadlines.nvos_deadline;
  return step.startsWith("ConfigureNmxCluster/Wait") ? deadlines.fabric_deadline : deadlines.start_deadline;
}

export function writeFor(change: Change<RackFacts, RackState, Patch>): RackWrite {
  const { facts, to, outcome, retries, dueInMs, callKey = facts.record.callKey } = change;
  const { writes, primary, release, opens, operation, ...patch } = change.patch ?? {};
  const write = {
    before: facts.record,
    // Even a paused rack has its health reports renewed.
    dueInMs: dueInMs ?? IDLE_RECHECK_MS,
    health: {
      wanted: isRetired(facts) ? undefined : facts.profile?.rack_capabilities.switch.count,
      members: facts.members,
    },
    wakeUpIds: facts.wakeUpIds,
    effects: { writes, primary, release },
    opens,
    traceparent: change.traceparent,
    operation: operation && { ...operation, slot: "rack" as const },
  };
  if (facts.record.state.state === "unrecognized")
    return { ...write, after: facts.record, dueInMs: UNRECOGNIZED_RECHECK_MS };
  if (to === "removed") return { ...write, after: "removed" };
  const after = {
    ...facts.record,
    outcome,
    retries,
    callKey,
    ...(to && { state: to, callKey: null, failureCode: null }),
    ...patch,
  };
  return { ...write, after, moved: to && { deadlineMs: deadlineMs(to, facts.policy) } };
}
