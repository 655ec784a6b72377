import { BRING_UP } from "@signalbox/model";
import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { whyUnmanaged } from "../steps/bring-up.ts";

/** Reads the switch's slot and tray. After a failed lookup, the component manager goes on trying (S27). */
export function fetchInfo(facts: SwitchFacts): SwitchDecision {
  if (whyUnmanaged(facts)) return moveTo(BRING_UP.Validating);
  return {
    kind: "call",
    name: "getPlacement",
    request: { switchId: facts.record.id },
    onReply: ({ slotNumber = null, trayIndex = null, problem }) =>
      moveTo(BRING_UP.Validating, problem ? {} : { slotNumber, trayIndex }),
  };
}
