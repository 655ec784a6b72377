// A MAC or an id has one owner. These checks hold only under the inventory's lock.
import type { ExpectedSwitchRecord, Queryable } from "@signalbox/store";
import { alreadyExists, quoted } from "../refusals.ts";
import { findExpectedSwitches, macOwners } from "../storage/inventory.ts";
import type { SwitchDeclaration } from "./declarations.ts";
import { declaredMacs, type WithOrigin, withOrigin } from "./entries.ts";

export function describeExpected({ bmcMac, name, serialNumber }: ExpectedSwitchRecord): string {
  const label = name || serialNumber;
  return `the expected switch ${bmcMac}${label && ` (${quoted(label)})`}`;
}

async function checkMacs(tx: Queryable, entries: WithOrigin<SwitchDeclaration>[], removed: string[]): Promise<void> {
  // The records that this request replaces or removes give up their MACs, so they are no obstacle. Their new MACs have
  // already been checked against the rest of the request.
  const yielding = new Set([...removed, ...entries.map(({ bmcMac }) => bmcMac)]);
  const owners = await macOwners(
    tx,
    entries.flatMap(({ bmcMac, nvosMacs }) => [bmcMac, ...nvosMacs]),
  );
  for (const entry of entries) {
    for (const { field, mac } of declaredMacs(entry)) {
      const ownerMac = owners.get(mac);
      if (!ownerMac || yielding.has(ownerMac)) continue;
      const owner = (await findExpectedSwitches(tx, { bmcMacs: [ownerMac] })).map(describeExpected).join();
      throw withOrigin(entry, alreadyExists(`${field}: ${mac} already belongs to ${owner}`));
    }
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
  await checkMacs(tx, entries, removed);
  await checkIds(tx, entries, removed);
}
