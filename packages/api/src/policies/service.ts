import { POLICY_KIND } from "@signalbox/model";
import {
  findPolicies,
  findPolicyRacks,
  lockPolicy,
  type Policy,
  tallyPolicies,
  withdrawRollout,
} from "@signalbox/policies";
import type { Policy as PolicyMessage, PolicyServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { declarationId } from "@signalbox/resources";
import { findRollouts, inTransaction, type Queryable } from "@signalbox/store";
import { policies, policyRacks } from "@signalbox/store/site";
import { and, eq } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { failedPrecondition, notFound, quoted } from "../refusals.ts";
import { changedError } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { CHANGED, PENDING } from "./kind.ts";

const idOf = (name: string): string => declarationId(POLICY_KIND, name, null);
const noSuch = (name: string): Error => notFound(`there is no ${POLICY_KIND} ${quoted(name)}`);

function policyMessage(policy: Policy, counts: PolicyMessage["counts"]): PolicyMessage {
  const { name, spec, generation, changedBy, changedAt, stop } = policy;
  const { status: ready, reason, message } = policy.readiness ?? PENDING;
  // What was found against an earlier manifest says nothing of this one.
  const isCurrent = policy.checkedDigest === spec.manifest.digest;
  const total = Object.values(counts).reduce((sum, racks) => sum + racks, 0);
  return {
    ...{ name, generation, changedBy, changedAt, ready, reason, message },
    mode: spec.mode,
    manifest: { name: policy.manifestName, digest: spec.manifest.digest },
    checkedAt: (isCurrent && policy.checkedAt) || undefined,
    counts: isCurrent ? counts : { matches: 0, differs: 0, unknown: total },
    rolloutId: policy.rollout?.id ?? "",
    stop: stop
      ? { cause: stop.cause, message: stop.message, at: new Date(stop.at), rolloutId: stop.rolloutId ?? "" }
      : undefined,
    racks: [],
  };
}

async function readPolicy(db: Queryable, name: string): Promise<{ policy: PolicyMessage }> {
  const [policy] = await findPolicies(db, [idOf(name)]);
  if (!policy) throw noSuch(name);
  const found = await findPolicyRacks(db, policy.id);
  const counts = { matches: 0, differs: 0, unknown: 0 };
  for (const { match } of found) counts[match]++;
  const message = policyMessage(policy, counts);
  const racks = found.map(({ rackId, match, standing, detail }) =>
    message.checkedAt
      ? { rackId, match, standing, detail }
      : { rackId, match: "unknown", standing: "unknown", detail: "it has yet to be compared" },
  );
  return { policy: { ...message, racks } };
}

async function resume(tx: Queryable, name: string, expectedStopAt: Date | undefined): Promise<void> {
  const policy = await lockPolicy(tx, idOf(name));
  if (!policy) throw noSuch(name);
  const { id, stop } = policy;
  if (stop && expectedStopAt && Date.parse(stop.at) !== expectedStopAt.getTime())
    throw changedError(`the policy has stopped since, for another cause: ${stop.message}`);
  const [rollout] = stop && policy.rollout ? await findRollouts(tx, { id: policy.rollout.id }, 1) : [];
  if (rollout?.endedAt === null)
    throw failedPrecondition("wrongState", `the rollout ${rollout.id} still has racks under way; wait for it to end`);

  const uncured = await tx
    .select({ rackId: policyRacks.rackId })
    .from(policyRacks)
    .where(and(eq(policyRacks.policyId, id), eq(policyRacks.standing, "uncured")));
  if (!stop && uncured.length === 0)
    throw failedPrecondition("wrongState", "the policy has not stopped, and has given up on no rack");
  await recordWork(tx, [[name, id]]);
  await tx.update(policyRacks).set({ updates: 0, isUnproven: false }).where(eq(policyRacks.policyId, id));
  if (stop) await withdrawRollout(tx, policy);
  // Only a rollout that the person has been told of is put aside.
  await tx
    .update(policies)
    .set({ ...CHANGED, ...(stop && { stop: null, rollout: null }) })
    .where(eq(policies.id, id));
}

export function policyHandlers({ db }: ApiContext): RpcHandlers<typeof PolicyServiceService> {
  return {
    async listPolicies() {
      const found = await findPolicies(db);
      const tallyOf = await tallyPolicies(db);
      return { policies: found.map((policy) => policyMessage(policy, tallyOf(policy.id))) };
    },
    getPolicy: ({ name }) => readPolicy(db, name),
    async resumePolicy({ name, expectedStopAt }) {
      await inTransaction(db, (tx) => resume(tx, name, expectedStopAt));
      return readPolicy(db, name);
    },
  };
}
