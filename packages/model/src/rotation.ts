// Passwords have versions. Each family of devices has a target, and each device a record of the version that it has reached.
// docs/rotation.md defines the rules that the ids name.
import type { ProblemCode } from "./problem.ts";
import {
  OWN_SITE_BMC_LOGIN_PATH,
  OWN_SITE_NVOS_LOGIN_PATH,
  perSwitchPasswordPath,
  SITE_BMC_LOGIN_PATH,
  siteNvosPasswordPath,
} from "./vault-paths.ts";

export const PASSWORD_FAMILIES = ["bmc", "nvos"] as const;
export type PasswordFamily = (typeof PASSWORD_FAMILIES)[number];

export const FAMILY_NAMES: Readonly<Record<PasswordFamily, string>> = { bmc: "BMC", nvos: "NVOS" };

export interface PasswordVersion {
  version: number;
  /** Each switch has a generated password of its own, and the site has none of this version. */
  perSwitch: boolean;
}

/** Null while NVOS has never been rotated. BMCs have a target from the start (W01). */
export interface RotationTargets {
  bmc: PasswordVersion;
  nvos: PasswordVersion | null;
}

export const FIRST_TARGETS: RotationTargets = { bmc: { version: 0, perSwitch: false }, nvos: null };

export interface RotationRecord {
  bmcMac: string;
  family: PasswordFamily;
  /** Null until a version is confirmed. */
  currentVersion: number | null;
  currentPerSwitch: boolean;
  /** Null where Signalbox did not set the password that is in use. */
  passwordSetAt: Date | null;
  /** Since that version was confirmed, an operator has stored another password. */
  setByHand: boolean;
  /** While this is set, the device may have either its stored login or this version. */
  stagedVersion: number | null;
  stagedPerSwitch: boolean;
  jobId: string | null;
  /** As NICo counts them: every submission for NVOS, and the failures in a row for a BMC. */
  attempts: number;
  /** In a row. The backoff grows with them. */
  failures: number;
  lastAttemptAt: Date | null;
  /** It holds no password. */
  lastError: string | null;
  lastErrorCode: ProblemCode | null;
  quarantinedUntil: Date | null;
  /** An operator's wish to have it rotated or verified now, whatever the setting and the quarantine say (W11). */
  forced: boolean;
}

/** A device without a stored record counts as having this one. */
export function blankRotation(bmcMac: string, family: PasswordFamily): RotationRecord {
  return {
    bmcMac,
    family,
    currentVersion: null,
    currentPerSwitch: false,
    passwordSetAt: null,
    setByHand: false,
    stagedVersion: null,
    stagedPerSwitch: false,
    jobId: null,
    attempts: 0,
    failures: 0,
    lastAttemptAt: null,
    lastError: null,
    lastErrorCode: null,
    quarantinedUntil: null,
    forced: false,
  };
}

/** Where NICo keeps one version of a site-wide password. */
export function sitePasswordPath(family: PasswordFamily, version: number): string {
  if (family === "nvos") return siteNvosPasswordPath(version);
  return version === 0 ? SITE_BMC_LOGIN_PATH : `${SITE_BMC_LOGIN_PATH}/v${version}`;
}

/** Where the password is that this version gives this device. */
export function versionPath(family: PasswordFamily, { version, perSwitch }: PasswordVersion, bmcMac: string): string {
  return perSwitch ? perSwitchPasswordPath(family, bmcMac, version) : sitePasswordPath(family, version);
}

/**
 * Where to look, in order, for the password of a device that is fresh from the factory. What `credential set site-…`
 * stored counts until the first rotation, and after it only if the vault lacks the target's password.
 */
export function firstPasswordPaths(family: PasswordFamily, target: PasswordVersion | null, bmcMac: string): string[] {
  const own = family === "bmc" ? OWN_SITE_BMC_LOGIN_PATH : OWN_SITE_NVOS_LOGIN_PATH;
  if (isPublished(family, target)) return [versionPath(family, target, bmcMac), own];
  return family === "bmc" ? [own, SITE_BMC_LOGIN_PATH] : [own];
}

/** Whether a rotation has ever been asked for. The BMCs' version 0 is only the password for new ones (W22). */
export function isPublished(family: PasswordFamily, target: PasswordVersion | null): target is PasswordVersion {
  return target !== null && (family === "nvos" || target.version > 0);
}

export function stagedOf({ stagedVersion: version, stagedPerSwitch }: RotationRecord): PasswordVersion | null {
  return version === null ? null : { version, perSwitch: stagedPerSwitch };
}

export function confirmedOf({ currentVersion: version, currentPerSwitch }: RotationRecord): PasswordVersion | null {
  return version === null ? null : { version, perSwitch: currentPerSwitch };
}

/** The passwords that were generated for this device alone, and that go when it does. */
export function perSwitchPaths(record: RotationRecord): string[] {
  return [confirmedOf(record), stagedOf(record)].flatMap((one) =>
    one?.perSwitch ? versionPath(record.family, one, record.bmcMac) : [],
  );
}

