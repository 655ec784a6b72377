import type { SupportServiceService } from "@signalbox/proto/api";
import type { RpcCall, RpcHandlers } from "@signalbox/proto/grpc";
import { withoutSecrets } from "@signalbox/service/settings";
import type { ApiContext } from "./context.ts";
import { type Collected, requireDevices } from "./hardware.ts";
import { exhausted, failedPrecondition, refusalError } from "./refusals.ts";
import { switchOrExpected } from "./switches/selection.ts";

/** Both files of each switch in two racks. A dump is held in memory on its way through. */
const AT_ONCE = 36;

export function supportHandlers(
  { db, settings, hardware }: ApiContext,
  stopping: AbortSignal,
): RpcHandlers<typeof SupportServiceService> {
  let underWay = 0;

  async function collect<File>(
    name: string,
    call: RpcCall,
    work: (switchId: string, cancelled: AbortSignal) => Promise<Collected<File>>,
  ): Promise<File> {
    const cancelled = new AbortController();
    call.once("cancelled", () => cancelled.abort());
    const found = await switchOrExpected(db, name);
    if ("exploration" in found) throw failedPrecondition("notReady", "the switch has not appeared yet");
    if (underWay >= AT_ONCE) throw exhausted(`${AT_ONCE} files are being collected already; try again later`);
    underWay++;
    const result = await work(found.id, AbortSignal.any([cancelled.signal, stopping])).finally(() => underWay--);
    if ("refusal" in result) throw refusalError(result.refusal);
    return result.file;
  }

  return {
    getSettings: () => ({ settingsJson: JSON.stringify(withoutSecrets(settings)) }),
    collectBmcDump: async (request, call) => ({
      content: await collect(request.switch, call, requireDevices(hardware).diagnostics.bmcDump),
    }),
    generateTechSupport: (request, call) =>
      collect(request.switch, call, requireDevices(hardware).diagnostics.techSupport),
  };
}
