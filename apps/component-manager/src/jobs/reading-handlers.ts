// What the controllers ask over the bus that changes nothing.
import type { BusService } from "@signalbox/bus";
import { errorMessage, foreignText } from "@signalbox/model";
import { type ComponentServiceService, type FabricProblem, FabricProblemKind } from "@signalbox/proto/internal";
import type { Logger } from "pino";
import type { FabricReading, Node } from "../backends/backend.ts";
import type { CallHandlers } from "./call-handlers.ts";
import type { Jobs } from "./jobs.ts";
import { NoEndpoint } from "./readings.ts";

type Handlers = Omit<BusService<typeof ComponentServiceService>, keyof CallHandlers>;

export function readingHandlers(
  { backend, nodes, readings, readVersions, inService, limit }: Jobs,
  log: Logger,
): Handlers {
  async function readFabric<Result>(
    switchIds: string[],
    ask: (targets: Node[]) => Promise<FabricReading<Result>>,
  ): Promise<{ problem?: FabricProblem; found: Result[]; topology?: string }> {
    const problem = (kind: FabricProblemKind, message: string): { problem: FabricProblem; found: [] } => ({
      problem: { kind, message },
      found: [],
    });
    try {
      const held = await Promise.all(switchIds.map((id) => nodes.heldBack(id, ["nvos-login"])));
      const index = held.findIndex(Boolean);
      if (index >= 0) return problem(FabricProblemKind.UNANSWERED, `the switch ${switchIds[index]}: ${held[index]}`);
      const targets = await nodes.targetsFor("fabric", switchIds, true);
      if ("outcome" in targets) {
        const isFinal = targets.outcome === "incomplete";
        return problem(isFinal ? FabricProblemKind.IMPOSSIBLE : FabricProblemKind.UNANSWERED, targets.message);
      }
      const reading = await limit(ask, targets);
      if (reading.outcome === "read") return { found: reading.nodes, topology: reading.topology };
      return problem(
        reading.outcome === "failed" ? FabricProblemKind.FAILED : FabricProblemKind.IMPOSSIBLE,
        reading.message,
      );
    } catch (error) {
      return problem(FabricProblemKind.UNANSWERED, foreignText(errorMessage(error)));
    }
  }

  return {
    getPlacement: ({ switchId }) =>
      readings.placement(switchId).then(
        (placement) => ({ ...placement, problem: "", failureStage: "" }),
        (error: unknown) => ({
          problem: foreignText(errorMessage(error)),
          failureStage: error instanceof NoEndpoint ? "endpoint_resolution" : "backend_response",
        }),
      ),

    async getPower({ switchId }) {
      const powerState = await readings.power(switchId).catch((error: unknown) => {
        log.warn({ id: switchId }, `cannot read the power state: ${foreignText(errorMessage(error))}`);
        return "unknown";
      });
      return { powerState };
    },

    async readVersions({ switchIds }) {
      const readings = await Promise.all(switchIds.map(async (id) => [id, await readVersions(id)]));
      return { readings: JSON.stringify(Object.fromEntries(readings)) };
    },

    readService: async ({ switchId, waitMs }) => ({ answer: JSON.stringify(await inService.read(switchId, waitMs)) }),

    async readFabric({ switchIds }) {
      const { problem, found, topology } = await readFabric(switchIds, (targets) => backend.readFabric(targets));
      return {
        problem,
        topology,
        members: found.map(({ enabled, errorMessage }) => ({ enabled, errorMessage: errorMessage ?? "" })),
      };
    },

    async readFabricServices({ switchIds }) {
      const { problem, found } = await readFabric(switchIds, (targets) => backend.readFabricServices(targets));
      const services = found.map((status) => ({
        state: status.fabric_manager_state,
        additionInfo: status.addition_info ?? undefined,
        reason: status.reason ?? undefined,
        errorMessage: status.error_message ?? undefined,
      }));
      return { problem, services };
    },
  };
}
