import { nvosLoginPath } from "@signalbox/model";
import type { SeedOutcome } from "@signalbox/proto/internal";
import type { SwitchDecision, SwitchFacts } from "../decision.ts";

/** Has the vault copy the expected switch's NVOS login to its managed path, if that is empty. We never see it. */
export function seedNvosLogin(
  { expected }: SwitchFacts,
  bmcMac: string,
  onReply: (outcome: SeedOutcome) => SwitchDecision,
): SwitchDecision {
  const request = { path: nvosLoginPath(bmcMac), sourcePath: expected?.nvosLoginPath ?? "" };
  return { kind: "call", name: "seedLogin", request, onReply };
}

/** For a step that needs the login. One that is still missing afterwards is reported by the component manager. */
export function withNvosLogin(facts: SwitchFacts, step: SwitchDecision): SwitchDecision {
  const { bmcMac, callKey } = facts.record;
  return bmcMac && callKey === null ? seedNvosLogin(facts, bmcMac, () => step) : step;
}
