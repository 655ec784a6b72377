// What the rack controller asks over the bus.
import type { BusService, Vault } from "@signalbox/bus";
import { errorMessage, foreignText, isInCycle, type MtlsService, switchTitle } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import {
  CallOutcome,
  type FabricProblem,
  FabricProblemKind,
  JobState,
  type RackCallServiceService,
  type SubmitRackRequest,
  type SubmitRackResponse,
  type SwitchCall,
} from "@signalbox/proto/internal";
import { readManifest } from "@signalbox/store";
import type { BackendAction, FabricReading, Node } from "../backends/backend.ts";
import { jobStateOf, PATIENCE_MS, responseOf } from "./answers.ts";
import type { Order, Refusal } from "./dispatcher.ts";
import type { Jobs } from "./jobs.ts";
import type { Entry } from "./ledger.ts";
import { EVERYTHING, type Need, type Target } from "./nodes.ts";

const NVOS: Need[] = ["nvos-address", "nvos-login"];

/** What a call needs, and which of those gaps end the cycle rather than being waited out. */
const NEEDS: Partial<Record<BackendAction["kind"], { needs: readonly Need[]; fatal: Need[] }>> = {
  "rack-certificate": { needs: NVOS, fatal: NVOS },
  fabric: { needs: EVERYTHING, fatal: NVOS },
  password: { needs: NVOS, fatal: [] },
};

function switchCallOf(switchId: string, answer: Entry | Refusal): SwitchCall {
  const call = { switchId, ...responseOf(answer), jobState: JobState.UNSPECIFIED, queued: false };
  if ("refused" in answer) return call;
  if (answer.status === "invalid") return { ...call, outcome: CallOutcome.FAILED };
  return answer.jobId ? { ...call, jobState: jobStateOf(answer), queued: answer.jobStatus === "queued" } : call;
}

/** The first of these that any switch has is the outcome of the whole call. */
const PRECEDENCE = [
  CallOutcome.IN_FLIGHT,
  CallOutcome.ACCEPTED,
  CallOutcome.UNKNOWN,
  CallOutcome.UNSUPPORTED,
  CallOutcome.FAILED,
  CallOutcome.REJECTED,
];

function rackResponseOf(answer: Entry[] | Refusal): SubmitRackResponse {
  if ("refused" in answer) return { ...responseOf(answer), batchId: "", switches: [] };
  const switches = answer.map((entry) => switchCallOf(entry.nodeId, entry));
  const [telling] = PRECEDENCE.flatMap((outcome) => switches.find((call) => call.outcome === outcome) ?? []);
  const batchId = answer.find((entry) => entry.batchId)?.batchId ?? "";
  return { outcome: telling?.outcome ?? CallOutcome.UNKNOWN, message: telling?.message ?? "", batchId, switches };
}

/** The interlock, checked again at the last moment: the cycle may have ended while the order waited for its turn. */
function vetoFor(cycleId: string, switchIds: string[]): Order["veto"] {
  return (records) => {
    for (const id of switchIds) {
      const record = records.get(id);
      if (!record || !isInCycle(record, cycleId)) return `the switch ${id} is not in ReProvisioning for this cycle`;
      const paused = whyPaused(record);
      if (paused) return `the switch ${switchTitle(record)} is ${paused}`;
    }
    return undefined;
  };
}

