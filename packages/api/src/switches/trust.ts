import { busClient } from "@signalbox/bus";
import { GatewayServiceService } from "@signalbox/proto/internal";
import { inTransaction, requestExplorations } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { failedPrecondition } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import type { SwitchHandlers } from "./reads.ts";
import { switchOrExpected } from "./selection.ts";

export function trustHandlers({ db, bus, log }: ApiContext): SwitchHandlers {
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: 10_000 });
  return {
    async trustBmc(request, call) {
      const { bmcMac } = await switchOrExpected(db, request.switch);
      if (!bmcMac) throw failedPrecondition("incomplete", "the switch has no BMC MAC");
      const { pin } = await gateway.forgetBmc({ mac: bmcMac });
      log.info({ audit: true, bmcMac, pin, requester: requesterOf(call) }, "dropped a BMC's pinned certificate");
      await inTransaction(db, (tx) => requestExplorations(tx, [bmcMac]));
      return { bmcMac, droppedPin: pin };
    },
  };
}
