// Managed paths are NICo's. Both kinds are keyed by the BMC's MAC.

export function bmcLoginPath(bmcMac: string): string {
  return `machines/bmc/${bmcMac}/root`;
}

export function nvosLoginPath(bmcMac: string): string {
  return `switch_nvos/${bmcMac}/admin`;
}

export const SITE_BMC_LOGIN_PATH = "machines/bmc/site/root";

/** Logins as imported. Each import writes fresh paths, so one that fails half way overwrites nothing. */
export const EXPECTED_LOGIN_PREFIX = "signalbox/expected/";
