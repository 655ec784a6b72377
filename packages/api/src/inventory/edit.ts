// The one way in which the inventory changes. Vault and database cannot commit together, so the order matters:
// every check, then the passwords under fresh paths, then the records that refer to them. An edit that stops half way
// leaves only orphans in the vault, and asking again finishes it.
import type { Vault } from "@signalbox/bus";
import type { ImportInventoryResponse } from "@signalbox/proto/api";
import { type Queryable, readRotations } from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { refusalError } from "../refusals.ts";
import {
  deleteExpectedRacks,
  deleteExpectedSwitches,
  type ExpectedRackRecord,
  findExpectedRacks,
  findExpectedSwitches,
  putExpectedRacks,
  putExpectedSwitches,
  restoreRacks,
} from "../storage/inventory.ts";
import { type Change, rackChange, switchChange } from "./changes.ts";
import type { RackDeclaration, SwitchDeclaration } from "./declarations.ts";
import type { WithOrigin } from "./entries.ts";
import { withInventoryLock } from "./lock.ts";
import { deleteManagedCopies, deleteSparePasswords, storeLogins, updateManagedCopies, withLogins } from "./logins.ts";
import { requireIntent } from "./pending-adoptions.ts";
import { checkUnique, describeExpected } from "./uniqueness.ts";

export interface InventoryEdit {
  /** To add or replace, by rack id and by BMC MAC. */
  racks?: WithOrigin<RackDeclaration>[];
  switches?: WithOrigin<SwitchDeclaration>[];
  removedRackIds?: string[];
  removedBmcMacs?: string[];
  /** Further writes, after those of the inventory and in their transaction. A dry run makes none. */
  finish?(): Promise<void>;
}

/** Says what to change. It runs under the lock, so what it reads stays true; it may throw a refusal. */
export type Planner = (tx: Queryable) => InventoryEdit | Promise<InventoryEdit>;

async function compareRacks(
  tx: Queryable,
  entries: WithOrigin<RackDeclaration>[],
): Promise<Change<ExpectedRackRecord>[]> {
  if (entries.length === 0) return [];
  const rackIds = entries.map(({ rackId }) => rackId);
  const stored = new Map((await findExpectedRacks(tx, rackIds)).map((record) => [record.rackId, record]));
  return entries.map((entry) => rackChange(entry, stored.get(entry.rackId)));
}

async function compareSwitches(
  tx: Queryable,
  vault: Vault,
  { switches: entries = [], removedBmcMacs = [] }: InventoryEdit,
): Promise<ReturnType<typeof switchChange>[]> {
  if (entries.length === 0) return [];
  await checkUnique(tx, entries, removedBmcMacs);
  const records = await findExpectedSwitches(tx, { bmcMacs: entries.map(({ bmcMac }) => bmcMac) });
  const stored = new Map((await withLogins(vault, records)).map((record) => [record.bmcMac, record]));
  await requireIntent(
    tx,
    entries.filter(({ bmcMac }) => !stored.has(bmcMac)),
  );
  return entries.map((entry) => switchChange(entry, stored.get(entry.bmcMac)));
}

async function remove(
  tx: Queryable,
  vault: Vault,
  { removedBmcMacs = [], removedRackIds = [] }: InventoryEdit,
): Promise<void> {
  const records = removedBmcMacs.length > 0 ? await findExpectedSwitches(tx, { bmcMacs: removedBmcMacs }) : [];
  const rotations = await readRotations(tx, removedBmcMacs);
  const [inUse, ...others] = await deleteExpectedSwitches(tx, removedBmcMacs);
  if (inUse) {
    const more = others.length > 0 ? `, and ${others.length} more are in use` : "";
    const switchId = inUse.switchId as string;
    throw refusalError({
      code: "inUse",
      message: `${describeExpected(inUse)} cannot be removed while the switch ${switchId} exists${more}; delete the switch first`,
      blocker: { switchId },
      nextAction: { kind: "delete", switchId },
    });
  }
  if (removedRackIds.length > 0) await deleteExpectedRacks(tx, removedRackIds);
  await deleteManagedCopies(vault, records);
  await deleteSparePasswords(vault, rotations);
}

function changedRecords<Record>(changes: Change<Record>[]): Record[] {
  return changes.filter(({ summary }) => summary.kind !== "CHANGE_KIND_UNCHANGED").map(({ record }) => record);
}

/** Before the writes, since a switch that moves or goes also concerns the rack that it leaves. */
async function noteChanged(
  tx: Queryable,
  { removedBmcMacs = [], removedRackIds = [] }: InventoryEdit,
  racks: { rackId: string }[],
  switches: { bmcMac: string; rackId: string | null }[],
): Promise<void> {
  const bmcMacs = [...switches.map(({ bmcMac }) => bmcMac), ...removedBmcMacs];
  const stored = await findExpectedSwitches(tx, { bmcMacs });
  noteTargets({
    switches: bmcMacs,
    racks: [...racks.map(({ rackId }) => rackId), ...removedRackIds],
    partsOfRacks: [...stored, ...switches].flatMap(({ rackId }) => rackId ?? []),
  });
}

export async function editInventory(
  { db, vault, log }: ApiContext,
  plan: Planner,
  { dryRun = false } = {},
): Promise<Pick<ImportInventoryResponse, "racks" | "switches">> {
  const { racks, switches, uncopied } = await withInventoryLock(db, async (tx) => {
    const edit = await plan(tx);
    const racks = await compareRacks(tx, edit.racks ?? []);
    const switches = await compareSwitches(tx, vault, edit);
    if (dryRun) return { racks, switches, uncopied: [] };

    await noteChanged(tx, edit, changedRecords(racks), changedRecords(switches));
    await remove(tx, vault, edit);
    const logins = switches.flatMap((change) => change.logins);
    await storeLogins(vault, logins);
    // This comes before the commit, because afterwards a second attempt would no longer know the previous login.
    const uncopied = await updateManagedCopies(vault, logins);
    await putExpectedSwitches(tx, changedRecords(switches));
    await putExpectedRacks(tx, changedRecords(racks));
    await restoreRacks(
      tx,
      racks.map(({ summary }) => summary.key),
    );
    await edit.finish?.();
    return { racks, switches, uncopied };
  });

  // A switch in bring-up may have copied its previous login meanwhile.
  await updateManagedCopies(vault, uncopied).catch((error: unknown) =>
    log.warn({ err: error }, "could not check the managed logins again after an inventory change"),
  );
  return { racks: racks.map(({ summary }) => summary), switches: switches.map(({ summary }) => summary) };
}
