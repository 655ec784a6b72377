// When a switch's versions are read unasked (X40). Pure.
import { crc32 } from "node:zlib";
import {
  adoptionRefusal,
  backoffMs,
  delaysVersions,
  isFlash,
  isUnderWay,
  isUsable,
  unsettledCall,
} from "@signalbox/model";
import type { Decision } from "@signalbox/reconciler";
import type { Observation, VersionSubject } from "./subjects.ts";

const FIRST_RETRY_MS = 5_000;
/** For a switch that cannot be read yet, and for one that may still be flashing. */
const SOON_MS = 30_000;
/** How long a first reading waits for NVOS's serial number, which it would otherwise have to read itself. */
export const ENROLMENT_MS = 120_000;

export interface VersionCalls {
  observe(subject: VersionSubject): Promise<Observation>;
}

type VersionDecision = Decision<never, Observation, VersionCalls>;

export function isOwed({ stored: { askedAt, wantedAt } }: VersionSubject): boolean {
  return askedAt === null || askedAt <= wantedAt;
}

export function isFlashing({ claim, now }: VersionSubject): boolean {
  const call = unsettledCall(claim, now);
  return call !== undefined && isFlash(call.action) && isUnderWay(call.outcome);
}

/** The switches of a rack have their turn together, so that one call to RMS reads them all. */
export function nextReadingAt(
  { record, mayStillFlash }: VersionSubject,
  askedAt: Date,
  failures: number,
  intervalMs: number,
): number {
  const at = askedAt.getTime();
  const share = crc32(record.rackId ?? record.id) / 2 ** 32;
  const phase = share * intervalMs;
  const turn = Math.ceil(Math.ceil((at + intervalMs / 10 - phase) / intervalMs) * intervalMs + phase);
  const retry = failures > 0 ? at + backoffMs(failures, { firstMs: FIRST_RETRY_MS, maxMs: intervalMs }, share) : turn;
  return Math.min(turn, mayStillFlash ? Math.min(retry, at + SOON_MS) : retry);
}

/** A login that was refused is not worth trying again soon, since NVOS would lock the account. */
export function failuresAfter({ failures }: VersionSubject["stored"], { trouble }: Observation): number {
  return trouble && trouble.kind !== "refused" ? failures + 1 : 0;
}

export function decide(subject: VersionSubject, intervalMs: number): VersionDecision {
  const { record, identity, stored, claim, now } = subject;
  const after = (ms: number, patch?: Observation): VersionDecision => ({
    kind: "wait",
    reason: "until the next reading",
    recheckMs: Math.max(0, Math.round(ms)),
    patch,
  });
  if (record.state.state === "decommissioning") return after(intervalMs);

  if (adoptionRefusal(record) === "pending") return after(FIRST_RETRY_MS);

  if (stored.askedAt && !isOwed(subject)) {
    const leftMs = nextReadingAt(subject, stored.askedAt, stored.failures, intervalMs) - now.getTime();
    if (leftMs > 0) return after(leftMs);
    // A paused switch is its technician's.
    if (record.pause || identity.isLoginRefused) return after(intervalMs / 10);
    if (delaysVersions(claim)) return after(Math.min(SOON_MS, intervalMs));
  } else {
    const waitedMs = now.getTime() - stored.wantedAt.getTime();
    const isEnrolling = !stored.askedAt && isUsable(record) && !identity.nvosSerial && !identity.nvosProblem;
    // A switch that comes back from its rack's cycle asks again.
    if (record.state.state === "reprovisioning" && delaysVersions(claim)) return after(SOON_MS);
    if (delaysVersions(claim) || (isEnrolling && !record.pause && !identity.statusDueAt && waitedMs < ENROLMENT_MS))
      return after(Math.min(SOON_MS, Math.max(1_000, waitedMs / 2)));
  }

  return {
    kind: "call",
    name: "observe",
    request: subject,
    onReply: (found) =>
      after(nextReadingAt(subject, now, failuresAfter(stored, found), intervalMs) - now.getTime(), found),
  };
}
