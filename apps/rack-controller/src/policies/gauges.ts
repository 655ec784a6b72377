import { findPolicies, tallyPolicies } from "@signalbox/policies";
import type { Queryable } from "@signalbox/store";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";

export async function policyGauges(db: Queryable): Promise<Gauge[]> {
  const policies = await findPolicies(db);
  const tallyOf = await tallyPolicies(db);
  return [
    gauge(
      "signalbox_policy_racks",
      "Racks of each FirmwarePolicy that match its manifest, differ from it, or are unknown",
      policies.flatMap(({ id, name: policy, spec: { mode } }) =>
        Object.entries(tallyOf(id)).map(([match, racks]): Sample => [racks, { policy, mode, match }]),
      ),
    ),
    gauge(
      "signalbox_policy_stopped",
      "1 for a FirmwarePolicy that starts nothing until a person lets it go on",
      policies.map(({ name: policy, spec, stop }): Sample => [Number(spec.mode === "enforce" && !!stop), { policy }]),
    ),
  ];
}
