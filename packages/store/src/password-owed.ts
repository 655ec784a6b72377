// A switch whose NVOS password is owed is not usable (X31).
import { isUsable, nextVersion, type SwitchRecord, switchStateEvent } from "@signalbox/model";
import { nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { appendHistory } from "./history.ts";
import { enqueue, switchEvent } from "./outbox.ts";
import { wakeRacks } from "./racks.ts";
import { siteOutbox } from "./schema/site.ts";
import { editSwitches } from "./switches.ts";

/**
 * For switches that the caller has locked. Subscribers learn of `usable` from state events alone, so a switch that
 * stays Ready while that changes enters Ready anew.
 */
export async function setPasswordOwed(tx: Queryable, wanted: readonly [SwitchRecord, string | null][]): Promise<void> {
  const changes = wanted.filter(([record, key]) => record.passwordOwed !== key);
  if (changes.length === 0) return;
  const now = await nowMicros(tx);
  const flipped: SwitchRecord[] = [];
  const edits = changes.map(([before, passwordOwed]) => {
    const after = { ...before, passwordOwed };
    if (isUsable(before) !== isUsable(after)) {
      after.stateVersion = nextVersion(before.stateVersion, now);
      after.conditionTimes = { ...before.conditionTimes, usable: now };
      flipped.push(after);
    }
    return { id: after.id, passwordOwed, stateVersion: after.stateVersion, conditionTimes: after.conditionTimes };
  });
  await editSwitches(tx, edits);
  await appendHistory(tx, flipped);
  await enqueue(
    tx,
    siteOutbox,
    flipped.map((record) => switchEvent(switchStateEvent(record, record.state))),
  );
  await wakeRacks(
    tx,
    flipped.map(({ rackId }) => rackId),
  );
}
