import type { ForgeService } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { expectedRackHandlers } from "./expected-racks.ts";
import { expectedSwitchHandlers } from "./expected-switches.ts";

export { startOrphanCollector } from "./orphans.ts";
export { inventoryHandlers } from "./service.ts";

export function expectedHandlers(context: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  return { ...expectedSwitchHandlers(context), ...expectedRackHandlers(context) };
}
