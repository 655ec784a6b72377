// Records requests for the rack controller, whichever API they come through.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  type Cycle,
  needsRackToken,
  newCycle,
  planCycle,
  type RackRecord,
  rackStateLabel,
  rackTokenPath,
  whyNoCycle,
} from "@signalbox/model";
import { profileOf, type RackProfile, type Settings } from "@signalbox/service/settings";
import {
  editRacks,
  inTransaction,
  lockCycleMembers,
  lockRacks,
  type Queryable,
  type RackSnapshot,
  type RackView,
  readRacks,
  requestCycles,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { failedPrecondition, invalid, notFound, quoted, refusalError, requireKnownState } from "../refusals.ts";
import type { Asker } from "../switches/requests.ts";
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

export interface CycleWish {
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

/** Rejects with FAILED_PRECONDITION when the rack or a switch cannot take part. */
export async function requestCycle(
  { db, vault, settings }: ApiContext,
  { rackId, switchIds, planner, accessToken, joins }: CycleWish,
  { requester, dryRun }: Asker,
): Promise<{ cycle: Cycle; joined: boolean }> {
  const first = await readRack(db, rackId);
  const bare = newCycle({
    id: randomUUID(),
    requestedAt: first.now.toISOString(),
    plan: null,
    scope: scopeOf(first, switchIds),
  });
  // Before the plan, which may have to wait for a manifest.
  const early = whyNoCycle(first.record, first.members, { byMac: new Map(), now: first.now }, bare);
  if (early && !(joins && first.record.maintenanceRequested)) throw refusalError(early);
  const wanted = await planner(rackProfile(settings, first), rackTokenPath(rackId));

  return inTransaction(db, async (tx) => {
    const claims = await lockCycleMembers(tx, [rackId]);
    const rack = await readRack(tx, rackId);
    const scope = scopeOf(rack, switchIds);
    const plan = scope.length > 0 ? wanted : planCycle({ ...wanted, impossible: "the scope holds no switch" });
    const cycle = { ...bare, plan, scope };
    // One that is being terminated will not do what is asked.
    const open = rack.record.terminationRequested === null && rack.record.maintenanceRequested;
    // Compared as stored, where a key that is undefined is absent.
    if (joins && open && isDeepStrictEqual([open.plan, open.scope], JSON.parse(JSON.stringify([plan, scope])))) {
      return { cycle: open, joined: true };
    }

    const refusal = whyNoCycle(rack.record, rack.members, claims, cycle);
    if (refusal) throw refusalError(refusal);
    if (dryRun) return { cycle, joined: false };

    // Under the rack's lock, so that a request that is refused cannot overwrite the token of one that is not.
    if (accessToken && plan.tokenPath)
      await vault.write(plan.tokenPath, { username: "access_token", password: accessToken });
    await requestCycles(tx, [{ rackId, cycle, requester, members: rack.members }], claims.now);
    return { cycle, joined: false };
  });
}

/** For a request that ends without the controller. The caller holds the rack's lock. */
export async function dropToken({ vault, log }: ApiContext, record: RackRecord): Promise<void> {
  if (!needsRackToken(record)) return;
  await vault
    .delete(rackTokenPath(record.id))
    .catch((error: unknown) => log.warn({ err: error, rackId: record.id }, "cannot delete an access token"));
}

/** R13. Returns the rack as it stood. Rejects with FAILED_PRECONDITION outside maintenance. */
export function terminateCycle({ db, log }: ApiContext, rackId: string, requester: string): Promise<RackRecord> {
  return inTransaction(db, async (tx) => {
    const record = await lockRack(tx, rackId);
    requireKnownState(record, "the rack");
    if (record.state.state !== "maintenance") {
      const hint = record.maintenanceRequested
        ? `; cancel its pending operation ${record.maintenanceRequested.id} instead`
        : "";
      throw failedPrecondition(`the rack is not in maintenance: it is in ${rackStateLabel(record.state)}${hint}`);
    }
    if (record.terminationRequested === null) await editRacks(tx, [{ id: rackId, terminationRequested: requester }]);
    log.warn({ audit: true, rackId, requester }, "a rack's maintenance is being terminated");
    return record;
  });
}
