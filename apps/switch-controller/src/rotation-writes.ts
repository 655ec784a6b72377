// What a commit does for a rotation: its claim, its turn and its record change together with the switch's state.
import { randomUUID } from "node:crypto";
import {
  type Claim,
  gate,
  type Holder,
  type Obstacles,
  obstaclesOn,
  openClaims,
  type Refusal,
  type RotationRecord,
  type SwitchProgress,
  type SwitchRecord,
} from "@signalbox/model";
import {
  deleteRotations,
  endRotationClaims,
  endTurns,
  lockObstacles,
  type Queryable,
  queueForTurns,
  saveClaims,
  saveRotations,
} from "@signalbox/store";

export interface RotationWrite {
  before: SwitchRecord;
  after: SwitchProgress | "removed";
  rotation?: RotationRecord | "none";
  turn?: "queue" | "end";
  isUnsent?: true;
}

export function hasRotationClaim(progress: SwitchProgress | "removed"): boolean {
  if (progress === "removed") return false;
  return progress.state.state === "rotatingbmc" || progress.attempts.passwordChange !== undefined;
}

export function whyNoRotation(record: SwitchRecord, obstacles: Obstacles): Refusal | undefined {
  const facts = { ...obstaclesOn(obstacles, record.bmcMac), record, rackPause: null };
  const own = hasRotationClaim(record) && facts.claim?.holder.kind === "rotation" ? facts.claim.holder : undefined;
  return gate({ route: "rotation", operation: own && { id: own.id, hasClaim: false } }, facts);
}

const begins = ({ before, after }: RotationWrite): boolean => !hasRotationClaim(before) && hasRotationClaim(after);
const ends = ({ before, after }: RotationWrite): boolean => hasRotationClaim(before) && !hasRotationClaim(after);
const macsOf = (writes: RotationWrite[]): string[] => writes.flatMap(({ before }) => before.bmcMac ?? []);

/** Takes the claims of the rotations that begin. Gives the writes that no longer hold, of which nothing is to be stored. */
export async function claimRotations(tx: Queryable, writes: RotationWrite[]): Promise<Set<RotationWrite>> {
  const stale = new Set<RotationWrite>();
  const asking = writes.filter((write) => begins(write) || write.isUnsent);
  if (asking.length === 0) return stale;
  const obstacles = await lockObstacles(tx, macsOf(asking));
  const taken: [string, Claim][] = [];
  for (const write of asking) {
    const { before } = write;
    if (write.isUnsent) {
      if (obstaclesOn(obstacles, before.bmcMac).claim?.call?.key === before.callKey) stale.add(write);
    } else if (whyNoRotation(before, obstacles)) stale.add(write);
    else {
      const owner = { kind: "switch", id: before.id } as const;
      const holder: Holder = { id: randomUUID(), kind: "rotation", requester: "switch-controller", owner };
      taken.push(...openClaims(holder, [before]));
    }
  }
  await saveClaims(tx, taken, obstacles.now);
  return stale;
}

export async function storeRotations(tx: Queryable, writes: RotationWrite[]): Promise<void> {
  const idsFor = (turn: RotationWrite["turn"]): string[] =>
    writes.flatMap((write) => (write.turn === turn ? write.before.id : []));
  await saveRotations(
    tx,
    writes.flatMap(({ rotation }) => (typeof rotation === "object" ? rotation : [])),
  );
  await deleteRotations(tx, macsOf(writes.filter(({ rotation }) => rotation === "none")));
  await endRotationClaims(tx, macsOf(writes.filter(ends)));
  await endTurns(tx, idsFor("end"));
  await queueForTurns(tx, idsFor("queue"));
}
