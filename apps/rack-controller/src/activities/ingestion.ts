import {
  ACTIVITIES,
  type Cycle,
  type CyclePlan,
  firmwareTokenPath,
  planCycle,
  runningActivities,
  whyNoRackWork,
} from "@signalbox/model";
import { isAdopted } from "../adoption/read.ts";
import { ask, proceed, type RackDecision, type RackFacts } from "../decision.ts";

/** Nobody asked for this cycle, so its plan comes from the rack's profile (R17, R18, X25). */
export function planIngestion(facts: RackFacts, cycle: Cycle, nvosFirst: boolean): RackDecision {
  const { expected, profile, policy } = facts;
  const impossible = isAdopted(facts) ? "the rack is adopted" : whyNoRackWork(policy.backend);
  const source = profile?.firmware_object;
  const planned = (updates?: Pick<CyclePlan, "firmware" | "nvos">): RackDecision => {
    const plan = planCycle({
      selected: [...ACTIVITIES],
      nvosFirst,
      impossible,
      ...updates,
      tokenPath: source?.access_token_credential && firmwareTokenPath(source.access_token_credential),
    });
    return proceed("ingestion is planned", { cycle: { ...cycle, plan } });
  };
  return expected && source && !impossible ? ask("profileManifest", expected.rackProfileId, planned) : planned();
}

/** An adoption can be asked for after ingestion has begun. Until that has taken its switches, it gives way (X41). */
export function givesWayToAdoption(facts: RackFacts, { plan, members }: Cycle): boolean {
  const isIngestion = facts.record.maintenanceRequested === null;
  return isIngestion && members === null && isAdopted(facts) && plan !== null && runningActivities(plan).length > 0;
}
