// A rollback is a new rollout, which takes each rack that another has touched back to the manifests that it had (X44).
import { randomUUID } from "node:crypto";
import { type AppliedManifest, type RackBefore, rolloutTokenPath, runningActivities } from "@signalbox/model";
import type { RollBackRolloutRequest, Rollout } from "@signalbox/proto/api";
import { earlierFinder, partsOf, type RackToPlan, storedManifest } from "@signalbox/rollouts";
import {
  findRolloutRacks,
  inTransaction,
  loadRackSnapshots,
  type Queryable,
  type RackSnapshot,
  type RolloutRack,
  readAppliedManifests,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readUuid } from "../fields.ts";
import { rackProfile } from "../racks/requests.ts";
import { type Planner, plannerFor, readWork, type Work } from "../racks/work.ts";
import { failedPrecondition } from "../refusals.ts";
import { canBeCancelled, cancel, lockKnown } from "./control.ts";
import { readRollout } from "./messages.ts";
import { dryRun, openRollout, orRefusal, planOrRefuse, readStrategy } from "./open.ts";

/** Whether work from outside the rollout has since put another manifest on the rack. */
function isOvertaken({ plan, before }: RolloutRack, applied: RackBefore["manifests"] = {}): boolean {
  return partsOf(plan).some((part) => {
    const now = applied[part]?.manifest.digest;
    const known = [plan[part], before?.manifests[part]].map((one) => one?.manifest.digest);
    return now !== undefined && ![...known, ...(before?.recorded ?? [])].includes(now);
  });
}

/** One request has one token, and a named one is never sent along with another manifest. */
function tokenPathOf(earlier: Partial<AppliedManifest>[]): string | undefined {
  const paths = new Set(earlier.map(({ tokenPath }) => tokenPath));
  if (paths.size > 1 || earlier.some(({ needsToken }) => needsToken))
    throw failedPrecondition(
      "incomplete",
      "its earlier manifest was installed with a token; give that again (--token-file)",
    );
  return [...paths][0];
}

type RackPlanner = (row: RolloutRack, rack: RackSnapshot) => Promise<RackToPlan>;

/** The manifest of `given` is for the parts whose earlier one is not known. */
function backPlanner(context: ApiContext, db: Queryable, given: Work, ownTokenPath: string): RackPlanner {
  const findEarlier = earlierFinder(db);
  const planners = new Map<string, Planner>();
  return async ({ rackId, plan, before }, rack) => {
    const profile = rackProfile(context.settings, rack);
    const earlier = await findEarlier({ plan, hardware: profile, before: before ?? { manifests: {} } });
    const unknown = partsOf(plan).filter((part) => !earlier[part]);
    if (unknown.length > 0 && !given.firmwareManifest)
      throw failedPrecondition(
        "incomplete",
        `no manifest is known for the ${unknown.join(" and ")} that it ran before; give one (--manifest)`,
      );
    const asked = { named: runningActivities(plan), components: plan.firmware?.components ?? [] };
    const key = JSON.stringify([asked, earlier.firmware?.manifest.digest, earlier.nvos?.manifest.digest]);
    const read = async (part?: AppliedManifest): Promise<Work["nvosManifest"]> =>
      part ? storedManifest(db, part.manifest.digest) : given.firmwareManifest;
    // A device may refuse older firmware unless it is forced. That goes first, since an older NVOS may not reach a newer BMC.
    const planner =
      planners.get(key) ??
      plannerFor(
        { ...context, db },
        {
          ...asked,
          firmwareManifest: await read(earlier.firmware),
          nvosManifest: await read(earlier.nvos),
          force: true,
          nvosFirst: false,
          accessToken: given.accessToken,
        },
      );
    planners.set(key, planner);
    const back = await planner(profile, ownTokenPath);
    const sources = partsOf(back).map((part) => earlier[part] ?? { tokenPath: given.storedTokenPath });
    return { rackId, profile, plan: { ...back, tokenPath: back.tokenPath ?? tokenPathOf(sources) } };
  };
}

async function racksToRestore(tx: Queryable, id: string, planBack: RackPlanner): Promise<RackToPlan[]> {
  const touched = (await findRolloutRacks(tx, id)).filter(
    ({ plan, before, operationId }) => partsOf(plan).length > 0 && (operationId !== null || before?.versions),
  );
  if (touched.length === 0) throw failedPrecondition("incomplete", "the rollout has updated no rack");
  const ids = touched.map(({ rackId }) => rackId);
  const [racks, applied] = [await loadRackSnapshots(tx, ids), await readAppliedManifests(tx, ids)];
  const planned: RackToPlan[] = [];
  for (const [index, row] of touched.entries()) {
    const { rackId } = row;
    const rack = racks[index];
    if (!rack) planned.push({ rackId, refusal: { code: "removed", message: "the rack has been removed" } });
    else if (isOvertaken(row, applied.get(rackId)))
      planned.push({ rackId, refusal: { code: "tooLate", message: "it has been given another manifest since" } });
    else planned.push(await orRefusal(rackId, () => planBack(row, rack)));
  }
  return planned;
}

export async function rollBack(
  context: ApiContext,
  request: RollBackRolloutRequest,
  requester: string,
): Promise<{ rollout: Rollout }> {
  const { db } = context;
  const rollbackOf = readUuid("id", request.id);
  const { manifest = "", storedManifest: stored, accessToken = "" } = request;
  const given = await readWork(db, {
    manifest,
    storedManifest: stored,
    accessToken,
    activities: [],
    components: [],
    force: false,
  });
  const id = randomUUID();
  // Under its lock the first rollout starts no rack that this one would miss.
  const planned = await inTransaction(db, async (tx) => {
    const first = await lockKnown(tx, rollbackOf);
    const asked = readStrategy({
      ...request.strategy,
      max_concurrent: request.maxConcurrent || first.maxConcurrent,
      max_failures: request.maxFailures || first.maxFailures,
    });
    const rollout = {
      ...{ id, requester, rollbackOf },
      strategy: {
        ...asked,
        window: asked.window ?? first.window,
        soakMs: asked.soakMs ?? (first.soakMs === null ? null : 0),
      },
      racks: await racksToRestore(tx, rollbackOf, backPlanner(context, tx, given, rolloutTokenPath(id))),
      leftOut: new Set(request.leftOut?.rackIds),
    };
    const racks = await planOrRefuse(tx, rollout, request.skipUnavailable ?? false, request.expected);
    if (request.dryRun) return dryRun(tx, rollout, racks);
    if (canBeCancelled(first)) await cancel(tx, first, requester);
    await openRollout(context, tx, rollout, racks, given.accessToken);
    return undefined;
  });
  return planned ?? readRollout(db, id, true);
}
