// Stores readings of versions, and publishes those that are news (X40).
import { isDeepStrictEqual } from "node:util";
import { currentVersions, foreignText, type ObservedVersions, openDoubt, type VersionSource } from "@signalbox/model";
import {
  enqueue,
  type IdentityRecord,
  lockVersions,
  nextVersionsEvent,
  type OutboxMessage,
  type Queryable,
  readIdentities,
  requestExplorations,
  siteOutbox,
  updateRows,
  type VersionsRecord,
} from "@signalbox/store";
import { switchVersions } from "@signalbox/store/site";
import { failuresAfter } from "./schedule.ts";
import type { Observation, VersionSubject } from "./subjects.ts";

export interface VersionWrite {
  subject: VersionSubject;
  observation?: Observation;
  /** Undefined leaves the timer as it is. */
  dueInMs?: number;
}

/** Switches that fall due at one moment share their statements, and their call to RMS. */
const GRID_MS = 1_000;
const onGrid = (ms: number): Date => new Date(Math.ceil(ms / GRID_MS) * GRID_MS);

/** The better source comes last. */
const SOURCES: VersionSource[] = ["bmc", "nvue", "rms"];

export function observedIn({ found }: Observation, at: Date): ObservedVersions {
  const entries = SOURCES.flatMap((source): [string, ObservedVersions[string]][] =>
    Object.entries(found[source] ?? {}).map(([name, version]) => [name, { version, source, at: at.toISOString() }]),
  );
  // RMS may list NVOS with no version, where NVUE has one.
  return Object.fromEntries(entries.sort(([, a], [, b]) => Number(a.version !== null) - Number(b.version !== null)));
}

/** A whole list replaces the earlier one, so that a part that has gone is not shown for ever. */
function merged(earlier: ObservedVersions, observation: Observation, at: Date): ObservedVersions {
  const fresh = observedIn(observation, at);
  return observation.trouble ? { ...earlier, ...fresh } : fresh;
}

/** A reading is dropped if a flash or a newer reading has overtaken it, or if it may be another tray's. */
function stillHolds({ stored, identity, now }: VersionSubject, row: VersionsRecord, latest?: IdentityRecord): boolean {
  const isSameTray = latest?.nvosIp === identity.nvosIp && latest.bmcIp === identity.bmcIp;
  return isSameTray && row.flashes === stored.flashes && (row.askedAt === null || row.askedAt <= now);
}

/** Gives each observation as it now counts, or undefined for one that was dropped. */
export async function saveVersions(tx: Queryable, writes: VersionWrite[]): Promise<(Observation | undefined)[]> {
  const ids = writes.map(({ subject }) => subject.record.id);
  const locked = new Map((await lockVersions(tx, ids)).map((one) => [one.row.id, one]));
  const macs = writes.flatMap(({ subject, observation }) => (observation ? subject.identity.bmcMac : []));
  const identities = macs.length > 0 ? await readIdentities(tx, macs) : undefined;
  const events: OutboxMessage[] = [];
  // The end of a job has the BMC's inventory read again, but nobody saw the end of these.
  const flashedUnseen: string[] = [];

  const saved = writes.map(({ subject, observation: given, dueInMs }) => {
    const one = locked.get(subject.record.id);
    if (!one) return undefined;
    const { row, nowMicros } = one;
    const latest = identities?.get(subject.identity.bmcMac);
    const holds = given && stillHolds(subject, row, latest);
    if (dueInMs !== undefined) {
      const isWantedAnew = row.wantedAt > subject.stored.wantedAt;
      const isAskedAgain = isWantedAnew || (given && (!holds || row.wantedAt >= subject.now));
      one.row = { ...row, dueAt: onGrid(nowMicros / 1000 + (isAskedAgain ? 0 : dueInMs)) };
    }
    if (!holds) return undefined;

    const doubt = latest && openDoubt(latest);
    const message = `the switch's identity is in doubt: ${doubt?.message}`;
    const observation: Observation = doubt ? { found: {}, trouble: { kind: "blocked", message } } : given;
    const observed = merged(row.observed, observation, subject.now);
    const known = Object.entries(currentVersions(observed)).filter(([, version]) => version !== null);
    const published = Object.fromEntries(known) as Record<string, string>;
    const event = isDeepStrictEqual(published, row.published) ? undefined : nextVersionsEvent(one, published);
    if (event) events.push(event.message);
    if (event && subject.mayStillFlash) flashedUnseen.push(subject.identity.bmcMac);
    one.row = {
      ...one.row,
      observed,
      published,
      eventVersion: event?.eventVersion ?? row.eventVersion,
      askedAt: subject.now,
      problem: observation.trouble ? foreignText(observation.trouble.message) : null,
      failures: failuresAfter(row, observation),
    };
    return observation;
  });
  await updateRows(
    tx,
    switchVersions,
    "id",
    [...locked.values()].map(({ row: { wantedAt: _, ...row } }) => row),
  );
  await enqueue(tx, siteOutbox, events);
  await requestExplorations(tx, flashedUnseen, "firmware");
  return saved;
}
