// Takes orders to the backend: like ones together, each through the ledger, and no more calls at once than allowed.
import type { Dispatched } from "@signalbox/api";
import { createBatcher } from "@signalbox/batch";
import {
  ACTIONS,
  type Action,
  type CallResult,
  errorMessage,
  foreignText,
  isUnderWay,
  printOf,
} from "@signalbox/model";
import { keepTrying } from "@signalbox/service";
import type { Settings } from "@signalbox/service/settings";
import { addNotes, type Database, inTransaction, readManifest, requestExplorations } from "@signalbox/store";
import { currentTraceparent } from "@signalbox/telemetry";
import type { LimitFunction } from "p-limit";
import type { Logger } from "pino";
import type { Backend, BackendAction } from "../backends/backend.ts";
import { type Confirm, whyUnconfirmed } from "../identity/confirmer.ts";
import { allowsSsh, type Check, checkBefore, notesFor } from "../identity/policy.ts";
import { admit, type Intent } from "./admission.ts";
import { refusalNotes } from "./backend-refusals.ts";
import { type Answer, findCalls, forgetRejected, freesKey, type RecordedCall, recordAnswers } from "./ledger.ts";
import { countCalls } from "./metrics.ts";
import type { Target } from "./nodes.ts";

export interface Order extends Intent {
  targets: Target[];
  /** For an action that names a manifest. */
  accessToken?: string;
  /** Whether its caller has stopped waiting for the answer. */
  isLate?(): boolean;
  /** For its operation, once it has been admitted. */
  notes?: string[];
}

/** By switch id. */
export type Results = Record<string, Dispatched>;

export interface Dispatcher {
  send(order: Order): Promise<Results>;
  /** What is on record for a key. A rejection is given once, and the key is then free again. */
  recorded(key: string): Promise<Results | undefined>;
}

export interface DispatcherOptions {
  db: Database;
  log: Logger;
  settings: Settings;
  backend: Backend;
  limit: LimitFunction;
  confirm: Confirm;
  stopping: AbortSignal;
  onJobsStarted(): void;
}

/** An RMS batch leaves one record more than it has nodes, and costs polls of its own, so a short wait pays. */
const LINGER_MS = 10;
/** Time to record an answer that came at the last moment. */
export const DEADLINE_MARGIN_MS = 5_000;
/** Sent after a freeze, a call could land once its intent has been declared unknown and an operator has repeated it. */
const STALLED: CallResult = { outcome: "rejected", message: "the component manager stalled before it could send" };

export function sameForAll(switchIds: string[], result: Dispatched): Results {
  return Object.fromEntries(switchIds.map((id) => [id, result]));
}

function resultsOf(recorded: RecordedCall[]): Results {
  return Object.fromEntries(recorded.map(({ nodeId, result }) => [nodeId, result]));
}

/** For a call whose intent was lost in a failover while it was being sent. Nobody will follow its jobs (X35). */
function unrecorded({ targets }: Order, answers: Map<Target, CallResult>): Results {
  const lost: CallResult = { outcome: "unknown", message: "the database failed over, and lost the record of its job" };
  return Object.fromEntries(
    targets.map((target) => {
      const answer = answers.get(target) as CallResult;
      return [target.id, isUnderWay(answer.outcome) ? lost : answer];
    }),
  );
}

