// Requests that go straight to the backend. Each is an operation, so that its result can be read after its caller has
// gone. The first step is sent from here, since the caller waits for its answer. The reconciler sees the rest through.
import { randomUUID } from "node:crypto";
import type { DirectOperations, DirectRequest, DirectResult, Dispatched } from "@signalbox/api";
import { createBatcher, isolatingFailures } from "@signalbox/batch";
import { ServiceUnavailable, type Vault } from "@signalbox/bus";
import {
  ALL_NEEDS,
  type Claim,
  currentStep,
  type GateFacts,
  gate,
  isEmergency,
  newPlan,
  obstaclesOn,
  openClaims,
  type PlanSecret,
  type Refusal,
} from "@signalbox/model";
import type { ServiceContext } from "@signalbox/service";
import {
  deleteOperations,
  type EndpointRecord,
  inTransaction,
  isRowError,
  lockObstacles,
  openOperations,
  type Queryable,
  type RequestWork,
  readObstacles,
  readSwitchesAt,
  saveClaims,
  saveRequestWork,
} from "@signalbox/store";
import { currentTraceparent } from "@signalbox/telemetry";
import type { Jobs } from "../jobs/jobs.ts";
import type { Target } from "../jobs/nodes.ts";
import { type DirectFacts, RECHECK_MS, refused } from "./decide.ts";
import { holderOf, sendStep, startDirectReconciler, withdrawStep } from "./reconciler.ts";
import { forgetSecrets, keepSecrets, type Secrets } from "./secrets.ts";

type Requested = DirectFacts & Pick<DirectRequest, "attempt"> & { overridesHolds: boolean };
type Accepting = Requested & { traceparent: string | null };

const BATCH = { maxSize: 500 };

function workOf(operations: Requested[], isOpen: boolean): RequestWork[] {
  return operations.flatMap(({ attempt, target, id }) =>
    attempt ? { attempt, target, workId: isOpen ? id : null } : [],
  );
}

/** For operations whose call was turned away. They have not used their request's id up. */
async function withdraw(tx: Queryable, operations: Requested[]): Promise<undefined[]> {
  await deleteOperations(
    tx,
    operations.map(({ id }) => id),
  );
  await saveRequestWork(tx, workOf(operations, false));
  return operations.map(() => undefined);
}

/** Opens each operation that the gate lets through, together with its claim. */
async function accept(tx: Queryable, wanted: Accepting[]): Promise<(Refusal | undefined)[]> {
  const macs = wanted.map(({ plan }) => plan.bmcMac);
  const obstacles = await lockObstacles(tx, macs);
  const records = await readSwitchesAt(tx, macs);
  const taken = new Map<string, Claim>();
  const refusals = wanted.map((operation) => {
    const { bmcMac } = operation.plan;
    const request = {
      route: "direct" as const,
      action: currentStep(operation.plan),
      overridesHolds: operation.overridesHolds,
    };
    const found = obstaclesOn(obstacles, bmcMac);
    const claim = taken.get(bmcMac) ?? found.claim;
    const refusal = gate(request, { ...found, claim, record: records.get(bmcMac) ?? null, rackPause: null });
    if (refusal) return refusal;
    for (const [mac, own] of openClaims(holderOf(operation), [{ bmcMac }])) taken.set(mac, own);
    return undefined;
  });
  const dueAt = new Date(obstacles.now.getTime() + RECHECK_MS);
  await openOperations(
    tx,
    wanted.flatMap((operation, index) =>
      refusals[index] ? [] : { ...operation, slot: "direct" as const, state: "running" as const, dueAt },
    ),
  );
  await saveClaims(tx, taken, obstacles.now);
  await saveRequestWork(
    tx,
    workOf(
      wanted.filter((_, index) => !refusals[index]),
      true,
    ),
  );
  return refusals;
}

