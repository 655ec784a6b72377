import { describeUnrecognized } from "@signalbox/model";
import { withAdoption } from "./adoption/read.ts";
import { moveTo, type RackDecision, type RackFacts } from "./decision.ts";
import { created } from "./states/created.ts";
import { discovering } from "./states/discovering.ts";
import { error } from "./states/error.ts";
import { maintenance } from "./states/maintenance.ts";
import { ready } from "./states/ready.ts";
import { validating } from "./states/validating.ts";

export function decide(facts: RackFacts): RackDecision {
  const { state, deleted, cycle } = facts.record;
  if (state.state === "unrecognized") return { kind: "manual", error: `the rack is in ${describeUnrecognized(state)}` };
  // A rack that is marked for deletion leaves whatever state it is in, and is then removed (R01).
  if (state.state === "deleting") return { kind: "remove" };
  if (deleted) return moveTo({ state: "deleting" }, { release: cycle?.id });

  switch (state.state) {
    case "created":
      return withAdoption(facts, created(facts));
    case "discovering":
      return withAdoption(facts, discovering(facts));
    case "maintenance":
      return maintenance(state, facts);
    case "validating":
      return validating(facts);
    case "ready":
      return withAdoption(facts, ready(facts));
    case "error":
      return withAdoption(facts, error(state, facts));
  }
}
