// Intents that go through a controller: power and certificates through each switch's, and firmware through each rack's.

import { type Activity, type CyclePlan, type Refusal, type RoutedKind, updateParts } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { findEndpoints } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import type { Download } from "../manifests.ts";
import { type CycleRequest, requestCycle } from "../racks/requests.ts";
import { plannerFor, type Work } from "../racks/work.ts";
import { invalid, readRefusal } from "../refusals.ts";
import { requestMaintenance } from "../switches/requests.ts";
import { plannedUpdates, updateReport } from "../versions/reports.ts";
import { describeUpdate, downloadFor } from "./firmware.ts";
import { type FirmwareIntent, type IntentRequest, type IntentResult, refused, removed } from "./intent.ts";

const NO_POWER_CYCLE: Refusal = { code: "unsupported", message: "a power cycle can only be direct" };
const NO_RACK: Refusal = { code: "incomplete", message: "the switch is in no rack, so its update can only be direct" };

type RackResult = Pick<IntentResult, "operationId" | "joined" | "problem" | "status"> & {
  cyclePlan?: CyclePlan | null;
};

/** Returns the function that asks one rack for the update. However many racks it asks, the manifest is stored once. */
export function rackUpdater(
  context: ApiContext,
  { manifest, ...update }: Download & Pick<Work, "named" | "components" | "force">,
  caller: Pick<IntentRequest, "requester" | "dryRun" | "overridesHolds">,
): (rackId: string, switchIds: CycleRequest["switchIds"]) => Promise<RackResult> {
  const { accessToken } = update;
  const planner = plannerFor(context, { ...update, firmwareManifest: manifest, nvosManifest: manifest });

  return async (rackId, switchIds) => {
    try {
      const { cycle, joined } = await requestCycle(
        context,
        { rackId, switchIds, planner, accessToken, joins: true },
        caller,
      );
      return { operationId: caller.dryRun && !joined ? undefined : cycle.id, joined, cyclePlan: cycle.plan };
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      return { joined: false, problem: readRefusal(error), status: error.code };
    }
  };
}

function workOf({ components: wanted, force }: FirmwareIntent): Pick<Work, "named" | "components" | "force"> {
  const { hasFirmware, components, hasNvos } = updateParts(wanted);
  const named: Activity[] = [];
  if (hasFirmware) named.push("FirmwareUpgrade");
  if (hasNvos) named.push("NvosUpdate");
  return { named, components, force };
}

async function throughRacks(
  context: ApiContext,
  request: IntentRequest,
  intent: FirmwareIntent,
): Promise<IntentResult[]> {
  if ("bundle" in intent.source) throw invalid("bundle", "can only be installed directly");
  const endpoints = await findEndpoints(context.db, request.targets);
  const download = await downloadFor(context, intent.source, [...endpoints.values()]);
  const update = rackUpdater(context, { ...workOf(intent), ...download }, request);
  const what = describeUpdate(intent, download.manifest.label);

  const results = request.targets.filter((id) => !endpoints.get(id)?.record).map(removed);
  const records = request.targets.flatMap((id) => endpoints.get(id)?.record ?? []);
  for (const [rackId, members] of Map.groupBy(records, (record) => record.rackId)) {
    const ids = members.map(({ id }) => id);
    const answer: RackResult = rackId ? await update(rackId, ids) : { joined: false, problem: NO_RACK };
    const { cyclePlan = null, ...result } = answer;
    // A request that would join an open one has that operation's report.
    const isPlanned = request.dryRun && !result.operationId;
    const cycles = isPlanned ? members.map((one) => ({ plan: cyclePlan, scope: null, members: [one] })) : [];
    const planned = await plannedUpdates(context.db, cycles);
    const plan = result.problem ? "" : `${what}, in a cycle of the rack ${rackId}`;
    results.push(
      ...members.map((record, index) => ({
        target: record.id,
        record,
        plan,
        update: updateReport(planned[index] ?? []),
        ...result,
      })),
    );
  }
  return results;
}

async function throughSwitches({ db }: ApiContext, request: IntentRequest, kind: RoutedKind): Promise<IntentResult[]> {
  const outcomes = await requestMaintenance(db, request.targets, kind, request);
  const byId = new Map(outcomes.map((result) => [result.record.id, result]));
  return request.targets.map((target) => {
    const result = byId.get(target);
    if (!result) return removed(target);
    const { refusal, ...rest } = result;
    return refusal ? refused(target, refusal, rest.record) : { target, ...rest };
  });
}

export async function submitRouted(context: ApiContext, request: IntentRequest): Promise<IntentResult[]> {
  const { intent, targets } = request;
  if (intent.kind === "firmware") return throughRacks(context, request, intent);
  const kind = intent.kind === "power" ? intent.action : intent.kind;
  if (kind === "power-cycle") return targets.map((target) => refused(target, NO_POWER_CYCLE));
  return throughSwitches(context, request, kind);
}
