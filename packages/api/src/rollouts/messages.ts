// A rollout as the API shows it.

import {
  type CyclePlan,
  describePlan,
  describeWaves,
  describeWindow,
  type RackBefore,
  whyHeld,
} from "@signalbox/model";
import { duration } from "@signalbox/model/duration";
import type { RolloutRack as RackMessage, Rollout, RolloutStrategy } from "@signalbox/proto/api";
import { needsAttention, type PlannedRack, partsOf, phaseOf, tallyOf } from "@signalbox/rollouts";
import {
  countRolloutRacks,
  findRolloutRacks,
  findRollouts,
  type Queryable,
  type RackCount,
  type RolloutRack,
  type RolloutRecord,
  readHolds,
  readRackPauses,
} from "@signalbox/store";
import { notFound } from "../refusals.ts";
import { haltId } from "../requests/expected.ts";
import { rolloutReport } from "../versions/rollouts.ts";

type Entry = PlannedRack & Partial<RolloutRack>;

const dateOf = (time: string | undefined): Date | undefined => (time ? new Date(time) : undefined);

export function strategyMessage({
  waves,
  window,
  soakMs,
}: Pick<RolloutRecord, "waves" | "window" | "soakMs">): RolloutStrategy {
  return {
    waves: waves.length > 0 ? describeWaves(waves) : undefined,
    window: window ? describeWindow(window) : undefined,
    soak: soakMs === null ? undefined : duration(soakMs),
  };
}

function earlierMessage(plan: CyclePlan, before: RackBefore | null): RackMessage["earlier"] {
  const parts = partsOf(plan);
  if (!before || parts.length === 0) return undefined;
  const known = parts.flatMap((part) => before.manifests[part] ?? []);
  return {
    manifests: [...new Map(known.map(({ manifest: { name = "", digest } }) => [digest, { name, digest }])).values()],
    complete: known.length === parts.length,
    needsToken: known.some(({ needsToken }) => needsToken),
  };
}

function rackMessage({ rackId, state, operationId, message, wave, reason, plan, before }: Entry): RackMessage {
  return {
    ...{ rackId, state, message },
    operationId: operationId ?? "",
    wave: wave || undefined,
    reason: reason ?? undefined,
    earlier: earlierMessage(plan, before),
  };
}

export function rolloutMessage(
  record: Omit<RolloutRecord, "sequence" | "dueAt" | "skipsCurrent" | "soakEndsAt" | "checkBeganAt">,
  counts: RackCount[],
  racks: Entry[] = [],
): Rollout {
  const { id, requester, state, message, maxConcurrent, maxFailures, requestedAt, endedAt, pause, waitingFor, stop } =
    record;
  const waves = counts.reduce((most, one) => (one.reason === "current" ? most : Math.max(most, one.wave)), 0);
  return {
    ...{ id, requester, state, message, maxConcurrent, maxFailures, requestedAt },
    endedAt: endedAt ?? undefined,
    counts: tallyOf(counts),
    racks: racks.map(rackMessage),
    phase: phaseOf(record, counts),
    strategy: strategyMessage(record),
    wave: Math.min(Math.max(1, record.wave), waves),
    waves,
    waitingFor: waitingFor
      ? { ...waitingFor, since: dateOf(waitingFor.since), until: dateOf(waitingFor.until) }
      : undefined,
    haltId: haltId(record),
    pause: pause && !endedAt ? { ...pause, at: dateOf(pause.at) } : undefined,
    stopCode: stop?.code,
    needsAttention: needsAttention(record),
    rollbackOf: record.rollbackOf ?? undefined,
  };
}

/** The runner looks only at racks whose turn has come, so what holds up the others is read now. */
async function withPresentHolds(db: Queryable, racks: RolloutRack[]): Promise<RolloutRack[]> {
  const ids = racks.flatMap(({ rackId, state }) => (state === "waiting" ? rackId : []));
  const [holds, pauses] = [await readHolds(db, ids), await readRackPauses(db, ids)];
  return racks.map((rack): RolloutRack => {
    if (rack.state !== "waiting" || rack.wave === 0) return rack;
    const [held, pause] = [whyHeld(holds.get(rack.rackId) ?? []), pauses.get(rack.rackId)];
    if (pause) return { ...rack, reason: "paused", message: `the rack is paused by ${pause.by}` };
    if (held) return { ...rack, reason: "held", message: held.message };
    const wasHeld = rack.reason === "held" || rack.reason === "paused";
    return wasHeld ? { ...rack, reason: null, message: describePlan(rack.plan) } : rack;
  });
}

export function countsOf(racks: Entry[]): RackCount[] {
  return racks.map(({ wave, state, reason, isAccepted = false }) => ({ wave, state, reason, isAccepted, total: 1 }));
}

export async function readRollout(db: Queryable, id: string, withUpdate = false): Promise<{ rollout: Rollout }> {
  const [record] = await findRollouts(db, { id }, 1);
  if (!record) throw notFound(`there is no rollout ${id}`);
  const racks = await withPresentHolds(db, await findRolloutRacks(db, id));
  const update = withUpdate ? await rolloutReport(db, racks) : undefined;
  return { rollout: { ...rolloutMessage(record, countsOf(racks), racks), update } };
}

/** Without their racks. */
export async function rolloutMessages(db: Queryable, records: RolloutRecord[]): Promise<Rollout[]> {
  const counts = await countRolloutRacks(
    db,
    records.map(({ id }) => id),
  );
  return records.map((record, index) => rolloutMessage(record, counts[index] ?? []));
}
