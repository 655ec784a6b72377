import { ACTIVITIES, type Cycle, type CyclePlan, firmwareTokenPath, planCycle, whyNoRackWork } from "@signalbox/model";
import { ask, proceed, type RackDecision, type RackFacts } from "../decision.ts";

/** Nobody asked for this cycle, so its plan comes from the rack's profile (R17, R18, X25). */
export function planIngestion({ expected, profile, policy }: RackFacts, cycle: Cycle): RackDecision {
  const impossible = whyNoRackWork(policy.backend);
  const source = profile?.firmware_object;
  const planned = (updates?: Pick<CyclePlan, "firmware" | "nvos">): RackDecision => {
    const plan = planCycle({
      selected: [...ACTIVITIES],
      impossible,
      ...updates,
      tokenPath: source?.access_token_credential && firmwareTokenPath(source.access_token_credential),
    });
    return proceed("ingestion is planned", { cycle: { ...cycle, plan } });
  };
  return expected && source && !impossible ? ask("profileManifest", expected.rackProfileId, planned) : planned();
}
