import type { SwitchDecision, SwitchFacts } from "../decision.ts";
import { concludeChecks } from "../steps/checks.ts";

function isSame(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}

function notAllowed(what: string, value: string | undefined, allowed: string[] = []): string[] {
  if (allowed.length === 0 || allowed.some((one) => isSame(one, value ?? ""))) return [];
  return [`the tray's ${what} is ${value || "not known"}, and the rack's profile allows only ${allowed.join(", ")}`];
}

/**
 * Checks the tray's serial number against the inventory, and its model and part number against the rack's profile (S29,
 * X11).
 */
export function bomValidating(facts: SwitchFacts): SwitchDecision {
  const { record, expected, rack, policy } = facts;
  const allowed = policy.allowedHardware(rack.profileId);
  const serial = record.tray?.serialNumber || record.serialNumber;
  const wanted = expected?.serialNumber;
  const faults = [
    ...(wanted && !isSame(serial, wanted) ? [`the tray's serial number is ${serial}, but ${wanted} is expected`] : []),
    ...notAllowed("model", record.tray?.model, allowed?.allowed_models),
    ...notAllowed("part number", record.tray?.partNumber, allowed?.allowed_part_numbers),
  ];
  return concludeChecks(facts, "BomValidating", faults, { state: "ready" });
}
