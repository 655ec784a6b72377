// When a certificate is renewed. A fleet's certificates tend to expire together, so each switch has its own offset.
import type { Certificate } from "@signalbox/nvue";
import { durationMs, type SpecOf } from "@signalbox/resources";

export type Spec = SpecOf<"CertificateRenewal">;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/**
 * How long before its expiry a certificate is renewed. That is at most half its life, or a new one would be due at
 * once.
 */
function leadMs({ renew_before }: Spec, { notBefore, notAfter }: Certificate): number {
  const lifeMs = notAfter.getTime() - notBefore.getTime();
  return renew_before === undefined ? lifeMs / 3 : Math.min(durationMs(renew_before), lifeMs / 2);
}

/**
 * A certificate is due its lead time before it expires, and later by up to a quarter of that, according to the switch's
 * offset. It is never earlier, because the issuer may not have made the next certificate yet.
 */
export function dueAt(spec: Spec, certificate: Certificate, offset: number): number {
  return certificate.notAfter.getTime() - leadMs(spec, certificate) * (1 - offset / 4);
}

/** A whole fleet's certificates may already be due when they are first seen. This delay spreads their renewals out. */
export function catchUpMs({ notAfter }: Certificate, offset: number, now: Date): number {
  return offset * Math.max(0, Math.min(HOUR_MS, (notAfter.getTime() - now.getTime()) / 4));
}

/**
 * The time between two tries. Each takes the switch through Maintenance, so they are a day apart. They come closer, down
 * to an hour, only around the expiry, when a newer certificate is both most needed and most likely to appear.
 */
export function betweenTriesMs(spec: Spec, certificate: Certificate, now: Date): number {
  const shortest = Math.max(1000, Math.min(HOUR_MS, leadMs(spec, certificate) / 4));
  const fromExpiry = Math.abs(certificate.notAfter.getTime() - now.getTime());
  return Math.ceil(Math.max(shortest, Math.min(DAY_MS, fromExpiry / 2)));
}
