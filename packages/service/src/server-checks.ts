// Whether PostgreSQL and NATS do their work for this service. Probes and `signalbox status` ask the same checks.
import { type Bus, checkJetStream } from "@signalbox/bus";
import { Outage, type OutageCode, PRIVILEGES } from "@signalbox/model";
import { checkAnswers, checkWrites, type Database, databaseOutage } from "@signalbox/store";
import type { Logger } from "pino";

/** Below the five seconds that an orchestrator's probe and a scrape's gauges are given. */
const ANSWER_MS = 4_000;
/** A write leaves something behind for a while, so a server that took the last one does not get one at every probe. */
const WRITE_EVERY_MS = 10_000;

/** Resolves with what is wrong, if anything. It never rejects. */
export type Check = () => Promise<OutageCode | undefined>;

export type ServerChecks = Record<"postgres" | "nats" | "jetstream", Check>;

/**
 * Gives a check its deadline. Callers share the attempt that is under way, so those that hang do not pile up, and
 * however often it is asked, it takes one connection.
 */
export function timely(whenLate: OutageCode, attempt: Check): Check {
  let underWay: Promise<OutageCode | undefined> | undefined;
  return () => {
    if (underWay) return underWay;
    const answer = Promise.withResolvers<OutageCode | undefined>();
    const limit = setTimeout(answer.resolve, ANSWER_MS, whenLate);
    underWay = answer.promise;
    void attempt().then((code) => {
      clearTimeout(limit);
      underWay = undefined;
      answer.resolve(code);
    });
    return answer.promise;
  };
}

/** For work that rejects with an `Outage`. Any other failure counts as `otherwise`. */
export function outageOf(work: Promise<unknown>, otherwise: OutageCode): Promise<OutageCode | undefined> {
  return work.then(
    () => undefined,
    (error: unknown) => (error instanceof Outage ? error.code : otherwise),
  );
}

/** Has `check` write when that is due, and after every failure. */
function writingNowAndThen(check: (writes: boolean) => Promise<OutageCode | undefined>): Check {
  let writeAt = 0;
  return async () => {
    const writes = performance.now() >= writeAt;
    const code = await check(writes);
    if (code) writeAt = 0;
    else if (writes) writeAt = performance.now() + WRITE_EVERY_MS;
    return code;
  };
}

export function serverChecks(name: string, db: Database, bus: Bus, log: Logger): ServerChecks {
  const { relays = false, wakes = [], events } = PRIVILEGES[name] ?? {};
  const access = { seesWakeUps: relays || wakes.length > 0, seesEvents: events !== undefined };

  async function postgres(writes: boolean): Promise<OutageCode | undefined> {
    try {
      await (writes ? checkWrites(db) : checkAnswers(db));
      return undefined;
    } catch (error) {
      log.warn({ err: error }, "the database fails its check");
      return databaseOutage(error) ?? "databaseRefuses";
    }
  }

  function jetstream(writes: boolean): Promise<OutageCode | undefined> {
    return outageOf(checkJetStream(bus, { ...access, publishes: relays && writes }), "jetStreamDown");
  }

  /** This comes first, because a check that began before the connection was lost may still be waiting. */
  function ifConnected(check: Check): Check {
    return async () => (bus.isConnected() ? check() : "natsUnreachable");
  }

  return {
    postgres: timely("databaseSilent", writingNowAndThen(postgres)),
    nats: ifConnected(timely("natsSilent", () => outageOf(bus.internal.flush(), "natsUnreachable"))),
    jetstream: ifConnected(timely("jetStreamDown", writingNowAndThen(jetstream))),
  };
}
