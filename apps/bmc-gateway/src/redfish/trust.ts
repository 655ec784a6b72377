// Whether the other end of a connection may be sent a login. Asked before every request, since connections are shared.
import { checkServerIdentity, type TLSSocket } from "node:tls";
import { whyUnverified } from "@signalbox/certificates";
import { BmcError, UntrustedCertificate } from "../failure.ts";

export interface Trust {
  /** Why the peer is not to be trusted, or nothing. */
  objection(socket: TLSSocket): BmcError | undefined;
  /** The fingerprint to pin, when there was none before. */
  learned?: string;
}

const fingerprints = new WeakMap<TLSSocket, string>();

function fingerprintOf(socket: TLSSocket): string {
  const fingerprint = fingerprints.get(socket) ?? socket.getPeerCertificate().fingerprint256;
  fingerprints.set(socket, fingerprint);
  return fingerprint;
}

function untrusted(socket: TLSSocket, why: string, kind: BmcError["kind"] = "UNTRUSTED"): BmcError {
  return new UntrustedCertificate(kind, why, fingerprintOf(socket));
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
      const certificate = socket.getPeerCertificate();
      if (hosts.some((host) => checkServerIdentity(host, certificate) === undefined)) return undefined;
      return untrusted(socket, `it does not name ${hosts.join(" or ")}`);
    },
  };
}
