import type { ProblemCode } from "@signalbox/model";
import { type Advice, IMPORT_INVENTORY } from "../explanation.ts";

/** For a problem that the explorer found. */
export function bmcAdvice(
  switchId: string,
  exploration: { problemCode: ProblemCode | null; needsOperator: boolean },
): Advice {
  const { problemCode, needsOperator } = exploration;
  const code = problemCode ?? "unclassified";
  if (!needsOperator)
    return { code, advice: "Check the tray's power and its BMC's cable. It is asked again by itself." };
  if (code === "bmcCertificateChanged") {
    const advice = "If the BMC was replaced or reset, have its new certificate trusted.";
    return { code, advice, nextAction: { kind: "trust-certificate", switchId } };
  }
  const advice = "Cure the cause. If it is in the inventory, import that again.";
  return { code, advice, nextAction: IMPORT_INVENTORY };
}
