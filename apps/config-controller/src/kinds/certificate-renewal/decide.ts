// The certificate that the switch serves is the only evidence. A renewal that succeeded may have installed the old one.
import type { Certificate } from "@signalbox/nvue";
import { ask, type KindFacts, type ResourceDecision, report } from "../../kind.ts";
import { betweenTriesMs, catchUpMs, dueAt, type Spec } from "./schedule.ts";

const MAX_RENEWALS = 3;
/**
 * A request that succeeds or fails wakes the resource. One that is cancelled does not, so an open request is polled.
 */
const OPEN_REQUEST_MS = 30_000;

interface Details {
  fingerprint: string;
  expires_at: string;
  /** When the next renewal is due. It is null once renewals have stopped. */
  renew_at: string | null;
  /** How many renewals have been requested since the switch last served a certificate that was not due. */
  renewals: number;
}

function judge(facts: KindFacts<Spec, Details>, certificate: Certificate): ResourceDecision {
  const { spec, details: earlier, offset, nextCheckMs, now } = facts;
  const { fingerprint, notAfter } = certificate;
  const expiresAt = notAfter.toISOString();
  const detailed = (renewAt: number | null, renewals: number): Details => ({
    fingerprint,
    expires_at: expiresAt,
    renew_at: renewAt === null ? null : new Date(renewAt).toISOString(),
    renewals,
  });
  const until = (time: number): number => Math.min(nextCheckMs, time - now.getTime());

  const due = Math.floor(dueAt(spec, certificate, offset));
  const isExpired = notAfter <= now;
  const message = `the certificate ${isExpired ? "expired" : "expires"} at ${expiresAt}`;
  if (now.getTime() < due)
    return report({ status: "True", reason: "Valid", message, details: detailed(due, 0) }, until(due));

  const renewals = earlier?.renewals ?? 0;
  const renewing = {
    status: isExpired ? "False" : "True",
    reason: isExpired ? "Expired" : "Renewing",
    message,
  } as const;
  const isFirstSight = renewals === 0 && earlier?.fingerprint !== fingerprint;
  const renewAt = isFirstSight
    ? now.getTime() + Math.floor(catchUpMs(certificate, offset, now))
    : Date.parse(earlier?.renew_at ?? expiresAt);

  if (renewals >= MAX_RENEWALS && !facts.hasRequest) {
    const advice = "Put a newer certificate on the RMS host, and run: signalbox switch renew-certificate";
    const stopped = `${message}, and ${MAX_RENEWALS} renewals did not cure that, so no more are requested. ${advice}`;
    return report(
      { status: "False", reason: "RenewalStopped", message: stopped, details: detailed(null, renewals) },
      nextCheckMs,
    );
  }
  const waiting = { ...renewing, details: detailed(renewAt, renewals) };
  if (facts.hasRequest) return report(waiting, Math.min(nextCheckMs, OPEN_REQUEST_MS));
  if (now.getTime() < renewAt) return report(waiting, until(renewAt));
  const next = now.getTime() + betweenTriesMs(spec, certificate);
  return report({ ...renewing, details: detailed(next, renewals + 1), request: "certificate" }, until(next));
}

export function certificateRenewal(facts: KindFacts<Spec, Details>): ResourceDecision {
  return ask(facts, "readCertificate", {}, (certificate) => judge(facts, certificate));
}
