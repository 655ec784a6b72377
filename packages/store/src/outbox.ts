import { randomUUID } from "node:crypto";
import {
  type EventHeader,
  type EventTopic,
  lifecycleSubject,
  type ObjectKind,
  type RackStateEvent,
  type SwitchConditionsEvent,
  type SwitchStateEvent,
  wakeSubject,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import { getTableConfig } from "drizzle-orm/pg-core";
import { insertion } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import type { outboxIn } from "./schema/columns.ts";
import { inCurrentTrace } from "./traces.ts";

export type Outbox = ReturnType<typeof outboxIn>;

export interface OutboxMessage {
  subject: string;
  messageId: string;
  payload: string;
  /** For a message of a batch. Without it, the message belongs to the current trace. */
  traceparent?: string | null;
}

/** The name of the outbox's notification channel, and of its relay's lock. */
export function outboxName(outbox: Outbox): string {
  return `${getTableConfig(outbox).schema}_outbox`;
}

/** Call it while holding the object's row lock: that is what puts an object's messages in order. */
export async function enqueue(tx: Queryable, outbox: Outbox, messages: readonly OutboxMessage[]): Promise<void> {
  if (messages.length === 0) return;
  await tx.execute(
    sql`with added as (${insertion(outbox, inCurrentTrace(messages))}) select pg_notify(${outboxName(outbox)}, '')`,
  );
}

export function wakeUp(kind: ObjectKind, id: string): OutboxMessage {
  return { subject: wakeSubject(kind, id), messageId: randomUUID(), payload: "" };
}

export function switchEvent(event: SwitchStateEvent | SwitchConditionsEvent): OutboxMessage {
  const topic = "state" in event ? "state" : "conditions";
  return {
    subject: lifecycleSubject("switch", event.switch_id, topic),
    messageId: `${event.switch_id}.${topic}.${event.version}`,
    payload: JSON.stringify(event),
  };
}

export function objectEvent(topic: EventTopic, event: EventHeader): OutboxMessage {
  const { switch_id: switchId, site_part: part, rack_id: rackId } = event;
  const kind = switchId ? "switch" : part ? "site" : "rack";
  const subject = lifecycleSubject(kind, switchId ?? part ?? rackId ?? "", topic);
  return { subject, messageId: `${subject}.${event.version}`, payload: JSON.stringify(event) };
}

export function rackEvent(event: RackStateEvent): OutboxMessage {
  return objectEvent("state", event);
}

export async function outboxBacklog(db: Queryable, outbox: Outbox): Promise<{ pending: number; lagSeconds: number }> {
  const { rows } = await db.execute<{ pending: number; lagSeconds: number }>(sql`
    select count(*)::int as pending, coalesce(extract(epoch from now() - min(created_at)), 0)::float8 as "lagSeconds"
    from ${outbox} where published_at is null`);
  return rows[0] ?? { pending: 0, lagSeconds: 0 };
}
