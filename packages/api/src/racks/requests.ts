// Records requests for the rack controller, whichever API they come through.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  type Cycle,
  cycleMembers,
  isRetired,
  joiningUnlevel,
  newCycle,
  noObstacles,
  type Obstacles,
  planCycle,
  type RackRecord,
  rackStateLabel,
  rackTokenPath,
  unlevelWarning,
  whyNoCycle,
} from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import { profileOf, type RackProfile, type Settings } from "@signalbox/service/settings";
import {
  editRacks,
  inTransaction,
  lockCycleMembers,
  lockRacks,
  type Queryable,
  type RackSnapshot,
  type RackView,
  readObstacles,
  readRacks,
  requestCycles,
} from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { failedPrecondition, invalid, notFound, quoted, refusalError, requireKnownState } from "../refusals.ts";
import { changedError, requireSeenOperations } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import type { CallerOptions } from "../switches/requests.ts";
import { dropToken, withTokenLock } from "./tokens.ts";
import type { Planner } from "./work.ts";

export async function readRack(db: Queryable, id: string): Promise<RackView> {
  const [rack] = await readRacks(db, [id]);
  if (!rack) throw notFound(`there is no rack ${quoted(id)}`);
  return rack;
}

export async function lockRack(tx: Queryable, id: string): Promise<RackRecord> {
  const [record] = await lockRacks(tx, [id]);
  if (!record) throw notFound(`there is no rack ${quoted(id)}`);
  return record;
}

export function rackProfile(settings: Settings, { expected }: RackSnapshot): RackProfile | null {
  return expected && profileOf(settings, expected.rackProfileId);
}

export interface CycleRequest {
  rackId: string;
  /** Null for the whole rack. */
  switchIds: string[] | null;
  planner: Planner;
  accessToken?: string;
  /** Whether the same request, when it is already open, is joined rather than refused. */
  joins: boolean;
}

function scopeOf({ record, members }: RackSnapshot, switchIds: string[] | null): string[] {
  const ids = members.map(({ id }) => id);
  const foreign = switchIds?.find((id) => !ids.includes(id));
  if (foreign) throw invalid("switches", `the switch ${foreign} is not in the rack ${quoted(record.id)}`);
  return ids.filter((id) => switchIds?.includes(id) ?? true);
}

export interface AcceptedCycle {
  cycle: Cycle;
  joined: boolean;
  /** The rack's. */
  members: RackSnapshot["members"];
  /** Of the trays that the fabric will take although they are not known to be level. */
  note?: string;
}

