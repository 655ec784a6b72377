// Managed paths are NICo's. A switch's two logins are both keyed by its BMC's MAC.
import { escapeToken } from "./subjects.ts";

export function bmcLoginPath(bmcMac: string): string {
  return `machines/bmc/${bmcMac}/root`;
}

/** The login that a BMC is being given, from before it is sent until it has worked (guarantee I). */
export function pendingBmcLoginPath(bmcMac: string): string {
  return `signalbox/gateway/new-login/${bmcMac}`;
}

export function nvosLoginPath(bmcMac: string): string {
  return `switch_nvos/${bmcMac}/admin`;
}

export const SITE_BMC_LOGIN_PATH = "machines/bmc/site/root";

/** What `credential set site-bmc` stores once there is a target. Versions are never overwritten, since BMCs may have them (W02). */
export const OWN_SITE_BMC_LOGIN_PATH = "signalbox/site/bmc";

/** What `credential set site-nvos` stores. */
export const OWN_SITE_NVOS_LOGIN_PATH = "signalbox/site/nvos";

/** One version of a password that no other switch has. */
export function perSwitchPasswordPath(family: "bmc" | "nvos", bmcMac: string, version: number): string {
  return `signalbox/passwords/${family}/${bmcMac}/v${version}`;
}

/** A generated password, from before it is sent until it is known to work (X42). */
export function generatedNvosPasswordPath(bmcMac: string): string {
  return `signalbox/first-login/${bmcMac}`;
}

/** Each of the site's NVOS passwords is a version under this, from 0 up, and is never changed. */
export function siteNvosPasswordPath(version: number): string {
  return `switch_nvos/site/admin/v${version}`;
}

/** Logins as imported. Each import writes fresh paths, so one that fails half way overwrites nothing. */
export const EXPECTED_LOGIN_PREFIX = "signalbox/expected/";

/** The path says whose login it is, so that it cannot be copied or sent to another device. */
export function importedLoginPath(family: "bmc" | "nvos", bmcMac: string, uniqueId: string): string {
  return `${EXPECTED_LOGIN_PREFIX}${family}-${bmcMac}-${uniqueId}`;
}

/** Nothing is stored here, so listing it shows cheaply whether the vault answers. */
export const EMPTY_FOLDER = "signalbox/probe/";

/** The key by which the gateway's replicas recognise a login that a BMC has refused. */
export const GATEWAY_KEY_PATH = "signalbox/gateway/login-key";

/** A secret that came with a direct call, until that call ends. */
export function operationSecretPath(operationId: string, name: string): string {
  return `signalbox/operations/${operationId}/${name}`;
}

// A token for RMS's downloads is kept as the password of a login.

export function rackTokenPath(rackId: string): string {
  const part = /^\w[\w.-]*$/.test(rackId) ? rackId : escapeToken(rackId);
  return `racks/${part}/maintenance/access-token`;
}

export function rolloutTokenPath(rolloutId: string): string {
  return `signalbox/rollouts/${rolloutId}/access-token`;
}

const NAMED_TOKENS = "signalbox/firmware-tokens/";

export function replacementTokenPath(operationId: string): string {
  return `signalbox/replacements/${operationId}/access-token`;
}

/** The one that a rack profile names in `access_token_credential`. */
export function firmwareTokenPath(name: string): string {
  return `${NAMED_TOKENS}${escapeToken(name)}`;
}

/** Any other token came with one request, and goes with it. */
export function isNamedToken(path: string): boolean {
  return path.startsWith(NAMED_TOKENS);
}
