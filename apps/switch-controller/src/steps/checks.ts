import { type BringUpStep, isSameLabel, type SwitchRecord, type SwitchState, whyUndeclared } from "@signalbox/model";
import { fail, moveTo, type Patch, type Policy, type SwitchDecision, type SwitchFacts } from "../decision.ts";

function notAllowed(what: string, value: string | undefined, allowed: string[] = []): string[] {
  if (allowed.length === 0 || allowed.some((one) => isSameLabel(one, value ?? ""))) return [];
  return [`the tray's ${what} is ${value || "not known"}, and the rack's profile allows only ${allowed.join(", ")}`];
}

interface BomFacts {
  record: Pick<SwitchRecord, "tray" | "serialNumber">;
  expected: { serialNumber: string } | null;
  rack: { profileId: string | null };
  policy: Pick<Policy, "allowedHardware">;
}

/** The tray's serial number against the inventory, and its model and part number against the rack's profile. */
export function bomFaults({ record, expected, rack, policy }: BomFacts): string[] {
  const allowed = policy.allowedHardware(rack.profileId);
  const serial = record.tray?.serialNumber || record.serialNumber;
  const undeclared = expected && whyUndeclared(serial, expected.serialNumber);
  return [
    ...(undeclared ? [undeclared] : []),
    ...notAllowed("model", record.tray?.model, allowed?.allowed_models),
    ...notAllowed("part number", record.tray?.partNumber, allowed?.allowed_part_numbers),
  ];
}

/**
 * Findings are always recorded, and stop the switch only where the site enforces them (X11). An adopted switch
 * is in service, and never stopped (X41).
 */
export function concludeChecks(
  { record, policy }: SwitchFacts,
  step: BringUpStep,
  messages: string[],
  next: SwitchState,
  patch?: Patch,
): SwitchDecision {
  const earlier = record.findings.filter((finding) => finding.step !== step);
  const recorded = { ...patch, findings: [...earlier, ...messages.map((message) => ({ step, message }))] };
  if (messages.length === 0 || !policy.enforcesChecks || record.adoption) return moveTo(next, recorded);
  const cause = `${step} failed: ${messages.join("; ")}`;
  const failure = { step, code: "checkFailed", cause } as const;
  // Both checks judge what Validating reads, so a resume starts there.
  return fail(failure, { ...recorded, bringUpFailure: { ...failure, step: "Validating" } });
}
