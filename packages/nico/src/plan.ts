// What to take over, and what to skip. No I/O.
import type { RackEntry, RotationTarget, SwitchEntry } from "@signalbox/proto/api";
import { NicoError } from "./connect.ts";
import { type Logins, rackEntry, rotationTarget, serialOfId, switchEntry, switchName } from "./entries.ts";
import { type Group, groupByRack, type Member } from "./members.ts";
import { type Obstacle, rackObstacle, switchObstacle } from "./obstacles.ts";
import type { NicoSite } from "./rows.ts";

const NEWEST_MIGRATION = 20261009195417;
/** Several of a controller's sweeps, which NICo makes every 30 s unless it is told otherwise. */
const QUIET_SECONDS = 120;

export interface Skip extends Obstacle {
  kind: "rack" | "switch";
  name: string;
  /** Empty for a switch that is in no rack. */
  rackId: string;
}

/** What moves together or not at all: a rack with its switches, or one switch that is in no rack. */
export interface Unit {
  rack?: RackEntry;
  switches: SwitchEntry[];
  /** The switches' names, in the same order. */
  names: string[];
  warnings: string[];
}

export interface Plan {
  /** The highest number among NICo's migrations. */
  schema: string;
  units: Unit[];
  skips: Skip[];
  targets: RotationTarget[];
  warnings: string[];
}

export interface Choice {
  /** Absent for the whole site. */
  rackIds?: string[];
  /** The logins that work now, by BMC MAC in upper case. */
  logins?: ReadonlyMap<string, Logins>;
}

function siteWarnings(site: NicoSite, newest: number): string[] {
  const warnings: string[] = [];
  if (newest > NEWEST_MIGRATION)
    warnings.push(
      `NICo's schema (${newest}) is newer than any that Signalbox knows (${NEWEST_MIGRATION}), so it may record work that is not seen here`,
    );
  if (!site.hasCertificateSteps)
    warnings.push("this NICo's bring-up had no certificate steps, so its switches may not be bound for mTLS");
  for (const { controller, secondsSincePass = Number.POSITIVE_INFINITY, claims } of site.activity) {
    const sign =
      secondsSincePass < QUIET_SECONDS
        ? `began a pass ${secondsSincePass} s ago`
        : claims > 0 && `has claimed ${claims} of its objects`;
    if (sign)
      warnings.push(
        `NICo's ${controller} controller looks active: it ${sign}. Neither system knows of the other's calls`,
      );
  }
  return warnings;
}

function memberWarnings(member: Member): string[] {
  const { row, expected, addresses, nvosMacs } = member;
  const serial = serialOfId(member);
  const hasAddress = (fixed: string | undefined, mac: string | undefined): boolean =>
    fixed !== undefined || addresses.some(({ mac_address }) => mac_address === mac);
  const isReady = Object(row.controller_state).state === "ready";
  const warnings = [
    serial === undefined &&
      `its id is not the one that its serial number gives. It keeps NICo's, but gets another if it is ever removed and found again`,
    serial !== undefined &&
      serial !== expected?.serial_number.trim() &&
      `it is declared as ${expected?.serial_number}, but NICo found the tray ${serial}, which is the one that is imported`,
    isReady &&
      !(
        hasAddress(expected?.bmc_ip_address, row.bmc_mac_address) && hasAddress(expected?.nvos_ip_address, nvosMacs[0])
      ) &&
      "NICo has no address for its BMC or its NVOS, so it waits until a DHCP server reports one",
    member.hasRecentJob && "NICo sent it firmware in the last three hours, and does not record whether that has ended",
  ];
  return warnings.flatMap((warning) => (warning ? `${switchName(member)}: ${warning}` : []));
}

function planGroup(group: Group, site: NicoSite, { logins }: Choice): Pick<Plan, "units" | "skips"> {
  const { rackId = "" } = group;
  const skips: Skip[] = [];
  const skipSwitch = (name: string, obstacle: Obstacle): unknown =>
    skips.push({ kind: "switch", name, rackId, ...obstacle });
  const suppliedFor = ({ row }: Member): Logins | undefined => logins?.get(row.bmc_mac_address?.toUpperCase() ?? "");

  const [free, waiting]: [Member[], Member[]] = [[], []];
  for (const member of group.members) {
    if (member.row.deleted) {
      skipSwitch(switchName(member), { code: "deleted", reason: "it is deleted in NICo" });
      continue;
    }
    const obstacle = switchObstacle(member, site.keepsSecrets && !suppliedFor(member)?.nvosPassword);
    if (obstacle) skipSwitch(switchName(member), obstacle);
    (obstacle ? waiting : free).push(member);
  }
  for (const row of group.undiscovered) {
    const reason = "NICo expects it and has not found it; import it from a file, to have it brought up";
    skipSwitch(row.metadata_name || row.bmc_mac_address.toUpperCase(), { code: "notDiscovered", reason });
  }

  const unitOf = (members: Member[], rack?: RackEntry): Unit => ({
    rack,
    switches: members.map((member) => switchEntry(member, suppliedFor(member))),
    names: members.map(switchName),
    warnings: members.flatMap(memberWarnings),
  });
  if (!rackId) return { units: free.map((member) => unitOf([member])), skips };
  const reason = `a rack moves whole, and ${waiting.length} of its ${waiting.length + free.length} switches cannot`;
  const obstacle = rackObstacle(group) ?? (waiting.length > 0 ? { code: "memberWaits" as const, reason } : undefined);
  if (!obstacle) return { units: [unitOf(free, rackEntry(rackId, group))], skips };
  return { units: [], skips: [{ kind: "rack", name: rackId, rackId, ...obstacle }, ...skips] };
}

function chosenGroups(groups: Group[], rackIds: string[] | undefined): Group[] {
  if (!rackIds) return groups;
  const known = new Set(groups.map(({ rackId }) => rackId));
  const unknown = rackIds.find((rackId) => !known.has(rackId));
  if (unknown !== undefined)
    throw new NicoError(
      `NICo has no rack ${JSON.stringify(unknown)}; --dry-run without --rack lists those that it has`,
    );
  const wanted = new Set<string | undefined>(rackIds);
  return groups.filter(({ rackId }) => wanted.has(rackId));
}

export function planImport(site: NicoSite, choice: Choice = {}): Plan {
  const newest = site.migrations.reduce((highest, { version }) => Math.max(highest, version), 0);
  const planned = chosenGroups(groupByRack(site), choice.rackIds).map((group) => planGroup(group, site, choice));
  return {
    schema: String(newest),
    units: planned.flatMap(({ units }) => units),
    skips: planned.flatMap(({ skips }) => skips),
    targets: site.targets.map(rotationTarget),
    warnings: siteWarnings(site, newest),
  };
}
