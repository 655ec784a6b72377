// Reads each switch's serial number from NVOS: when it first is Ready, when an address changes, and now and then (X34).
// The explorer does the same for BMCs, but is given no NVOS login.
import type { Vault } from "@signalbox/bus";
import { backoffMs, claimOn, isUsable, nvosLoginPath } from "@signalbox/model";
import { type Change, type Decision, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  anyOf,
  type Database,
  findEndpoints,
  inTransaction,
  judgeSharing,
  lockAddresses,
  readClaims,
  readIdentities,
  timersOf,
} from "@signalbox/store";
import { identities } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import type { IdentityReader, Subject } from "./reader.ts";

/** A reading costs a TLS handshake and a login, so there is one for this many of the BMC. */
const EXPLORER_INTERVALS = 12;
const FIRST_RETRY_MS = 5_000;
/** For a switch in doubt, and for one that cannot be asked yet. */
const SOON_MS = 30_000;

export interface Watched extends Subject {
  isClaimed: boolean;
}

interface WatchCalls {
  read(watched: Watched): Promise<"read" | "failed" | "refused">;
}

/** The patch is the number of readings that have failed in a row. */
export function decide(watched: Watched, intervalMs: number): Decision<never, number, WatchCalls> {
  const { record, identity, isClaimed } = watched;
  const after = (ms: number, patch?: number): Decision<never, number, WatchCalls> => ({
    kind: "wait",
    reason: "until the next reading",
    recheckMs: Math.min(ms, intervalMs),
    patch,
  });
  const usualMs = identity.doubts.length > 0 ? SOON_MS : intervalMs;
  if (!record || record.state.state === "decommissioning")
    return identity.addressDoubt ? after(SOON_MS) : { kind: "idle" };
  // Other work may be restarting NVOS or changing its password, and a paused switch is its technician's. But a doubt
  // holds that work up, and only a reading can lift it.
  if (!identity.nvosDoubt && (isClaimed || record.pause || !isUsable(record))) return after(SOON_MS);
  return {
    kind: "call",
    name: "read",
    request: watched,
    onReply(result) {
      if (result === "read") return after(usualMs, 0);
      const failures = identity.failures + 1;
      const retryMs = backoffMs(failures, { firstMs: FIRST_RETRY_MS, maxMs: usualMs });
      return after(result === "refused" ? intervalMs : retryMs, failures);
    },
  };
}

async function load(db: Database, bmcMacs: string[]): Promise<(Watched | undefined)[]> {
  const [endpoints, known, claims] = await Promise.all([
    findEndpoints(db, bmcMacs),
    readIdentities(db, bmcMacs),
    readClaims(db, bmcMacs),
  ]);
  return bmcMacs.map((mac) => {
    const [endpoint, identity] = [endpoints.get(mac), known.get(mac)];
    return endpoint && identity && { ...endpoint, identity, isClaimed: claimOn(claims, mac).claim !== null };
  });
}

/** A timer that somebody has made due meanwhile stays due, so the switch is read again. */
async function commit(db: Database, changes: Change<Watched, never, number>[]): Promise<"committed"[]> {
  const given = changes.map(({ facts, patch, dueInMs }) => ({
    mac: facts.identity.bmcMac,
    failed: patch,
    ms: dueInMs,
  }));
  const macs = given.map(({ mac }) => mac);
  await db.execute(sql`
    update ${identities} set failures = coalesce(failed, failures), due_at = now() + ms * interval '1 millisecond'
    from json_to_recordset(${JSON.stringify(given)}) as given(mac text, failed integer, ms float8)
    where bmc_mac = mac and ${anyOf(identities.bmcMac, macs)} and due_at > now()`);
  // A lease can end without anybody reporting that.
  const sharing = changes.flatMap(({ facts: { identity } }) => (identity.addressDoubt ? identity.bmcMac : []));
  if (sharing.length > 0) await inTransaction(db, (tx) => lockAddresses(tx).then(() => judgeSharing(tx, sharing)));
  return changes.map(() => "committed");
}

export function startIdentityWatcher(
  { db, log, settings }: ServiceContext,
  vault: Vault,
  reader: IdentityReader,
): ReconcilerHandle {
  const { explorer, nvue } = settings.signalbox;
  return startReconciler<Watched, number, WatchCalls>(
    {
      kind: "identity",
      atOnce: 32,
      timers: timersOf(db, identities, identities.bmcMac),
      load: (bmcMacs) => load(db, bmcMacs),
      decide: (watched) => decide(watched, explorer.interval * EXPLORER_INTERVALS),
      deviceCalls: ["read"],
      calls: {
        async read(watched) {
          const login = await vault.read(nvosLoginPath(watched.identity.bmcMac));
          const { fault } = await reader.readNvos(watched, login, AbortSignal.timeout(nvue.timeout));
          return fault ? (fault.reason === "LoginRefused" ? "refused" : "failed") : "read";
        },
      },
      commit: (changes) => commit(db, changes),
    },
    { log, sweepMs: 2_000 },
  );
}
