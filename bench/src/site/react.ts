// One certificate renewal at a time, on a site of one rack and on a full one.
import { setTimeout as sleep } from "node:timers/promises";
import { listSwitches, subscribe } from "@signalbox/client";
import { MaintenanceAction, RequestMaintenanceRequest, type Switch } from "@signalbox/proto/api";
import { type Benchmark, FULL_SITE_RACKS, type Run, rounded, target } from "../benchmark.ts";
import { bringUpSite, type ReadySite, sharedSite } from "./ready-site.ts";

const WARM_UP = 50;
const SAMPLES = 500;
/** A pause between requests lets each one find the site idle. */
const REST_MS = 50;
const MOST_GROWTH = 1.5;
const AIM_MS = 100;

const SPANS = { request: "from an API request to RMS", completion: "from RMS's report to a subscriber" };
type Span = keyof typeof SPANS;
type Latencies = Record<Span, { p50: number; p99: number }>;

function percentiles(nanoseconds: bigint[]): Latencies[Span] {
  const ms = nanoseconds.map((each) => Number(each) / 1e6).sort((a, b) => a - b);
  const at = (share: number): number => rounded(ms[Math.ceil(share * ms.length) - 1] ?? Number.NaN, 1);
  return { p50: at(0.5), p99: at(0.99) };
}

async function measure({ site, running }: ReadySite): Promise<Latencies> {
  const switches = await Array.fromAsync(listSwitches(running.client));
  await using owned = new AsyncDisposableStack();
  const login = (await running.describe()).events;
  const events = owned
    .adopt(await subscribe({ ...login, from: "now" }), ({ close }) => close())
    [Symbol.asyncIterator]();

  async function whenReadyAgain(id: string): Promise<bigint> {
    for (;;) {
      const { done, value: message } = await events.next();
      if (done) throw new Error("the event stream ended");
      if (message.kind !== "switch.state" || message.event.switch_id !== id) continue;
      const { state } = message.event;
      if (state.state === "error") throw new Error(`a renewal failed: ${state.cause}`);
      if (state.state === "ready") return process.hrtime.bigint();
    }
  }

  async function sample({ id, bmcMac }: Switch): Promise<Record<Span, bigint>> {
    await sleep(REST_MS);
    const request = RequestMaintenanceRequest.create({
      filter: { switches: [id] },
      action: MaintenanceAction.CERTIFICATE,
    });
    const askedAt = process.hrtime.bigint();
    const [seenAt] = await Promise.all([
      whenReadyAgain(id),
      running.client.switches.requestMaintenance(request).then(({ results: [result] }) => {
        if (!result?.operation) throw new Error(`a renewal was refused: ${result?.refusal}`);
      }),
    ]);
    const { lastJobAdmittedAt, lastJobEndReportedAt } = await site.simulator.getSwitch(bmcMac);
    return { request: lastJobAdmittedAt - askedAt, completion: seenAt - lastJobEndReportedAt };
  }

  const turns = Array.from({ length: WARM_UP + SAMPLES }, (_, index) => switches[index % switches.length] as Switch);
  const samples = (await Array.fromAsync(turns, sample)).slice(WARM_UP);
  return {
    request: percentiles(samples.map(({ request }) => request)),
    completion: percentiles(samples.map(({ completion }) => completion)),
  };
}

export function reactBaseline(run: Run): Promise<Latencies> {
  return run.once("one rack's latencies", async () => {
    await using ready = await bringUpSite(1);
    return await measure(ready);
  });
}

export const react: Benchmark = async (run) => {
  const small = await reactBaseline(run);
  const ready = await sharedSite(run, run.racks ?? FULL_SITE_RACKS);
  const large = await measure(ready);
  const { switches } = ready.figures;
  const lines = (Object.keys(SPANS) as Span[]).flatMap((span) => [
    `  ${SPANS[span]}: p50 ${large[span].p50} ms, p99 ${large[span].p99} ms with ${switches} switches; ${small[span].p50} and ${small[span].p99} ms with 9`,
    target(`a p99 within ${MOST_GROWTH} times one rack's`, large[span].p99 <= MOST_GROWTH * small[span].p99),
    target(`a p99 under ${AIM_MS} ms`, large[span].p99 < AIM_MS),
  ]);
  return { figures: { switches, samples: SAMPLES, large, small }, lines };
};
