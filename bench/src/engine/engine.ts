// From the creation of the first object until a subscriber has read the last transition from the stream.
import { subscribe } from "@signalbox/client";
import { parseVersion } from "@signalbox/model";
import { startNats } from "@signalbox/servers";
import { SWITCHES_PER_RACK } from "@signalbox/simulator";
import { type Benchmark, FULL_SITE_RACKS, rounded, target } from "../benchmark.ts";
import { peerLine, peerOf } from "./peer.ts";
import { privatePostgres, STEPS, startWorker } from "./worker-process.ts";

const SILENCE_LIMIT_MS = 120_000;
const TIMES_THE_PEER = 5;

async function measure(objects: number): Promise<number> {
  await using owned = new AsyncDisposableStack();
  const { url: database_url, watchdog } = await privatePostgres(owned);
  const { url, loginsOf, subscriber } = owned.adopt(await startNats(watchdog), ({ stop }) => stop());
  const signalbox = { log_level: "silent", nats: { url, ...loginsOf("switch-controller") } };
  const worker = owned.use(await startWorker("engine-worker.ts", { database_url, signalbox }));
  const events = owned.adopt(await subscribe({ url, ...subscriber }), ({ close }) => close());
  using silence = setTimeout(events.close, SILENCE_LIMIT_MS);

  const startedAt = performance.now();
  worker.ask({ objects }).catch(events.close);
  const seen = new Map<string, number>();
  let left = objects * (STEPS + 1);
  for await (const { subject, event } of events) {
    silence.refresh();
    const { counter } = parseVersion(event.version);
    if (counter !== (seen.get(subject) ?? 0) + 1) throw new Error(`${subject} skipped to ${event.version}`);
    seen.set(subject, counter);
    if (--left === 0) return (performance.now() - startedAt) / 1000;
  }
  throw new Error(`${left} events never came`);
}

export const engine: Benchmark = async (run) => {
  const objects = (run.racks ?? FULL_SITE_RACKS) * SWITCHES_PER_RACK;
  const seconds = await measure(objects);
  const peer = await peerOf(run);
  const perSecond = rounded(objects / seconds, 1);
  const timesThePeer = rounded(perSecond / peer.perSecond, 1);
  return {
    figures: { objects, seconds: rounded(seconds, 2), perSecond, peer, timesThePeer },
    lines: [
      `  ${objects} objects through ${STEPS} transitions in ${rounded(seconds, 2)} s: ${perSecond} a second`,
      peerLine(peer),
      target(`${TIMES_THE_PEER} times the peer (${timesThePeer})`, perSecond >= TIMES_THE_PEER * peer.perSecond),
    ],
  };
};
