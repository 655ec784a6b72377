import { hostname } from "node:os";
import type { Session } from "@signalbox/cli/kit/session";
import { runAdapter } from "@signalbox/dhcp-adapter";
import { createLogger } from "@signalbox/service";
import { untilStopped } from "../signals.ts";

interface ServeOptions {
  dir: string;
  name?: string;
  dnsmasq: string;
}

export async function serve({ args, options, api }: Session<ServeOptions>): Promise<void> {
  const { dir, name, dnsmasq: program } = options;
  const log = createLogger("dhcp-adapter", "info");
  const client = await api();
  await untilStopped((stopped) => runAdapter({ client, server: name || hostname(), program, args, dir, log }, stopped));
}
