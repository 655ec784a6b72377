// When a certificate is renewed. A fleet's certificates tend to expire together, so each switch has its own offset.
import type { Certificate } from "@signalbox/nvue";
import { durationMs, type SpecOf } from "@signalbox/resources";

export type Spec = SpecOf<"CertificateRenewal">;

const HOUR_MS = 3_600_000;

/**
 * How long before its expiry a certificate is renewed. That is at most half its life, or a new one would be due at
 * once.
 */
function leadMs({ renew_before }: Spec, { notBefore, notAfter }: Certificate): number {
  const lifeMs = notAfter.getTime() - notBefore.getTime();
  return renew_before === undefined ? lifeMs / 3 : Math.min(durationMs(renew_before), lifeMs / 2);
}

/**
 * A certificate is due its lead time before it expires, and earlier by up to half of that, according to the switch's
 * offset.
 */
export function dueAt(spec: Spec, certificate: Certificate, offset: number): number {
  return certificate.notAfter.getTime() - leadMs(spec, certificate) * (1 + offset / 2);
}

/** A whole fleet's certificates may already be due when they are first seen. This delay spreads their renewals out. */
export function catchUpMs({ notAfter }: Certificate, offset: number, now: Date): number {
  return offset * Math.max(0, Math.min(HOUR_MS, (notAfter.getTime() - now.getTime()) / 4));
}

/** The time between two tries, which is short enough for all of them to be made before the expiry. */
export function betweenTriesMs(spec: Spec, certificate: Certificate): number {
  return Math.max(1000, Math.min(HOUR_MS, leadMs(spec, certificate) / 4));
}
