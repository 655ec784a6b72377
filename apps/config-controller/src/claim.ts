// A write claims its switch like any other call. It is safe to repeat, so the ledger keeps no record of it.
import { randomUUID } from "node:crypto";
import { type Claim, gate, obstaclesOn, type Refusal } from "@signalbox/model";
import {
  type Database,
  inTransaction,
  lockClaimsOf,
  lockObstacles,
  type ResourceView,
  readSwitchesAt,
  saveClaims,
} from "@signalbox/store";

/** Gives the claim's id. The claim lapses after `leaseMs`, whatever becomes of its holder. */
export function claimForWrite(
  db: Database,
  { id, kind, name, bmcMac }: ResourceView,
  leaseMs: number,
): Promise<string | Refusal> {
  return inTransaction(db, async (tx) => {
    const facts = obstaclesOn(await lockObstacles(tx, [bmcMac]), bmcMac);
    const record = (await readSwitchesAt(tx, [bmcMac])).get(bmcMac);
    if (!record) return { code: "notReady", message: "the switch has been removed" };
    const refusal = gate({ route: "configuration" }, { ...facts, record, rackPause: null });
    if (refusal) return refusal;

    const { now } = facts;
    const key = randomUUID();
    const heldUntil = new Date(now.getTime() + leaseMs).toISOString();
    const claim: Claim = {
      holder: { id: key, kind: "configuration", requester: `${kind}/${name}`, owner: { kind: "resource", id } },
      isOpen: false,
      call: { key, action: "configuration", outcome: "in_flight", sentAt: now.toISOString(), heldUntil },
    };
    await saveClaims(tx, [[bmcMac, claim]], now);
    return key;
  });
}

export function releaseWrite(db: Database, claimId: string): Promise<void> {
  return inTransaction(db, async (tx) => {
    const { byMac, now } = await lockClaimsOf(tx, [claimId]);
    await saveClaims(
      tx,
      [...byMac.keys()].map((bmcMac) => [bmcMac, null]),
      now,
    );
  });
}
