import { randomUUID } from "node:crypto";
import { BadManifest, fetchManifest, ManifestUnavailable } from "@signalbox/manifest";
import { type AppliedManifest, firmwareTokenPath, rolloutTokenPath } from "@signalbox/model";
import type { Rollout, StartRolloutRequest } from "@signalbox/proto/api";
import type { RackToPlan } from "@signalbox/rollouts";
import type { RackProfile } from "@signalbox/service/settings";
import { inTransaction, loadRackSnapshots, readAppliedManifests } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { manifestRef } from "../manifests.ts";
import { type RackSelection, selectRackIds } from "../racks/judged.ts";
import { rackProfile } from "../racks/requests.ts";
import { rackCriteria } from "../racks/service.ts";
import { plannerFor, readWork, type Work } from "../racks/work.ts";
import { failedPrecondition, invalid, notFound, quoted } from "../refusals.ts";
import { findRackIds } from "../storage/racks.ts";
import { readRollout } from "./messages.ts";
import { dryRun, openRollout, orRefusal, planOrRefuse, readStrategy } from "./open.ts";

const RACKS_PER_READ = 500;

async function selectedIds(context: ApiContext, criteria: RackSelection): Promise<string[]> {
  const matching = await selectRackIds(context, {
    ...criteria,
    deleted: false,
    retired: criteria.ids ? undefined : false,
  });
  if (!criteria.ids) return matching;
  const known = new Set(await findRackIds(context.db, { ids: criteria.ids }));
  const unknown = criteria.ids.find((id) => !known.has(id));
  if (unknown !== undefined) throw notFound(`there is no rack ${quoted(unknown)}`);
  const wanted = new Set(matching);
  return criteria.ids.filter((id) => wanted.delete(id));
}

/** A profile's manifest that cannot be had is only one candidate fewer for a rollback. */
async function manifestOfProfile(
  { db }: ApiContext,
  { firmware_object: source }: RackProfile,
): Promise<AppliedManifest | undefined> {
  if (!source) return undefined;
  try {
    const tokenPath = source.access_token_credential && firmwareTokenPath(source.access_token_credential);
    return { manifest: await manifestRef(db, await fetchManifest(source)), tokenPath };
  } catch (error) {
    if (error instanceof ManifestUnavailable || error instanceof BadManifest) return undefined;
    throw error;
  }
}

async function racksToPlan(context: ApiContext, ids: string[], work: Work, tokenPath: string): Promise<RackToPlan[]> {
  const planner = plannerFor(context, work);
  const ofProfiles = new Map<RackProfile, AppliedManifest | undefined>();
  const planned: RackToPlan[] = [];
  for (let from = 0; from < ids.length; from += RACKS_PER_READ) {
    const part = ids.slice(from, from + RACKS_PER_READ);
    const applied = await readAppliedManifests(context.db, part);
    for (const rack of (await loadRackSnapshots(context.db, part)).filter((one) => one !== undefined)) {
      const rackId = rack.record.id;
      const profile = rackProfile(context.settings, rack);
      const { firmware, nvos } = applied.get(rackId) ?? {};
      if (profile && work.firmwareManifest && !(firmware && nvos) && !ofProfiles.has(profile))
        ofProfiles.set(profile, await manifestOfProfile(context, profile));
      const ofProfile = profile ? ofProfiles.get(profile) : undefined;
      planned.push(
        await orRefusal(rackId, async () => ({ rackId, profile, ofProfile, plan: await planner(profile, tokenPath) })),
      );
    }
  }
  return planned;
}

export async function startRollout(
  context: ApiContext,
  request: StartRolloutRequest,
  requester: string,
): Promise<{ rollout: Rollout }> {
  const { db } = context;
  if (!request.filter) throw invalid("filter", "is required; an empty one means every rack");
  const work = await readWork(db, request.work);
  const strategy = readStrategy({
    ...request.strategy,
    max_concurrent: request.maxConcurrent || 1,
    max_failures: request.maxFailures || 1,
  });
  const ids = await selectedIds(context, rackCriteria(request.filter));
  if (ids.length === 0) throw failedPrecondition("incomplete", "the filter selects no rack");

  const id = randomUUID();
  const rollout = {
    ...{ id, requester, strategy },
    racks: await racksToPlan(context, ids, work, rolloutTokenPath(id)),
    force: work.force,
    skipsPaused: request.skipUnavailable && !request.leftOut,
    leftOut: new Set(request.leftOut?.rackIds),
  };
  const planned = await planOrRefuse(db, rollout, request.skipUnavailable, request.expected);
  if (request.dryRun) return dryRun(db, rollout, planned);
  await inTransaction(db, (tx) => openRollout(context, tx, rollout, planned, work.accessToken));
  return readRollout(db, id, true);
}
