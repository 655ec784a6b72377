// The versions that a switch has been seen to run, and how they compare with those that are wanted (X40).
import type { EventHeader } from "./health-events.ts";

export type VersionSource = "rms" | "nvue" | "bmc";

/** By component, under NVUE's names. Null where the switch lists the component and gives no version for it. */
export type VersionMap = Record<string, string | null>;

export interface ObservedVersion {
  version: string | null;
  source: VersionSource;
  /** When the reading began. */
  at: string;
  /** An update has been sent since, so this is only what the switch used to run. */
  isOutdated?: true;
}

export type ObservedVersions = Record<string, ObservedVersion>;

export const NVOS = "NVOS";

export function currentVersions(observed: ObservedVersions): VersionMap {
  const current = Object.entries(observed).filter(([, { isOutdated }]) => !isOutdated);
  return Object.fromEntries(current.map(([component, { version }]) => [component, version]));
}

const FIRST = [NVOS, "BMC", "BIOS", "FPGA"];

/** The order in which components are shown. */
export function byComponent(a: string, b: string): number {
  const rank = (name: string): number => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  return rank(a) - rank(b) || (a < b ? -1 : Number(a > b));
}

/** A tray has several roots of trust, and a manifest has one version for all of them. */
export function familyOf(component: string): string {
  return component.startsWith("EROT-") ? "EROT" : component;
}

/** The known versions, with one entry for each family. Where its parts disagree, their versions are joined by commas. */
export function foldVersions(versions: VersionMap): Map<string, string> {
  const known = Object.entries(versions).filter(([, version]) => version !== null);
  const families = [...Map.groupBy(known, ([component]) => familyOf(component))];
  return new Map(
    families.map(([family, parts]) => [family, [...new Set(parts.map(([, one]) => one))].sort().join(", ")]),
  );
}

export interface WantedVersion {
  component: string;
  version: string;
  /**
   * `label`: the manifest has only the name of a package, which no device reports. `sku`: the version is for one make of
   * the part, and no device says which it has. `loose`: a device may spell this version in another way.
   */
  caveat?: "label" | "sku" | "loose";
}

export type Match = "matches" | "differs" | "unknown";

export interface ComponentComparison {
  component: string;
  wanted: string;
  /** As `foldVersions` gives it. */
  observed: string | null;
  match: Match;
  /** Why it is unknown. No reading can settle one that is `undecidable`. */
  reason?: "unread" | "undecidable";
}

export interface Comparison {
  match: Match;
  components: ComponentComparison[];
}

const plain = (version: string): string => version.trim().toLowerCase();
const shape = (version: string): string => plain(version).replace(/\d/g, "0");

function compareOne(observed: string, { component, version, caveat }: WantedVersion): Match {
  if (caveat === "label" || caveat === "sku") return "unknown";
  if (plain(observed) === plain(version)) return "matches";
  // The name of an image's file gives its number, and not the suffix that its build may have.
  if (component === NVOS && observed.startsWith(`${version}-`)) return "unknown";
  return caveat === "loose" && shape(observed) !== shape(version) ? "unknown" : "differs";
}

/** One difference settles it. A match needs everything to match, and something to have been compared. */
function overallMatch(matches: readonly Match[]): Match {
  if (matches.includes("differs")) return "differs";
  return matches.length === 0 || matches.includes("unknown") ? "unknown" : "matches";
}

/** Whether a switch runs the wanted versions. There is no "newer": a version is equal or it is not. */
export function compareVersions(current: VersionMap, wanted: readonly WantedVersion[]): Comparison {
  const families = Map.groupBy(Object.entries(current), ([component]) => familyOf(component));
  const folded = foldVersions(current);
  const components = wanted.map((one): ComponentComparison => {
    const found = (families.get(one.component) ?? []).map(([, version]) => version);
    const match = overallMatch(found.map((version) => (version === null ? "unknown" : compareOne(version, one))));
    const compared = {
      component: one.component,
      wanted: one.version,
      observed: folded.get(one.component) ?? null,
      match,
    };
    if (match !== "unknown") return compared;
    const isUnread = (found.length === 0 || found.includes(null)) && one.caveat !== "label" && one.caveat !== "sku";
    return { ...compared, reason: isUnread ? "unread" : "undecidable" };
  });
  return { match: overallMatch(components.map(({ match }) => match)), components };
}

/** The JSON of VersionsEvent in proto/signalbox/v1/events.proto. */
export interface VersionsEvent extends EventHeader {
  /** A component whose version is unknown is left out. */
  versions: Record<string, string>;
  previous_versions: Record<string, string>;
}
