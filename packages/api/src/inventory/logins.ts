// The inventory's use of the vault.
import type { Vault } from "@signalbox/bus";
import { bmcLoginPath, nvosLoginPath, perSwitchPaths, withoutStaged } from "@signalbox/model";
import type { ExpectedSwitchRecord, SwitchRotations } from "@signalbox/store";
import { isSameLogin, type LoginChange, type StoredSwitch } from "./changes.ts";

/** Enough to fill the vault client's batches. More would only keep other callers waiting, and outlive a failure. */
const CHUNK = 1600;

export async function inChunks<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += CHUNK) {
    results.push(...(await Promise.all(items.slice(start, start + CHUNK).map(work))));
  }
  return results;
}

export function withLogins(vault: Vault, records: ExpectedSwitchRecord[]): Promise<StoredSwitch[]> {
  return inChunks(records, async (record) => {
    const [bmcLogin, nvosLogin] = await Promise.all([
      vault.read(record.bmcLoginPath),
      record.nvosLoginPath ? vault.read(record.nvosLoginPath) : undefined,
    ]);
    return { ...record, bmcLogin, nvosLogin };
  });
}

export async function storeLogins(vault: Vault, changes: LoginChange[]): Promise<void> {
  await inChunks(changes, ({ path, login }) => vault.write(path, login));
}

/**
 * A managed login that is only a copy of the expected one follows it, so importing again corrects a mistyped password.
 * One that differs was set on purpose, and stays. Returns the changes that have no managed login yet.
 */
export async function updateManagedCopies(vault: Vault, changes: LoginChange[]): Promise<LoginChange[]> {
  const replacements = changes.filter(({ previous }) => previous);
  const isAbsent = await inChunks(replacements, async ({ managedPath, previous, login }) => {
    const managed = await vault.read(managedPath);
    if (isSameLogin(managed, previous)) await vault.write(managedPath, login);
    return managed === undefined;
  });
  return replacements.filter((_, index) => isAbsent[index]);
}

/** Such a copy also goes with its expected switch, or it would win over the login of one that is added again. */
export async function deleteManagedCopies(vault: Vault, records: ExpectedSwitchRecord[]): Promise<void> {
  const pairs = records.flatMap((record) => [
    { managedPath: bmcLoginPath(record.bmcMac), expectedPath: record.bmcLoginPath },
    { managedPath: nvosLoginPath(record.bmcMac), expectedPath: record.nvosLoginPath },
  ]);
  await inChunks(pairs, async ({ managedPath, expectedPath }) => {
    const managed = await vault.read(managedPath);
    if (managed && expectedPath && isSameLogin(managed, await vault.read(expectedPath)))
      await vault.delete(managedPath);
  });
}

/**
 * Deletes what rotation has kept beside the devices' logins. A staged password, or a BMC's pending login, may be the only
 * one that works, so it stays.
 */
export async function deleteSparePasswords(vault: Vault, rotations: Map<string, SwitchRotations>): Promise<void> {
  const paths = [...rotations.values()].flatMap(({ bmc, nvos }) =>
    [bmc, nvos].map(withoutStaged).flatMap(perSwitchPaths),
  );
  await inChunks(paths, vault.delete);
}
