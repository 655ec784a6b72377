// Joins a DHCP server to a site. It runs where the management network is, and needs nothing of the site but its API.
import { aborted } from "node:util";
import { messagesOf } from "@signalbox/proto/grpc";
import type { Logger } from "pino";
import type { Api } from "./api.ts";
import { leaseReporter } from "./leases.ts";
import { repeat } from "./repeat.ts";
import type { DhcpServer, Listener } from "./server.ts";

export { openApi } from "./api.ts";
export { openDnsmasq } from "./dnsmasq/server.ts";
export { type KeaOptions, openKea } from "./kea/server.ts";

const REPORT_EVERY_MS = 250;
const REFUSALS_PER_REPORT = 5_000;

export interface AdapterOptions {
  api: Api;
  /** The name that the site knows this DHCP server by. */
  server: string;
  log: Logger;
  open(listener: Listener): Promise<DhcpServer>;
}

/** Runs until `stopped` aborts, and rejects if the server fails first. While the API is away, the server goes on serving. */
export async function runAdapter({ api, server, log, open }: AdapterOptions, stopped: AbortSignal): Promise<void> {
  /** This is undefined until the site has sent its list. Refusals that happen before then are reported afterwards. */
  let suppressed: Set<string> | undefined;
  const refused = new Set<string>();
  function onRefusal(mac: string): void {
    if (!suppressed || suppressed.has(mac)) refused.add(mac);
  }
  const dhcp = await open({ log, onRefusal });
  const ending = new AbortController();

  async function follow(): Promise<void> {
    const lists = messagesOf(
      api.client().dhcp.followSuppressions({ server }),
      AbortSignal.any([ending.signal, api.replaced()]),
    );
    for await (const { macs, unconfirmedIds: ids } of lists) {
      suppressed = new Set(macs);
      for (const mac of refused.difference(suppressed)) refused.delete(mac);
      await dhcp.suppress(suppressed);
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

  const reportLeases = leaseReporter(dhcp.leases, (leases) => api.client().dhcp.reportLeases({ server, leases }));
  const repetition = { log, signal: ending.signal, everyMs: REPORT_EVERY_MS, explain: api.explain };
  void repeat(repetition, "follow the suppression list", follow);
  void repeat(repetition, "report leases", reportLeases);
  void repeat(repetition, "report refusals", reportRefusals);
  try {
    await Promise.race([dhcp.failed, aborted(stopped, stopped)]);
  } finally {
    ending.abort();
    await dhcp.stop();
  }
}
