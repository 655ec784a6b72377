// Requests that go straight to the backend. Each is an operation, so that its result can be read after its caller has
// gone. The API sends the first step itself, since it must answer for it. Any replica sees the rest through.
import { randomUUID } from "node:crypto";
import { createBatcher } from "@signalbox/batch";
import { consumeWakeUps, ServiceUnavailable, type Vault } from "@signalbox/bus";
import type { OperationKind } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Login } from "@signalbox/proto/internal";
import { startWorkLoop } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  advanceDirectOperations,
  type DirectProgress,
  deleteOperations,
  type EndpointRecord,
  findOperations,
  later,
  type NewOperation,
  nowMicros,
  openOperations,
  operationTimers,
  readManifest,
} from "@signalbox/store";
import { continuing, currentTraceparent } from "@signalbox/telemetry";
import type { BackendAction } from "../backends/backend.ts";
import type { Order, Refusal } from "../jobs/dispatcher.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { type Entry, neverSent, withdraw } from "../jobs/ledger.ts";
import { EVERYTHING, type LoginOverrides, type Target } from "../jobs/nodes.ts";
import { createBusyCheck, isEmergency, whyNotDirect } from "./interlock.ts";
import {
  afterEntry,
  afterRefusal,
  keyOf,
  type Plan,
  type Progress,
  type Secret,
  type Step,
  secretPath,
  stepName,
  stepOf,
} from "./plan.ts";

export interface DirectRequest {
  kind: OperationKind;
  requester: string;
  steps: [Step, ...Step[]];
  logins: LoginOverrides;
  accessToken?: string;
  targetVersion?: string;
}

/** Without an operation, nothing was sent. */
export interface DirectResult {
  answer: Entry | Refusal;
  operationId?: string;
}

export interface DirectOperations {
  /** Why `start` would refuse before it asks the backend. */
  check(endpoint: EndpointRecord, request: DirectRequest): Promise<Refusal | undefined>;
  /** Never rejects, so that trouble with one switch cannot hide what was sent to the others of a request. */
  start(endpoint: EndpointRecord, request: DirectRequest): Promise<DirectResult>;
}

type Secrets = Partial<Record<Secret, Login>>;

/** A first step that has not reached the ledger by then has lost its sender. */
const UNSENT_AFTER_MS = 120_000;
const BATCH = { maxSize: 500 };

function each<Item>(work: (items: Item[]) => Promise<void>): (item: Item) => Promise<void> {
  return createBatcher<Item, void>({ ...BATCH, run: (items) => work(items).then(() => items.map(() => undefined)) });
}

