// Whether an update that the backend reports as done has brought a switch to its versions (X40). Racks and direct
// operations both ask here. A check only reads, so it may be repeated as often as a crash demands.
import { type ComponentComparison, compareVersions, type VersionMap, type WantedVersion } from "./versions.ts";

/** What one reading of a switch found. It holds nothing from an earlier one. */
export interface VersionReading {
  versions: VersionMap;
  /** Why some or all of them could not be read. */
  problem?: string;
  /** NVOS did not answer, as it does not while the tray restarts. */
  isSilent?: boolean;
  /** The fault was Signalbox's own, such as a vault that is restarting, so nothing was learned of the switch. */
  isUnasked?: boolean;
}

export interface VersionCheck {
  /** When the first reading after the job was made. */
  since: string;
  /** When the last reading was made that the switch may have been too early for. */
  silentAt?: string;
  /** Until then the switch is read again. */
  isFinal: boolean;
  components: ComponentComparison[];
  problem?: string;
}

/** What an operation keeps of one switch's versions. */
export interface SwitchUpdate {
  name: string;
  /** By wanted component, for those that were known. */
  before: Record<string, string>;
  /** A rack checks after each of its two updates, and a direct operation everything after its last step. */
  checks: Partial<Record<"firmware" | "nvos" | "all", VersionCheck>>;
}

export function newSwitchUpdate(name: string, current: VersionMap, wanted: readonly WantedVersion[]): SwitchUpdate {
  const known = compareVersions(current, wanted).components.flatMap(({ component, observed }) =>
    observed === null ? [] : [[component, observed]],
  );
  return { name, before: Object.fromEntries(known), checks: {} };
}

/** A tray may still give its old version just before it restarts into the new one, and just after. */
const SETTLE_MS = 30_000;

export interface CheckFacts {
  wanted: readonly WantedVersion[];
  before: SwitchUpdate["before"];
  earlier: VersionCheck | undefined;
  now: Date;
  /** How long a silent tray is waited for. */
  timeoutMs: number;
}

export function checkVersions(
  { versions, problem, isSilent, isUnasked }: VersionReading,
  { wanted, before, earlier, now, timeoutMs }: CheckFacts,
): VersionCheck {
  const { match, components } = compareVersions(versions, wanted);
  const open = components.filter((one) => one.match === "differs" || one.reason === "unread");
  // What could not be read before the update either is out of reach, and waiting would not bring it.
  const mayBeRestarting =
    isSilent && open.some((one) => one.match === "differs" || Object.hasOwn(before, one.component));
  const isAwaited = mayBeRestarting || (isUnasked && open.length > 0);
  const since = earlier?.since ?? now.toISOString();
  const silentAt = isAwaited ? now.toISOString() : earlier?.silentAt;
  const msSince = (time: string): number => now.getTime() - Date.parse(time);
  const isSettling = match === "differs" && msSince(silentAt ?? since) < SETTLE_MS;
  const isFinal = !(isAwaited || isSettling) || timeoutMs === 0 || msSince(since) >= timeoutMs;
  return { since, ...(silentAt && { silentAt }), isFinal, components, ...(problem && open.length > 0 && { problem }) };
}

/** The readings of a check come less often as it lasts. */
export function recheckVersionsInMs({ since }: VersionCheck, now: Date): number {
  return Math.round(Math.min(15_000, Math.max(1_000, (now.getTime() - Date.parse(since)) / 2)));
}

function describeDifferences({ components }: VersionCheck): string {
  return components
    .filter(({ match }) => match === "differs")
    .map(({ component, observed, wanted }) => `${component} is ${observed}, not ${wanted}`)
    .join(", and ");
}

export function describeOpenCheck(check: VersionCheck): string {
  return `checking its versions: ${check.problem ?? describeDifferences(check)}`;
}

/** Undefined unless the check has proved a difference. */
export function whyCheckFails(check: VersionCheck): string | undefined {
  const differences = check.isFinal && describeDifferences(check);
  return differences ? `the backend reported success, but ${differences}` : undefined;
}

function unverifiedIn({ checks }: Pick<SwitchUpdate, "checks">): string {
  const unknown = Object.values(checks).flatMap(({ components }) =>
    components.length === 0
      ? "the versions"
      : components.flatMap((one) => (one.match === "unknown" ? one.component : [])),
  );
  return [...new Set(unknown)].join(", ");
}

/** The note for an operation's result. Switches that lack the same are named together. */
export function describeUnverified(updates: readonly SwitchUpdate[]): string | undefined {
  const alike = Map.groupBy(updates, unverifiedIn);
  alike.delete("");
  const notes = [...alike].map(([what, same]) => {
    const problem = same.flatMap(({ checks }) => Object.values(checks)).find((check) => check.problem)?.problem;
    return `${what} of ${same.map(({ name }) => name).join(", ")}${problem ? ` (${problem})` : ""}`;
  });
  return notes.length > 0 ? `unverified: ${notes.join("; ")}` : undefined;
}

/** `planned`: it has yet to be checked. `unchecked`: it ended before it could be. */
export type UpdateResult = "planned" | "verified" | "differs" | "unverified" | "unchecked";

/** `parts` is the number of checks that the update is to have. */
export function updateResult({ checks }: SwitchUpdate, parts: number, hasEnded: boolean): UpdateResult {
  const final = Object.values(checks).filter(({ isFinal }) => isFinal);
  if (final.some(whyCheckFails)) return "differs";
  if (final.length < parts) return hasEnded ? "unchecked" : "planned";
  return unverifiedIn({ checks }) ? "unverified" : "verified";
}
