// Whether the other end of a connection may be sent a login. Asked before every request, since connections are shared.
import { checkServerIdentity, type PeerCertificate, type TLSSocket } from "node:tls";
import { servedFacts, whyUnverified } from "@signalbox/certificates";
import type { CertificateFacts } from "@signalbox/model";
import { BmcError, UntrustedCertificate } from "../failure.ts";

export interface Trust {
  /** Why the peer is not to be trusted, or nothing. */
  objection(socket: TLSSocket): BmcError | undefined;
  /** The fingerprint to pin, when there was none before. */
  learned?: string;
}

const certificates = new WeakMap<TLSSocket, PeerCertificate>();

function certificateOf(socket: TLSSocket): PeerCertificate {
  const certificate = certificates.get(socket) ?? socket.getPeerCertificate();
  certificates.set(socket, certificate);
  return certificate;
}

const fingerprintOf = (socket: TLSSocket): string => certificateOf(socket).fingerprint256;

function untrusted(socket: TLSSocket, why: string, kind: BmcError["kind"] = "UNTRUSTED"): BmcError {
  return new UntrustedCertificate(kind, why, fingerprintOf(socket));
}

/** Tells `onServed` the certificate of each connection that `trust` is asked about. */
export function observing(trust: Trust, onServed: (certificate: CertificateFacts | undefined) => void): Trust {
  let last: TLSSocket | undefined;
  return {
    objection(socket) {
      if (socket !== last) onServed(servedFacts(certificateOf(socket)));
      last = socket;
      return trust.objection(socket);
    },
  };
}

export const anyCertificate: Trust = { objection: () => undefined };

/** With `mayRepin`, the first certificate that is seen takes the place of the pinned one. */
export function pinnedCertificate(stored: string | null, mayRepin: boolean): Trust {
  const pin = mayRepin ? null : stored;
  const trust: Trust = {
    objection(socket) {
      const seen = fingerprintOf(socket);
      if (!seen) return untrusted(socket, "it presented none");
      if (pin === null) trust.learned ??= seen;
      const expected = pin ?? trust.learned;
      if (seen === expected) return undefined;
      // The BMC has restarted from its flash in the middle of this call. The next call gives the new certificate its try.
      if (mayRepin && expected === stored) return new BmcError("NOT_ASKED", "the BMC's certificate has just changed");
      return untrusted(
        socket,
        `it is ${seen}, but ${expected} is pinned; if it was replaced on purpose, run "signalbox switch trust-bmc"`,
        "CERTIFICATE_CHANGED",
      );
    },
  };
  return trust;
}

/** Signed by the CA that the connection was opened with, for one of these hosts. */
export function signedCertificate(hosts: string[]): Trust {
  return {
    objection(socket) {
      if (!socket.authorized)
        return untrusted(socket, `it does not verify against the site's CA (${whyUnverified(socket)})`);
      const certificate = certificateOf(socket);
      if (hosts.some((host) => checkServerIdentity(host, certificate) === undefined)) return undefined;
      return untrusted(socket, `it does not name ${hosts.join(" or ")}`);
    },
  };
}
