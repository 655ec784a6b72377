import { switchNames } from "@signalbox/model";
import { beginCycle } from "../activities/cycle.ts";
import { moveTo, type RackDecision, type RackFacts, waitForChange } from "../decision.ts";

/** Begins a requested cycle, or moves to Error when one of the rack's switches has (R07 to R09). */
export function ready({ record, members }: RackFacts): RackDecision {
  if (record.maintenanceRequested) return beginCycle(record.maintenanceRequested);
  const failed = members.filter(({ state }) => state.state === "error");
  if (failed.length === 0) return waitForChange("nothing is requested");
  const cause = `switches are in Error: ${switchNames(failed)}`;
  return moveTo({ state: "error", cause, recovery_policy: "components_ready" }, { failureCode: "switchUnusable" });
}
