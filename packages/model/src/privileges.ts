// What each service may do inside a site. NATS permissions and PostgreSQL roles are made from this table, for `init`,
// `up` and the tests alike, so a call that is missing here fails in a test with "Permissions Violation".

export const SCHEMAS = ["site", "ledger", "gateway", "vault", "audit"] as const;
export type SchemaName = (typeof SCHEMAS)[number];

export interface Privileges {
  schemas: SchemaName[];
  /** The services of proto/signalbox/internal that it answers for. */
  serves: string[];
  /** `Service.Method`, or `Service.*`. */
  calls: string[];
  /** The kinds of object whose wake-ups it takes from the durable consumers. */
  wakes: string[];
  /** The kinds of object whose wake-ups it only listens to. */
  overhears?: string[];
  /** Whether it takes an outbox's wake-ups and job events to NATS. */
  relays?: boolean;
  /** Its use of the lifecycle stream. */
  events?: "publishes" | "listens";
}

const vault = (...methods: string[]): string[] => methods.map((method) => `VaultService.${method}`);

const components = (...methods: string[]): string[] => methods.map((method) => `ComponentService.${method}`);

export const PRIVILEGES: Readonly<Record<string, Privileges>> = {
  "bmc-gateway": {
    schemas: ["gateway"],
    serves: ["GatewayService", "DumpService"],
    calls: vault("ReadLogins", "WriteLogins", "CreateLogins", "SeedLogins", "DeleteLogins"),
    wakes: [],
  },
  "component-manager": {
    schemas: ["site", "ledger", "audit"],
    serves: ["ComponentService"],
    calls: [
      ...vault("*"),
      "GatewayService.InspectBmc",
      "GatewayService.ForgetBmc",
      "GatewayService.Ping",
      "DumpService.*",
      "ComparisonService.*",
    ],
    wakes: ["operation"],
    overhears: ["exploration"],
    relays: true,
    events: "listens",
  },
  "config-controller": {
    schemas: ["site"],
    serves: ["ComparisonService"],
    calls: vault("ReadLogins"),
    wakes: ["resource"],
  },
  "credential-vault": { schemas: ["vault"], serves: ["VaultService"], calls: [], wakes: [] },
  "rack-controller": {
    schemas: ["site"],
    serves: [],
    calls: [
      ...vault("DeleteLogins"),
      ...components("Submit", "GetCall", "ReadVersions", "ReadFabric", "ReadFabricServices"),
    ],
    wakes: ["rack", "rollout"],
    relays: true,
    events: "publishes",
  },
  "site-explorer": {
    schemas: ["site"],
    serves: [],
    calls: [...vault("SeedLogins"), "GatewayService.InspectBmc"],
    wakes: ["exploration"],
  },
  "switch-controller": {
    schemas: ["site"],
    serves: [],
    calls: [...vault("SeedLogins", "DeleteLogins"), "GatewayService.*", "ComponentService.*"],
    wakes: ["switch"],
    relays: true,
    events: "publishes",
  },
};

/** The PostgreSQL role of a schema, or the login of a service. */
export function databaseRole(name: string): string {
  return `signalbox_${name.replaceAll("-", "_")}`;
}