export interface RotationFacts {
  record: RotationRecord;
  target: PasswordVersion | null;
  /** The inventory's `bmc_retain_credentials`. */
  retainsBmcLogin: boolean;
  now: Date;
}

/** `retained` is a BMC that the inventory keeps out of rotation. Forcing it once brings it in. */
export type Standing = "converged" | "pending" | "quarantined" | "retained";

function isQuarantined({ quarantinedUntil }: RotationRecord, now: Date): boolean {
  return quarantinedUntil !== null && quarantinedUntil > now;
}

/** A device whose version is unknown lags like any other, so none is left out for lack of a record (W03). */
export function standingOf({ record, target, retainsBmcLogin, now }: RotationFacts): Standing {
  const { family, currentVersion, stagedVersion, forced } = record;
  if (stagedVersion === null) {
    if (!isPublished(family, target) || (currentVersion ?? -1) >= target.version) return "converged";
    if (family === "bmc" && retainsBmcLogin && currentVersion === null && !forced) return "retained";
  }
  return isQuarantined(record, now) ? "quarantined" : "pending";
}

/** Whether there is work for the device now. A staged version is settled even where rotation is switched off. */
export function isRotationDue(facts: RotationFacts, isEnabled: boolean): boolean {
  const { forced, stagedVersion } = facts.record;
  return forced || (standingOf(facts) === "pending" && (isEnabled || stagedVersion !== null));
}

/** A version that is staged already stays, since it must be settled before a newer one is tried (guarantee I). */
export function withStaged(record: RotationRecord, target: PasswordVersion, now: Date): RotationRecord {
  const { version, perSwitch } = stagedOf(record) ?? target;
  const attempts = record.attempts + (record.family === "nvos" ? 1 : 0);
  return { ...record, stagedVersion: version, stagedPerSwitch: perSwitch, jobId: null, attempts, lastAttemptAt: now };
}

/** For a device that is known to have its stored login still. */
export function withoutStaged(record: RotationRecord): RotationRecord {
  return { ...record, stagedVersion: null, stagedPerSwitch: false, jobId: null };
}

export function withoutFailure(record: RotationRecord): RotationRecord {
  const attempts = record.family === "nvos" ? record.attempts : 0;
  return { ...record, attempts, failures: 0, lastError: null, lastErrorCode: null, quarantinedUntil: null };
}

/** Only once the device's login in the vault has the staged password (W20, W27). */
export function withConfirmed(record: RotationRecord, now: Date): RotationRecord {
  const { version, perSwitch } = stagedOf(record) ?? {};
  if (version === undefined) throw new Error(`no ${record.family} version is staged for ${record.bmcMac}`);
  const settled = { ...withoutFailure(withoutStaged(record)), setByHand: false };
  return { ...settled, currentVersion: version, currentPerSwitch: perSwitch === true, passwordSetAt: now };
}

/** With the default of 15 minutes, a BMC waits 15, 30 and then 60 (W29). NVOS begins at one, and also ends at 60. */
export function rotationBackoffMs(family: PasswordFamily, failures: number, quarantineMs: number): number {
  const firstMs = family === "bmc" ? quarantineMs : quarantineMs / 15;
  return Math.ceil(Math.min(4 * quarantineMs, firstMs * 2 ** (failures - 1)));
}

/** The staged version stays. The message must be free of passwords. */
export function withFailure(
  record: RotationRecord,
  { code, message }: { code: ProblemCode; message: string },
  now: Date,
  quarantineMs: number,
): RotationRecord {
  const failures = record.failures + 1;
  return {
    ...record,
    jobId: null,
    attempts: record.attempts + (record.family === "bmc" ? 1 : 0),
    failures,
    lastAttemptAt: now,
    lastError: message,
    lastErrorCode: code,
    quarantinedUntil: new Date(now.getTime() + rotationBackoffMs(record.family, failures, quarantineMs)),
  };
}

/** Every further try would bring the account nearer to its lock, so no backoff ends this. `credential set` or forcing does. */
export function withLoginRefused(record: RotationRecord, message: string, now: Date): RotationRecord {
  const failed = withFailure(record, { code: "nvosLoginRefused", message }, now, 0);
  return { ...failed, quarantinedUntil: new Date("9999-12-31T00:00:00Z") };
}

/** For an NVOS login that an operator has stored. It is their word on what the tray has, until the next attempt. */
export function vouchedFor(record: RotationRecord): RotationRecord {
  return { ...withoutFailure(record), lastAttemptAt: null };
}

/** A lack of failures alone does not tell: the attempt may have been cut short by a forced deletion, or have been NICo's. */
export function isVouchedFor({ stagedVersion, failures, lastAttemptAt }: RotationRecord): boolean {
  return stagedVersion !== null && failures === 0 && lastAttemptAt === null;
}

/** For an attempt that cannot find out what the tray has. Only an operator's word then ends the hold-back. */
export function withoutStagedIfVouched(record: RotationRecord): RotationRecord {
  return isVouchedFor(record) ? withoutStaged(record) : record;
}

export function needsLoginSet({ lastErrorCode }: Pick<RotationRecord, "lastErrorCode">): boolean {
  return lastErrorCode === "nvosLoginRefused";
}
