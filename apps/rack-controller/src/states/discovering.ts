import { firmwareState, isUsable, newCycle, switchTitle, whyUnavailable } from "@signalbox/model";
import { moveTo, type RackDecision, type RackFacts, waitForChange } from "../decision.ts";
import { describeMissing, withoutProfile } from "./created.ts";

/** Waits until enough switches are usable, and then begins the cycle of first ingestion (R04, X26). */
export function discovering(facts: RackFacts): RackDecision {
  const { record, profile, members, now, freshId } = facts;
  if (!profile) return withoutProfile(facts);
  const { count } = profile.rack_capabilities.switch;
  const usable = members.filter(isUsable).length;
  if (usable < count) {
    const others = members.filter((one) => !isUsable(one)).map((one) => `${switchTitle(one)} ${whyUnavailable(one)}`);
    return waitForChange(
      [`${usable} of its ${count} switches are usable`, ...others, ...describeMissing(facts)].join("; "),
    );
  }

  const cycle = newCycle({ id: freshId, requestedAt: now.toISOString(), plan: null, scope: null });
  return moveTo(firmwareState("Start"), {
    cycle,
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