export function startDirectOperations(
  context: ServiceContext,
  jobs: Jobs,
  vault: Vault,
  emergency: DirectOperations,
): DirectOperations {
  const { db, log, onStop } = context;
  const { backend, nodes, background } = jobs;
  const reconciler = startDirectReconciler(context, jobs, vault);
  onStop(reconciler.stop);

  // A request that its repeat has taken over is refused by the database, and must not fail the others in its batch.
  const open = createBatcher({
    ...BATCH,
    run: isolatingFailures((wanted: Accepting[]) => inTransaction(db, (tx) => accept(tx, wanted)), isRowError),
  });
  const discard = createBatcher({
    ...BATCH,
    run: isolatingFailures((unsent: Requested[]) => inTransaction(db, (tx) => withdraw(tx, unsent)), isRowError),
  });
  const obstaclesOf = createBatcher<string, Omit<GateFacts, "record" | "rackPause">>({
    ...BATCH,
    run: (macs) => readObstacles(db, macs).then((found) => macs.map((mac) => obstaclesOn(found, mac))),
  });

  async function prepare(
    endpoint: EndpointRecord,
    { steps: [action], logins, overridesHolds }: DirectRequest,
  ): Promise<Target | Dispatched> {
    const unsupported = backend.cannot(action.kind);
    if (unsupported) return { outcome: "unsupported", message: unsupported };
    const facts = { record: endpoint.record, rackPause: null, ...(await obstaclesOf(endpoint.expected.bmcMac)) };
    const refusal = gate({ route: "direct", action, overridesHolds }, facts);
    if (refusal) return refused(refusal);
    const target = await nodes.target(endpoint, ALL_NEEDS, logins);
    return typeof target === "string" ? { outcome: "incomplete", message: target } : target;
  }

  function outage(error: unknown, note = ""): Dispatched {
    log.error({ err: error }, "a direct request failed");
    const cause = error instanceof ServiceUnavailable ? error.message : "the component manager's log has the cause";
    return { outcome: "rejected", message: `the request was interrupted: ${cause}${note}`, isBackendDown: true };
  }

  async function sendFirstStep(operation: Requested, target: Target, secrets: Secrets): Promise<DirectResult> {
    const { id, plan } = operation;
    const refusal = await open({ ...operation, traceparent: currentTraceparent() });
    if (refusal) return { answer: refused(refusal) };
    await keepSecrets(vault, id, plan, secrets);
    const answer = await sendStep(jobs, operation, target, secrets.token?.password);
    if (answer.outcome === "rejected" || answer.outcome === "invalid") {
      await forgetSecrets(vault, id, plan);
      await discard(operation);
      return { answer };
    }
    // The answer is in the ledger. Waiting for the pass that reads it there means that a caller who has been told of an
    // end finds the operation ended and the switch free.
    await reconciler.wake(id);
    return { answer, operationId: id };
  }

  async function start(endpoint: EndpointRecord, request: DirectRequest): Promise<DirectResult> {
    const target = await prepare(endpoint, request).catch(outage);
    if ("outcome" in target) return { answer: target };
    const {
      kind,
      requester,
      steps,
      logins,
      accessToken,
      targetVersion,
      update,
      attempt,
      overridesHolds = false,
    } = request;
    const secrets: Secrets = {
      ...logins,
      token: accessToken ? { username: "access_token", password: accessToken } : undefined,
    };
    const kept = steps.length > 1 ? (Object.keys(secrets) as PlanSecret[]).filter((name) => secrets[name]) : [];
    const plan = newPlan(target.bmcMac, steps, { secrets: kept, targetVersion, update });
    const id = randomUUID();
    const operation = { id, target: target.id, kind, requester, plan, message: "", ageMs: 0, attempt, overridesHolds };
    try {
      return await sendFirstStep(operation, target, secrets);
    } catch (error) {
      // Should this fail too, the operation's timer leads to the same end.
      void withdrawStep(jobs, operation).then(
        () => reconciler.wake(id),
        () => undefined,
      );
      return { answer: outage(error, `; the operation ${id} will say whether anything was sent`), operationId: id };
    }
  }

  const isUrgent = ({ steps: [action] }: DirectRequest): boolean => isEmergency({ route: "direct", action });

  return {
    async check(endpoint, request) {
      if (isUrgent(request)) return emergency.check(endpoint, request);
      const target = await prepare(endpoint, request);
      return "outcome" in target ? target : undefined;
    },
    // The API stops waiting for its callers sooner than a backend may take to answer.
    start: (endpoint, request) =>
      background.run(
        isUrgent(request)
          ? emergency.start(endpoint, request).catch((error: unknown) => ({ answer: outage(error) }))
          : start(endpoint, request),
      ),
  };
}
