// A profile's allowed hardware is in the site file, so no wake-up tells of a change to it. A start looks for one (X11).
import { isDeepStrictEqual } from "node:util";
import { type Database, editSwitches, inTransaction, lockSwitches } from "@signalbox/store";
import { expectedRacks, expectedSwitches, switches } from "@signalbox/store/site";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Policy } from "./decision.ts";
import { bomFaults } from "./steps/checks.ts";

const PER_TRANSACTION = 250;

/** Wakes the switches at rest whose findings of BomValidating are not what the check gives now. */
export async function wakeOutdatedFindings(db: Database, policy: Policy): Promise<void> {
  const { id, serialNumber, tray, findings } = switches;
  const rows = await db
    .select({
      record: { id, serialNumber, tray, findings },
      expected: { serialNumber: expectedSwitches.serialNumber },
      profileId: expectedRacks.rackProfileId,
    })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, switches.rackId))
    .where(and(sql`${switches.state}->>'state' in ('ready', 'error')`, isNull(switches.bringUpFailure)));
  const outdated = rows.flatMap(({ record, expected, profileId }) => {
    const stored = record.findings.flatMap(({ step, message }) => (step === "BomValidating" ? message : []));
    return isDeepStrictEqual(stored, bomFaults({ record, expected, rack: { profileId }, policy })) ? [] : record.id;
  });
  for (let from = 0; from < outdated.length; from += PER_TRANSACTION) {
    await inTransaction(db, async (tx) => {
      const locked = await lockSwitches(tx, outdated.slice(from, from + PER_TRANSACTION));
      await editSwitches(
        tx,
        locked.map((record) => ({ id: record.id })),
      );
    });
  }
}
