// A lease lets one call at a time use a BMC, among all replicas. Otherwise many calls could each try a bad login before
// any of them had recorded a refusal. A lease is short and its holder renews it, so a crash delays that BMC by seconds.
import { setTimeout as sleep } from "node:timers/promises";
import { createBatcher } from "@signalbox/batch";
import { backoffMs } from "@signalbox/model";
import type { ForgetBmcResponse } from "@signalbox/proto/internal";
import { anyOf, type Database, fromNow } from "@signalbox/store";
import { bmcs } from "@signalbox/store/gateway";
import { eq, type SQL, sql } from "drizzle-orm";
import type { Logger } from "pino";
import { BmcError } from "./failure.ts";
import { type LoginBackoff, waitAfterMs } from "./login-backoff.ts";
import { isLeftAlone } from "./suppression.ts";

const LEASE_MS = 5_000;
const RENEWAL_MS = 1_500;
const POLL = { firstMs: 20, maxMs: 250 };
const BATCH = { maxSize: 500 };
const REMEMBERED_LOGINS = 16;

/** What is stored about a BMC when its lease is taken. */
export interface AuthState extends LoginBackoff {
  pin: string | null;
  spentFlash: string | null;
  isSuppressed: boolean;
  isChanging: boolean;
}

/** What a call has learned, to be stored when its lease ends. An absent field leaves the stored one as it is. */
export interface AuthResult {
  backoff?: Pick<LoginBackoff, "refusals" | "refusedLogins">;
  unanswered?: number;
  isChanging?: boolean;
  pin?: string;
  /** With this, `pin` replaces the stored one. */
  spentFlash?: string;
}

export interface Lease {
  state: AuthState;
  /** Stores at once what must outlive a crash of this call. */
  save(result: AuthResult): Promise<void>;
  /** This never fails, because a lease that cannot be released expires by itself. */
  release(result: AuthResult): Promise<void>;
}

export interface Leases {
  take(mac: string, signal: AbortSignal): Promise<Lease>;
  /** Whether a new password may have been sent, with nothing to show whether the BMC has it. */
  isChanging(mac: string): Promise<boolean>;
  forget(mac: string): Promise<ForgetBmcResponse>;
  /** The MAC of the one BMC for which this certificate is pinned. */
  pinnedFor(fingerprint: string): Promise<string | undefined>;
}

/** Every statement locks its rows in the same order, so replicas cannot deadlock. */
function lockedInOrder(macs: string[]): SQL {
  return sql`(select mac from ${bmcs} where ${anyOf(bmcs.mac, macs)} order by mac for update)`;
}

async function claimAll(db: Database, macs: string[]): Promise<(AuthState | undefined)[]> {
  const { rows } = await db.execute<AuthState & { mac: string; [column: string]: unknown }>(sql`
    insert into ${bmcs} as bmc (mac, trying_until)
    select mac, ${fromNow(LEASE_MS)} from unnest(${sql.param([...new Set(macs)])}::text[]) as mac order by mac
    on conflict (mac) do update set trying_until = excluded.trying_until
      where bmc.trying_until is null or bmc.trying_until < clock_timestamp()
    returning mac, pin, spent_flash as "spentFlash", refusals, refused_logins as "refusedLogins", ${isLeftAlone(sql`bmc.mac`)} as "isSuppressed",
      is_changing as "isChanging", unanswered,
      greatest(0, extract(epoch from held_until - clock_timestamp()) * 1000)::float8 as "waitMs"`);
  const won = new Map(rows.map((row) => [row.mac, row]));
  return macs.map((mac) => {
    const state = won.get(mac);
    // Of two callers in one batch, the first wins.
    won.delete(mac);
    return state;
  });
}

type Saved = AuthResult & { mac: string; isLast: boolean };

