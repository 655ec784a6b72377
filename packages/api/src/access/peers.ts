// The certificates of the clients that are connected. A handshake is judged once, by the CAs of its time, and a
// connection can last for months. So each chain is kept, and judged again whenever the CAs change.
import { X509Certificate } from "node:crypto";
import type { DetailedPeerCertificate, PeerCertificate, TLSSocket } from "node:tls";
import { keyIdOf } from "@signalbox/certificates";
import { namesOf } from "./certificate-names.ts";

const MAX_STORED = 10_000;

/** `admin` is for a certificate that a CA signed which is only in `admin_root_cafile_path`. */
export type Standing = "trusted" | "admin" | "untrusted";

/** A client's certificate, and then those that it came with. */
type Chain = [X509Certificate, ...X509Certificate[]];

export interface Peer {
  chain: Chain;
  names: string[];
  /** For one that the rules do not name. */
  name: string;
  keyId: string;
  standing: Standing;
}

function chainOf(certificate: PeerCertificate): Chain {
  const links = new Set<PeerCertificate>();
  // A root is its own issuer.
  for (let link = certificate; link && !links.has(link); link = (link as DetailedPeerCertificate).issuerCertificate)
    links.add(link);
  return [...links].map(({ raw }) => new X509Certificate(raw)) as Chain;
}

function leadsTo(cas: X509Certificate[], [link, issuer, ...above]: X509Certificate[]): boolean {
  if (!link) return false;
  if (cas.some((ca) => link.checkIssued(ca) && link.verify(ca.publicKey))) return true;
  if (!issuer?.ca) return false;
  return link.verify(issuer.publicKey) && leadsTo(cas, [issuer, ...above]);
}

export class Peers {
  readonly #connected = new Map<string, { peer: Peer; connections: number }>();
  #met = new Map<string, Peer>();
  #cas: X509Certificate[] = [];
  #adminCas: X509Certificate[] = [];
  readonly #stored = new Map<string, Standing>();

  trust(roots: X509Certificate[], admins: X509Certificate[]): void {
    this.#cas = [...roots, ...admins];
    // A CA in both files signs everybody's certificates, and must not make them all admins.
    this.#adminCas = admins.filter((ca) => !roots.some((root) => root.publicKey.equals(ca.publicKey)));
    this.#stored.clear();
    for (const { peer } of this.#connected.values()) peer.standing = this.#standingOf(peer.chain);
  }

  /** For a chain of PEM texts. The answer is kept, since a list asks for every client's on every page. */
  standingOfStored(fingerprint: string, chain: string[]): Standing {
    if (this.#stored.size >= MAX_STORED) this.#stored.clear();
    const standing =
      this.#stored.get(fingerprint) ?? this.#standingOf(chain.map((pem) => new X509Certificate(pem)) as Chain);
    this.#stored.set(fingerprint, standing);
    return standing;
  }

  #standingOf(chain: Chain): Standing {
    if (this.#adminCas.some(({ publicKey }) => chain[0].verify(publicKey))) return "admin";
    return leadsTo(this.#cas, chain) ? "trusted" : "untrusted";
  }

  /** For a socket whose handshake verified the client. */
  meet(socket: TLSSocket): void {
    const certificate = socket.getPeerCertificate(true);
    if (!certificate.raw) return;
    const { fingerprint256 } = certificate;
    const peer = this.#judge(certificate);
    this.#met.set(fingerprint256, peer);
    const entry = this.#connected.get(fingerprint256) ?? { peer, connections: 0 };
    this.#connected.set(fingerprint256, Object.assign(entry, { peer, connections: entry.connections + 1 }));
    socket.once("close", () => --entry.connections === 0 && this.#connected.delete(fingerprint256));
  }

  /** Those that are connected, or have been since the last call, by fingerprint. */
  takeRecent(): Map<string, Peer> {
    const recent = this.#met;
    this.#met = new Map();
    for (const [fingerprint, { peer }] of this.#connected) recent.set(fingerprint, peer);
    return recent;
  }

  /** A call can outlast its connection by a moment. */
  of(certificate: PeerCertificate): Peer {
    return this.#connected.get(certificate.fingerprint256)?.peer ?? this.#judge(certificate);
  }

  #judge(certificate: PeerCertificate): Peer {
    const [chain, names] = [chainOf(certificate), namesOf(certificate)];
    const name = names[0] ?? `certificate ${certificate.serialNumber}`;
    return { chain, names, name, keyId: keyIdOf(chain[0]), standing: this.#standingOf(chain) };
  }
}
