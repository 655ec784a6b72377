// Bring-ups against an RMS that is more like a real one. Either fails if a switch reaches Error.
import { setTimeout as sleep } from "node:timers/promises";
import { Activity, RequestRackMaintenanceRequest } from "@signalbox/proto/api";
import type { RunningSite } from "@signalbox/testing/site";
import type { Benchmark } from "../benchmark.ts";
import { bringUpLines, bringUpSite } from "./ready-site.ts";

const RACKS = 112;
/** A request is refused until the rack's switches have left the cycle that failed. */
const REQUEST_RETRIES = { tries: 60, everyMs: 1_000 };

async function askForFabric({ client }: RunningSite, rackId: string): Promise<void> {
  const request = RequestRackMaintenanceRequest.create({ rackId, work: { activities: [Activity.FABRIC] } });
  for (let tries = 0; tries < REQUEST_RETRIES.tries; tries++) {
    if (await client.racks.requestRackMaintenance(request).catch(() => undefined)) return;
    await sleep(REQUEST_RETRIES.everyMs, undefined, { ref: false });
  }
}

export const longJobs: Benchmark = async ({ racks = RACKS }) => {
  await using ready = await bringUpSite(racks, { jobDurations: [{ milliseconds: 120_000 }] });
  return { figures: { ...ready.figures }, lines: ["  every job takes two minutes", ...bringUpLines(ready.figures)] };
};

export const fullTable: Benchmark = async ({ racks = RACKS }) => {
  let askedAgain = 0;
  // A rack fails when RMS's job table fills in the middle of its certificate batch, so the run asks again as its
  // operator would (R39).
  const repair = (running: RunningSite, rackId: string, cause: string): boolean => {
    if (!cause.includes("job tracker at capacity")) return false;
    askedAgain++;
    void askForFabric(running, rackId);
    return true;
  };
  await using ready = await bringUpSite(racks, { maxJobRecords: 1000, jobExpiryMs: 20_000 }, repair);
  const { fullTableRefusals: refusals } = await ready.site.simulator.getStats();
  if (refusals === 0) throw new Error("the table never filled; use more racks");
  return {
    figures: { ...ready.figures, refusals, askedAgain },
    lines: [
      `  RMS holds 1,000 job records, each for 20 s after its end, and had no room ${refusals} times`,
      `  no switch failed; ${askedAgain} times a rack had room for only some of its certificates, and was asked again`,
      ...bringUpLines(ready.figures),
    ],
  };
};