export function startDirectOperations(context: ServiceContext, jobs: Jobs, vault: Vault): DirectOperations {
  const { db, bus, log, onStop } = context;
  const { backend, nodes, dispatcher } = jobs;
  const open = each<NewOperation>(async (opened) => {
    const dueAt = later(await nowMicros(db), UNSENT_AFTER_MS);
    await openOperations(
      db,
      opened.map((operation) => ({ ...operation, dueAt })),
    );
  });
  const whyBusy = createBusyCheck(db);
  const discard = each<string>((ids) => deleteOperations(db, ids));
  const advance = each<DirectProgress>((updates) => advanceDirectOperations(db, updates));
  const load = createBatcher({
    ...BATCH,
    async run(ids: string[]) {
      const byId = new Map((await findOperations(db, { ids, onlyOpen: true })).map((found) => [found.id, found]));
      return ids.map((id) => byId.get(id));
    },
  });
  // Switches that are updated together share one copy of their manifest.
  const manifestOf = createBatcher({
    maxSize: Number.MAX_SAFE_INTEGER,
    async run(digests: string[]) {
      const bodies = new Map<string, string>();
      for (const digest of new Set(digests)) bodies.set(digest, await readManifest(db, digest));
      return digests.map((digest) => bodies.get(digest) as string);
    },
  });

  async function prepare(endpoint: EndpointRecord, step: Step, logins: LoginOverrides): Promise<Target | Refusal> {
    const unsupported = backend.cannot(step.kind);
    if (unsupported) return { refused: "unsupported", message: unsupported };
    const held = whyNotDirect(endpoint.record, step);
    if (held) return { refused: "held", message: held };
    const target = await nodes.target(endpoint, isEmergency(step) ? ["bmc-address", "bmc-login"] : EVERYTHING, logins);
    return typeof target === "string" ? { refused: "incomplete", message: target } : target;
  }

  async function send(id: string, plan: Plan, target: Target, secrets: Secrets): Promise<Entry | Refusal> {
    const step = stepOf(plan);
    const action: BackendAction =
      "digest" in step
        ? { ...step, manifest: await manifestOf(step.digest), accessToken: secrets.token?.password }
        : step;
    const order: Order = {
      key: keyOf(id, plan),
      waiter: { kind: "operation", id },
      action,
      targets: [target],
      ignoresLock: isEmergency(step),
      veto: (records) => whyNotDirect(records.get(target.id), step),
    };
    const answer = await dispatcher.send(order);
    return Array.isArray(answer) ? (answer[0] as Entry) : answer;
  }

  async function forgetSecrets(id: string, plan: Plan): Promise<void> {
    await Promise.all(plan.secrets.map((secret) => vault.delete(secretPath(id, secret))));
  }

  async function save(id: string, progress: Progress): Promise<number | null> {
    const hasEnded = progress.state !== "running";
    if (hasEnded) await forgetSecrets(id, progress.plan);
    await advance({ id, ...progress });
    return hasEnded ? null : progress.dueInMs;
  }

  async function sendLaterStep(id: string, plan: Plan): Promise<Progress> {
    const endpoint = await nodes.find(plan.bmcMac);
    if (!endpoint) return afterRefusal(plan, "the switch is no longer in the inventory");
    const secrets: Secrets = {};
    for (const secret of plan.secrets) secrets[secret] = await vault.read(secretPath(id, secret));
    const target = await prepare(endpoint, stepOf(plan), secrets);
    const answer = "refused" in target ? target : await send(id, plan, target, secrets);
    const isPaused = endpoint.record !== null && whyPaused(endpoint.record) !== undefined;
    return "refused" in answer ? afterRefusal(plan, answer.message, isPaused) : afterEntry(plan, answer);
  }

  async function follow(id: string): Promise<number | null> {
    const operation = await load(id);
    if (!operation) return null;
    const plan = operation.plan as Plan;
    const key = keyOf(id, plan);
    const [entry] = (await dispatcher.recorded(key)) ?? [];
    if (entry) return save(id, afterEntry(plan, entry));
    if (plan.at > 0) return save(id, await continuing([operation.traceparent], () => sendLaterStep(id, plan)));

    const node = { id: operation.target, bmcMac: plan.bmcMac };
    await withdraw(db, { key, action: stepName(stepOf(plan)), waiter: { kind: "operation", id }, nodes: [node] });
    return follow(id);
  }

  const timers = operationTimers(db);
  const loop = startWorkLoop({ log, timers, leaseMs: 10_000, capacity: 500, sweepMs: 2_000, work: follow });
  onStop(loop.stop);
  onStop(consumeWakeUps(bus, "operation", loop.wake));

  async function prepareFirst(endpoint: EndpointRecord, { steps, logins }: DirectRequest): Promise<Target | Refusal> {
    const target = await prepare(endpoint, steps[0], logins);
    const busy = "refused" in target || isEmergency(steps[0]) ? undefined : await whyBusy(target);
    return busy ? { refused: "held", message: busy } : target;
  }

  function outage(error: unknown, note = ""): Refusal {
    log.error({ err: error }, "a direct request failed");
    const cause = error instanceof ServiceUnavailable ? error.message : "the component manager's log has the cause";
    return { refused: "unreachable", message: `the request was interrupted: ${cause}${note}` };
  }

  async function sendFirstStep(id: string, target: Target, request: DirectRequest): Promise<DirectResult> {
    const { kind, requester, steps, logins, accessToken, targetVersion } = request;
    const token = accessToken ? { username: "access_token", password: accessToken } : undefined;
    const secrets: Secrets = { ...logins, token };
    const kept = steps.length > 1 ? (Object.keys(secrets) as Secret[]).filter((name) => secrets[name]) : [];
    const plan: Plan = { bmcMac: target.bmcMac, steps, at: 0, refusals: 0, secrets: kept, targetVersion };
    await open({
      id,
      target: target.id,
      slot: "direct",
      kind,
      requester,
      state: "running",
      plan,
      traceparent: currentTraceparent(),
    });
    await Promise.all(kept.map((name) => vault.write(secretPath(id, name), secrets[name] as Login)));
    if (isEmergency(steps[0])) {
      log.warn({ audit: true, id: target.id, operation: id, requester }, "a forced power-off passes every interlock");
    }

    const answer = await send(id, plan, target, secrets);
    if ("refused" in answer || neverSent(answer)) {
      await forgetSecrets(id, plan);
      await discard(id);
      return { answer };
    }
    // The answer is in the ledger and stands even if it cannot be saved here. And a job's event may come before the save.
    const dueInMs = await save(id, afterEntry(plan, answer)).catch(() => 0);
    if (dueInMs !== null) void loop.wake(id);
    return { answer, operationId: id };
  }

  return {
    async check(endpoint, request) {
      const target = await prepareFirst(endpoint, request);
      return "refused" in target ? target : undefined;
    },

    async start(endpoint, request) {
      const target = await prepareFirst(endpoint, request).catch(outage);
      if ("refused" in target) return { answer: target };
      const id = randomUUID();
      return sendFirstStep(id, target, request).catch((error: unknown) => {
        void loop.wake(id);
        return { answer: outage(error, `; the operation ${id} will say whether anything was sent`), operationId: id };
      });
    },
  };
}
