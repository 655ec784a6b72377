import { hash } from "node:crypto";
import type { BusService } from "@signalbox/bus";
import type { Bmc, DumpServiceService } from "@signalbox/proto/internal";
import { untilReady } from "./until-ready.ts";

type Gateway = BusService<typeof DumpServiceService>;

/** The BMC's own trouble, worded for an operator. */
export class DumpFailed extends Error {}

async function download(gateway: Gateway, bmc: Bmc, link: string, signal: AbortSignal): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for (let offset = 0; ; signal.throwIfAborted()) {
    const { result } = await gateway.readDump({ bmc, link, offset });
    if (result?.$case !== "part") throw new DumpFailed(result?.value);
    const { content, size, sha256 } = result.value;
    parts.push(content);
    offset += content.length;
    if (offset < size) continue;
    const dump = Buffer.concat(parts);
    // The parts may come from several replicas, each with a download of its own.
    if (hash("sha256", dump) !== sha256) throw new DumpFailed("the BMC's dump changed while it was being read");
    return dump;
  }
}

export async function collectBmcDump(gateway: Gateway, bmc: Bmc, signal: AbortSignal): Promise<Buffer> {
  const { result: started } = await gateway.startDump({ bmc });
  if (started?.$case !== "ticket") throw new DumpFailed(started?.value);
  const link = await untilReady(async () => {
    const { result } = await gateway.findDump({ bmc, ticket: started.value });
    if (result?.$case === "failure") throw new DumpFailed(result.value);
    return result?.value;
  }, signal);
  return download(gateway, bmc, link, signal);
}
