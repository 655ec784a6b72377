import { BRING_UP, trayFaults } from "@signalbox/model";
import type { SwitchDecision, SwitchFacts } from "../decision.ts";
import { bmcOf } from "../steps/bmc.ts";
import { concludeChecks } from "../steps/checks.ts";

/** Checks that the BMC answers, and that the tray is on and its health is not Critical (S28, X11). */
export function validating(facts: SwitchFacts): SwitchDecision {
  const unanswered = (why: string): SwitchDecision =>
    concludeChecks(facts, "Validating", [`the BMC does not answer: ${why}`], BRING_UP.BomValidating, { tray: null });
  const bmc = bmcOf(facts);
  if (!bmc) return unanswered("it has no address");
  return {
    kind: "call",
    name: "inspectBmc",
    request: { bmc, withInventory: false },
    onReply({ result }) {
      if (result?.$case !== "tray") return unanswered(result?.value.message ?? "the gateway gave no reason");
      const { serialNumber, model, partNumber } = result.value;
      const tray = { serialNumber, model, partNumber };
      return concludeChecks(facts, "Validating", trayFaults(result.value), BRING_UP.BomValidating, { tray });
    },
  };
}
