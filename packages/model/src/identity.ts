// Whether a switch's addresses lead to that switch (X33, X34). RMS resets or flashes whatever answers at an address.
//
// A doubt is evidence against an address, and the gate refuses on it. Silence is no evidence either way, so a doubt
// lasts until the port shows the right serial number or gets another address.
import type { NextAction } from "./next-action.ts";

export type PortKind = "bmc" | "nvos";

export const DOUBT_CODES = ["addressShared", "bmcUntrusted", "bmcCertificateChanged", "wrongDevice"] as const;

export interface Doubt {
  code: (typeof DOUBT_CODES)[number];
  port: PortKind;
  address: string;
  /** The evidence: a serial number, the fingerprint of a certificate, or the BMC MAC of another switch. */
  seen: string;
  message: string;
  since: string;
}

/** Of the BMC and of the primary NVOS port: the fixed address, or else the last one leased. */
export interface Addresses {
  bmcIp: string | null;
  nvosIp: string | null;
}

/** An admin's word that these addresses are right. It ends when one of them changes. */
export interface IdentityOverride extends Addresses {
  by: string;
  reason: string;
  until: string;
  /** The doubts that the admin was shown. One that is found later still stops the switch. */
  covers: Pick<Doubt, "code" | "port" | "seen">[];
}

export interface Identity extends Addresses {
  doubts: Doubt[];
  /** Null once it has run out. */
  override: IdentityOverride | null;
  /** The ports whose password is being changed, or may have been, so that only its rotation may log in. */
  heldBack: readonly PortKind[];
  /** The hold-back is not likely to end without an operator. */
  isHoldBackStuck?: boolean;
}

export function whyHeldBack(port: PortKind): string {
  return `its ${port.toUpperCase()} password is being changed, or a change has left it uncertain`;
}

/** The first doubt that no override covers. */
export function openDoubt({ doubts, override }: Pick<Identity, "doubts" | "override">): Doubt | undefined {
  return doubts.find(
    ({ code, port, seen }) =>
      !override?.covers.some((one) => one.code === code && one.port === port && one.seen === seen),
  );
}

/** Whether a login that is sent to this port may reach another switch, which is reason enough not to read it. */
export function isShared({ doubts, override }: Pick<Identity, "doubts" | "override">, port: PortKind): boolean {
  return (
    openDoubt({ doubts: doubts.filter((one) => one.code === "addressShared" && one.port === port), override }) !==
    undefined
  );
}

export function cureFor({ code }: Doubt, switchId: string): NextAction {
  return code === "bmcCertificateChanged" ? { kind: "trust-certificate", switchId } : { kind: "import-inventory" };
}

export function describeOverride({ by, reason, until }: IdentityOverride): string {
  return `${by} has overridden the identity check until ${until}: ${reason}`;
}

/** The one spelling of an IPv4 address, which IPv6 can also write as ::ffff:192.0.2.1. `address` is in normal form. */
export function unmapped(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/, "");
}
