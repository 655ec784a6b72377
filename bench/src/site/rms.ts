// Bring-ups against an RMS that is more like a real one. Either fails if a switch or a rack reaches Error.
import type { Benchmark } from "../benchmark.ts";
import { bringUpLines, bringUpSite } from "./ready-site.ts";

const RACKS = 112;

export const longJobs: Benchmark = async ({ racks = RACKS }) => {
  await using ready = await bringUpSite(racks, { jobDurations: [{ milliseconds: 120_000 }] });
  return { figures: { ...ready.figures }, lines: ["  every job takes two minutes", ...bringUpLines(ready.figures)] };
};

export const fullTable: Benchmark = async ({ racks = RACKS }) => {
  await using ready = await bringUpSite(racks, { maxJobRecords: 1000, jobExpiryMs: 20_000 });
  const { fullTableRefusals: refusals } = await ready.site.simulator.getStats();
  if (refusals === 0) throw new Error("the table never filled; use more racks");
  const what = `  RMS holds 1,000 job records, each for 20 s after its end, and had no room ${refusals} times`;
  return { figures: { ...ready.figures, refusals }, lines: [what, ...bringUpLines(ready.figures)] };
};
