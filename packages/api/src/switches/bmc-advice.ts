import type { ProblemCode } from "@signalbox/model";
import { type Advice, IMPORT_INVENTORY } from "../explanation.ts";

/** For problems that neither a cable nor an import cures. */
const OWN_ADVICE: Partial<Record<ProblemCode, string>> = {
  bmcBusy: "If this lasts, look for another program that loads the BMC or holds its sessions, or restart the BMC.",
  bmcForbidden: "Give the account a role on the BMC that may read everything, or store the login of one that has it.",
  leaving: "If the BMC is no longer meant to be left alone, lift its suppression.",
  unsupported: "Change that setting in the site file, and restart the site, or else the site explorer.",
  retrying:
    "The trouble is Signalbox's own. If it lasts, check that bmc-gateway and the vault run, and read their logs.",
};
const BY_ITSELF = "It is asked again by itself.";

/** For a problem that the explorer found. A tray that has not appeared is named by its BMC MAC. */
export function bmcAdvice(
  switchId: string,
  exploration: { problemCode: ProblemCode | null; needsOperator: boolean },
  hasAppeared: boolean = true,
): Advice {
  const { problemCode, needsOperator } = exploration;
  const code = problemCode ?? "unclassified";
  if (OWN_ADVICE[code]) return { code, advice: `${OWN_ADVICE[code]} ${BY_ITSELF}` };
  if (code === "bmcBadAnswer" && !needsOperator) return { code, advice: `The BMC may be starting. ${BY_ITSELF}` };
  if (!needsOperator) return { code, advice: `Check the tray's power and its BMC's cable. ${BY_ITSELF}` };
  if (code === "bmcCertificateChanged") {
    const advice = "If the BMC was replaced or reset, have its new certificate trusted.";
    return { code, advice, nextAction: { kind: "trust-certificate", switchId } };
  }
  // An import does not replace a login that was rotated or set by hand.
  if (code === "bmcLoginRefused" && hasAppeared) {
    const advice = "Store the login that the BMC has.";
    return { code, advice, nextAction: { kind: "set-login", family: "bmc", switchId } };
  }
  if (code === "wrongSerial") {
    const advice = "Check which tray has that BMC address, and import the right address or serial number.";
    return { code, advice, nextAction: IMPORT_INVENTORY };
  }
  const advice = "Cure the cause. If it is in the inventory, import that again.";
  return { code, advice, nextAction: IMPORT_INVENTORY };
}
