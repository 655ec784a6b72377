// For operations that wait their turn, and so take their claims when their controller starts them.
import {
  type Claim,
  claimOn,
  type Obstacles,
  type OperationSlot,
  openClaims,
  type Refusal,
  type SwitchRecord,
} from "@signalbox/model";
import { and, isNull } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import { saveClaims } from "./claims.ts";
import { type Database, inTransaction } from "./database.ts";
import { lockObstacles } from "./identities.ts";
import { operations } from "./schema/site.ts";
import { lockSwitches } from "./switch-rows.ts";

export interface ClaimRequest {
  /** The operation is the one that is open in this slot of this switch or rack. */
  target: string;
  slot: Exclude<OperationSlot, "direct">;
  switchIds: string[];
  /** Asked under lock. Without an operation, as after one was abandoned, nothing is claimed. */
  whyNot(record: SwitchRecord, obstacles: Obstacles, operationId: string | undefined): Refusal | undefined;
}

/** Each request gets all of its switches, or else the refusals. One that has them already changes nothing. */
export function takeClaims(db: Database, requests: ClaimRequest[]): Promise<Refusal[][]> {
  return inTransaction(db, async (tx) => {
    const locked = await lockSwitches(
      tx,
      requests.flatMap(({ switchIds }) => switchIds),
    );
    const records = new Map(locked.map((record) => [record.id, record]));
    const { id, target, slot, kind, requester, endedAt } = operations;
    // Locked, so that none can end between here and the commit, and leave a claim that nobody releases.
    const open = await tx
      .select({ id, target, slot, kind, requester })
      .from(operations)
      .where(
        and(
          anyOf(
            target,
            requests.map((request) => request.target),
          ),
          isNull(endedAt),
        ),
      )
      .for("share");
    const bySlot = new Map(open.map((operation) => [`${operation.slot} ${operation.target}`, operation]));
    const found = await lockObstacles(
      tx,
      locked.map(({ bmcMac }) => bmcMac),
    );
    const claims = { ...found, byMac: new Map(found.byMac) };

    const taken: [string, Claim][] = [];
    const results = requests.map((request) => {
      const operation = bySlot.get(`${request.slot} ${request.target}`);
      const members = request.switchIds.flatMap((switchId) => records.get(switchId) ?? []);
      const refusals = members.flatMap((record) => request.whyNot(record, claims, operation?.id) ?? []);
      if (!operation || refusals.length > 0) return refusals;
      const owner = { kind: request.slot === "rack" ? ("rack" as const) : ("switch" as const), id: request.target };
      const holder = { id: operation.id, kind: operation.kind, requester: operation.requester, owner };
      for (const [mac, claim] of openClaims(
        holder,
        members.filter(({ bmcMac }) => !claimOn(claims, bmcMac).claim),
      )) {
        claims.byMac.set(mac, claim);
        taken.push([mac, claim]);
      }
      return [];
    });
    await saveClaims(tx, taken, claims.now);
    return results;
  });
}
