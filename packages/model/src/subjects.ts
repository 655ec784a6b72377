import { loginOf } from "./logins.ts";

export const LIFECYCLE_STREAM = "NICO_LIFECYCLE";
export const LIFECYCLE_PREFIX = "NICO.v1";
export const WAKE_STREAM = "SIGNALBOX_WAKE";
export const WAKE_PREFIX = "signalbox.wake";
export const JOBS_STREAM = "SIGNALBOX_JOBS";
export const JOBS_PREFIX = "signalbox.jobs";
export const RPC_PREFIX = "signalbox.rpc.v1";
export const INBOX_PREFIX = "signalbox.inbox";

/** The kinds of object that have a loop of their own. */
export type ObjectKind = "switch" | "rack" | "rollout" | "exploration" | "operation" | "resource";

/** A subject token holding any text: all but letters, digits, `-` and `_` is percent-encoded. */
export function escapeToken(text: string): string {
  return encodeURIComponent(text).replace(/[.*!~'()]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function unescapeToken(token: string): string {
  return decodeURIComponent(token);
}

export const EVENT_TOPICS = ["state", "conditions", "details", "health", "attention", "versions", "holds"] as const;
export type EventTopic = (typeof EVENT_TOPICS)[number];

export function lifecycleSubject(kind: "switch" | "rack" | "site", id: string, topic: EventTopic): string {
  return `${LIFECYCLE_PREFIX}.${kind}.${escapeToken(id)}.${topic}`;
}

/** Where a NATS user's replies arrive, which no other login may listen to. */
export function inboxOf(user: string): string {
  return `${INBOX_PREFIX}.${escapeToken(loginOf(user))}`;
}

/**
 * The subject of a call, such as `GatewayService.Ping`. A call to the vault ends in its caller's name. NATS lets a
 * service's login use only its own name there, so the vault can trust it.
 */
export function callSubject(call: string, caller: string): string {
  return `${RPC_PREFIX}.${call}${call.startsWith("VaultService.") ? `.${caller}` : ""}`;
}

export function wakeSubject(kind: ObjectKind, id: string): string {
  return `${WAKE_PREFIX}.${kind}.${escapeToken(id)}`;
}

/** Named after the object that waits for the job, so that the event also serves as its wake-up. */
export function jobSubject(kind: ObjectKind, id: string): string {
  return `${JOBS_PREFIX}.${kind}.${escapeToken(id)}`;
}