export function rackCallHandlers(jobs: Jobs, vault: Vault): BusService<typeof RackCallServiceService> {
  const { db, backend, nodes, dispatcher, background, limit } = jobs;

  async function targetsOf(switchIds: string[], kind: BackendAction["kind"]): Promise<Target[] | Refusal> {
    const { needs, fatal } = NEEDS[kind] ?? { needs: EVERYTHING, fatal: [] };
    const found = await Promise.all(switchIds.map((id) => nodes.managed(id, needs)));
    const index = found.findIndex((target) => typeof target === "string");
    if (index < 0) return found as Target[];
    const id = switchIds[index] as string;
    const isFatal = typeof (await nodes.managed(id, fatal)) === "string";
    return { refused: isFatal ? "incomplete" : "held", message: `the switch ${id}: ${found[index]}` };
  }

  async function actionOf({ action }: SubmitRackRequest): Promise<BackendAction | Refusal> {
    if (!action) throw new Error("this version does not know the action that was asked for");
    if (action.$case === "fabric") return { kind: "fabric", topology: action.value };
    if (action.$case === "certificate")
      return { kind: "rack-certificate", services: action.value.services as MtlsService[] };
    const { manifestDigest, tokenPath, components, force } = action.value;
    const accessToken = tokenPath ? (await vault.read(tokenPath))?.password : undefined;
    if (tokenPath && !accessToken)
      return { refused: "incomplete", message: `the vault has no access token at ${tokenPath}` };
    const manifest = await readManifest(db, manifestDigest);
    return action.$case === "image"
      ? { kind: "image", manifest, accessToken }
      : { kind: "firmware", manifest, accessToken, components, force };
  }

  /** Undefined while the backend has not answered. */
  function send(
    { key, rackId, cycleId, switchIds }: Omit<SubmitRackRequest, "action">,
    prepare: () => Promise<BackendAction | Refusal>,
  ): Promise<Entry[] | Refusal | undefined> {
    return background.within(PATIENCE_MS, async (isLate) => {
      const recorded = await dispatcher.recorded(key);
      if (recorded) return recorded;
      const action = await prepare();
      if ("refused" in action) return action;
      const targets = await targetsOf(switchIds, action.kind);
      if ("refused" in targets) return targets;
      const waiter = { kind: "rack" as const, id: rackId };
      return dispatcher.send({ key, action, targets, waiter, isLate, veto: vetoFor(cycleId, switchIds) });
    });
  }

  async function read<Result>(
    switchIds: string[],
    ask: (targets: Node[]) => Promise<FabricReading<Result>>,
  ): Promise<{ problem?: FabricProblem; found: Result[] }> {
    const problem = (kind: FabricProblemKind, message: string): { problem: FabricProblem; found: [] } => ({
      problem: { kind, message },
      found: [],
    });
    try {
      const targets = await targetsOf(switchIds, "fabric");
      if ("refused" in targets) {
        return problem(
          targets.refused === "incomplete" ? FabricProblemKind.IMPOSSIBLE : FabricProblemKind.UNANSWERED,
          targets.message,
        );
      }
      const reading = await limit(ask, targets);
      if (reading.outcome === "read") return { found: reading.nodes };
      return problem(
        reading.outcome === "failed" ? FabricProblemKind.FAILED : FabricProblemKind.IMPOSSIBLE,
        reading.message,
      );
    } catch (error) {
      return problem(FabricProblemKind.UNANSWERED, foreignText(errorMessage(error)));
    }
  }

  return {
    async submitRack(request) {
      const answer = await send(request, () => actionOf(request));
      return answer
        ? rackResponseOf(answer)
        : { outcome: CallOutcome.IN_FLIGHT, message: "", batchId: "", switches: [] };
    },

    getRackCall: async ({ key }) => ({ switches: rackResponseOf((await dispatcher.recorded(key)) ?? []).switches }),

    async recoverPasswords({ rackId, cycleId, keys }) {
      const calls = Object.entries(keys).map(async ([switchId, key]): Promise<SwitchCall> => {
        const answer = await send({ key, rackId, cycleId, switchIds: [switchId] }, async () => ({ kind: "password" }));
        if (answer) return switchCallOf(switchId, Array.isArray(answer) ? (answer[0] as Entry) : answer);
        return {
          switchId,
          outcome: CallOutcome.IN_FLIGHT,
          jobId: "",
          jobState: JobState.UNSPECIFIED,
          queued: false,
          message: "",
        };
      });
      return { switches: await Promise.all(calls) };
    },

    async readFabric({ switchIds }) {
      const { problem, found } = await read(switchIds, (targets) => backend.readFabric(targets));
      return {
        problem,
        members: found.map((member) => ({ enabled: member.enabled, errorMessage: member.errorMessage ?? "" })),
      };
    },

    async readFabricServices({ switchIds }) {
      const { problem, found } = await read(switchIds, (targets) => backend.readFabricServices(targets));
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
