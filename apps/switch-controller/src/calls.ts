import { metrics } from "@opentelemetry/api";
import { busClient, vaultClient } from "@signalbox/bus";
import { errorMessage } from "@signalbox/model";
import { ComponentServiceService, type GetPlacementResponse } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import type { SwitchCalls } from "./decision.ts";

/** Longer than the component manager takes to say that a call is still in flight. */
const TIMEOUT_MS = 5_000;

export function switchCalls({ bus, log }: ServiceContext): SwitchCalls {
  const components = busClient(bus, ComponentServiceService, { name: "component-manager", timeoutMs: TIMEOUT_MS });
  const lookupFailures = metrics
    .getMeter("switch-controller")
    .createCounter("carbide_switch_slot_tray_enrichment_failures", { description: "Failed slot and tray lookups" });

  return {
    submit: components.submit,
    getJob: components.getJob,
    seedLogin: vaultClient(bus).seed,
    // No answer is a reading too, so that the wait for one ends with the SLA.
    getPower: (request) => components.getPower(request).catch(() => ({ powerState: "unknown" })),
    async getPlacement(request) {
      const placement = await components
        .getPlacement(request)
        .catch((error: unknown): GetPlacementResponse => ({ problem: errorMessage(error) }));
      if (placement.problem) {
        lookupFailures.add(1);
        log.warn({ id: request.switchId }, `cannot read slot and tray: ${placement.problem}`);
      }
      return placement;
    },
  };
}
