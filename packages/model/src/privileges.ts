// What each service may do inside a site. NATS permissions and PostgreSQL roles are made from this table, for `init`,
// `up` and the tests alike, so a call that is missing here fails in a test with "Permissions Violation".
// credential-vault enforces the rights to the vault from it too.
import { REQUEST_TOKENS, type SecretKind } from "./secret-kinds.ts";
import { EMPTY_FOLDER, EXPECTED_LOGIN_PREFIX } from "./vault-paths.ts";

export const SCHEMAS = ["site", "ledger", "gateway", "vault", "audit"] as const;
export type SchemaName = (typeof SCHEMAS)[number];

/** The name of a caller that is no service. Only the NATS admin may use it, and the vault refuses it nothing. */
export const ADMIN_CALLER = "admin";

export interface VaultRights {
  read?: SecretKind[];
  /** Overwrites. */
  write?: SecretKind[];
  /** Writes only where nothing is stored. */
  create?: SecretKind[];
  delete?: SecretKind[];
  /** Into an empty path, and never from one switch to another. */
  copy?: { from: SecretKind[]; to: SecretKind };
  /** Folders. */
  list?: string[];
  /** Whether it may see the record of accesses and the ids of the keys. */
  oversees?: boolean;
}

export interface Privileges {
  schemas: SchemaName[];
  /** The services of proto/signalbox/internal that it answers for. */
  serves: string[];
  /** `Service.Method`, or `Service.*`. */
  calls: string[];
  vault?: VaultRights;
  /** The kinds of object whose wake-ups it takes from the durable consumers. */
  wakes: string[];
  /** The kinds of object whose wake-ups it only listens to. */
  overhears?: string[];
  /** Whether it takes an outbox's wake-ups and job events to NATS. */
  relays?: boolean;
  /** Its use of the lifecycle stream. */
  events?: "publishes" | "listens";
}

const gateway = (...methods: string[]): string[] => methods.map((method) => `GatewayService.${method}`);

const components = (...methods: string[]): string[] => methods.map((method) => `ComponentService.${method}`);

const LOGINS: SecretKind[] = ["bmcLogin", "nvosLogin"];
const IMPORTED: SecretKind[] = ["importedBmcLogin", "importedNvosLogin"];
const TOKENS: SecretKind[] = ["namedToken", ...REQUEST_TOKENS];
/** What `credential set site-…` stores. */
const SITE_PASSWORDS: SecretKind[] = ["ownSiteBmcPassword", "ownSiteNvosPassword", "bmcVersionZero"];
/** No service may overwrite or delete one (W02). */
const SITE_VERSIONS: SecretKind[] = ["bmcVersion", "nvosVersion"];
const PER_SWITCH_VERSIONS: SecretKind[] = ["perSwitchBmcVersion", "perSwitchNvosVersion"];
/** A switch's passwords other than its two logins. They go when it does. */
const SPARES: SecretKind[] = ["pendingBmcLogin", "generatedNvosPassword", ...PER_SWITCH_VERSIONS];
const MANAGERS_OWN: SecretKind[] = [...LOGINS, ...IMPORTED, ...TOKENS, "operationSecret"];

export const PRIVILEGES: Readonly<Record<string, Privileges>> = {
  "bmc-gateway": {
    schemas: ["gateway"],
    serves: ["GatewayService", "DumpService"],
    calls: [],
    vault: {
      read: [
        "bmcLogin",
        "pendingBmcLogin",
        "importedBmcLogin",
        "unlabelledImport",
        "ownSiteBmcPassword",
        "bmcVersionZero",
        "bmcVersion",
        "perSwitchBmcVersion",
        "gatewayKey",
      ],
      write: ["bmcLogin", "pendingBmcLogin"],
      create: ["perSwitchBmcVersion", "gatewayKey"],
      delete: ["pendingBmcLogin", "perSwitchBmcVersion"],
    },
    wakes: [],
  },
  "component-manager": {
    schemas: ["site", "ledger", "audit"],
    serves: ["ComponentService"],
    calls: [...gateway("InspectBmc", "ForgetBmc", "Ping"), "DumpService.*", "ComparisonService.*"],
    vault: {
      read: [...MANAGERS_OWN, ...SPARES, ...SITE_PASSWORDS, ...SITE_VERSIONS, "unlabelledImport"],
      write: [...MANAGERS_OWN, ...SITE_PASSWORDS],
      create: [...SITE_VERSIONS, "nvosLogin", "perSwitchNvosVersion", "generatedNvosPassword"],
      delete: [...MANAGERS_OWN, ...SPARES, "unlabelledImport"],
      list: [EXPECTED_LOGIN_PREFIX, EMPTY_FOLDER],
      oversees: true,
    },
    wakes: ["operation"],
    overhears: ["exploration"],
    relays: true,
    events: "listens",
  },
  "config-controller": {
    schemas: ["site"],
    serves: ["ComparisonService"],
    calls: [],
    vault: { read: ["nvosLogin"] },
    wakes: ["resource"],
  },
  "credential-vault": { schemas: ["vault"], serves: ["VaultService"], calls: [], wakes: [] },
  "rack-controller": {
    schemas: ["site"],
    serves: [],
    calls: components("Submit", "GetCall", "ReadVersions", "ReadFabric", "ReadFabricServices"),
    vault: { delete: REQUEST_TOKENS },
    wakes: ["rack", "rollout"],
    relays: true,
    events: "publishes",
  },
  "site-explorer": {
    schemas: ["site"],
    serves: [],
    calls: gateway("InspectBmc"),
    vault: { copy: { from: ["importedBmcLogin", "unlabelledImport"], to: "bmcLogin" } },
    wakes: ["exploration"],
  },
  "switch-controller": {
    schemas: ["site"],
    serves: [],
    calls: [
      ...gateway("InspectBmc", "ResetBmc", "ChangeBmcPassword", "ForgetBmc"),
      ...components("Submit", "GetCall", "GetPlacement", "GetPower", "ReadService"),
      ...components("ChooseFirstPassword", "KeepFirstPassword", "CheckPassword", "KeepNewPassword"),
    ],
    vault: {
      copy: { from: ["importedNvosLogin", "unlabelledImport"], to: "nvosLogin" },
      delete: [...LOGINS, ...SPARES],
    },
    wakes: ["switch"],
    relays: true,
    events: "publishes",
  },
};

/** Everything that a service may call. The vault judges each request itself, so that a refusal is on its record. */
export function callsOf(service: string): string[] {
  const { calls = [], vault } = PRIVILEGES[service] ?? {};
  return vault ? ["VaultService.*", ...calls] : calls;
}

/** The PostgreSQL role of a schema, or the login of a service. */
export function databaseRole(name: string): string {
  return `signalbox_${name.replaceAll("-", "_")}`;
}
