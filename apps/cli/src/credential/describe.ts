// The status of passwords, in words. Pure.
import { FAMILY_NAMES, type PasswordFamily } from "@signalbox/model";
import type { LagCount, PasswordStatus, RotationStatus } from "@signalbox/proto/api";
import { details, table } from "../kit/output.ts";
import { age, naturalOrder, timeAndAge } from "../kit/text.ts";

const nameOf = ({ family }: { family: string }): string => FAMILY_NAMES[family as PasswordFamily];

const lagCounts = (lags: LagCount[]): string =>
  lags.map(({ cause, count }) => `${count} ${cause.replaceAll("_", " ")}`).join(", ");

export function progressLine(status: RotationStatus): string {
  const { converged, pending, quarantined, version, lags } = status;
  const done =
    version === undefined
      ? "never rotated"
      : `${converged} of ${converged + pending + quarantined} have version ${version}`;
  return `${nameOf(status)}: ${done}${lags.length > 0 ? `; ${lagCounts(lags)}` : ""}`;
}

export function familyLines(status: RotationStatus): string[] {
  const { family, version, perSwitch, startedAt, requester, reason, enabled, oldestSetAt, unknownAge } = status;
  const ages = [oldestSetAt && `at most ${age(oldestSetAt)}`, unknownAge > 0 && `unknown for ${unknownAge}`];
  const off =
    family === "bmc"
      ? "bmc_rotation_enabled is false, so only forced BMCs change"
      : "the backend cannot change NVOS passwords";
  const published = version !== undefined && {
    Published: `${timeAndAge(startedAt)}${requester && ` by ${requester}`}`,
    Reason: reason,
    Passwords: perSwitch ? "one for each switch" : "one for the site",
  };
  const lines = details({
    ...published,
    Age: ages.filter(Boolean).join("; "),
    "Left out": status.leaving > 0 ? `${status.leaving} being decommissioned, with an older password until reset` : "",
    Note: enabled ? "" : off,
  });
  return [progressLine(status), ...lines.map((line) => `  ${line}`)];
}

/** Those that are stuck come first. Each has a line below the table that says why, and what to do. */
export function passwordTable(passwords: PasswordStatus[]): string[] {
  const compare = naturalOrder();
  const rank = ({ lag }: PasswordStatus): number => (lag?.stuck ? 0 : 1);
  const rows = passwords.toSorted(
    (a, b) => rank(a) - rank(b) || compare(a.rackId, b.rackId) || compare(a.switchName, b.switchName),
  );
  const reasons = rows.flatMap(({ switchName, lag }) =>
    lag?.command || lag?.stuck
      ? [`${switchName}: ${lag.summary}. ${lag.advice}`.trim(), ...(lag.command ? [`  ${lag.command}`] : [])]
      : [],
  );
  const lines = table(rows, {
    SWITCH: ({ switchName }) => switchName,
    RACK: ({ rackId }) => rackId,
    FAMILY: ({ family }) => family,
    VERSION: ({ version }) => version,
    STAGED: ({ stagedVersion }) => stagedVersion,
    AGE: ({ setAt }) => age(setAt) || "unknown",
    LAG: ({ lag }) => lag?.cause,
  });
  return reasons.length > 0 ? [...lines, "", ...reasons] : lines;
}