/** Rejects with FAILED_PRECONDITION when the rack or a switch cannot take part. */
export async function requestCycle(
  context: ApiContext,
  { rackId, switchIds, planner, accessToken, joins }: CycleRequest,
  { requester, dryRun, overridesHolds }: CallerOptions,
): Promise<AcceptedCycle> {
  const { db, vault, settings } = context;
  const first = await readRack(db, rackId);
  if (isRetired(first)) throw failedPrecondition("leaving", "the rack is retired: it has no switch left");
  const bare = newCycle({
    id: randomUUID(),
    requestedAt: first.now.toISOString(),
    plan: null,
    scope: scopeOf(first, switchIds),
  });
  // Planning may have to wait for a manifest, so a request that cannot succeed is refused first.
  const early = whyNoCycle(first.record, first.members, noObstacles(first.now), bare);
  if (early && !(joins && first.record.maintenanceRequested)) throw refusalError(early);
  const wanted = await planner(rackProfile(settings, first), rackTokenPath(rackId));

  /** Gives the cycle to open or to join, or throws the refusal. */
  function check(rack: RackView, obstacles: Obstacles): AcceptedCycle {
    const scope = scopeOf(rack, switchIds);
    const plan = scope.length > 0 ? wanted : planCycle({ ...wanted, impossible: "the scope holds no switch" });
    const note = unlevelWarning(rackId, joiningUnlevel({ plan, scope }, rack.unlevel));
    // A cycle that is being terminated will not do what is asked, so it cannot be joined.
    const open = rack.record.terminationRequested === null && rack.record.maintenanceRequested;
    // The plans are compared as stored, where a key that is undefined is absent.
    if (joins && open && isDeepStrictEqual([open.plan, open.scope], JSON.parse(JSON.stringify([plan, scope])))) {
      return { cycle: open, joined: true, members: rack.members, note };
    }
    const cycle = { ...bare, plan, scope };
    const refusal = whyNoCycle(
      rack.record,
      rack.members,
      overridesHolds ? { ...obstacles, overriding: new Set([cycle.id]) } : obstacles,
      cycle,
    );
    if (refusal) throw refusalError(refusal);
    return { cycle, joined: false, members: rack.members, note };
  }

  async function record(tx: Queryable, accepted: AcceptedCycle): Promise<AcceptedCycle> {
    const targets = switchIds?.length ? switchIds : [rackId];
    if (!dryRun)
      await recordWork(
        tx,
        targets.map((target) => [target, accepted.cycle.id]),
      );
    return accepted;
  }

  async function accept(tx: Queryable): Promise<AcceptedCycle> {
    const obstacles = await lockCycleMembers(tx, [rackId]);
    const rack = await readRack(tx, rackId);
    const { cycle, joined, note } = check(rack, obstacles);
    if (!joined && !dryRun)
      await requestCycles(
        tx,
        [{ rackId, cycle, requester, members: rack.members, note, overridesHolds }],
        obstacles.now,
      );
    noteTargets({ switches: cycleMembers(cycle, rack.members).map(({ id }) => id), operations: [cycle.id] });
    return record(tx, { cycle, joined, note, members: rack.members });
  }

  const { tokenPath } = wanted;
  if (dryRun || !accessToken || !tokenPath) return inTransaction(db, accept);

  // The token is written before the rows are locked. The request is checked both before and after that, since one that
  // is refused or joined must not overwrite the token of the open one, and the rack may change during the write.
  let mayHaveWritten = false;
  let accepted: AcceptedCycle | undefined;
  try {
    accepted = await withTokenLock(db, rackId, async (tx) => {
      const rack = await readRack(tx, rackId);
      const macs = rack.members.map(({ bmcMac }) => bmcMac);
      const unlocked = check(rack, await readObstacles(tx, macs));
      if (unlocked.joined) return record(tx, unlocked);
      mayHaveWritten = true;
      await vault.write(tokenPath, { username: "access_token", password: accessToken });
      return accept(tx);
    });
    return accepted;
  } finally {
    if (mayHaveWritten && !accepted?.cycle.plan?.tokenPath) await dropToken(context, rackId);
  }
}

/** Asks the controller to end the cycle (R13), and returns the rack as it stood. It is refused outside maintenance. */
export function terminateCycle(
  { db, log }: ApiContext,
  rackId: string,
  requester: string,
  expected: Expected | undefined,
): Promise<RackRecord> {
  return inTransaction(db, async (tx) => {
    const record = await lockRack(tx, rackId);
    requireKnownState(record, "the rack");
    await requireSeenOperations(tx, expected, [rackId]);
    if (record.state.state !== "maintenance") {
      const message = `the rack is not in maintenance: it is in ${rackStateLabel(record.state)}`;
      const operationId = record.maintenanceRequested?.id;
      if (!operationId) throw failedPrecondition("wrongState", message);
      const instead = `${message}; cancel its pending operation ${operationId} instead`;
      throw failedPrecondition("wrongState", instead, { kind: "cancel-operation", operationId });
    }
    // Ingestion is a cycle that may have no operation.
    if (expected && record.cycle && !expected.operationIds.includes(record.cycle.id))
      throw changedError(`the rack is in another cycle, ${record.cycle.id}`, { operationId: record.cycle.id });
    if (record.terminationRequested === null) await editRacks(tx, [{ id: rackId, terminationRequested: requester }]);
    log.warn({ audit: true, rackId, requester }, "a rack's maintenance is being terminated");
    return record;
  });
}
