// The certificate that the switch serves is the only evidence. A renewal that succeeded may have installed the old one.
import type { Certificate } from "@signalbox/nvue";
import { ask, type KindFacts, type ResourceDecision, report } from "../../kind.ts";
import { betweenTriesMs, catchUpMs, dueAt, type Spec } from "./schedule.ts";

/** One renewal may come just before the issuer's. After this many that cure nothing, a person must look. */
const RENEWALS_BEFORE_ATTENTION = 2;
const ADVICE = "Put a newer certificate on the RMS host, and wait or run: signalbox switch renew-certificate";
/**
 * A request that succeeds or fails wakes the resource. One that is cancelled does not, so an open request is polled.
 */
const OPEN_REQUEST_MS = 30_000;

interface Details {
  fingerprint: string;
  expires_at: string;
  /** When the next renewal is due. Release 0.1.0 stored null when it gave up. */
  renew_at: string | null;
  /** How many renewals have been requested since the switch last served a certificate that was not due. */
  renewals: number;
}

function judge(facts: KindFacts<Spec, Details>, certificate: Certificate): ResourceDecision {
  const { spec, details: earlier, offset, nextCheckMs, now } = facts;
  const { fingerprint, notAfter } = certificate;
  const expiresAt = notAfter.toISOString();
  const detailed = (renewAt: number, renewals: number): Details => ({
    fingerprint,
    expires_at: expiresAt,
    renew_at: new Date(renewAt).toISOString(),
    renewals,
  });
  const until = (time: number): number => Math.min(nextCheckMs, time - now.getTime());

  const due = Math.floor(dueAt(spec, certificate, offset));
  const isExpired = notAfter <= now;
  const message = `the certificate ${isExpired ? "expired" : "expires"} at ${expiresAt}`;
  if (now.getTime() < due)
    return report({ status: "True", reason: "Valid", message, details: detailed(due, 0) }, until(due));

  const renewals = earlier?.renewals ?? 0;
  const fruitless = facts.hasRequest ? renewals - 1 : renewals;
  const isOverdue = fruitless >= RENEWALS_BEFORE_ATTENTION;
  const renewing = {
    status: isExpired || isOverdue ? "False" : "True",
    reason: isExpired ? "Expired" : isOverdue ? "NotRenewed" : "Renewing",
    message: isOverdue ? `${message}, and ${fruitless} renewals did not cure that. ${ADVICE}` : message,
  } as const;
  const isFirstSight = renewals === 0 && earlier?.fingerprint !== fingerprint;
  const renewAt =
    earlier?.renew_at && !isFirstSight
      ? Date.parse(earlier.renew_at)
      : now.getTime() + Math.floor(catchUpMs(certificate, offset, now));

  const waiting = { ...renewing, details: detailed(renewAt, renewals) };
  if (facts.hasRequest) return report(waiting, Math.min(nextCheckMs, OPEN_REQUEST_MS));
  if (now.getTime() < renewAt) return report(waiting, until(renewAt));
  const next = now.getTime() + betweenTriesMs(spec, certificate, now);
  return report({ ...renewing, details: detailed(next, renewals + 1), request: "certificate" }, until(next));
}

/** The factory's certificate is not valid for RMS, and the first real one shuts clients out, so a person asks for that (X41). */
function notInstalled({ nextCheckMs }: KindFacts<Spec, Details>): ResourceDecision {
  const message =
    "the switch was adopted with a self-signed certificate. To bind mTLS, run: signalbox switch renew-certificate";
  return report({ status: "False", reason: "NotInstalled", message }, nextCheckMs);
}

export function certificateRenewal(facts: KindFacts<Spec, Details>): ResourceDecision {
  return ask(facts, "readCertificate", {}, (certificate) =>
    facts.mayBeUnbound && certificate.isSelfSigned ? notInstalled(facts) : judge(facts, certificate),
  );
}
