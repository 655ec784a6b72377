import { isStale, MAX_PROBE_INTERVAL_MS, OWN_SOURCES } from "@signalbox/model";
import { expect, test } from "vitest";
import { nextSensors } from "./schedule.ts";

test.for([90_000, MAX_PROBE_INTERVAL_MS])(
  "H05: at an interval of %d ms, sensors are read before they go stale",
  (intervalMs) => {
    const readAt = new Date("2026-01-01");
    const due = Array.from({ length: 200 }, (_, n) => nextSensors(`mac ${n}`, readAt, { intervalMs }, false).getTime());
    const latest = new Date(Math.max(...due) + intervalMs);
    expect(isStale(OWN_SOURCES.sensors, readAt.toISOString(), latest)).toBe(false);
  },
);
