import { type Benchmark, FULL_SITE_RACKS, rounded, target } from "../benchmark.ts";
import { peerLine, peerOf } from "../engine/peer.ts";
import { type BringUpFigures, bringUpLines, bringUpSite, sharedSite } from "./ready-site.ts";
import { usageLines } from "./usage.ts";

const SMALL_SITE_RACKS = 112;
const MOST_GROWTH = 1.3;

async function smallSite(): Promise<BringUpFigures> {
  await using ready = await bringUpSite(SMALL_SITE_RACKS);
  return ready.figures;
}

/** With a size of the caller's own there are no targets, so the peer and the small site are left out. */
export const bringUp: Benchmark = async (run) => {
  // These are measured before the large site starts, because it stays up and would slow them.
  const against = run.racks === undefined && { peer: await peerOf(run), small: await smallSite() };
  const { figures } = await sharedSite(run, run.racks ?? FULL_SITE_RACKS);
  const lines = [...bringUpLines(figures), ...usageLines(figures.processes)];
  if (!against) return { figures: { ...figures }, lines };

  const { peer, small } = against;
  const growth = rounded(small.switchesPerSecond / figures.switchesPerSecond, 2);
  const cpuGrowth = rounded(figures.cpuMsPerSwitch / small.cpuMsPerSwitch, 2);
  return {
    figures: { ...figures, peer, small, growth, cpuGrowth },
    lines: [
      ...lines,
      "",
      ...bringUpLines(small),
      peerLine(peer),
      target("the peer's rate", figures.switchesPerSecond >= peer.perSecond),
      target(
        `at most ${MOST_GROWTH} times the small site's cost per switch (time ${growth}, CPU ${cpuGrowth})`,
        Math.max(growth, cpuGrowth) <= MOST_GROWTH,
      ),
    ],
  };
};
