import type { RetirementServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { overridesHolds } from "../holds/override.ts";
import { requesterOf } from "../requester.ts";
import { decommissionRack } from "./decommission-rack.ts";
import { removeRack } from "./remove-rack.ts";
import { replaceSwitch } from "./replace.ts";

export function retirementHandlers(context: ApiContext): RpcHandlers<typeof RetirementServiceService> {
  return {
    replaceSwitch: (request, call) => replaceSwitch(context, request, requesterOf(call)),
    decommissionRack: (request, call) =>
      decommissionRack(context, request, {
        requester: requesterOf(call),
        overridesHolds: overridesHolds(request, call),
      }),
    removeRack: (request, call) => removeRack(context, request, requesterOf(call)),
  };
}
