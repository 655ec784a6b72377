// Bring-ups against an RMS that is more like a real one. Either fails if a switch or a rack reaches Error.
import type { Benchmark } from "../benchmark.ts";
import { bringUpLines, bringUpSite } from "./ready-site.ts";

const RACKS = 112;

function against(what: string, rms: Parameters<typeof bringUpSite>[1]): Benchmark {
  return async ({ racks = RACKS }) => {
    await using ready = await bringUpSite(racks, rms);
    return { figures: { ...ready.figures }, lines: [`  ${what}`, ...bringUpLines(ready.figures)] };
  };
}

export const longJobs = against("every job takes two minutes", { jobDurations: [{ milliseconds: 120_000 }] });

export const fullTable = against("RMS holds 1,000 job records, each for 20 s after its end", {
  maxJobRecords: 1000,
  jobExpiryMs: 20_000,
});
