// When a certificate is renewed. A fleet's certificates tend to expire together, so each switch has its own offset.
import { durationMs, type SpecOf } from "@signalbox/resources";
import type { Certificate } from "../../nvue/connection.ts";

export type Spec = SpecOf<"CertificateRenewal">;

const HOUR_MS = 3_600_000;

/** At most half the certificate's life, or a new one would be due at once. */
function leadMs({ renew_before }: Spec, { notBefore, notAfter }: Certificate): number {
  const lifeMs = notAfter.getTime() - notBefore.getTime();
  return renew_before === undefined ? lifeMs / 3 : Math.min(durationMs(renew_before), lifeMs / 2);
}

/** The lead before the expiry, and by the switch's offset up to half as much again. */
export function dueAt(spec: Spec, certificate: Certificate, offset: number): number {
  return certificate.notAfter.getTime() - leadMs(spec, certificate) * (1 + offset / 2);
}

/** For a certificate that is due when it is first seen, as a whole fleet's may be. */
export function catchUpMs({ notAfter }: Certificate, offset: number, now: Date): number {
  return offset * Math.max(0, Math.min(HOUR_MS, (notAfter.getTime() - now.getTime()) / 4));
}

/** Leaves room for every try before the expiry. */
export function betweenTriesMs(spec: Spec, certificate: Certificate): number {
  return Math.max(1000, Math.min(HOUR_MS, leadMs(spec, certificate) / 4));
}
