import { BRING_UP } from "@signalbox/model";
import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { whyUnmanaged } from "../steps/bring-up.ts";
import { placedAgainstNico } from "../steps/nico.ts";

/** Reads the switch's slot and tray. After a failed lookup, the component manager goes on trying (S27). */
export function fetchInfo(facts: SwitchFacts): SwitchDecision {
  // The component manager asks for one switch alone, and so notices a refusal before NVOS locks the account.
  const isLoginUntried = facts.record.adoption?.isClusterEnabled === null;
  if (whyUnmanaged(facts) || isLoginUntried) return moveTo(BRING_UP.Validating);
  return {
    kind: "call",
    name: "getPlacement",
    request: { switchId: facts.record.id },
    onReply: ({ slotNumber = null, trayIndex = null, problem }) =>
      moveTo(BRING_UP.Validating, problem ? {} : placedAgainstNico(facts, { slotNumber, trayIndex })),
  };
}
