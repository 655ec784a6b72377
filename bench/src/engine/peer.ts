// The alternative to our reconciler: DBOS, with one durable workflow of empty steps for each switch.
import { SWITCHES_PER_RACK } from "@signalbox/simulator";
import { FULL_SITE_RACKS, type Run, rounded } from "../benchmark.ts";
import { privatePostgres, startWorker } from "./worker-process.ts";

export interface PeerSetup {
  url: string;
  poolSize: number;
}

export interface PeerRequest {
  workflows: number;
  atOnce: number;
}

interface Tuning {
  poolSize: number;
  atOnce: number;
}

export interface PeerFigures extends Tuning {
  perSecond: number;
}

const TUNINGS: Tuning[] = [
  { poolSize: 10, atOnce: 10 },
  { poolSize: 10, atOnce: 100 },
  { poolSize: 30, atOnce: 100 },
  { poolSize: 30, atOnce: 500 },
  { poolSize: 80, atOnce: 250 },
];
const WARM_UP = 200;
const TRIAL = 500;

async function rateOf({ poolSize, atOnce }: Tuning, count: number): Promise<PeerFigures> {
  await using owned = new AsyncDisposableStack();
  const { url } = await privatePostgres(owned);
  await using worker = await startWorker<PeerRequest>("peer-worker.ts", { url, poolSize } satisfies PeerSetup);
  await worker.ask({ workflows: Math.min(WARM_UP, count), atOnce });
  const seconds = Number(await worker.ask({ workflows: count, atOnce }));
  return { poolSize, atOnce, perSecond: rounded(count / seconds, 1) };
}

async function measure(workflows: number): Promise<PeerFigures> {
  const trials = await Array.fromAsync(TUNINGS, (tuning) => rateOf(tuning, Math.min(TRIAL, workflows)));
  const best = trials.reduce((a, b) => (b.perSecond > a.perSecond ? b : a));
  return await rateOf(best, workflows);
}

/** Measures the peer with the tuning that did best in a short trial. */
export function peerOf(run: Run): Promise<PeerFigures> {
  return run.once("peer", () => measure((run.racks ?? FULL_SITE_RACKS) * SWITCHES_PER_RACK));
}

export function peerLine({ perSecond, poolSize, atOnce }: PeerFigures): string {
  return `  the peer, DBOS: ${perSecond} workflows a second (${atOnce} at once, over ${poolSize} connections)`;
}
