// Takes orders to the backend: like ones together, each through the ledger, and no more calls at once than allowed.
import { createBatcher } from "@signalbox/batch";
import { type CallResult, errorMessage, foreignText, type SwitchRecord } from "@signalbox/model";
import { type Database, inTransaction, readSwitches, requestExplorations } from "@signalbox/store";
import { currentTraceparent } from "@signalbox/telemetry";
import type { LimitFunction } from "p-limit";
import type { Logger } from "pino";
import type { Backend, BackendAction } from "../backends/backend.ts";
import {
  admit,
  describeHolder,
  type Entry,
  findCalls,
  forgetRejected,
  type Intent,
  neverSent,
  type Result,
  record,
  type Waiter,
} from "./ledger.ts";
import { countCalls } from "./metrics.ts";
import type { Target } from "./nodes.ts";
import { keepTrying } from "./patience.ts";
import { printOf } from "./redaction.ts";

export interface Order {
  key: string;
  waiter: Waiter;
  action: BackendAction;
  /** Several switches go in one call of their own, and are locked all or none. */
  targets: Target[];
  ignoresLock?: boolean;
  traceparent?: string | null;
  /** Asked just before the intent, since an order may have waited for its turn. Gives the reason not to send it. */
  veto(records: ReadonlyMap<string, SwitchRecord>): string | undefined;
  /** Whether its caller has stopped waiting for the answer. */
  isLate?(): boolean;
}

/** Nothing was sent, and nothing is on record. `unreachable` is about the backend, and `held` about the switch. */
export interface Refusal {
  refused: "unreachable" | "held" | "unsupported" | "incomplete";
  message: string;
}

export interface Dispatcher {
  send(order: Order): Promise<Entry[] | Refusal>;
  /** What is on record for a key. A rejection is given once, and the key is then free again. */
  recorded(key: string): Promise<Entry[] | undefined>;
}

export interface DispatcherOptions {
  db: Database;
  log: Logger;
  backend: Backend;
  limit: LimitFunction;
  onJobsStarted(): void;
}

/** An RMS batch leaves one record more than it has nodes, and costs polls of its own, so a short wait pays. */
const LINGER_MS = 10;
/** Time to record an answer that came at the last moment. */
const DEADLINE_MARGIN_MS = 5_000;
/** Sent after a freeze, a call could land once its intent has been declared unknown and an operator has repeated it. */
const STALLED: CallResult = { outcome: "rejected", message: "the component manager stalled before it could send" };

function intentOf({ key, waiter, action, targets, ignoresLock, traceparent }: Order): Intent {
  return {
    key,
    waiter,
    action: action.kind === "power" ? action.action : action.kind,
    nodes: targets,
    ignoresLock,
    traceparent,
  };
}

