import { isDeepStrictEqual } from "node:util";
import type { PasswordFamily, RotationRecord } from "@signalbox/model";
import type { Queryable } from "./database.ts";
import { readRotations, saveRotations } from "./rotation.ts";
import { lockSwitchesAt } from "./switch-rows.ts";
import { editSwitches } from "./switches.ts";

/** Changes records from outside the switch controller. Their switches are woken, and a pass that is under way is void. */
export async function editRotations(
  tx: Queryable,
  family: PasswordFamily,
  bmcMacs: readonly string[],
  edit: (record: RotationRecord, hasSwitch: boolean) => RotationRecord,
): Promise<void> {
  if (bmcMacs.length === 0) return;
  const locked = await lockSwitchesAt(tx, bmcMacs);
  const changed = [...(await readRotations(tx, bmcMacs))].flatMap(([bmcMac, { [family]: before }]) => {
    const after = edit(before, locked.has(bmcMac));
    return isDeepStrictEqual(before, after) ? [] : after;
  });
  await saveRotations(tx, changed);
  await editSwitches(
    tx,
    changed.flatMap(({ bmcMac }) => locked.get(bmcMac)?.id ?? []).map((id) => ({ id })),
  );
}
