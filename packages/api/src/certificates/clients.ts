// The certificates that clients have shown to the API. Only the folder of secrets knows which were issued.
import { factsOf } from "@signalbox/certificates";
import { repeat, type ServiceContext } from "@signalbox/service";
import type { AccessRules } from "@signalbox/service/settings";
import { fromNow, type Queryable } from "@signalbox/store";
import { clientCertificates } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { whyShutOut } from "../access/caller.ts";
import type { Peer, Peers } from "../access/peers.ts";

const SAVE_MS = 1_000;
const SAVE_AGAIN_MS = 60_000;
const DAY_MS = 86_400_000;
const KEEP_EXPIRED_MS = 30 * DAY_MS;

export type SeenClient = typeof clientCertificates.$inferSelect;

/** The name under which the rules let it in, if they do. */
function admittedAs(peer: Omit<Peer, "chain">, rules: AccessRules): string | undefined {
  if (peer.standing === "untrusted" || whyShutOut(peer, rules)) return undefined;
  const listed = peer.names.find((name) => Object.hasOwn(rules.clients, name) || Object.hasOwn(rules.proxies, name));
  return listed ?? (peer.standing === "admin" ? peer.name : undefined);
}

export function isAdmitted(seen: SeenClient, peers: Peers, rules: AccessRules): boolean {
  const standing = peers.standingOfStored(seen.fingerprint, seen.chain);
  return admittedAs({ ...seen, standing }, rules) !== undefined;
}

async function save(db: Queryable, peer: Peer, name: string): Promise<void> {
  const facts = factsOf(peer.chain[0]);
  if (!facts) return;
  const row = { ...facts, name, names: peer.names, chain: peer.chain.map(String), observedAt: sql`now()` };
  await db
    .insert(clientCertificates)
    .values(row)
    .onConflictDoUpdate({ target: clientCertificates.fingerprint, set: row });
}

/**
 * The expiry of a certificate that its client has left behind concerns nobody. One that was renewed goes once no
 * connection has it open. One with another key may be on another machine, and is given a day.
 */
export async function pruneClients(db: Queryable): Promise<void> {
  await db.execute(sql`
    delete from ${clientCertificates} as own where not_after < ${fromNow(-KEEP_EXPIRED_MS)}
      or exists (
        select from ${clientCertificates} as newer
        where newer.name = own.name and newer.not_before > own.not_before and newer.observed_at > own.observed_at
          and own.observed_at < case newer.key_id when own.key_id then ${fromNow(-2 * SAVE_AGAIN_MS)} else ${fromNow(-DAY_MS)} end)`);
}

export function recordClients(context: ServiceContext, peers: Peers): void {
  const { db, settings } = context;
  if (settings.listen_mode !== "tls") return;
  const savedAt = new Map<string, number>();
  repeat(context, "store the certificates of clients", SAVE_MS, async () => {
    const now = performance.now();
    for (const [fingerprint, at] of savedAt) if (now - at > SAVE_AGAIN_MS) savedAt.delete(fingerprint);
    for (const [fingerprint, peer] of peers.takeRecent()) {
      const name = savedAt.has(fingerprint) ? undefined : admittedAs(peer, settings.signalbox.access);
      if (name === undefined) continue;
      // Noted first, so that an outage of the database is logged once a minute.
      savedAt.set(fingerprint, now);
      await save(db, peer, name);
    }
  });
  repeat(context, "forget the old certificates of clients", SAVE_AGAIN_MS, () => pruneClients(db));
}
