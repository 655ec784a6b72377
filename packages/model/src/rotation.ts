// Site-wide passwords have versions. Each family of devices has a target, and each device the version that it has reached.
import { SITE_BMC_LOGIN_PATH, siteNvosPasswordPath } from "./vault-paths.ts";

export const PASSWORD_FAMILIES = ["bmc", "nvos"] as const;
export type PasswordFamily = (typeof PASSWORD_FAMILIES)[number];

/** Where NICo keeps one version of a site-wide password. */
export function sitePasswordPath(family: PasswordFamily, version: number): string {
  if (family === "nvos") return siteNvosPasswordPath(version);
  return version === 0 ? SITE_BMC_LOGIN_PATH : `${SITE_BMC_LOGIN_PATH}/v${version}`;
}
