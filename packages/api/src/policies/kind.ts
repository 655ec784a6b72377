// FirmwarePolicy, as apply, pause and delete see it (X45). Each of them reaches the policy's rollout in its own
// transaction, so that no rack is started for what the request has taken back.
import { type Manifest, parseManifest } from "@signalbox/manifest";
import {
  type Declaration,
  firmwareTokenPath,
  type PolicyReadiness,
  policyRequester,
  whyNoRackWork,
} from "@signalbox/model";
import {
  findPolicies,
  lockPolicy,
  type PolicySpec,
  parsePolicy,
  planPolicy,
  withdrawRollout,
} from "@signalbox/policies";
import type { Problem } from "@signalbox/resources";
import { editRollout, lockRollout, type Queryable, readManifest } from "@signalbox/store";
import { policies, rollouts } from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { quoted } from "../refusals.ts";

/** Each pass over a policy reads all the others. */
export const MAX_POLICIES = 256;

export const PENDING: PolicyReadiness = {
  status: "Unknown",
  reason: "Pending",
  message: "waiting for the rack controller",
  isFinal: false,
};

/** Has the controller drop any pass that is under way, and make another. */
export const CHANGED = { readiness: null, revision: sql`${policies.revision} + 1`, dueAt: sql`now()` };

const specOf = ({ spec }: Declaration): PolicySpec => spec as PolicySpec;

async function manifestOf(db: Queryable, one: Declaration): Promise<Manifest> {
  return parseManifest(await readManifest(db, specOf(one).manifest.digest));
}

/** Its racks are live, so the manifest need only suit some profile of the site. */
async function problemsOf(db: Queryable, { settings, vault }: ApiContext, one: Declaration): Promise<Problem[]> {
  const spec = specOf(one);
  const manifest = await manifestOf(db, one);
  const problems: Problem[] = [];
  const plans = Object.values(settings.rack_profiles).map((profile) => planPolicy(spec, manifest, profile, false));
  const unfit = plans.flatMap((plan) => ("unfit" in plan ? plan.unfit : []));
  if (unfit[0] && unfit.length === plans.length) problems.push({ path: ["spec", "manifest"], message: unfit[0] });
  if (spec.mode === "report") return problems;

  const impossible = whyNoRackWork(settings.component_manager?.nv_switch_backend);
  if (impossible) problems.push({ path: ["spec", "mode"], message: `cannot be enforce at this site: ${impossible}` });
  const token = spec.access_token_credential;
  if (token && !(await vault.read(firmwareTokenPath(token)))) {
    const message = `no token ${quoted(token)} has been stored; see signalbox credential set token`;
    problems.push({ path: ["spec", "access_token_credential"], message });
  }
  return problems;
}

/** A pause that a person has put on the rollout itself is neither replaced nor lifted. */
async function passPauseOn(tx: Queryable, { name, pause }: Declaration, rolloutId: string): Promise<void> {
  const rollout = await lockRollout(tx, rolloutId);
  const by = policyRequester(name);
  if (rollout?.endedAt !== null || (rollout.pause && rollout.pause.by !== by)) return;
  const passed = pause && { by, at: pause.at, reason: `${pause.by} paused the policy: ${pause.reason}` };
  if (passed || rollout.pause) await editRollout(tx, rolloutId, { pause: passed, waitingFor: null });
}

async function store(tx: Queryable, one: Declaration): Promise<void> {
  const { id, name, generation: declaredGeneration } = one;
  const declared = { manifestName: (await manifestOf(tx, one)).name, declaredGeneration };
  const before = await lockPolicy(tx, id);
  if (!before) {
    // What became of an earlier policy of this name is nothing to this one.
    const seenRollback = sql`(select coalesce(max(${rollouts.sequence}), 0) from ${rollouts})`;
    await tx.insert(policies).values({ id, name, ...declared, seenRollback });
    return;
  }
  if (before.declaredGeneration !== declaredGeneration) await withdrawRollout(tx, before);
  else if (before.rollout) await passPauseOn(tx, one, before.rollout.id);
  await tx
    .update(policies)
    .set({ ...declared, ...CHANGED })
    .where(eq(policies.id, id));
}

export const firmwarePolicy = {
  parse: parsePolicy,

  async check(tx: Queryable, wanted: Declaration[], others: Declaration[], context: ApiContext): Promise<Problem[][]> {
    if (wanted.length + others.length > MAX_POLICIES)
      return [[{ path: [], message: `a site may have at most ${MAX_POLICIES} policies` }]];
    const problems: Problem[][] = [];
    for (const one of wanted) problems.push(await problemsOf(tx, context, one));
    return problems;
  },

  async stored(tx: Queryable, declarations: Declaration[]): Promise<void> {
    for (const one of declarations) await store(tx, one);
  },

  async deleting(tx: Queryable, declarations: Declaration[]): Promise<void> {
    for (const { id } of declarations) {
      const record = await lockPolicy(tx, id);
      if (record) await withdrawRollout(tx, record);
    }
  },

  async statuses(db: Queryable, declarations: Declaration[]): Promise<PolicyReadiness[]> {
    const found = await findPolicies(
      db,
      declarations.map(({ id }) => id),
    );
    const byId = new Map(found.map(({ id, readiness }) => [id, readiness]));
    return declarations.map(({ id }) => byId.get(id) ?? PENDING);
  },
};
