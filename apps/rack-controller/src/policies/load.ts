// Reads what a policy is decided from.
import { type Manifest, parseManifest } from "@signalbox/manifest";
import {
  currentVersions,
  newCycle,
  type Obstacles,
  policyRequester,
  type Replacement,
  selects,
  wantedBy,
  whyNoRackWork,
} from "@signalbox/model";
import { findPolicies, findPolicyRacks, type Policy, planPolicy, type RackPlan } from "@signalbox/policies";
import { type RackToPlan, standingOf } from "@signalbox/rollouts";
import { profileOf, type Settings } from "@signalbox/service/settings";
import {
  anyOf,
  type Database,
  findOpenIn,
  findRolloutRacks,
  findRollouts,
  IS_RETIRED,
  IS_STOPPED,
  inTransaction,
  later,
  loadRackSnapshots,
  nowMicros,
  type Queryable,
  RACK_LABELS,
  type RackSnapshot,
  readManifest,
  readObstacles,
  readVersions,
  type VersionsRecord,
} from "@signalbox/store";
import { expectedRacks, racks, rolloutRacks, rollouts } from "@signalbox/store/site";
import { and, desc, eq, inArray, isNull, ne, or, sql } from "drizzle-orm";
import { compareRack } from "./compare.ts";
import type { PolicyFacts, RackFacts } from "./facts.ts";

const RACKS_PER_READ = 200;

export interface LoadedPolicy extends PolicyFacts {
  policy: Policy;
  /** For the racks that differ. */
  plans: ReadonlyMap<string, RackToPlan>;
  /** How many racks and switches were read. */
  size: number;
}

interface Candidate {
  rackId: string;
  labels: Record<string, string>;
  isGone: boolean;
}

function namesOf({ selector, spec }: Policy): (rack: Candidate) => boolean {
  const ids = new Set(spec.racks);
  return (rack) => (selector ? selects(selector, rack) : ids.has(rack.rackId));
}

function namedIds({ selector, spec }: Policy): string[] | undefined {
  return selector?.rack === undefined ? spec.racks : [selector.rack];
}

function findCandidates(db: Queryable, ids: string[] | undefined): Promise<Candidate[]> {
  return db
    .select({
      rackId: racks.id,
      labels: RACK_LABELS,
      isGone: sql<boolean>`${racks.deleted} is not null or ${IS_RETIRED}`,
    })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .where(ids && anyOf(racks.id, ids))
    .orderBy(racks.id);
}

/** By rack, a rollout other than the policy's that has yet to finish with it. One that has stopped waits for a person. */
async function otherRollouts(db: Queryable, { rollout }: Policy): Promise<Map<string, string>> {
  const open = db
    .select({ id: rollouts.id })
    .from(rollouts)
    .where(and(or(isNull(rollouts.endedAt), IS_STOPPED), rollout ? ne(rollouts.id, rollout.id) : undefined));
  const { rackId, rolloutId, state, reason } = rolloutRacks;
  const rows = await db
    .select({ rackId, rolloutId })
    .from(rolloutRacks)
    .where(and(inArray(rolloutId, open), or(ne(state, "skipped"), eq(reason, "stopped"))));
  return new Map(rows.map((row) => [row.rackId, row.rolloutId]));
}

async function readRollouts(db: Queryable, policy: Policy): Promise<Pick<PolicyFacts, "rollout" | "rollback">> {
  const own = db
    .select({ id: rollouts.id })
    .from(rollouts)
    .where(eq(rollouts.requester, policyRequester(policy.name)));
  const [rollback] = await db
    .select()
    .from(rollouts)
    .where(inArray(rollouts.rollbackOf, own))
    .orderBy(desc(rollouts.sequence))
    .limit(1);
  const [record] = policy.rollout ? await findRollouts(db, { id: policy.rollout.id }, 1) : [];
  if (!record) return { rollback };
  const entries = await findRolloutRacks(db, record.id);
  return { rollback, rollout: { ...record, racks: new Map(entries.map((entry) => [entry.rackId, entry])) } };
}

/** Asks what the planning of a rollout asks. Otherwise every pass would start a rollout that leaves the rack out. */
function whyNotNow(
  rack: RackSnapshot,
  obstacles: Obstacles,
  planned: RackToPlan,
  read: ReadonlyMap<string, VersionsRecord>,
): Partial<RackFacts> {
  if (!("plan" in planned)) return {};
  const { state, cycle: last } = rack.record;
  const cycle = newCycle({ id: "", requestedAt: "", plan: planned.plan, scope: rack.members.map(({ id }) => id) });
  const standing = standingOf(rack, obstacles, cycle, read);
  const isFailed = state.state === "error" && state.recovery_policy === "maintenance_request_required";
  return {
    otherWork: standing?.reason === "busy" ? standing.refusal.message : undefined,
    obstacle: standing?.reason === "unavailable" ? standing.refusal.message : undefined,
    failedCycleId: isFailed ? (last?.id ?? "") : undefined,
  };
}

