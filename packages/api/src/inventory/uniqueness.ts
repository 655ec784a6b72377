// A MAC, a fixed address or an id has one owner. These checks hold only under the inventory's lock.
import { type ExpectedSwitchRecord, findPorts, type Queryable } from "@signalbox/store";
import { alreadyExists, quoted } from "../refusals.ts";
import { findExpectedSwitches, macOwners } from "../storage/inventory.ts";
import type { SwitchDeclaration } from "./declarations.ts";
import { declaredAddresses, declaredMacs, type WithOrigin, withOrigin } from "./entries.ts";

export function describeExpected({ bmcMac, name, serialNumber }: ExpectedSwitchRecord): string {
  const label = name || serialNumber;
  return `the expected switch ${bmcMac}${label && ` (${quoted(label)})`}`;
}

/** The BMC MAC of the stored switch that has a value. */
type Owners = ReadonlyMap<string, string>;

async function requireFree(
  tx: Queryable,
  entry: WithOrigin<SwitchDeclaration>,
  { field, value }: { field: string; value: string },
  owners: Owners,
): Promise<void> {
  const ownerMac = owners.get(value);
  if (!ownerMac) return;
  const owner = (await findExpectedSwitches(tx, { bmcMacs: [ownerMac] })).map(describeExpected).join();
  throw withOrigin(entry, alreadyExists(`${field}: ${value} already belongs to ${owner}`));
}

/** A lease of the address is no obstacle, since it may be out of date. It puts both switches in doubt instead (X33). */
async function checkPorts(tx: Queryable, entries: WithOrigin<SwitchDeclaration>[], removed: string[]): Promise<void> {
  // The records that this request replaces or removes give up what they have, so two switches can swap. What they get
  // has already been checked against the rest of the request.
  const yielding = new Set([...removed, ...entries.map(({ bmcMac }) => bmcMac)]);
  const macs = await macOwners(
    tx,
    entries.flatMap(({ bmcMac, nvosMacs }) => [bmcMac, ...nvosMacs]),
  );
  const ports = await findPorts(
    tx,
    "address",
    entries.flatMap(declaredAddresses).map(({ address }) => address),
  );
  const addresses = ports.filter(({ isFixed }) => isFixed).map(({ address, bmcMac }) => [address, bmcMac] as const);
  const owners = new Map([...macs, ...addresses].filter(([, owner]) => !yielding.has(owner)));
  if (owners.size === 0) return;
  for (const entry of entries) {
    for (const { field, mac } of declaredMacs(entry)) await requireFree(tx, entry, { field, value: mac }, owners);
    for (const { field, address } of declaredAddresses(entry))
      await requireFree(tx, entry, { field, value: address }, owners);
  }
}

async function checkIds(tx: Queryable, entries: WithOrigin<SwitchDeclaration>[], removed: string[]): Promise<void> {
  const declaredBy = new Map(entries.flatMap((entry) => (entry.id ? [[entry.id, entry]] : [])));
  if (declaredBy.size === 0) return;
  const yielding = new Set([...removed, ...declaredBy.values().map(({ bmcMac }) => bmcMac)]);
  const owners = await findExpectedSwitches(tx, { ids: [...declaredBy.keys()] });
  const owner = owners.find(({ bmcMac }) => !yielding.has(bmcMac));
  if (!owner) return;
  const cause = `expected_switch_id: ${owner.id} already belongs to ${describeExpected(owner)}`;
  throw withOrigin(declaredBy.get(owner.id) ?? {}, alreadyExists(cause));
}

export async function checkUnique(
  tx: Queryable,
  entries: WithOrigin<SwitchDeclaration>[],
  removed: string[],
): Promise<void> {
  await checkPorts(tx, entries, removed);
  await checkIds(tx, entries, removed);
}
