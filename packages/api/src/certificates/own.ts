// The site's own certificates: those that its processes have loaded, and those that its clients have shown. Pure.
import { ListedCertificate } from "@signalbox/proto/api";
import type { AccessRules } from "@signalbox/service/settings";
import type { ProcessCertificates } from "@signalbox/store";
import type { SeenClient } from "./clients.ts";
import { byPlace, type Entry, endOf } from "./order.ts";

const NOT_SEEN = "it has a role, but has not connected with a certificate that is still accepted";

/** Each certificate once, with all who use it. `clients` are those that may still connect. */
export function ownEntries(processes: ProcessCertificates[], clients: SeenClient[], rules: AccessRules): Entry[] {
  const byId = new Map<string, ListedCertificate>();
  function add(
    given: Pick<ListedCertificate, "kind" | "name" | "certificate"> & { observedAt: Date },
  ): ListedCertificate {
    const id = `${given.kind} ${given.certificate?.fingerprint}`;
    const listed = byId.get(id) ?? ListedCertificate.create(given);
    if (given.observedAt > (listed.observedAt as Date)) listed.observedAt = given.observedAt;
    byId.set(id, listed);
    return listed;
  }

  for (const seen of clients) add({ kind: "client", name: seen.name, certificate: seen, observedAt: seen.observedAt });
  for (const { service, replica, certificates } of processes)
    for (const { use, source, ...loaded } of certificates)
      add({ ...loaded, name: loaded.certificate.subject }).users.push({ service, replica, use, source });

  const seenNames = new Set(clients.flatMap(({ names }) => names));
  for (const name of Object.keys({ ...rules.clients, ...rules.proxies })) {
    if (seenNames.has(name) || Object.hasOwn(rules.denied, name)) continue;
    byId.set(
      `client ${encodeURIComponent(name)}`,
      ListedCertificate.create({ kind: "client", name, problem: NOT_SEEN }),
    );
  }
  return [...byId]
    .map(([id, listed]): Entry => ({ listed, place: [endOf(listed), "own", id] }))
    .sort((a, b) => byPlace(a.place, b.place));
}
