import { describeUnrecognized } from "@signalbox/model";
import type { SwitchDecision, SwitchFacts } from "./decision.ts";
import { bomValidating } from "./states/bom-validating.ts";
import { configuring } from "./states/configuring.ts";
import { created } from "./states/created.ts";
import { decommissioning } from "./states/decommissioning.ts";
import { deleting } from "./states/deleting.ts";
import { error } from "./states/error.ts";
import { fetchInfo } from "./states/fetch-info.ts";
import { initializing } from "./states/initializing.ts";
import { maintenance } from "./states/maintenance.ts";
import { ready } from "./states/ready.ts";
import { reprovisioning } from "./states/reprovisioning.ts";
import { rotatingBmc } from "./states/rotating-bmc.ts";
import { validating } from "./states/validating.ts";

export function decide(facts: SwitchFacts): SwitchDecision {
  const { state } = facts.record;
  switch (state.state) {
    case "created":
      return created();
    case "initializing":
      return initializing(facts);
    case "configuring":
      return configuring(state, facts);
    case "fetchinfo":
      return fetchInfo(facts);
    case "validating":
      return validating(facts);
    case "bomvalidating":
      return bomValidating(facts);
    case "ready":
      return ready(facts);
    case "rotatingbmc":
      return rotatingBmc(state, facts);
    case "maintenance":
      return maintenance(state, facts);
    case "error":
      return error(facts);
    case "deleting":
      return deleting();
    case "reprovisioning":
      return reprovisioning(state, facts);
    case "decommissioning":
      return decommissioning(state, facts);
    case "unrecognized":
      return { kind: "manual", error: `the switch is in ${describeUnrecognized(state)}` };
  }
}
