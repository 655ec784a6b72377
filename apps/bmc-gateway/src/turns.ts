// One visit at a time to a BMC, among all replicas. Otherwise many calls could each try a bad login before any of them
// had recorded a refusal. A turn is a short lease that its holder renews, so a crash delays that BMC by seconds.
import { setTimeout as sleep } from "node:timers/promises";
import { createBatcher } from "@signalbox/batch";
import { backoffMs } from "@signalbox/model";
import type { ForgetBmcResponse } from "@signalbox/proto/internal";
import { anyOf, type Database, fromNow, isLeftAlone } from "@signalbox/store";
import { bmcs } from "@signalbox/store/gateway";
import { eq, type SQL, sql } from "drizzle-orm";
import type { Logger } from "pino";
import { BmcError } from "./failure.ts";
import { type Hold, holdMs } from "./hold.ts";

const LEASE_MS = 5_000;
const RENEWAL_MS = 1_500;
const POLL = { firstMs: 20, maxMs: 250 };
const BATCH = { maxSize: 500 };
const REMEMBERED_LOGINS = 16;

export interface Known extends Hold {
  pin: string | null;
  isSuppressed: boolean;
}

/** What a visit found out. */
export interface Lesson {
  hold?: Omit<Hold, "heldMs">;
  pin?: string;
}

export interface Turn {
  known: Known;
  /** Never fails: the lease of a turn that cannot be ended runs out. */
  end(lesson: Lesson): Promise<void>;
}

export interface Turns {
  take(mac: string, signal: AbortSignal): Promise<Turn>;
  forget(mac: string): Promise<ForgetBmcResponse>;
}

/** Every statement locks its rows in the same order, so replicas cannot deadlock. */
function lockedInOrder(macs: string[]): SQL {
  return sql`(select mac from ${bmcs} where ${anyOf(bmcs.mac, macs)} order by mac for update)`;
}

async function claim(db: Database, macs: string[]): Promise<(Known | undefined)[]> {
  const { rows } = await db.execute<Known & { mac: string; [column: string]: unknown }>(sql`
    insert into ${bmcs} as bmc (mac, trying_until)
    select mac, ${fromNow(LEASE_MS)} from unnest(${sql.param([...new Set(macs)])}::text[]) as mac order by mac
    on conflict (mac) do update set trying_until = excluded.trying_until
      where bmc.trying_until is null or bmc.trying_until < clock_timestamp()
    returning mac, pin, refusals, refused_logins as "refusedLogins", ${isLeftAlone(sql`bmc.mac`)} as "isSuppressed",
      greatest(0, extract(epoch from held_until - clock_timestamp()) * 1000)::float8 as "heldMs"`);
  const won = new Map(rows.map((row) => [row.mac, row]));
  return macs.map((mac) => {
    const known = won.get(mac);
    // Of two callers in one batch, the first wins.
    won.delete(mac);
    return known;
  });
}

async function release(db: Database, lessons: (Lesson & { mac: string })[]): Promise<undefined[]> {
  const given = lessons.map(({ mac, pin, hold }) => ({
    mac,
    pin,
    refusals: hold?.refusals,
    refused_logins: hold?.refusedLogins.slice(-REMEMBERED_LOGINS),
    held_ms: hold && holdMs(hold.refusals),
  }));
  await db.execute(sql`
    update ${bmcs} as bmc set
      trying_until = null,
      pin = coalesce(bmc.pin, given.pin),
      refusals = coalesce(given.refusals, bmc.refusals),
      refused_logins = coalesce(given.refused_logins, bmc.refused_logins),
      held_until = coalesce(clock_timestamp() + given.held_ms * interval '1 millisecond', bmc.held_until)
    from ${lockedInOrder(given.map(({ mac }) => mac))} as locked
    join json_to_recordset(${JSON.stringify(given)})
      as given (mac text, pin text, refusals integer, refused_logins text[], held_ms integer) using (mac)
    where bmc.mac = locked.mac`);
  return lessons.map(() => undefined);
}

async function renew(db: Database, macs: string[]): Promise<undefined[]> {
  await db.execute(sql`
    update ${bmcs} set trying_until = ${fromNow(LEASE_MS)}
    where mac in ${lockedInOrder(macs)} and trying_until is not null`);
  return macs.map(() => undefined);
}

export const FORGOTTEN = { pin: null, refusals: 0, refusedLogins: [], heldUntil: null };

export function createTurns(db: Database, log: Logger): Turns {
  const claimOne = createBatcher({ ...BATCH, run: (macs: string[]) => claim(db, macs) });
  const renewOne = createBatcher({ ...BATCH, lingerMs: 100, run: (macs: string[]) => renew(db, macs) });
  const releaseOne = createBatcher({ ...BATCH, run: (lessons: (Lesson & { mac: string })[]) => release(db, lessons) });

  function begin(mac: string, known: Known): Turn {
    const warn = (error: unknown): void => log.warn({ err: error, bmcMac: mac }, "cannot record a visit to a BMC");
    const renewal = setInterval(() => renewOne(mac).catch(warn), RENEWAL_MS);
    return {
      known,
      async end(lesson) {
        clearInterval(renewal);
        await releaseOne({ mac, ...lesson }).catch(warn);
      },
    };
  }

  return {
    async take(mac, signal) {
      for (let polls = 1; ; polls++) {
        const known = await claimOne(mac);
        if (known) return begin(mac, known);
        if (signal.aborted) throw new BmcError("BUSY", "the BMC has not finished answering an earlier call");
        await sleep(backoffMs(polls, POLL));
      }
    },
    async forget(mac) {
      const [before] = await db.select().from(bmcs).where(eq(bmcs.mac, mac));
      await db.update(bmcs).set(FORGOTTEN).where(eq(bmcs.mac, mac));
      return { pin: before?.pin ?? "", hadHold: (before?.refusals ?? 0) > 0 };
    },
  };
}
