// The smallest machine that the loop can run: an object's state is a rung, and the only edge leads one rung up.
import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { LIFECYCLE_STREAM, lifecycleSubject } from "@signalbox/model";
import {
  anyOf,
  commitAtRevision,
  enqueue,
  fromNow,
  inTransaction,
  siteOutbox,
  timersOf,
  wakeUp,
} from "@signalbox/store";
import type { TestServers } from "@signalbox/testing";
import { eq, getTableColumns, sql } from "drizzle-orm";
import { integer, jsonb, pgTable, text, timestamp } from "drizzle-orm/pg-core";
import { onTestFinished } from "vitest";
import { startRelay } from "./relay/relay.ts";
import { startStateController } from "./state-controller.ts";

const climbers = pgTable("climbers", {
  id: text().primaryKey(),
  state: integer(),
  revision: integer(),
  retries: integer(),
  outcome: jsonb(),
  pause: jsonb(),
  callKey: text(),
  slaEndsAt: timestamp({ withTimezone: true }),
  dueAt: timestamp({ withTimezone: true }),
});

const CREATE_TABLE = `create table climbers (
  id text primary key, state int default 0, revision int default 1, retries int default 0,
  outcome jsonb, pause jsonb, call_key text, sla_ends_at timestamptz, due_at timestamptz)`;

const FACTS = { record: getTableColumns(climbers), now: sql`clock_timestamp()`.mapWith(climbers.dueAt) };
const nextRevision = sql`${climbers.revision} + 1`;

/** So long that only a wake-up, or a timer that the replica set itself, gets anything done within a test. */
const NEVER_MS = 3_600_000;

export const rungEvent = (id: string, rung: number) => ({
  subject: lifecycleSubject("switch", id, "state"),
  messageId: `${id}.${rung}`,
  payload: String(rung),
});

async function commitOne(tx, { facts, to, outcome, retries, dueInMs, callKey = facts.record.callKey }) {
  const { id, state } = facts.record;
  if (to === "removed") {
    await tx.delete(climbers).where(eq(climbers.id, id));
    return "removed";
  }
  const dueAt = dueInMs === null ? null : fromNow(dueInMs);
  const [after] = await tx
    .update(climbers)
    .set({ state: to ?? state, revision: nextRevision, outcome, retries, callKey, dueAt })
    .where(eq(climbers.id, id))
    .returning(FACTS);
  if (to !== undefined) await enqueue(tx, siteOutbox, [rungEvent(id, to)]);
  return after;
}

function commitAll(db, changes) {
  const rowsOf = ({ facts: { record } }) => [{ key: climbers.id, id: record.id, revision: record.revision }];
  return commitAtRevision(db, changes, rowsOf, (tx, current) => Array.fromAsync(current, (one) => commitOne(tx, one)));
}

/** Every message on the lifecycle stream for one object, as an outside subscriber reads it. */
export async function published({ subscriber }: TestServers, id: string) {
  const connection = await connect({ servers: subscriber.url, user: subscriber.user, pass: subscriber.password });
  try {
    const filter_subjects = lifecycleSubject("switch", id, "state");
    const consumer = await jetstream(connection).consumers.get(LIFECYCLE_STREAM, { filter_subjects });
    const { num_pending } = await consumer.info(true);
    const messages = num_pending > 0 ? await Array.fromAsync(await consumer.fetch({ max_messages: num_pending })) : [];
    return messages.map((message) => ({
      subject: message.subject,
      messageId: message.headers.get("Nats-Msg-Id"),
      payload: message.string(),
    }));
  } finally {
    await connection.close();
  }
}

/** What `published` gives for an object that has climbed to this rung. */
export const climb = (id: string, top: number) => Array.from({ length: top }, (_, index) => rungEvent(id, index + 1));

/** A ladder for one test. A concurrent test must pass the `onTestFinished` of its own context. */
export async function startLadder({ db, bus }: TestServers, atEnd = onTestFinished) {
  await db.$client.query(CREATE_TABLE);
  atEnd(async () => void (await db.$client.query("drop table climbers")));
  const load = async (ids: string[]) => {
    const rows = await db.select(FACTS).from(climbers).where(anyOf(climbers.id, ids));
    return ids.map((id) => rows.find(({ record }) => record.id === id));
  };

  return {
    read: async (id: string) => (await load([id]))[0]?.record,
    /** Creates or changes an object as the API would: with a new revision, due at once, and with a wake-up. */
    write: (id: string, columns = {}) =>
      inTransaction(db, async (tx) => {
        const values = { ...columns, dueAt: sql`now()` };
        await tx
          .insert(climbers)
          .values({ id, ...values })
          .onConflictDoUpdate({ target: climbers.id, set: { ...values, revision: nextRevision } });
        await enqueue(tx, siteOutbox, [wakeUp("switch", id)]);
      }),
    /** Starts a relay and a reconciler, and returns the function that stops them. `rest` amends the machine. */
    startReplica({ decide, calls = {}, timing = {}, relays = true, log = bus.log, onCommit = () => {}, ...rest }) {
      const machine = {
        kind: "switch",
        timers: timersOf(db, climbers, climbers.id),
        load,
        decide,
        calls,
        allows: (from, to) => to === from + 1,
        label: (rung) => `rung ${rung}`,
        metrics: { prefix: "ladder", labels: () => ({}), enteredAt: ({ now }) => now },
        commit(changes) {
          onCommit();
          return commitAll(db, changes);
        },
        ...rest,
      };
      const slow = {
        iteration_time: NEVER_MS,
        processor_dispatch_interval: NEVER_MS,
        max_object_handling_time: NEVER_MS,
      };
      const stopRelay = relays ? startRelay(db, siteOutbox, bus, bus.log) : undefined;
      const loop = startStateController(machine, { bus, log, timing: { ...slow, ...timing } });
      const stop = () => loop.stop().then(stopRelay);
      atEnd(stop);
      return stop;
    },
  };
}
