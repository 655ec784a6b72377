import { hasNicosSwitches } from "../adoption/nico.ts";
import { moveTo, type RackDecision, type RackFacts, waitForChange } from "../decision.ts";

/** A rack without a profile waits, because only the profile says how many switches it has (R02). */
export function withoutProfile({ expected }: RackFacts): RackDecision {
  return waitForChange(
    expected
      ? `the site file has no rack profile ${expected.rackProfileId}`
      : "the rack has no profile: it is not among the expected racks",
  );
}

/** Names the expected switches that have not appeared, for the reason of a wait (X26). */
export function describeMissing({ missing }: RackFacts): string[] {
  const names = missing.map(({ name, bmcMac }) => (name ? `${name} (${bmcMac})` : bmcMac));
  return names.length > 0 ? [`expected but missing: ${names.join(", ")}`] : [];
}

/** Waits until the rack has as many switches as its profile says (R03). */
export function created(facts: RackFacts): RackDecision {
  if (!facts.profile) return withoutProfile(facts);
  const { count } = facts.profile.rack_capabilities.switch;
  const found = facts.members.length;
  // A fabric that was read while the rack was short, or had no profile, is read anew.
  if (found >= count || hasNicosSwitches(facts)) return moveTo({ state: "discovering" }, { adoption: null });
  const [missing = "the inventory expects no more"] = describeMissing(facts);
  return waitForChange(`the rack has ${found} of its ${count} switches; ${missing}`);
}
