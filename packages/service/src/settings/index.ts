export {
  type AccessRules,
  API_RULES,
  accessFiles,
  CONSOLE_RULES,
  type RuleSet,
  rulesIn,
  withoutRules,
} from "./access.ts";
export { backendSettings, nsmTlsFiles, rmsTlsFiles, type TlsFiles } from "./backends.ts";
export { componentManagerProblems, componentManagerWarnings, consoleProblems } from "./checks.ts";
export { databaseUrlOf, poolerUrlOf } from "./database-url.ts";
export { ACCESS_FILE, type Layer, layerOf, readTable, SECRETS_FILE, SettingsError } from "./layers.ts";
export {
  type LoadedSettings,
  loadSettings,
  readAccessFile,
  readSecrets,
  readSiteFiles,
  required,
  settingsFrom,
  settingsOf,
  tableOf,
} from "./load.ts";
export { creationStop } from "./nico-keys.ts";
export type { OidcSettings } from "./oidc.ts";
export { profileOf } from "./profiles.ts";
export { KEY_ID, type RackProfile, type Settings } from "./schema.ts";
export { type Address, formatAddress, MAX_DURATION_MS, parseAddress } from "./values.ts";
export { withoutSecrets } from "./without-secrets.ts";
