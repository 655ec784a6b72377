// Whether the other end of a connection may be sent a login. Asked before every request, since connections are shared.
import { checkServerIdentity, type TLSSocket } from "node:tls";
import { whyUnverified } from "@signalbox/certificates";
import { type BmcError, UntrustedCertificate } from "../failure.ts";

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

export function pinnedCertificate(pin: string | null): Trust {
  const trust: Trust = {
    objection(socket) {
      const seen = fingerprintOf(socket);
      if (!seen) return untrusted(socket, "it presented none");
      if (pin === null) trust.learned ??= seen;
      const expected = pin ?? trust.learned;
      if (seen === expected) return undefined;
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