export function createDispatcher({ db, log, backend, limit, onJobsStarted }: DispatcherOptions): Dispatcher {
  const find = createBatcher({ maxSize: 250, run: (keys: string[]) => findCalls(db, keys) });

  async function recorded(key: string): Promise<Entry[] | undefined> {
    const entries = await find(key);
    if (entries.length === 0) return undefined;
    if (entries.every(neverSent)) await forgetRejected(db, [key]);
    return entries;
  }

  async function call(
    action: BackendAction,
    orders: Order[],
    deadlineMs: number,
    admittedAt: number,
  ): Promise<Entry[][]> {
    const targets = orders.flatMap((order) => order.targets);
    const giveUpAt = performance.now() + deadlineMs;
    const isStale = performance.now() - admittedAt > DEADLINE_MARGIN_MS;
    const submissions = isStale ? targets.map(() => STALLED) : await backend.submit(action, targets);
    const answers = orders.map((order) => submissions.splice(0, order.targets.length));
    const results = (): Result[] =>
      orders.map((order, index) => ({
        intent: intentOf(order),
        submissions: answers[index] ?? [],
        isLate: order.isLate?.() ?? false,
      }));
    const tokenPrint = "accessToken" in action && action.accessToken ? printOf(action.accessToken) : null;
    // The answer exists nowhere else, so it must outlast a restart of the database.
    const entries = await keepTrying(giveUpAt, () => record(db, results(), tokenPrint));

    countCalls(entries.flat());
    onJobsStarted();
    if (action.kind === "power") {
      const macs = targets.map(({ bmcMac }) => bmcMac);
      await inTransaction(db, (tx) => requestExplorations(tx, macs, "power")).catch((error: unknown) =>
        log.warn({ err: error }, "cannot have the power state read again"),
      );
    }
    return entries;
  }

  /** The orders are alike, so the first one's action stands for all. */
  async function dispatch(action: BackendAction, orders: Order[]): Promise<(Entry[] | Refusal)[]> {
    const answers = new Map<Order, Entry[] | Refusal>();
    const open = (): Order[] => orders.filter((order) => !answers.has(order));
    const refuse = async (order: Order, refusal: Refusal): Promise<void> => {
      answers.set(order, (await recorded(order.key)) ?? refusal);
    };

    await backend.ready().catch((error: unknown) => {
      const message = foreignText(errorMessage(error));
      return Promise.all(orders.map((order) => refuse(order, { refused: "unreachable", message })));
    });
    const ids = open().flatMap(({ targets }) => targets.map(({ id }) => id));
    if (ids.length > 0) {
      const records = await readSwitches(db, ids);
      const vetoes = orders.map((order) => ({ order, message: order.veto(records) }));
      await Promise.all(vetoes.map(({ order, message }) => message && refuse(order, { refused: "held", message })));
    }

    const candidates = open();
    const deadlineMs = backend.deadlineMs(action, ids.length) + DEADLINE_MARGIN_MS;
    const admittedAt = performance.now();
    const admissions = candidates.length > 0 ? await admit(db, candidates.map(intentOf), deadlineMs) : [];
    for (const [index, admission] of admissions.entries()) {
      const order = candidates[index] as Order;
      if (admission.kind === "recorded") {
        if (admission.entries.every(neverSent)) await forgetRejected(db, [order.key]);
        answers.set(order, admission.entries);
      } else if (admission.kind === "locked") {
        const { holder } = admission;
        const which = holder && order.targets.length > 1 ? `the switch ${holder.nodeId}` : "the switch";
        const message = `${which} is locked by ${holder ? describeHolder(holder) : "another call"}`;
        answers.set(order, { refused: "held", message });
      }
    }

    const admitted = open();
    const entries = admitted.length > 0 ? await call(action, admitted, deadlineMs, admittedAt) : [];
    for (const [index, order] of admitted.entries()) answers.set(order, entries[index] ?? []);
    return orders.map((order) => answers.get(order) ?? []);
  }

  const lanes = new Map<string, { users: number; add(order: Order): Promise<Entry[] | Refusal> }>();

  async function gather(order: Order, target: Target): Promise<Entry[] | Refusal> {
    const { action, ignoresLock = false } = order;
    // An emergency has a lane of its own, and does not wait for a place among the calls in flight.
    const name = `${ignoresLock} ${backend.batchKey(action, target)}`;
    const lane = lanes.get(name) ?? {
      users: 0,
      add: createBatcher<Order, Entry[] | Refusal>({
        maxSize: backend.batchLimit(action),
        concurrency: limit.concurrency,
        lingerMs: LINGER_MS,
        run: (orders) => (ignoresLock ? dispatch(action, orders) : limit(dispatch, action, orders)),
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

  async function route(order: Order): Promise<Entry[] | Refusal> {
    const { action, targets } = order;
    const message = backend.cannot(action.kind);
    if (message) return (await recorded(order.key)) ?? { refused: "unsupported", message };
    if (targets.length === 1 && action.kind !== "fabric" && action.kind !== "rack-certificate")
      return gather(order, targets[0] as Target);
    const [answer = []] = await limit(dispatch, action, [order]);
    return answer;
  }

  const underWay = new Map<string, Promise<Entry[] | Refusal>>();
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
