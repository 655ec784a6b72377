// What an operator does to one device's rotation.
import {
  confirmedOf,
  type PasswordFamily,
  pendingBmcLoginPath,
  perSwitchPaths,
  stagedOf,
  versionPath,
  vouchedFor,
  withoutFailure,
  withoutStaged,
} from "@signalbox/model";
import {
  deleteRotations,
  editRotations,
  editSwitches,
  inTransaction,
  lockSwitchesAt,
  readRotations,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";

/** The switch controller clears the flag once it has rotated or verified the device (W11). */
export function setForced(
  { db }: ApiContext,
  family: PasswordFamily,
  bmcMacs: readonly string[],
  forced: boolean,
): Promise<void> {
  return inTransaction(db, (tx) => editRotations(tx, family, bmcMacs, (record) => ({ ...record, forced })));
}

/**
 * For a login that an operator has just stored. A staged version stays, since a call may yet give it to the device, and the
 * operator may be wrong (guarantee I). Without a switch, nothing else would ever settle it.
 */
export async function noteLoginSetByHand(
  { db, vault }: ApiContext,
  family: PasswordFamily,
  bmcMac: string,
  password: string,
): Promise<void> {
  const before = (await readRotations(db, [bmcMac])).get(bmcMac)?.[family];
  const confirmed = before && confirmedOf(before);
  // A version that cannot be read must not keep an operator from ending a quarantine.
  const ofVersion = confirmed && (await vault.read(versionPath(family, confirmed, bmcMac)).catch(() => undefined));
  await inTransaction(db, (tx) =>
    editRotations(tx, family, [bmcMac], (record, hasSwitch) => {
      const kept = hasSwitch ? record : withoutStaged(record);
      return {
        ...(family === "nvos" && stagedOf(kept) ? vouchedFor(kept) : withoutFailure(kept)),
        passwordSetAt: null,
        setByHand: record.currentVersion !== null && ofVersion?.password !== password,
      };
    }),
  );
}

/** For a BMC whose login an operator has deleted (W04). The record of a staged version stays, as above. */
export async function forgetBmcRotation({ db, vault }: ApiContext, bmcMac: string): Promise<void> {
  await inTransaction(db, async (tx) => {
    const locked = (await lockSwitchesAt(tx, [bmcMac])).get(bmcMac);
    const record = (await readRotations(tx, [bmcMac])).get(bmcMac)?.bmc;
    if (!record || stagedOf(record)) return;
    await Promise.all([...perSwitchPaths(record), pendingBmcLoginPath(bmcMac)].map(vault.delete));
    await deleteRotations(tx, [bmcMac], ["bmc"]);
    if (locked && record.currentVersion !== null) await editSwitches(tx, [{ id: locked.id }]);
  });
}

/** The password that the device may have in place of its stored one. */
export async function readStagedPassword(
  { db, vault }: ApiContext,
  family: PasswordFamily,
  bmcMac: string,
): Promise<string | undefined> {
  const record = (await readRotations(db, [bmcMac])).get(bmcMac)?.[family];
  const staged = record && stagedOf(record);
  return staged ? (await vault.read(versionPath(family, staged, bmcMac)))?.password : undefined;
}
