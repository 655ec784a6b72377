import type { PeerCertificate } from "node:tls";

/** Its common names, then its URIs, which are all that a SPIFFE certificate has. Node escapes commas inside a name. */
export function namesOf({ subject, subjectaltname = "" }: PeerCertificate): string[] {
  const uris = subjectaltname.split(", ").flatMap((name) => (name.startsWith("URI:") ? name.slice("URI:".length) : []));
  return [subject?.CN ?? [], uris].flat();
}
