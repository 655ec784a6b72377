import type { ServiceMain } from "@signalbox/service";

interface Service {
  /** A service calls only those of lower tiers. A site starts from the lowest, and stops from the highest. */
  tier: number;
  load(): Promise<{ main: ServiceMain }>;
}

export const SERVICES = {
  "bmc-gateway": { tier: 2, load: () => import("@signalbox/bmc-gateway") },
  "component-manager": { tier: 2, load: () => import("@signalbox/component-manager") },
  "config-controller": { tier: 3, load: () => import("@signalbox/config-controller") },
  "credential-vault": { tier: 1, load: () => import("@signalbox/credential-vault") },
  "rack-controller": { tier: 3, load: () => import("@signalbox/rack-controller") },
  "site-explorer": { tier: 3, load: () => import("@signalbox/site-explorer") },
  "switch-controller": { tier: 3, load: () => import("@signalbox/switch-controller") },
} satisfies Record<string, Service>;

export type ServiceName = keyof typeof SERVICES;

export const SERVICE_NAMES = Object.keys(SERVICES) as ServiceName[];

/** In the order of starting. */
export function serviceTiers(): ServiceName[][] {
  return Object.values(Object.groupBy(SERVICE_NAMES, (name) => SERVICES[name].tier)) as ServiceName[][];
}
