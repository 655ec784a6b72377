// Who is calling, and in which role.
import { unescape as percentDecode } from "node:querystring";
import type { PeerCertificate } from "node:tls";
import { type Metadata, status } from "@grpc/grpc-js";
import { foreignText, includesRole, PERSON_ROLES, type Role } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import type { AccessRules, Settings } from "@signalbox/service/settings";
import type { Listener } from "./listener.ts";
import type { Peer } from "./peers.ts";

const REQUESTER_HEADER = "x-signalbox-requester";
const ROLE_HEADER = "x-signalbox-role";
const MAX_NAME_LENGTH = 256;

export interface Caller {
  name: string;
  /** The proxy that vouches for the name. */
  via?: string;
  role?: Role;
  /** Why the caller has no role. */
  refusal?: RpcError;
}

const stranger = (cause: string): Caller => ({
  name: "anonymous",
  refusal: new RpcError(status.UNAUTHENTICATED, cause),
});

const NO_CERTIFICATE = stranger("this method needs a valid client certificate from a CA in the site's [tls] settings");

export const denied = (cause: string): RpcError => new RpcError(status.PERMISSION_DENIED, cause);

const shutOut = (name: string): RpcError => denied(`${name} has been shut out of this site`);

const tidy = (name: string): string => foreignText(name.slice(0, MAX_NAME_LENGTH)).trim();

function claimedName(metadata: Metadata): string {
  return tidy(percentDecode(String(metadata.get(REQUESTER_HEADER)[0] ?? "")));
}

function holderOf({ names, name: ownName, standing }: Peer, metadata: Metadata, rules: AccessRules): Caller {
  const { clients, proxies } = rules;
  for (const name of names) {
    if (Object.hasOwn(clients, name)) return { name, role: clients[name] };
    if (!Object.hasOwn(proxies, name)) continue;
    const person = claimedName(metadata);
    if (!person) return { name, role: proxies[name] };
    if (Object.hasOwn(rules.denied, person)) return { name: person, via: name, refusal: shutOut(person) };
    return { name: person, via: name, role: proxies[name] };
  }
  const name = tidy(ownName);
  if (standing === "admin") return { name, role: "admin" };
  return {
    name,
    refusal: denied(`${name} has no role; give it one under [signalbox.access.clients] in the site file`),
  };
}

/** This goes before any role, wherever that comes from. */
export function whyShutOut({ names, keyId }: Pick<Peer, "names" | "keyId">, rules: AccessRules): RpcError | undefined {
  const name = names.find((one) => Object.hasOwn(rules.denied, one));
  if (name !== undefined) return shutOut(tidy(name));
  if (!Object.hasOwn(rules.revoked, keyId)) return undefined;
  return denied(`the key of this certificate (${keyId}) has been revoked; connect with the one that replaced it`);
}

/** Anyone may ask for less than they hold. A header that is sent twice is refused, rather than one of the two believed. */
function lowered({ role: held, ...caller }: Caller, metadata: Metadata): Caller {
  const asked = metadata.get(ROLE_HEADER);
  if (!held || asked.length === 0) return { ...caller, role: held };
  const role = PERSON_ROLES.find((known) => known === asked.join().toLowerCase());
  if (!role) {
    const cause = `${ROLE_HEADER}: must be one of ${PERSON_ROLES.join(", ")}`;
    return { ...caller, refusal: new RpcError(status.INVALID_ARGUMENT, cause) };
  }
  if (includesRole(held, role)) return { ...caller, role };
  return { ...caller, refusal: denied(`${caller.via ?? caller.name} has the role ${held}, and cannot act as ${role}`) };
}

/** `certificate` is one that the handshake verified. */
export function identify(
  certificate: PeerCertificate | undefined,
  metadata: Metadata,
  settings: Settings,
  listener: Listener,
): Caller {
  if (settings.listen_mode !== "tls")
    return lowered({ name: claimedName(metadata) || "anonymous", role: "admin" }, metadata);
  if (!certificate) return NO_CERTIFICATE;
  // A connection can outlive the certificate that opened it.
  const end = new Date(certificate.valid_to);
  if (end.getTime() < Date.now())
    return stranger(
      `the client certificate of this connection expired at ${end.toISOString()}; connect with a renewed one`,
    );
  const peer = listener.peers.of(certificate);
  if (peer.standing === "untrusted")
    return stranger(
      "the client certificate of this connection is from a CA that is no longer trusted; connect with a new one",
    );
  const refusal = whyShutOut(peer, settings.signalbox.access);
  if (refusal) return { name: tidy(peer.name), refusal };
  return lowered(holderOf(peer, metadata, settings.signalbox.access), metadata);
}
