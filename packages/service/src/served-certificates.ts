import type { CertificateFacts, PortKind } from "@signalbox/model";
import { saveServedCertificates } from "@signalbox/store";
import { repeat } from "./repeat.ts";
import type { ServiceContext } from "./service.ts";

const SAVE_MS = 2_000;

/** Null when something else answers at the switch's address. */
export type NoteServed = (bmcMac: string, certificate: CertificateFacts | null) => void;

/**
 * Keeps what handshakes show that were made anyway. One statement stores all of two seconds, and no reading waits for
 * it. What a crash loses, the next reading shows again.
 */
export function recordServedCertificates(context: ServiceContext, port: PortKind): NoteServed {
  let seen = new Map<string, CertificateFacts | null>();
  repeat(context, "store the certificates that switches serve", SAVE_MS, async () => {
    const batch = seen;
    seen = new Map();
    await saveServedCertificates(context.db, port, batch);
  });
  return (bmcMac, certificate) => void seen.set(bmcMac, certificate);
}
