// Keeps the findings of a switch at rest true, when what its checks compared has changed since bring-up (X11).
import { isDeepStrictEqual } from "node:util";
import { type Finding, outdatesFindings, type TrayIdentity, trayFaults, validatingFaults } from "@signalbox/model";
import { type FinalSwitchDecision, IDLE, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { bmcOf } from "./bmc.ts";
import { bomFaults } from "./checks.ts";

function judged(facts: SwitchFacts, tray: TrayIdentity | null, conditionFaults: string[]): FinalSwitchDecision {
  const { record } = facts;
  const findings = [
    ...record.findings.filter(({ step }) => step === "Adoption"),
    ...conditionFaults.map((message): Finding => ({ step: "Validating", message })),
    ...bomFaults({ ...facts, record: { ...record, tray } }).map(
      (message): Finding => ({ step: "BomValidating", message }),
    ),
  ];
  const isSame = isDeepStrictEqual([findings, tray], [record.findings, record.tray]);
  return isSame ? IDLE : { kind: "idle", patch: { findings, tray } };
}

/** It never changes the state, even where checks are enforced: the switch may be in service. */
export function recheck(facts: SwitchFacts): SwitchDecision {
  const { record, reading } = facts;
  // Such a switch has not come to the checks yet.
  if (record.bringUpFailure && record.bringUpFailure.step !== "Validating") return IDLE;
  const earlier = validatingFaults(record);
  const unread = judged(facts, record.tray, earlier);
  const bmc = bmcOf(facts);
  if (!bmc || !outdatesFindings(record, reading)) return unread;
  // The explorer's reading may be older than the finding, and has no model or part number.
  return {
    kind: "call",
    name: "inspectBmc",
    request: { bmc, withInventory: false },
    onReply({ result }) {
      if (result?.$case !== "tray") return unread;
      const { serialNumber, model, partNumber } = result.value;
      return judged(facts, record.tray ?? { serialNumber, model, partNumber }, trayFaults(result.value, earlier));
    },
  };
}
