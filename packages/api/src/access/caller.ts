// Who is calling, and in which role.
import { unescape as percentDecode } from "node:querystring";
import type { PeerCertificate } from "node:tls";
import { type Metadata, status } from "@grpc/grpc-js";
import { foreignText, includesRole, PERSON_ROLES, type Role } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import type { Settings } from "@signalbox/service/settings";
import { namesOf } from "./certificate-names.ts";
import type { Listener } from "./listener.ts";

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

const tidy = (name: string): string => foreignText(name.slice(0, MAX_NAME_LENGTH)).trim();

function claimedName(metadata: Metadata): string {
  return tidy(percentDecode(String(metadata.get(REQUESTER_HEADER)[0] ?? "")));
}

function holderOf(certificate: PeerCertificate, metadata: Metadata, settings: Settings, listener: Listener): Caller {
  const { clients, proxies } = settings.signalbox.access;
  const names = namesOf(certificate);
  for (const name of names) {
    if (Object.hasOwn(clients, name)) return { name, role: clients[name] };
    if (!Object.hasOwn(proxies, name)) continue;
    const person = claimedName(metadata);
    return { ...(person ? { name: person, via: name } : { name }), role: proxies[name] };
  }
  const name = tidy(names[0] ?? `certificate ${certificate.serialNumber}`);
  if (listener.isFromAdminCa(certificate.raw)) return { name, role: "admin" };
  return {
    name,
    refusal: denied(`${name} has no role; give it one under [signalbox.access.clients] in the site file`),
  };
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
  return lowered(holderOf(certificate, metadata, settings, listener), metadata);
}
