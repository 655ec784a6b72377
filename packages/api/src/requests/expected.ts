// A request can say what its caller saw, and is then refused rather than act on something newer.
import { hash } from "node:crypto";
import {
  type Doubt,
  describePause,
  type Pause,
  type Refusal,
  type SwitchRecord,
  switchStateLabel,
} from "@signalbox/model";
import { Expected, type Pause as PauseMessage } from "@signalbox/proto/api";
import type { RpcCall, RpcError } from "@signalbox/proto/grpc";
import { EXPECTED_OPERATIONS_HEADER } from "@signalbox/proto/request-ids";
import { findOperations, type Queryable, type RolloutRecord } from "@signalbox/store";
import { refusalError } from "../refusals.ts";

/** The message travels in a header. */
const MAX_NOW = 600;

export const idOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 16);

export const pauseId = ({ by, reason, at }: Pause): string => idOf(by, reason, at);

export const doubtId = ({ code, port, address, seen }: Doubt): string => idOf(code, port, address, seen);

/** A reset that is sent again stays in its state, under a new key. */
export const stepId = ({ stateVersion, callKey }: SwitchRecord): string => idOf(stateVersion, callKey);

/** Undefined for a rollout that is neither paused nor stopped. */
export function haltId({
  pause,
  stop,
  endedAt,
}: Pick<RolloutRecord, "pause" | "stop" | "endedAt">): string | undefined {
  return pause || stop || endedAt ? idOf(pause && pauseId(pause), stop?.code, endedAt) : undefined;
}

export function pauseMessage(pause: Pause | null): PauseMessage | undefined {
  return pause ? { ...pause, at: new Date(pause.at), id: pauseId(pause) } : undefined;
}

/** `now` says what is there instead, such as "the rack is paused by ada: recabling". */
export function changed(now: string, blocker?: Refusal["blocker"]): Refusal {
  const said = now.length > MAX_NOW ? `${now.slice(0, MAX_NOW).toWellFormed()}…` : now;
  return { code: "changed", message: `this has changed since you looked: ${said}`, blocker };
}

export function changedError(now: string, blocker?: Refusal["blocker"]): RpcError {
  return refusalError(changed(now, blocker));
}

export function requireSeenPause(expected: Expected | undefined, what: string, pause: Pause | null): void {
  if (!expected || !pause || expected.pauseIds.includes(pauseId(pause))) return;
  throw changedError(`${what} is ${describePause(pause)}`, { person: pause.by });
}

/** A pause that is there stays, unless the request names it. The time stays either way, since the SLA counts from it. */
export function pauseAfter(expected: Expected | undefined, what: string, present: Pause | null, wanted: Pause): Pause {
  requireSeenPause(expected, what, isSamePause(present, wanted) ? null : present);
  if (!present) return wanted;
  return expected && !isSamePause(present, wanted) ? { ...present, by: wanted.by, reason: wanted.reason } : present;
}

/** For the answer to a pause. */
export function keptEarlier(stored: Pause | null | undefined, wanted: Omit<Pause, "at">): true | undefined {
  return stored && !isSamePause(stored, wanted) ? true : undefined;
}

function isSamePause(present: Pause | null, { by, reason }: Omit<Pause, "at">): boolean {
  return present?.by === by && present.reason === reason;
}

export function whyAnotherStep(seen: string | undefined, record: SwitchRecord): Refusal | undefined {
  if (seen === undefined || seen === stepId(record)) return undefined;
  const cause = record.state.state === "error" ? ` (${record.state.cause})` : "";
  return changed(`the switch has moved on, and is now in ${switchStateLabel(record.state)}${cause}`);
}

export function seenSteps(expected: Expected | undefined): Map<string, string | undefined> {
  return new Map(expected?.switches.map(({ switchId, stepId }) => [switchId, stepId]));
}

/** Parts the switches that a filter matches now into those that the caller saw, and the differences. */
export function seenSwitches(
  expected: Expected | undefined,
  matching: string[],
): { ids: string[]; refusals: Map<string, Refusal> } {
  if (!expected) return { ids: matching, refusals: new Map() };
  const [seen, now] = [new Set(seenSteps(expected).keys()), new Set(matching)];
  const each = (ids: Set<string>, refusal: Refusal): [string, Refusal][] => [...ids].map((id) => [id, refusal]);
  const refusals = new Map([
    ...each(now.difference(seen), changed("the selection now matches this switch too")),
    ...each(seen.difference(now), changed("the selection no longer matches this switch")),
  ]);
  return { ids: matching.filter((id) => seen.has(id)), refusals };
}

export function requireSeenDoubts(expected: Expected | undefined, doubts: Doubt[]): void {
  if (!expected) return;
  const unseen = doubts.find((doubt) => !expected.doubtIds.includes(doubtId(doubt)));
  if (unseen) throw changedError(unseen.message);
  if (doubts.length === 0 && expected.doubtIds.length > 0) throw changedError("the switch's identity is not in doubt");
}

/** A profile's manifest is fetched for each request, so it may be another than the dry run showed. */
export function requireSeenManifest(
  expected: Expected | undefined,
  manifest: { digest: string; label: string } | undefined,
): void {
  if (!manifest || !expected?.manifestDigests.length || expected.manifestDigests.includes(manifest.digest)) return;
  throw changedError(`the manifest is now ${manifest.label}, with the digest ${manifest.digest}`);
}

export async function requireSeenOperations(
  tx: Queryable,
  expected: Expected | undefined,
  targets: string[],
): Promise<void> {
  if (!expected) return;
  const open = await findOperations(tx, { targets, onlyOpen: true });
  const unseen = open.find(({ id }) => !expected.operationIds.includes(id));
  if (!unseen) return;
  const { id: operationId, kind, requester: person } = unseen;
  throw changedError(`the ${kind} operation ${operationId} of ${person} is open`, { operationId, person });
}

/** For forge.Forge, whose messages are fixed. */
export function expectedByHeader({ metadata }: RpcCall): Expected | undefined {
  const given = metadata.get(EXPECTED_OPERATIONS_HEADER);
  const operationIds = given.join().split(/, */);
  return given.length > 0 ? Expected.create({ operationIds }) : undefined;
}
