import { hostname } from "node:os";
import { logCertificates } from "@signalbox/certificates";
import type { Session } from "@signalbox/cli/kit/session";
import { connectOptions, tlsPaths } from "@signalbox/cli/kit/target";
import { openApi, runAdapter } from "@signalbox/dhcp-adapter";
import { createLogger } from "@signalbox/service";
import { untilStopped } from "../signals.ts";

interface ServeOptions {
  dir: string;
  name?: string;
  dnsmasq: string;
}

export async function serve({ args, options }: Session<ServeOptions>): Promise<void> {
  const { dir, name, dnsmasq: program } = options;
  const log = createLogger("dhcp-adapter", "info");
  logCertificates(log);
  using api = openApi(await connectOptions(options), tlsPaths(options));
  await untilStopped((stopped) => runAdapter({ api, server: name || hostname(), program, args, dir, log }, stopped));
}