async function compareRacks(
  db: Queryable,
  settings: Settings,
  { spec }: Policy,
  manifest: Manifest,
  ids: string[],
): Promise<Pick<LoadedPolicy, "racks" | "plans" | "size">> {
  const impossible = whyNoRackWork(settings.component_manager?.nv_switch_backend);
  const byProfile = new Map(
    Object.values(settings.rack_profiles).map((profile): [object, RackPlan] => [
      profile,
      planPolicy(spec, manifest, profile, settings.signalbox.rack.nvos_first),
    ]),
  );
  const found: RackFacts[] = [];
  const plans = new Map<string, RackToPlan>();
  let size = 0;
  for (let from = 0; from < ids.length; from += RACKS_PER_READ) {
    const part = ids.slice(from, from + RACKS_PER_READ);
    const snapshots = await loadRackSnapshots(db, part);
    const switchIds = snapshots.flatMap((rack) => rack?.members.map(({ id }) => id) ?? []);
    const read = await readVersions(db, switchIds);
    size += switchIds.length;

    const compared = part.map((id, index): RackFacts => {
      const rack = snapshots[index];
      if (!rack) return { id, match: "unknown", detail: "there is no such rack" };
      const profile = profileOf(settings, rack.expected?.rackProfileId ?? null);
      const planned = (profile && byProfile.get(profile)) ?? { unfit: "the rack has no profile" };
      if ("unfit" in planned) return { id, match: "unknown", detail: planned.unfit };
      const { match, detail } = compareRack(
        rack.members.map(({ id, name }) => ({ name, versions: currentVersions(read.get(id)?.observed ?? {}) })),
        rack.missing.filter(({ isSuppressed }) => !isSuppressed).map(({ name, bmcMac }) => name || bmcMac),
        wantedBy(planned.plan) ?? [],
      );
      if (match === "differs" && spec.mode === "enforce") plans.set(id, { rackId: id, plan: planned.plan, profile });
      return { id, match, detail };
    });
    const drifted = snapshots.flatMap((rack) => (rack && plans.has(rack.record.id) ? rack.members : []));
    const obstacles = await readObstacles(
      db,
      drifted.map(({ bmcMac }) => bmcMac),
    );
    for (const [index, one] of compared.entries()) {
      const [rack, planned] = [snapshots[index], plans.get(one.id)];
      found.push({
        ...one,
        ...(rack && planned && (impossible ? { obstacle: impossible } : whyNotNow(rack, obstacles, planned, read))),
      });
    }
  }
  return { racks: found, plans, size };
}

async function readPolicy(db: Queryable, settings: Settings, id: string): Promise<LoadedPolicy | undefined> {
  const all = await findPolicies(db);
  const policy = all.find((one) => one.id === id);
  if (!policy) return undefined;
  const named = namedIds(policy);
  const candidates = new Map((await findCandidates(db, named)).map((rack) => [rack.rackId, rack]));
  const isNamed = namesOf(policy);
  // An id that no rack has stays in, so that a mistyped one does not read as a match.
  const ids = (named ?? [...candidates.keys()]).filter((rackId) => {
    const rack = candidates.get(rackId);
    return !rack || (isNamed(rack) && !rack.isGone);
  });
  const rivals = all
    .filter((one) => one !== policy && one.spec.mode === "enforce")
    .map((one) => ({ name: one.name, isNamed: namesOf(one) }));
  const manifest = parseManifest(await readManifest(db, policy.spec.manifest.digest));
  const compared = await compareRacks(db, settings, policy, manifest, ids);
  const earlier = new Map((await findPolicyRacks(db, id)).map((rack) => [rack.rackId, rack]));
  const others = await otherRollouts(db, policy);
  const repaired = new Set((await findOpenIn(db, "replacement")).map(({ plan }) => (plan as Replacement).rackId));
  return {
    policy,
    plans: compared.plans,
    size: compared.size + candidates.size,
    racks: compared.racks.map((one) => {
      const rack = candidates.get(one.id);
      return {
        ...one,
        rival: rack && rivals.find((rival) => rival.isNamed(rack))?.name,
        otherWork: others.has(one.id) ? `it is part of the rollout ${others.get(one.id)}` : one.otherWork,
        isUnderRepair: repaired.has(one.id),
        earlier: earlier.get(one.id),
      };
    }),
    ...(await readRollouts(db, policy)),
    now: later(await nowMicros(db), 0),
  };
}

/** From one snapshot. Otherwise versions from before a rollout ended would read as drift that it has not cured. */
export function loadPolicy(db: Database, settings: Settings, id: string): Promise<LoadedPolicy | undefined> {
  return inTransaction(db, async (tx) => {
    await tx.execute(sql`set transaction isolation level repeatable read, read only`);
    return readPolicy(tx, settings, id);
  });
}
