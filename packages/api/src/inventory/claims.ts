// A MAC or an id has one owner. These checks hold only under the inventory's lock.
import { type ExpectedSwitchRecord, findExpectedSwitches, macOwners, type Queryable } from "@signalbox/store";
import { alreadyExists, quoted } from "../refusals.ts";
import type { SwitchDeclaration } from "./declarations.ts";
import { declaredMacs, type Entry, refusalOf } from "./entries.ts";

export function describeExpected({ bmcMac, name, serialNumber }: ExpectedSwitchRecord): string {
  const label = name || serialNumber;
  return `the expected switch ${bmcMac}${label && ` (${quoted(label)})`}`;
}

async function checkMacs(tx: Queryable, entries: Entry<SwitchDeclaration>[], removed: string[]): Promise<void> {
  // These give up what they hold. What they claim again has been checked against the rest of the request.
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
      throw refusalOf(entry, alreadyExists(`${field}: ${mac} already belongs to ${owner}`));
    }
  }
}

async function checkIds(tx: Queryable, entries: Entry<SwitchDeclaration>[], removed: string[]): Promise<void> {
  const claimants = new Map(entries.flatMap((entry) => (entry.id ? [[entry.id, entry]] : [])));
  if (claimants.size === 0) return;
  const yielding = new Set([...removed, ...claimants.values().map(({ bmcMac }) => bmcMac)]);
  const owners = await findExpectedSwitches(tx, { ids: [...claimants.keys()] });
  const owner = owners.find(({ bmcMac }) => !yielding.has(bmcMac));
  if (!owner) return;
  const cause = `expected_switch_id: ${owner.id} already belongs to ${describeExpected(owner)}`;
  throw refusalOf(claimants.get(owner.id) ?? {}, alreadyExists(cause));
}

export async function checkClaims(
  tx: Queryable,
  entries: Entry<SwitchDeclaration>[],
  removed: string[],
): Promise<void> {
  await checkMacs(tx, entries, removed);
  await checkIds(tx, entries, removed);
}
