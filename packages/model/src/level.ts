// Whether a tray that is new to a rack's fabric is level: whether it runs what the switches of that fabric run (X49).
import { rackArgument } from "./next-action.ts";
import type { RackRecord } from "./rack-record.ts";
import type { SwitchRecord } from "./switch-record.ts";
import { shellWord } from "./text.ts";
import { byComponent, compareVersions, foldVersions, type VersionMap, type WantedVersion } from "./versions.ts";

/** What a manifest can set. Other parts, such as a disk, differ by make. */
const SETTABLE = /^(NVOS|BMC|BIOS|FPGA|EROT|SMA|CPLD\d*)$/;

/** By component, each version that one of the switches runs. */
export type RackVersions = ReadonlyMap<string, readonly string[]>;

export function rackVersions(switches: readonly VersionMap[]): RackVersions {
  const known = switches.flatMap((one) => [...foldVersions(one)]).filter(([component]) => SETTABLE.test(component));
  const components = [...Map.groupBy(known, ([component]) => component)].sort(([a], [b]) => byComponent(a, b));
  return new Map(components.map(([component, all]) => [component, [...new Set(all.map(([, one]) => one))].sort()]));
}

export function describeRackVersions(versions: RackVersions): string {
  return [...versions].map(([component, all]) => `${component} ${all.join(" or ")}`).join(", ");
}

export interface Gap {
  component: string;
  /** Null when it is unknown. */
  runs: string | null;
  rackRuns: readonly string[];
}

/** The components in which the tray is not known to be level. */
export function gapsOf(tray: VersionMap, rack: RackVersions): Gap[] {
  const own = foldVersions(tray);
  return [...rack]
    .map(([component, rackRuns]) => ({ component, runs: own.get(component) ?? null, rackRuns }))
    .filter(({ runs, rackRuns }) => !rackRuns.some((one) => one.toLowerCase() === runs?.toLowerCase()));
}

export function describeGaps(gaps: readonly Gap[]): string {
  return gaps
    .map(({ component, runs, rackRuns }) => `${component} is ${runs ?? "unknown"}, not ${rackRuns.join(" or ")}`)
    .join("; ");
}

/** Why installing these versions would not make a tray like the switches. With no switch, nothing speaks against them. */
export function whyDisagrees(wanted: readonly WantedVersion[], switches: readonly VersionMap[]): string | undefined {
  const compared = switches.flatMap((one) => compareVersions(one, wanted).components);
  const differing = compared.find(({ match }) => match === "differs");
  if (differing) return `has ${differing.component} ${differing.wanted}, where a switch runs ${differing.observed}`;
  if (switches.length === 0 || compared.some(({ match }) => match === "matches")) return undefined;
  return "has no version that can be compared with what the switches were read to run";
}

/** The members that its fabric has yet to take. Before a rack has had any fabric, none is newer than another. */
export function newcomersOf({ fabricMembers, adoption }: RackRecord, members: readonly SwitchRecord[]): SwitchRecord[] {
  if (fabricMembers) return members.filter(({ id }) => !fabricMembers.includes(id));
  return adoption ? members.filter((one) => !one.adoption) : [];
}

export interface Unlevel {
  tray: SwitchRecord;
  gaps: Gap[];
}

/** `versions` is by switch id. */
export function unlevelTrays(
  rack: RackRecord,
  members: readonly SwitchRecord[],
  versions: ReadonlyMap<string, VersionMap>,
): Unlevel[] {
  const newcomers = newcomersOf(rack, members);
  const others = members.filter((one) => !newcomers.includes(one));
  const level = rackVersions(others.map(({ id }) => versions.get(id) ?? {}));
  return newcomers
    .map((tray) => ({ tray, gaps: gapsOf(versions.get(tray.id) ?? {}, level) }))
    .filter(({ gaps }) => gaps.length > 0);
}

export function describeUnlevel(trays: readonly Unlevel[]): string {
  return trays
    .map(({ tray, gaps }) => `the new tray ${tray.name} is not level with the rack (${describeGaps(gaps)})`)
    .join(", and ");
}

/** Updates these trays alone, and then configures the fabric. */
export function levelCommand(rackId: string, trays: readonly Unlevel[]): string {
  const switches = trays.map(({ tray }) => `--switch=${shellWord(tray.name)}`).join(" ");
  return `signalbox rack upgrade --nvos-first --manifest FILE ${switches} ${rackArgument(rackId)}`;
}

/** For whoever asks for a cycle that takes these trays into the fabric. Undefined when there is none. */
export function unlevelWarning(rackId: string, trays: readonly Unlevel[]): string | undefined {
  if (trays.length === 0) return undefined;
  const cure = `to level with the rack's manifest, run "${levelCommand(rackId, trays)}"`;
  return `${describeUnlevel(trays)}, and joins the fabric all the same; ${cure}`;
}
