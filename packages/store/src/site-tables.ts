// The tables of the schema `site`, for the apps' own loads and commits.
export { dhcpFollowers, leases } from "./schema/dhcp.ts";
export { racks, rackWakeUps, rollouts } from "./schema/racks.ts";
export { resources } from "./schema/resources.ts";
export { expectedRacks, expectedSwitches, explorations, interfaces, switches } from "./schema/site.ts";
