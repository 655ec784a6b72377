// The tables of the schema `site`, for the apps' own loads and commits.

export { recentCalls } from "./schema/attention.ts";
export { clientCertificates, switchCertificates } from "./schema/certificates.ts";
export { claims } from "./schema/claims.ts";
export { placements, rackDetails, removedSwitches, switchDetails } from "./schema/details.ts";
export { bmcSuppressions, dhcpFollowers, leases } from "./schema/dhcp.ts";
export { healthHistory, rackHealth, switchHealth } from "./schema/health.ts";
export { drainRequests, holdSubjects, holds } from "./schema/holds.ts";
export { identities } from "./schema/identities.ts";
export { nicoImports } from "./schema/nico.ts";
export { leakPowerOffs, nvosStatuses, type PortRecord, portProbes } from "./schema/nvos-health.ts";
export { policies, policyRacks } from "./schema/policies.ts";
export { rackHistory, rackManifests, racks, rackWakeUps, rolloutRacks, rollouts } from "./schema/racks.ts";
export {
  declarations,
  driftRepairs,
  IS_GAP_FAULT,
  matchRequests,
  resources,
  selectorGaps,
} from "./schema/resources.ts";
export { rotationRecords, rotationTargets, rotationTurns } from "./schema/rotation.ts";
export {
  expectedMacs,
  expectedRacks,
  expectedSwitches,
  explorations,
  interfaces,
  lifecycleStream,
  manifests,
  operations,
  probes,
  switches,
  switchHistory,
} from "./schema/site.ts";
export { switchVersions } from "./schema/versions.ts";
