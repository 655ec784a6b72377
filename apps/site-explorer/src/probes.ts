import { randomUUID } from "node:crypto";
import { createBatcher } from "@signalbox/batch";
import { Unanswered } from "@signalbox/bus";
import type { ServiceContext } from "@signalbox/service";
import { beginProbes, endProbes, type Probe } from "./probe-records.ts";

const BATCH = { maxSize: 250, concurrency: 2 };
/** Added to the gateway's own time limit for a BMC, so that its answer arrives before this caller gives up. */
export const GATEWAY_MARGIN_MS = 5_000;

/** Runs `work` unless the BMC is suppressed, and keeps a suppression from being acknowledged while it may be running. */
export type AsProbe = <Result>(bmcMac: string, work: () => Promise<Result>) => Promise<Result | "not begun">;

export function createProbes({ db, log, settings }: ServiceContext): AsProbe {
  const limitMs = settings.signalbox.bmc.timeout + GATEWAY_MARGIN_MS;
  const begin = createBatcher({ ...BATCH, run: (probes: Probe[]) => beginProbes(db, probes, limitMs) });
  const end = createBatcher({ ...BATCH, run: (ids: string[]) => endProbes(db, ids).then(() => ids) });

  return async (bmcMac, work) => {
    const id = randomUUID();
    const askedAt = performance.now();
    let mayStillRun = false;
    try {
      // After a long stall the gateway could be at work for longer than the probe is on record.
      const mayBegin = (await begin({ id, bmcMac })) && performance.now() - askedAt < GATEWAY_MARGIN_MS;
      return mayBegin ? await work() : "not begun";
    } catch (error) {
      mayStillRun = error instanceof Unanswered;
      throw error;
    } finally {
      if (!mayStillRun) await end(id).catch((err: unknown) => log.warn({ err, bmcMac }, "a probe is left to lapse"));
    }
  };
}
