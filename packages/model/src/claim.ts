// Who is at work on a switch. A switch has at most one claim, and the gate refuses everybody else (X31).
//
// A claim lasts while its operation is open, and also while its latest call is unsettled. The second part covers a job
// that outlives its operation, and work that has no operation: a step of bring-up, or a write of configuration.
import { isFlash } from "./actions.ts";
import { type CallResult, isUnderWay, isUnsent, type Outcome } from "./call.ts";
import type { OperationKind } from "./operation.ts";
import type { ObjectKind } from "./subjects.ts";

export interface Holder {
  /** The operation's id. Work without an operation has an id of its own, by which it can be abandoned. */
  id: string;
  kind: OperationKind | "configuration" | "rotation";
  requester: string;
  /** The object whose controller does the work. It is woken when a call ends. */
  owner: { kind: ObjectKind; id: string };
}

export interface ClaimedCall {
  key: string;
  /** The name under which the ledger has the switch, whose record may have been removed since. */
  nodeId?: string;
  /** The racks that the switch's records named, if they have been removed since. */
  rackIds?: string[];
  /** The action's name. */
  action: string;
  outcome: Outcome;
  jobId?: string;
  sentAt: string;
  /** While the backend has not answered, or the outcome is unknown, the call counts as unsettled until this time. */
  heldUntil?: string;
  /** For a flash or a reset, the end of the time that the site allows it. The first release stored none. */
  dueBy?: string;
}

export interface Claim {
  holder: Holder;
  /** Whether the holder's operation keeps the switch between its calls. */
  isOpen: boolean;
  /** The holder's latest call that may have reached the switch. */
  call: ClaimedCall | null;
}

/** The claims on some switches, as they stood at one moment. */
export interface Claims {
  byMac: ReadonlyMap<string, Claim>;
  now: Date;
}

/** The part of the gate's facts that is about one switch's claim. */
export function claimOn({ byMac, now }: Claims, bmcMac: string | null): { claim: Claim | null; now: Date } {
  return { claim: claimInForce(byMac.get(bmcMac ?? "") ?? null, now), now };
}

export function isUnsettled({ heldUntil, outcome }: ClaimedCall, now: Date): boolean {
  return heldUntil ? new Date(heldUntil) > now : isUnderWay(outcome);
}

/** The call that may still be changing the switch. */
export function unsettledCall(claim: Pick<Claim, "call"> | null, now: Date): ClaimedCall | undefined {
  return claim?.call && isUnsettled(claim.call, now) ? claim.call : undefined;
}

/**
 * Whether a reading of versions waits for the holder, which may be restarting NVOS or changing its password. One that
 * waits out a lost flash is doing neither.
 */
export function delaysVersions(claim: Claim | null): boolean {
  const isWaitingOut = claim?.call?.outcome === "unknown" && isFlash(claim.call.action);
  return claim !== null && claim.holder.kind !== "configuration" && !isWaitingOut;
}

/** What the first release allowed a flash by default, for the calls that it stored. */
const LONGEST_USUAL_JOB_MS = 2 * 60 * 60_000;

/** Whether a call holds its switch past its deadline. */
export function isCallOverdue(call: ClaimedCall, now: Date): boolean {
  const dueBy = call.dueBy ? Date.parse(call.dueBy) : Date.parse(call.sentAt) + LONGEST_USUAL_JOB_MS;
  return isUnsettled(call, now) && now.getTime() > dueBy;
}

/** Null for a claim that has run out. */
export function claimInForce(claim: Claim | null, now: Date): Claim | null {
  return claim?.isOpen || unsettledCall(claim, now) ? claim : null;
}

/** The claims that an operation takes when it starts, by BMC MAC. */
export function openClaims(holder: Holder, switches: readonly { bmcMac: string | null }[]): [string, Claim][] {
  return switches.flatMap(({ bmcMac }): [string, Claim][] =>
    bmcMac ? [[bmcMac, { holder, isOpen: true, call: null }]] : [],
  );
}

/** The claim once its latest call has a new result. */
export function claimAfter(claim: Claim, { outcome, jobId, heldUntil }: CallResult): Claim {
  return { ...claim, call: claim.call && !isUnsent(outcome) ? { ...claim.call, outcome, jobId, heldUntil } : null };
}

/** Whether the switch's claim is a rack's cycle that has yet to send its password job, or to see it end. */
export function cycleWillSetPassword({ holder, isOpen, call }: Claim): boolean {
  if (holder.owner.kind !== "rack") return false;
  // A password job that was lost is sent again, but one that failed is not.
  if (call?.action === "password") return isUnderWay(call.outcome) || call.outcome === "unknown";
  // A firmware call may be the whole of its update.
  return isOpen && (!call || call.action === "image");
}

export function describeCall({ action, jobId }: Pick<ClaimedCall, "action" | "jobId">): string {
  return jobId ? `the ${action} job ${jobId}` : `${/^[aeiou]/.test(action) ? "an" : "a"} ${action} call`;
}

function describeHolder({ id, kind, requester, owner }: Holder): string {
  if (kind === "configuration") return `a write of ${requester}`;
  if (kind === "rotation") return `the rotation of a password (claim ${id})`;
  if (kind === "bring-up") return `its bring-up (claim ${id})`;
  return `the ${kind} operation ${id} of ${requester}${owner.kind === "rack" ? ` on the rack ${owner.id}` : ""}`;
}

/** What is at work on the switch, for messages. */
export function describeClaim(claim: Claim, now: Date): string {
  const holder = describeHolder(claim.holder);
  const call = unsettledCall(claim, now);
  if (!call || claim.holder.kind === "configuration") return holder;
  if (call.outcome !== "unknown") return `${holder}, with ${describeCall(call)}`;
  return `${holder}, with ${describeCall(call)} whose outcome is unknown, until ${call.heldUntil}`;
}
