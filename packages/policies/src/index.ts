export { type PolicyProfile, planPolicy, type RackPlan } from "./plan.ts";
export { findPolicies, findPolicyRacks, lockPolicy, type Policy, tallyPolicies, withdrawRollout } from "./records.ts";
export { type GivenManifest, type PolicySpec, parseGivenManifest, parsePolicy, sourceOf } from "./spec.ts";
