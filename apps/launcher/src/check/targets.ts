// Each tray of the inventory with the addresses and logins that the site would use for it after the import.
import { isSameLogin, type Review } from "@signalbox/api/review";
import { type BmcState, readBmcStates } from "@signalbox/bmc-gateway/check";
import type { CheckedVault } from "@signalbox/credential-vault/check";
import { bmcLoginPath, FIRST_TARGETS, firstPasswordPaths, nvosLoginPath, type PasswordVersion } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { profileOf, type RackProfile, type Settings } from "@signalbox/service/settings";
import { type EndpointRecord, findEndpoints, type Queryable, readRotationTargets } from "@signalbox/store";
import { racks } from "@signalbox/store/site";

export interface Port {
  address: string | null;
  login: Login | undefined;
  /** Whether the login is the vault's, and differs from the file's. */
  isFromVault: boolean;
}

export interface Target {
  title: string;
  name: string;
  bmcMac: string;
  serialNumber: string;
  rackId: string | null;
  profile: RackProfile | undefined;
  retainsPassword: boolean;
  /** An earlier `--adopt` still holds. */
  isAdopted: boolean;
  /** Whether the import would set off its rack's first ingestion. */
  isIngested: boolean;
  bmc: Port;
  nvos: Port;
  /** What the site knows, if this is already one of its switches. */
  record: EndpointRecord["record"];
  heldBack: EndpointRecord["heldBack"];
  bmcState: BmcState | undefined;
}

/** What an existing site adds to the files. */
export interface Stored {
  endpoints: Map<string, EndpointRecord>;
  bmcStates: Map<string, BmcState>;
  /** The racks whose first ingestion has begun. */
  ingestedRacks: Set<string>;
  bmcTarget: PasswordVersion;
}

export async function readStored(db: Queryable | undefined, { switches }: Review): Promise<Stored> {
  if (!db)
    return { endpoints: new Map(), bmcStates: new Map(), ingestedRacks: new Set(), bmcTarget: FIRST_TARGETS.bmc };
  const states = await db.select({ id: racks.id, state: racks.state }).from(racks);
  const ingested = states.filter(({ state }) => state.state !== "created" && state.state !== "discovering");
  const macs = switches.map(({ bmcMac }) => bmcMac);
  return {
    endpoints: await findEndpoints(db, macs),
    bmcStates: await readBmcStates(db),
    ingestedRacks: new Set(ingested.map(({ id }) => id)),
    bmcTarget: (await readRotationTargets(db)).bmc,
  };
}

const siteBmcPaths = ({ bmcTarget }: Stored): string[] =>
  bmcTarget.perSwitch ? [] : firstPasswordPaths("bmc", bmcTarget, "");

/** Whether there is a password to give a BMC that demands a new one. A per-switch version generates it. */
export function hasFirstBmcPassword(stored: Stored, logins: Map<string, Login>): boolean {
  return stored.bmcTarget.perSwitch || siteBmcPaths(stored).some((path) => logins.get(path)?.password);
}

export async function readLogins(
  vault: CheckedVault,
  { switches }: Review,
  stored: Stored,
): Promise<Map<string, Login>> {
  const managed = switches.flatMap(({ bmcMac }) => [bmcLoginPath(bmcMac), nvosLoginPath(bmcMac)]);
  const imported = switches.flatMap(({ bmcMac }) => {
    const expected = stored.endpoints.get(bmcMac)?.expected;
    return [expected?.bmcLoginPath, expected?.nvosLoginPath].flatMap((path) => path ?? []);
  });
  return (await vault.read?.([...siteBmcPaths(stored), ...managed, ...imported])) ?? new Map();
}

/** A managed login wins over the file's, unless it is only a copy of the last import's, which an import updates. */
export function loginToUse(file?: Login, managed?: Login, imported?: Login): Omit<Port, "address"> {
  const login = managed && !(file && isSameLogin(managed, imported)) ? managed : file;
  return { login, isFromVault: !isSameLogin(login, file) };
}

export function targetsOf(
  review: Review,
  stored: Stored,
  logins: Map<string, Login>,
  settings: Settings,
  adopts: boolean,
): Target[] {
  const adoptedRacks = new Set(
    [...review.after.racks.values(), ...review.after.switches.values()].flatMap(
      (one) => (one.adoption && one.rackId) || [],
    ),
  );
  return review.switches.map((one) => {
    const { bmcMac, rackId, name, serialNumber } = one;
    const rack = review.after.racks.get(rackId ?? "");
    const after = review.after.switches.get(bmcMac);
    const known = stored.endpoints.get(bmcMac);
    const port = (kind: "bmc" | "nvos", managedPath: string): Port => ({
      // A fixed address that the file leaves out is cleared, so only a lease stands in.
      address: one[`${kind}Ip`] ?? (known && !known.expected[`${kind}Ip`] ? known[`${kind}Ip`] : null),
      ...loginToUse(
        one[`${kind}Login`],
        logins.get(managedPath),
        logins.get(known?.expected[`${kind}LoginPath`] ?? ""),
      ),
    });
    return {
      title: name || serialNumber || bmcMac,
      name,
      bmcMac,
      serialNumber,
      rackId,
      profile: (rack && profileOf(settings, rack.rackProfileId)) ?? undefined,
      retainsPassword: after?.bmcRetainCredentials ?? false,
      isAdopted: adopts || Boolean(after?.adoption),
      isIngested:
        rack !== undefined && !adopts && !adoptedRacks.has(rack.rackId) && !stored.ingestedRacks.has(rack.rackId),
      bmc: port("bmc", bmcLoginPath(bmcMac)),
      nvos: port("nvos", nvosLoginPath(bmcMac)),
      record: known?.record ?? null,
      heldBack: known?.heldBack ?? [],
      bmcState: stored.bmcStates.get(bmcMac),
    };
  });
}
