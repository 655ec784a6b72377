// Joins a dnsmasq to a site. It runs where the management network is, and needs nothing of the site but its API.
import { setTimeout as sleep } from "node:timers/promises";
import { aborted } from "node:util";
import { errorMessage } from "@signalbox/model";
import { messagesOf } from "@signalbox/proto/grpc";
import type { Logger } from "pino";
import type { Api } from "./api.ts";
import { type DnsmasqOptions, openDnsmasq } from "./dnsmasq.ts";
import { leaseReporter } from "./leases.ts";

export { openApi } from "./api.ts";

const REPORT_EVERY_MS = 250;
const RETRY_MS = 1_000;
const REFUSALS_PER_REPORT = 5_000;

export interface AdapterOptions extends Omit<DnsmasqOptions, "onRefusal"> {
  api: Api;
  /** The name that the site knows this DHCP server by. */
  server: string;
}

/** Runs `step` again and again, and logs each kind of failure once until it works. */
async function repeat(
  log: Logger,
  api: Api,
  activity: string,
  signal: AbortSignal,
  step: () => Promise<void>,
): Promise<void> {
  for (let problem: string | undefined; !signal.aborted; ) {
    const before = problem;
    problem = await step().then(
      () => undefined,
      (error: unknown) => api.explain(errorMessage(error)),
    );
    if (problem && problem !== before && !signal.aborted) log.warn(`cannot ${activity}: ${problem}`);
    await sleep(problem ? RETRY_MS : REPORT_EVERY_MS, undefined, { signal }).catch(() => {});
  }
}

/** Runs until `stopped` aborts, and rejects if dnsmasq fails first. While the API is away, dnsmasq goes on serving. */
export async function runAdapter({ api, server, ...options }: AdapterOptions, stopped: AbortSignal): Promise<void> {
  const { log } = options;
  /** This is undefined until the site has sent its list. Refusals that happen before then are reported afterwards. */
  let suppressed: Set<string> | undefined;
  const refused = new Set<string>();
  function onRefusal(mac: string): void {
    if (!suppressed || suppressed.has(mac)) refused.add(mac);
  }
  const dnsmasq = await openDnsmasq({ ...options, onRefusal });
  const ending = new AbortController();

  async function follow(): Promise<void> {
    const lists = messagesOf(
      api.client().dhcp.followSuppressions({ server }),
      AbortSignal.any([ending.signal, api.replaced()]),
    );
    for await (const { macs, unconfirmedIds: ids } of lists) {
      suppressed = new Set(macs);
      for (const mac of refused.difference(suppressed)) refused.delete(mac);
      await dnsmasq.suppress(suppressed);
      log.info({ suppressed: suppressed.size }, "loaded the suppression list");
      if (ids.length > 0) await api.client().dhcp.confirmSuppressions({ server, ids });
    }
  }

  async function reportRefusals(): Promise<void> {
    const macs = [...refused.values().take(REFUSALS_PER_REPORT)];
    if (!suppressed || macs.length === 0) return;
    await api.client().dhcp.reportRefusals({ server, macs });
    for (const mac of macs) refused.delete(mac);
  }

  const reportLeases = leaseReporter(dnsmasq.leaseFile, (leases) => api.client().dhcp.reportLeases({ server, leases }));
  void repeat(log, api, "follow the suppression list", ending.signal, follow);
  void repeat(log, api, "report leases", ending.signal, reportLeases);
  void repeat(log, api, "report refusals", ending.signal, reportRefusals);
  try {
    await Promise.race([dnsmasq.failed, aborted(stopped, stopped)]);
  } finally {
    ending.abort();
    await dnsmasq.stop();
  }
}
