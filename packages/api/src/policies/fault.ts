import { type Attention, describePolicyProblem, type PolicyProblem } from "@signalbox/model";
import type { Fault } from "../explanation.ts";

const ADVICE: Record<PolicyProblem, string> = {
  drift: "Upgrade the rack, or have the policy enforce its manifest. The policy says what keeps it from that.",
  notCured: "Find out why the versions do not stay. Then resume the policy, which updates the rack again.",
  policyConflict: "Change one of the policies, so that it no longer names the rack or only reports.",
  policyStopped: "See why it stopped, and cure that. Then resume the policy, or apply it with another manifest.",
};

export function policyFault({ code, detail: policy }: Attention, found = ""): Fault {
  const problem = code as PolicyProblem;
  return {
    what: `${describePolicyProblem(problem, policy)}${found && `: ${found}`}`,
    advice: ADVICE[problem],
    nextAction: { kind: "show-policy", policy },
  };
}
