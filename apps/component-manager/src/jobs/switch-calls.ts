// What the switch controller asks over the bus.
import { createBatcher } from "@signalbox/batch";
import type { BusService } from "@signalbox/bus";
import { errorMessage, foreignText, type MtlsService, type PowerAction } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import {
  CallOutcome,
  type ComponentServiceService,
  type GetJobRequest,
  JobState,
  type SubmitRequest,
  type SubmitResponse,
} from "@signalbox/proto/internal";
import type { BackendAction } from "../backends/backend.ts";
import { jobStateOf, PATIENCE_MS, responseOf } from "./answers.ts";
import type { Refusal } from "./dispatcher.ts";
import type { Jobs } from "./jobs.ts";
import { type Entry, findJobs } from "./ledger.ts";
import type { Need } from "./nodes.ts";
import { NoEndpoint } from "./readings.ts";

function planOf({ action }: SubmitRequest): { action: BackendAction; needs: Need[] } {
  const overNvos: Need[] = ["bmc-address", "nvos-address", "nvos-login"];
  switch (action?.$case) {
    case "disableMtls":
      return { action: { kind: "disable-mtls", services: action.value.services as MtlsService[] }, needs: overNvos };
    case "configureCertificate":
      return { action: { kind: "certificate", services: action.value.services as MtlsService[] }, needs: overNvos };
    case "factoryReset":
      return { action: { kind: "factory-reset" }, needs: overNvos };
    case "power":
      return {
        action: { kind: "power", action: action.value as PowerAction },
        needs: ["bmc-address", "bmc-login", "nvos-address"],
      };
    default:
      throw new Error("this version does not know the action that was asked for");
  }
}

export function switchCallHandlers(jobs: Jobs): BusService<typeof ComponentServiceService> {
  const { db, backend, nodes, dispatcher, readings, background } = jobs;
  const findJob = createBatcher({ maxSize: 250, concurrency: 2, run: (asked: GetJobRequest[]) => findJobs(db, asked) });

  async function send(request: SubmitRequest, isLate: () => boolean): Promise<Entry[] | Refusal> {
    const { key, switchId } = request;
    const { action, needs } = planOf(request);
    const unsupported = backend.cannot(action.kind);
    if (unsupported) return (await dispatcher.recorded(key)) ?? { refused: "unsupported", message: unsupported };
    const target = await nodes.managed(switchId, needs);
    if (typeof target === "string")
      return (await dispatcher.recorded(key)) ?? { refused: "incomplete", message: target };
    return dispatcher.send({
      key,
      action,
      waiter: { kind: "switch", id: switchId },
      targets: [target],
      isLate,
      veto(records) {
        const record = records.get(switchId);
        return record?.callKey === key ? whyPaused(record) : "the switch has moved on since this call was decided";
      },
    });
  }

  return {
    async submit(request): Promise<SubmitResponse> {
      const answer = await background.within(PATIENCE_MS, (isLate) => send(request, isLate));
      if (!answer) return { outcome: CallOutcome.IN_FLIGHT, jobId: "", message: "" };
      return responseOf(Array.isArray(answer) ? (answer[0] as Entry) : answer);
    },
    async getJob(request) {
      const entry = await findJob(request);
      if (!entry) return { state: JobState.LOST, message: "the ledger has no record of it" };
      return { state: jobStateOf(entry), message: entry.message };
    },
    getPlacement: ({ switchId }) =>
      readings.placement(switchId).then(
        (placement) => ({ ...placement, problem: "", failureStage: "" }),
        (error: unknown) => ({
          problem: foreignText(errorMessage(error)),
          failureStage: error instanceof NoEndpoint ? "endpoint_resolution" : "backend_response",
        }),
      ),
    getPower: async ({ switchId }) => ({ powerState: await readings.power(switchId).catch(() => "unknown") }),
  };
}
