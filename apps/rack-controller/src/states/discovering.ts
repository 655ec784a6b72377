import {
  describeEach,
  firmwareState,
  isUsable,
  newCycle,
  nvosState,
  switchTitle,
  whyHeld,
  whyNoRackWork,
  whyUnavailable,
} from "@signalbox/model";
import { nicosState } from "../adoption/nico.ts";
import { isAdopted, isFabricRead } from "../adoption/read.ts";
import { moveTo, type RackDecision, type RackFacts, waitForChange } from "../decision.ts";
import { describeMissing, withoutProfile } from "./created.ts";

/** Waits until enough switches are usable, and then begins the cycle of first ingestion, unless it is adopted (R04, X26, X41). */
export function discovering(facts: RackFacts): RackDecision {
  const { record, profile, members, now, freshId, policy } = facts;
  if (!profile) return withoutProfile(facts);
  const inNico = nicosState(facts);
  if (inNico && (isFabricRead(facts) || !members.some(isUsable)))
    return moveTo(inNico, inNico.state === "error" ? { failureCode: "unclassified" } : {});
  const { count } = profile.rack_capabilities.switch;
  const usable = members.filter(isUsable).length;
  if (usable < count) {
    const others = describeEach(
      members.filter((one) => !isUsable(one)).map((one) => [one, `${switchTitle(one)} ${whyUnavailable(one)}`]),
    );
    return waitForChange(
      [`${usable} of its ${count} switches are usable`, ...(others ? [others] : []), ...describeMissing(facts)].join(
        "; ",
      ),
    );
  }

  if (isAdopted(facts))
    return isFabricRead(facts) ? moveTo({ state: "ready" }) : waitForChange("its fabric is about to be read");

  // With a backend that does no work on racks, ingestion sends nothing (X25, X43).
  const held = whyNoRackWork(policy.backend) ? undefined : whyHeld(facts.holds);
  if (held) return waitForChange(`its first ingestion waits, because ${held.message}`);

  const cycle = newCycle({ id: freshId, requestedAt: now.toISOString(), plan: null, scope: null });
  return moveTo(policy.nvosFirst ? nvosState("Start") : firmwareState("Start"), {
    cycle,
    adoption: null,
    opens: {
      id: cycle.id,
      target: record.id,
      slot: "rack",
      kind: "rack-ingestion",
      requester: "rack-controller",
      state: "running",
    },
  });
}
