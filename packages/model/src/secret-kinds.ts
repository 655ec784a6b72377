// What a path of the vault holds. Rights are given for kinds of secret and not for prefixes, and each kind has one
// spelling. So a path with `..`, an empty part, an escape in a fixed part or another letter case is of no kind at all.
import {
  bmcLoginPath,
  EXPECTED_LOGIN_PREFIX,
  firmwareTokenPath,
  GATEWAY_KEY_PATH,
  generatedNvosPasswordPath,
  importedLoginPath,
  nvosLoginPath,
  OWN_SITE_BMC_LOGIN_PATH,
  OWN_SITE_NVOS_LOGIN_PATH,
  operationSecretPath,
  pendingBmcLoginPath,
  perSwitchPasswordPath,
  rackTokenPath,
  replacementTokenPath,
  rolloutTokenPath,
  SITE_BMC_LOGIN_PATH,
  siteNvosPasswordPath,
} from "./vault-paths.ts";

// Each kind's pattern is the path that its function makes of these stand-ins.
const MAC = "MAC";
const ID = "ID";
const NAME = "NAME";
const VERSION = 1;

const TEMPLATES = {
  bmcLogin: bmcLoginPath(MAC),
  nvosLogin: nvosLoginPath(MAC),
  pendingBmcLogin: pendingBmcLoginPath(MAC),
  generatedNvosPassword: generatedNvosPasswordPath(MAC),
  importedBmcLogin: importedLoginPath("bmc", MAC, ID),
  importedNvosLogin: importedLoginPath("nvos", MAC, ID),
  /** As version 0.1.0 stored them, with nothing to say whose login each is. */
  unlabelledImport: `${EXPECTED_LOGIN_PREFIX}${ID}`,
  ownSiteBmcPassword: OWN_SITE_BMC_LOGIN_PATH,
  ownSiteNvosPassword: OWN_SITE_NVOS_LOGIN_PATH,
  /** `credential set site-bmc` may replace it until there is a target, which only the API can know (W02). */
  bmcVersionZero: SITE_BMC_LOGIN_PATH,
  bmcVersion: `${SITE_BMC_LOGIN_PATH}/v${VERSION}`,
  nvosVersion: siteNvosPasswordPath(VERSION),
  perSwitchBmcVersion: perSwitchPasswordPath("bmc", MAC, VERSION),
  perSwitchNvosVersion: perSwitchPasswordPath("nvos", MAC, VERSION),
  namedToken: firmwareTokenPath(NAME),
  rackToken: rackTokenPath(NAME),
  rolloutToken: rolloutTokenPath(NAME),
  replacementToken: replacementTokenPath(NAME),
  operationSecret: operationSecretPath(NAME, NAME),
  gatewayKey: GATEWAY_KEY_PATH,
};

export type SecretKind = keyof typeof TEMPLATES;

const PATTERNS = Object.entries(TEMPLATES).map(([kind, template]) => {
  const source = template
    .replace(new RegExp(`/v${VERSION}$`), "/v(?:0|[1-9]\\d*)")
    .replace(MAC, "(?<bmcMac>(?:[0-9A-F]{2}:){5}[0-9A-F]{2})")
    .replace(ID, "[\\w-]+")
    .replaceAll(NAME, "[\\w%-][\\w%.-]*");
  return { kind: kind as SecretKind, pattern: new RegExp(`^${source}$`) };
});

/** The tokens for firmware downloads that come with one request, and go with it. */
export const REQUEST_TOKENS: SecretKind[] = ["rackToken", "rolloutToken", "replacementToken"];

/** Undefined for a path that Signalbox never makes. `bmcMac` is given where the path names a switch. */
export function secretAt(path: string): { kind: SecretKind; bmcMac?: string } | undefined {
  for (const { kind, pattern } of PATTERNS) {
    const match = pattern.exec(path);
    if (match) return { kind, bmcMac: match.groups?.bmcMac };
  }
  return undefined;
}

/** Whether a path is of one of the kinds. With `bmcMac`, it may not name another switch. */
export function isSecretOf(kinds: readonly SecretKind[], path: string, bmcMac?: string): boolean {
  const secret = secretAt(path);
  if (!secret || !kinds.includes(secret.kind)) return false;
  return bmcMac === undefined || (secret.bmcMac ?? bmcMac) === bmcMac;
}
