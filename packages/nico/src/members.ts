// NICo's rows, gathered by switch and by rack. MACs are in lower case here, as PostgreSQL writes them.
import type {
  AddressRow,
  ExpectedRackRow,
  ExpectedSwitchRow,
  NicoSite,
  RackRow,
  RotationRow,
  SuppressionRow,
  SwitchRow,
} from "./rows.ts";

export interface Member {
  row: SwitchRow;
  expected?: ExpectedSwitchRow;
  /** The primary comes first. */
  nvosMacs: string[];
  hasPrimaryPort: boolean;
  /** At most one for each port. */
  addresses: AddressRow[];
  reportedSerials: string[];
  suppressions: SuppressionRow[];
  rotations: RotationRow[];
  hasStagedImage: boolean;
  hasRecentJob: boolean;
  /** The other switches that have its BMC MAC, and are not deleted. */
  twins: string[];
}

export interface Group {
  /** Absent for the switches that are in no rack. */
  rackId?: string;
  row?: RackRow;
  expected?: ExpectedRackRow;
  members: Member[];
  /** Expected switches that NICo has no switch for. */
  undiscovered: ExpectedSwitchRow[];
}

function indexBy<Row>(rows: Row[], key: (row: Row) => string | undefined): (value: string | undefined) => Row[] {
  const groups = Map.groupBy(rows, key);
  return (value) => (value !== undefined && groups.get(value)) || [];
}

function membersOf(site: NicoSite): Member[] {
  const expectedOf = indexBy(site.expectedSwitches, (row) => row.bmc_mac_address);
  const portsOf = indexBy(site.ports ?? [], (row) => row.bmc_mac_address);
  const addressesOf = indexBy(site.addresses, (row) => row.mac_address);
  const reportsOf = indexBy(site.reportedSerials, (row) => row.address);
  const suppressionsOf = indexBy(site.suppressions, (row) => row.bmc_mac_address);
  const rotationsOf = indexBy(site.rotations, (row) => row.device_mac);
  const imagesOf = indexBy(site.stagedImages, (row) => row.bmc_mac.toLowerCase());
  const jobsOf = indexBy(site.recentJobs, (row) => row.bmc_mac.toLowerCase());
  const switchesOf = indexBy(site.switches, (row) => (row.deleted ? undefined : row.bmc_mac_address));

  return site.switches.map((row) => {
    const bmcMac = row.bmc_mac_address;
    const [expected] = expectedOf(bmcMac);
    const ports = portsOf(bmcMac).toSorted((a, b) => Number(b.is_primary) - Number(a.is_primary));
    const nvosMacs = site.ports ? ports.map((port) => port.mac_address) : (expected?.nvos_mac_addresses ?? []);
    // A MAC is unique only within a network segment.
    const addressOf = (mac: string | undefined): AddressRow | undefined =>
      addressesOf(mac).find(({ switch_id }) => switch_id === row.id) ?? addressesOf(mac)[0];
    const serials = reportsOf(addressOf(bmcMac)?.address).flatMap((report) => report.serials);
    return {
      row,
      expected,
      nvosMacs,
      hasPrimaryPort: site.ports && ports.length > 1 ? ports.some((port) => port.is_primary) : nvosMacs.length > 0,
      addresses: [bmcMac, ...nvosMacs].flatMap((mac) => addressOf(mac) ?? []),
      reportedSerials: serials.filter((serial) => typeof serial === "string"),
      suppressions: [bmcMac, ...nvosMacs].flatMap(suppressionsOf),
      rotations: rotationsOf(bmcMac),
      hasStagedImage: imagesOf(bmcMac).some(({ failure }) => failure === undefined),
      hasRecentJob: jobsOf(bmcMac).length > 0,
      twins: switchesOf(bmcMac).flatMap(({ id }) => (id === row.id ? [] : id)),
    };
  });
}

/** In order of rack id. The switches that are in no rack come last. */
export function groupByRack(site: NicoSite): Group[] {
  const groups = new Map<string | undefined, Group>();
  const groupOf = (rackId: string | undefined): Group => {
    const group = groups.get(rackId) ?? { rackId, members: [], undiscovered: [] };
    groups.set(rackId, group);
    return group;
  };
  for (const row of site.racks) groupOf(row.id).row = row;
  for (const row of site.expectedRacks) groupOf(row.rack_id).expected = row;
  for (const member of membersOf(site)) groupOf(member.row.rack_id || undefined).members.push(member);
  const found = new Set(site.switches.map((row) => row.bmc_mac_address));
  for (const row of site.expectedSwitches)
    if (!found.has(row.bmc_mac_address)) groupOf(row.rack_id || undefined).undiscovered.push(row);

  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...groups.values()].sort(
    (a, b) =>
      Number(a.rackId === undefined) - Number(b.rackId === undefined) || compare(a.rackId ?? "", b.rackId ?? ""),
  );
}