async function saveAll(db: Database, results: Saved[]): Promise<undefined[]> {
  const given = results.map(({ mac, isLast, pin, spentFlash, backoff, unanswered, isChanging }) => ({
    mac,
    is_last: isLast,
    unanswered,
    is_changing: isChanging,
    pin,
    spent_flash: spentFlash,
    refusals: backoff?.refusals,
    refused_logins: backoff?.refusedLogins.slice(-REMEMBERED_LOGINS),
    held_ms: backoff && waitAfterMs(backoff.refusals),
  }));
  await db.execute(sql`
    update ${bmcs} as bmc set
      trying_until = case when not given.is_last then bmc.trying_until end,
      unanswered = coalesce(given.unanswered, bmc.unanswered),
      is_changing = coalesce(given.is_changing, bmc.is_changing),
      pin = case when given.spent_flash is null then coalesce(bmc.pin, given.pin) else coalesce(given.pin, bmc.pin) end,
      spent_flash = coalesce(given.spent_flash, bmc.spent_flash),
      refusals = coalesce(given.refusals, bmc.refusals),
      refused_logins = coalesce(given.refused_logins, bmc.refused_logins),
      held_until = coalesce(clock_timestamp() + given.held_ms * interval '1 millisecond', bmc.held_until)
    from ${lockedInOrder(given.map(({ mac }) => mac))} as locked
    join json_to_recordset(${JSON.stringify(given)})
      as given (mac text, is_last boolean, unanswered integer, is_changing boolean, pin text, spent_flash text,
        refusals integer, refused_logins text[], held_ms integer) using (mac)
    where bmc.mac = locked.mac`);
  return results.map(() => undefined);
}

async function renewAll(db: Database, macs: string[]): Promise<undefined[]> {
  await db.execute(sql`
    update ${bmcs} set trying_until = ${fromNow(LEASE_MS)}
    where mac in ${lockedInOrder(macs)} and trying_until is not null`);
  return macs.map(() => undefined);
}

export const FORGOTTEN = { pin: null, refusals: 0, refusedLogins: [], heldUntil: null, unanswered: 0 };

export function createLeases(db: Database, log: Logger): Leases {
  const claimOne = createBatcher({ ...BATCH, run: (macs: string[]) => claimAll(db, macs) });
  const renewOne = createBatcher({ ...BATCH, lingerMs: 100, run: (macs: string[]) => renewAll(db, macs) });
  const saveOne = createBatcher({ ...BATCH, run: (results: Saved[]) => saveAll(db, results) });

  function begin(mac: string, state: AuthState): Lease {
    const warn = (error: unknown): void =>
      log.warn({ err: error, bmcMac: mac }, "cannot renew or release the lease of a BMC");
    const renewal = setInterval(() => renewOne(mac).catch(warn), RENEWAL_MS);
    return {
      state,
      save: (result) => saveOne({ mac, isLast: false, ...result }),
      async release(result) {
        clearInterval(renewal);
        await saveOne({ mac, isLast: true, ...result }).catch(warn);
      },
    };
  }

  return {
    async take(mac, signal) {
      for (let polls = 1; ; polls++) {
        const state = await claimOne(mac);
        if (state) return begin(mac, state);
        if (signal.aborted) throw new BmcError("NOT_ASKED", "the BMC has not finished answering an earlier call");
        await sleep(backoffMs(polls, POLL));
      }
    },
    async pinnedFor(fingerprint) {
      // Behind a proxy, or straight from the factory, many BMCs have the same.
      const [owner, another] = await db.select({ mac: bmcs.mac }).from(bmcs).where(eq(bmcs.pin, fingerprint)).limit(2);
      return another ? undefined : owner?.mac;
    },
    async isChanging(mac) {
      const [row] = await db.select({ isChanging: bmcs.isChanging }).from(bmcs).where(eq(bmcs.mac, mac));
      return row?.isChanging ?? false;
    },
    async forget(mac) {
      const [before] = await db.select().from(bmcs).where(eq(bmcs.mac, mac));
      await db.update(bmcs).set(FORGOTTEN).where(eq(bmcs.mac, mac));
      return { pin: before?.pin ?? "", hadHold: Boolean(before?.refusals || before?.unanswered) };
    },
  };
}