export function createDispatcher({
  db,
  log,
  settings,
  backend,
  limit,
  confirm,
  stopping,
  onJobsStarted,
}: DispatcherOptions): Dispatcher {
  const noteRefused = refusalNotes(db, log, settings);
  const find = createBatcher({ maxSize: 250, concurrency: 2, run: (keys: string[]) => findCalls(db, keys) });
  // Switches that are updated together share one copy of their manifest.
  const manifestOf = createBatcher({
    maxSize: Number.MAX_SAFE_INTEGER,
    async run(digests: string[]) {
      const bodies = new Map<string, string>();
      for (const digest of new Set(digests)) bodies.set(digest, await readManifest(db, digest));
      return digests.map((digest) => bodies.get(digest) as string);
    },
  });

  async function recorded(key: string): Promise<Results | undefined> {
    const found = await find(key);
    if (found.length === 0) return undefined;
    if (freesKey(found)) await forgetRejected(db, [key]);
    return resultsOf(found);
  }

  /** An earlier call under the same key may have been sent, and then its result is the true answer. */
  async function refuse({ key, targets }: Order, result: Dispatched): Promise<Results> {
    return (
      (await recorded(key)) ??
      sameForAll(
        targets.map(({ id }) => id),
        result,
      )
    );
  }

  async function note({ notes = [], targets: [first] }: Order): Promise<void> {
    if (!first || notes.length === 0) return;
    log.warn({ id: first.id, notes }, "a call is sent although an identity was not confirmed");
    await addNotes(db, first.bmcMac, notes).catch((err: unknown) =>
      log.error({ err }, "cannot store an operation's notes"),
    );
  }

  async function call(
    action: BackendAction,
    orders: Order[],
    answerMs: number,
    admittedAt: number,
  ): Promise<Results[]> {
    const targets = orders.flatMap((order) => order.targets);
    const giveUpAt = performance.now() + answerMs;
    const isStale = performance.now() - admittedAt > DEADLINE_MARGIN_MS;
    const [results] = await Promise.all([
      isStale ? targets.map(() => STALLED) : backend.submit(action, targets),
      ...orders.map(note),
    ]);
    const byTarget = new Map(targets.map((target, index) => [target, results[index] as CallResult]));
    const answers = (): Answer[] =>
      orders.map((order) => ({
        key: order.key,
        results: new Map(order.targets.map((target) => [target.bmcMac, byTarget.get(target) as CallResult])),
        isLate: order.isLate?.() ?? false,
      }));
    const tokenPrint = "accessToken" in action && action.accessToken ? printOf(action.accessToken) : null;
    // The answer exists nowhere else, so it must outlast a restart of the database.
    const saved = await keepTrying(giveUpAt, () => recordAnswers(db, answers(), tokenPrint));

    countCalls(saved.flat());
    onJobsStarted();
    if (!isStale)
      await noteRefused(
        saved.flat().filter((one) => freesKey([one])),
        "rejected",
      );
    if (action.kind === "power") {
      const macs = targets.map(({ bmcMac }) => bmcMac);
      await inTransaction(db, (tx) => requestExplorations(tx, macs, "power")).catch((error: unknown) =>
        log.warn({ err: error }, "cannot have the power state read again"),
      );
    }
    return orders.map((order, index) => (saved[index]?.length ? resultsOf(saved[index]) : unrecorded(order, byTarget)));
  }

  /** The orders are alike, so one action stands for all. */
  async function dispatch(action: BackendAction, orders: Order[]): Promise<Results[]> {
    try {
      // A stop waits for the calls that have been sent, and so must not begin those that were waiting for their turn.
      stopping.throwIfAborted();
      await backend.ready();
    } catch (error) {
      const down: Dispatched = { outcome: "rejected", message: foreignText(errorMessage(error)), isBackendDown: true };
      if (!stopping.aborted)
        await noteRefused(
          orders.flatMap(({ targets }) => targets),
          "backendUnreachable",
        );
      return Promise.all(orders.map((order) => refuse(order, down)));
    }
    const count = orders.reduce((sum, { targets }) => sum + targets.length, 0);
    const answerMs = backend.deadlineMs(action, count) + DEADLINE_MARGIN_MS;
    const admittedAt = performance.now();
    const { heldFor } = ACTIONS[action.kind];
    const admissions = await admit(db, orders, { answerMs, settleMs: heldFor && settings.signalbox.rack[heldFor] });
    const admitted = orders.filter((_, index) => admissions[index] === "admitted");
    const sent = admitted.length > 0 ? await call(action, admitted, answerMs, admittedAt) : [];
    const byOrder = new Map(admitted.map((order, index) => [order, sent[index] as Results]));

    const answers = orders.map((order, index) => {
      const admission = admissions[index];
      if (typeof admission === "object") {
        const ids = order.targets.map(({ id }) => id);
        return sameForAll(ids, {
          outcome: "rejected",
          message: admission.message,
          refusal: admission,
          refusalCode: admission.code,
        });
      }
      return byOrder.get(order) ?? refuse(order, { outcome: "rejected", message: "an earlier try was rejected" });
    });
    return Promise.all(answers);
  }

  const lanes = new Map<string, { users: number; add(order: Order): Promise<Results> }>();

  async function gather(action: BackendAction, order: Order, target: Target): Promise<Results> {
    const name = backend.batchKey(action, target);
    const lane = lanes.get(name) ?? {
      users: 0,
      add: createBatcher<Order, Results>({
        maxSize: backend.batchLimit(action),
        concurrency: limit.concurrency,
        lingerMs: LINGER_MS,
        run: (orders) => limit(dispatch, action, orders),
      }),
    };
    lanes.set(name, lane);
    lane.users++;
    try {
      return await lane.add(order);
    } finally {
      if (--lane.users === 0) lanes.delete(name);
    }
  }

  async function withManifest(action: Action, accessToken: string | undefined): Promise<BackendAction> {
    if (!("digest" in action)) return action;
    const { digest, ...rest } = action;
    return { ...rest, manifest: await manifestOf(digest), accessToken };
  }

  /** Any doubt that the readings raise is stored, where the gate finds it when the call is admitted. */
  async function confirmed(order: Order, check: Check): Promise<Order> {
    const read = await Promise.all(order.targets.map(({ bmcMac, nvos }) => confirm(bmcMac, nvos?.login, check)));
    const targets = order.targets.map((target, index) => {
      const own = read[index];
      return { ...target, unconfirmed: whyUnconfirmed(own), allowsSsh: own && allowsSsh(own) };
    });
    return {
      ...order,
      targets,
      notes: notesFor(
        order.action,
        read.filter((own) => own !== undefined),
      ),
    };
  }

  async function route(given: Order): Promise<Results> {
    const check = checkBefore(given.action);
    // A caller asks again until it has the answer, and by then the switch may be in the middle of its reset.
    const answered = check && (await recorded(given.key));
    if (answered) return answered;
    const order = check ? await confirmed(given, check) : given;
    const action = await withManifest(order.action, order.accessToken);
    const [target] = order.targets;
    const isRackWide = action.kind === "fabric" || action.kind === "rack-certificate";
    if (target && order.targets.length === 1 && !isRackWide) return gather(action, order, target);
    const [results] = await limit(dispatch, action, [order]);
    return results as Results;
  }

  const underWay = new Map<string, Promise<Results>>();
  return {
    recorded,
    send(order) {
      const sending =
        underWay.get(order.key) ??
        route({ ...order, traceparent: currentTraceparent() }).finally(() => underWay.delete(order.key));
      underWay.set(order.key, sending);
      return sending;
    },
  };
}
