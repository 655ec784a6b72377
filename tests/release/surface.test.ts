// What was written against a release still finds everything that it used. The metrics need a running site, so
// tests/process/telemetry.test.ts and tests/monitoring/gauges.test.ts compare those.
import { describe, expect, test } from "vitest";
import { attempt, ROOT } from "../deploy/shell.fixture.ts";
import { BUF, pathIn, RELEASES, readRecorded } from "./releases.fixture.ts";
import { SURFACES } from "./surface.fixture.ts";

/** Facts that were changed on purpose, in a way that breaks no user. */
const CORRECTED = [
  // It was shorter than the longest call to a device.
  "defaults.terminationGracePeriodSeconds has the default 90",
  // They were shorter than RMS's own limits, so a slow job failed its rack while RMS went on.
  'signalbox.rack.firmware_deadline has the default "2h"',
  'signalbox.rack.nvos_deadline has the default "2h"',
];

describe.for(RELEASES)("what %s promised", (release) => {
  const recorded = readRecorded(release, "surface.json");

  test.for(Object.keys(recorded))("its %s: nothing is gone, and nothing more is required", async (name) => {
    const [then, now] = [recorded[name], await SURFACES[name](ROOT)];
    expect(then.facts).not.toEqual([]);
    const kept = new Set([...now.facts, ...CORRECTED]);
    expect(then.facts.filter((fact) => !kept.has(fact))).toEqual([]);

    const newlyRequired = Object.entries(then.required ?? {}).flatMap(([owner, before]) =>
      (now.required[owner] ?? []).filter((each) => !before.includes(each)).map((each) => `${owner} needs ${each}`),
    );
    expect(newlyRequired).toEqual([]);
  });

  test("its protos: buf finds no breaking change", async () => {
    const against = pathIn(release, "protos.binpb.gz");
    expect(await attempt([BUF, "breaking", "--against", against])).toEqual({ status: 0, stdout: "", stderr: "" });
  });
});
