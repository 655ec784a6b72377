// NICo's keys that bear on switches or racks, and that either stop Signalbox's work or ask for work that it does not do.
// A site's file must never seem to say something that is not so, so each gets a warning. docs/settings.md has this table.
import type { Settings } from "./schema.ts";

export interface NicoKey {
  key: string;
  /** The value that gets the warning: `true`, `false`, a word that it holds, or `any`. */
  when: string;
  isObeyed: boolean;
  effect: string;
}

const obeyed = (key: string, when: string, effect: string): NicoKey => ({ key, when, isObeyed: true, effect });
const ignored = (key: string, when: string, effect: string): NicoKey => ({ key, when, isObeyed: false, effect });

const BMC_REDIRECT = "BMCs are called at their own addresses, unless signalbox.bmc.connect_to is set";
const SECRETS_IN_POSTGRES =
  "NICo keeps passwords in PostgreSQL, where Signalbox cannot read them, so those in its Vault and its inventory may be out of date; import the ones that work now";

export const NICO_KEYS: NicoKey[] = [
  obeyed(
    "listen_only",
    "true",
    "no controller or discovery runs and no leak is powered off, so only direct calls reach a switch",
  ),
  obeyed(
    "site_explorer.enabled",
    "false",
    "no switch is created and new BMCs are left alone, though known ones are still read",
  ),
  ignored("site_explorer.run_interval", "any", "signalbox.explorer.interval sets how often a BMC is read"),
  ignored("site_explorer.rotate_switch_nvos_credentials", "true", "discovery changes no NVOS password"),
  ignored("site_explorer.bmc_proxy", "any", BMC_REDIRECT),
  ignored("site_explorer.override_target_ip", "any", BMC_REDIRECT),
  ignored("site_explorer.override_target_port", "any", "signalbox.bmc.port sets the port of every BMC"),
  ignored("bmc_proxy.enabled", "true", BMC_REDIRECT),
  ignored(
    "component_manager.nvos_password_rotation_enabled",
    "false",
    "NVOS passwords are rotated whenever a version is published",
  ),
  ignored("bmc_session_lockout_threshold", "any", "Signalbox has its own limit on logins that a BMC refuses"),
  ignored("allow_bmc_basic_auth_fallback", "false", "a client with the role health is given a BMC's password"),
  ignored("nvlink_config.enabled", "true", "NVLink partitions are not managed"),
  ignored("nvlink_config.domain_discovery_enabled", "true", "NMX-C is not asked for a rack's NVLink domain"),
  ignored(
    "nvlink_config.nmx_c_certificate_rotation.enabled",
    "true",
    "a certificate is renewed before it expires only if its switch has a CertificateRenewal resource",
  ),
  ignored("rack_validation_config.enabled", "true", "a rack does not wait for tests of its hosts"),
  ignored("secrets.backends", "postgres", SECRETS_IN_POSTGRES),
  ignored("secrets.writer", "postgres", SECRETS_IN_POSTGRES),
  ignored("credentials.file", "any", "passwords come only from the inventory and the vault"),
  ignored("auth", "any", "clients get their roles from signalbox.access"),
  ignored("bypass_rbac", "true", "clients get their roles from signalbox.access"),
];

/** The key of `[site_explorer]` that keeps switches from being created, by being false or 0. */
export function creationStop({ site_explorer }: Settings): keyof Settings["site_explorer"] | undefined {
  return (["enabled", "create_switches", "switches_created_per_run"] as const).find((key) => !site_explorer[key]);
}

/** The value may be a variable's text. It stays out of the warning, since a foreign table can hold a secret. */
export function warningOf({ key, when, isObeyed, effect }: NicoKey, value: unknown): string | undefined {
  if (value === undefined || value === "") return undefined;
  const words = JSON.stringify(value, (_, each) => (typeof each === "bigint" ? `${each}` : each)).toLowerCase();
  if (when !== "any" && !words.match(/\w+/g)?.includes(when)) return undefined;
  return isObeyed ? `${key} is ${when}: ${effect}` : `${key} is ignored: ${effect}`;
}
