import { isStale, OWN_SOURCES } from "@signalbox/model";
import { expect, test } from "vitest";
import { nextSensors } from "./schedule.ts";

test("H05: at the default interval, sensors are read again before their report is stale", () => {
  const [readAt, intervalMs] = [new Date("2026-01-01"), 90_000];
  const due = Array.from({ length: 200 }, (_, n) => nextSensors(`mac ${n}`, readAt, { intervalMs }, false).getTime());
  const latest = new Date(Math.max(...due) + intervalMs);
  expect(isStale(OWN_SOURCES.sensors, readAt.toISOString(), latest)).toBe(false);
});
