// When a BMC's certificate becomes the pinned one (X34). Pure.
import type { Bmc } from "@signalbox/proto/internal";
import type { AuthResult, AuthState } from "./leases.ts";

type Pinned = Pick<AuthState, "pin" | "spentFlash">;

/** What one call saw of the peer. */
export interface Peer {
  /** The fingerprint of its certificate, unless that was held against a pin. */
  certificate: string | undefined;
  /** Empty if it was not read. */
  serialNumber: string;
  accepted: boolean;
  refusals: number;
}

/** New firmware may come with a new certificate. Only a login shows the serial number, so each flash allows one try. */
export function mayRepin({ flashKey, serialNumber }: Bmc, { spentFlash }: Pinned): boolean {
  return Boolean(flashKey && serialNumber) && flashKey !== spentFlash;
}

/** A stranger at the address leaves no pin behind, even one that has the same password. */
export function pinAfter(bmc: Bmc, stored: Pinned, peer: Peer): Pick<AuthResult, "pin" | "spentFlash"> {
  const { certificate, serialNumber, accepted, refusals } = peer;
  if (!certificate || certificate === stored.pin) return {};
  const pin = accepted && (!bmc.serialNumber || bmc.serialNumber === serialNumber) ? certificate : undefined;
  // A BMC that is still starting, and has given no answer either way, keeps its try.
  const hasAnswered = serialNumber !== "" || refusals > 0;
  return { pin, spentFlash: mayRepin(bmc, stored) && hasAnswered ? bmc.flashKey : undefined };
}
