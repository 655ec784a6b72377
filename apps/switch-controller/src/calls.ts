import { metrics } from "@opentelemetry/api";
import { createBatcher } from "@signalbox/batch";
import { busClient, callClient, vaultClient } from "@signalbox/bus";
import { bmcProblem, bmcSighting } from "@signalbox/identity";
import { errorMessage, type SwitchRecord } from "@signalbox/model";
import {
  type Bmc,
  ComponentServiceService,
  GatewayServiceService,
  type GetPlacementResponse,
  type InspectBmcResponse,
} from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import {
  type ClaimRequest,
  readObstacles,
  readSuppressionFacts,
  recordSightings,
  type SuppressionFacts,
  takeClaims,
} from "@signalbox/store";
import type { SwitchCalls } from "./decision.ts";
import { whyNoRotation } from "./rotation-writes.ts";

const READING_TIMEOUT_MS = 5_000;

/** Added to the gateway's own time limit for a BMC, so that its answer arrives before this caller gives up. */
const GATEWAY_MARGIN_MS = 10_000;

export function switchCalls({ db, bus, log, settings }: ServiceContext): SwitchCalls {
  const vault = vaultClient(bus);
  const timeoutMs = settings.signalbox.bmc.timeout + GATEWAY_MARGIN_MS;
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs });
  const components = busClient(bus, ComponentServiceService, {
    name: "component-manager",
    timeoutMs: READING_TIMEOUT_MS,
  });
  // A reading that began after its pass had given up would be wasted, and would keep the queue long.
  const waitMs = Math.ceil(settings.switch_state_controller.controller.max_object_handling_time / 2);
  // After that wait it has twice NVUE's time limit, and after a failure the certificate is looked at.
  const nvueMs = 4 * settings.signalbox.nvue.timeout + READING_TIMEOUT_MS;
  const reader = busClient(bus, ComponentServiceService, { name: "component-manager", timeoutMs: waitMs + nvueMs });
  // A check waits in no queue, and its switch keeps a claim and a turn for as long as a lost reply is waited for.
  const checker = busClient(bus, ComponentServiceService, { name: "component-manager", timeoutMs: nvueMs });
  const lookupFailures = metrics
    .getMeter("switch-controller")
    .createCounter("carbide_switch_slot_tray_enrichment_failures", { description: "Failed slot and tray lookups" });
  for (const failure_stage of ["endpoint_resolution", "backend_request", "backend_response"])
    lookupFailures.add(0, { failure_stage });

  /** Stores what a call has seen of which tray answers (X34). */
  async function recordSeen(bmc: Bmc | undefined, seen: InspectBmcResponse | undefined): Promise<void> {
    const { mac = "", ip = "", serialNumber = "" } = bmc ?? {};
    const sighting = seen?.result && bmcSighting(mac, ip, bmcProblem(seen.result, { serialNumber }));
    if (sighting) await recordSightings(db, [sighting]);
  }

  return {
    ...callClient(bus),
    claim: createBatcher({ maxSize: 250, run: (requests: ClaimRequest[]) => takeClaims(db, requests) }),
    askGate: createBatcher({
      maxSize: 250,
      async run(records: SwitchRecord[]) {
        const obstacles = await readObstacles(
          db,
          records.map(({ bmcMac }) => bmcMac),
        );
        return records.map((record) => whyNoRotation(record, obstacles));
      },
    }),
    readService: async (switchId) => JSON.parse((await reader.readService({ switchId, waitMs })).answer),
    seedLogin: vault.seed,
    chooseFirstPassword: components.chooseFirstPassword,
    keepFirstPassword: components.keepFirstPassword,
    checkPassword: checker.checkPassword,
    keepNewPassword: components.keepNewPassword,
    deleteLogins: (paths) => Promise.all(paths.map((path) => vault.delete(path))),
    inspectBmc: gateway.inspectBmc,
    // Nothing else reads the BMC of a switch that is being decommissioned.
    async resetBmc(request) {
      const reply = await gateway.resetBmc(request);
      await recordSeen(request.bmc, reply.seen);
      return reply;
    },
    async changeBmcPassword(request) {
      const startedAt = performance.now();
      const reply = await gateway.changeBmcPassword(request);
      await recordSeen(request.bmc, reply.seen);
      return { ...reply, tookMs: performance.now() - startedAt };
    },
    forgetBmc: gateway.forgetBmc,
    readSuppressions: createBatcher({
      maxSize: 250,
      async run(macs: string[]) {
        const facts = await readSuppressionFacts(db, macs);
        return macs.map((mac) => facts.get(mac) as SuppressionFacts);
      },
    }),
    // A failed call would be retried without end. Reported as "unknown", it becomes a wait, which ends with the SLA.
    getPower: (request) =>
      components.getPower(request).catch((error: unknown) => {
        log.warn({ id: request.switchId }, `cannot read the power state: ${errorMessage(error)}`);
        return { powerState: "unknown" };
      }),
    async getPlacement(request) {
      const placement = await components
        .getPlacement(request)
        .catch(
          (error: unknown): GetPlacementResponse => ({ problem: errorMessage(error), failureStage: "backend_request" }),
        );
      if (placement.problem) {
        lookupFailures.add(1, { failure_stage: placement.failureStage });
        log.warn({ id: request.switchId }, `cannot read slot and tray: ${placement.problem}`);
      }
      return placement;
    },
  };
}
