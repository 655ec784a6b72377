import { hostname } from "node:os";
import { logCertificates, reportLoaded } from "@signalbox/certificates";
import type { Session } from "@signalbox/cli/kit/session";
import { connectOptions, tlsPaths } from "@signalbox/cli/kit/target";
import {
  type AdapterOptions,
  type KeaOptions,
  openApi,
  openDnsmasq,
  openKea,
  runAdapter,
} from "@signalbox/dhcp-adapter";
import { createLogger } from "@signalbox/service";
import { untilStopped } from "../signals.ts";

interface Named {
  name?: string;
}

async function adapt({ options }: Session<Named>, open: AdapterOptions["open"]): Promise<void> {
  const log = createLogger("dhcp-adapter", "info");
  logCertificates(log);
  using api = openApi(await connectOptions(options), tlsPaths(options));
  await using _ = reportLoaded(
    (replica, certificates) => api.client().certificates.reportCertificates({ replica, certificates }),
    log,
  );
  await untilStopped((stopped) => runAdapter({ api, server: options.name || hostname(), log, open }, stopped));
}

export function serve(session: Session<Named & { dir: string; dnsmasq: string }>): Promise<void> {
  const { args, options } = session;
  return adapt(session, (listener) => openDnsmasq({ program: options.dnsmasq, args, dir: options.dir }, listener));
}

export function kea(session: Session<Named & KeaOptions>): Promise<void> {
  return adapt(session, (listener) => openKea(session.options, listener));
}
