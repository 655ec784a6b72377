import { randomUUID } from "node:crypto";
import {
  cannot,
  claimOn,
  isOverdue,
  isReadyOrRotating,
  type Resolution,
  resolutionChoices,
  type SwitchRecord,
  switchStateLabel,
} from "@signalbox/model";
import { Resolution as ResolutionName } from "@signalbox/proto/api";
import {
  editSwitches,
  findOperations,
  inTransaction,
  later,
  lockClaims,
  lockSwitches,
  nowMicros,
  openOperations,
  type Queryable,
  saveClaims,
} from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { readSwitchId } from "../fields.ts";
import type { ForgeHandlers } from "../forge/component-maintenance.ts";
import { requireDevices } from "../hardware.ts";
import { overridesHolds } from "../holds/override.ts";
import { failedPrecondition, invalid, notFound, refusalError, requireKnownState } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { seenSteps, seenSwitches, whyAnotherStep } from "../requests/expected.ts";
import { recordTargets, recordWork } from "../requests/work.ts";
import { findSwitchIds } from "../storage/switches.ts";
import { checkNarrowed, resultsOf } from "./actions.ts";
import { operationMessages } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { type CallerOptions, type RequestOutcome, requestDecommissioning } from "./requests.ts";
import { criteriaOf, switchIdOf } from "./selection.ts";

const CHOICES: Partial<Record<ResolutionName, Resolution["choice"]>> = {
  [ResolutionName.HAPPENED]: "happened",
  [ResolutionName.AGAIN]: "again",
  [ResolutionName.WAIVE]: "waive",
};

export function requireFactoryReset({ settings }: ApiContext): void {
  const unable = cannot(settings.component_manager?.nv_switch_backend, "factory-reset");
  if (unable) throw failedPrecondition("unsupported", `decommissioning is not possible: ${unable}`);
}

async function decommission(context: ApiContext, ids: string[], caller: CallerOptions): Promise<RequestOutcome[]> {
  const { db, log, hardware } = context;
  requireFactoryReset(context);
  // Decommissioning cannot be cancelled once it has begun, so the switch is read now as well as before its reset (X34).
  const planned = await requestDecommissioning(db, ids, { ...caller, dryRun: true });
  const toRead = planned.filter(({ refusal, joined }) => !joined && (!refusal || refusal.code === "inDoubt"));
  const unconfirmed = await requireDevices(hardware).identify(toRead.map(({ record }) => record.id));
  await recordTargets(db, ids);
  const outcomes = await requestDecommissioning(db, ids, caller, unconfirmed);
  noteTargets({ switches: ids, operations: outcomes.flatMap(({ operationId }) => operationId ?? []) });
  for (const { record, operationId, joined } of outcomes) {
    if (operationId && !joined)
      log.warn({ audit: true, id: record.id, requester: caller.requester }, "a switch is to be decommissioned");
  }
  return outcomes;
}

function whyNotResolvable(record: SwitchRecord, choice: Resolution["choice"], mayWaive: boolean): string | undefined {
  const choices = resolutionChoices(record);
  const label = switchStateLabel(record.state);
  if (record.resolution)
    return `${record.resolution.by} has already resolved this step as "${record.resolution.choice}"`;
  if (choices.length === 0) return `there is nothing to resolve: the switch is in ${label}`;
  if (!choices.includes(choice))
    return `in ${label} the resolution can only be ${choices.map((one) => `"${one}"`).join(" or ")}`;
  if (choice !== "waive" || mayWaive) return undefined;
  return `the acknowledgement is not overdue until ${record.slaEndsAt?.toISOString()}; set early to waive it now`;
}

/** The operator has seen that the reset is over, so it need not hold the switch until its deadline (X32). */
async function settleReset(tx: Queryable, { bmcMac }: SwitchRecord): Promise<void> {
  const { claim, now } = claimOn(await lockClaims(tx, [bmcMac]), bmcMac);
  if (bmcMac && claim?.call?.action === "factory-reset" && claim.call.outcome === "unknown")
    await saveClaims(tx, [[bmcMac, { ...claim, call: null }]], now);
}

export function decommissionHandlers(context: ApiContext): SwitchHandlers {
  const { db, log } = context;
  return {
    async decommissionSwitches(request, call) {
      const { filter, dryRun, expected } = request;
      checkNarrowed(filter);
      const { ids, refusals } = seenSwitches(expected, await findSwitchIds(db, await criteriaOf(db, filter)));
      return resultsOf(
        db,
        await decommission(context, ids, {
          requester: requesterOf(call),
          dryRun,
          overridesHolds: overridesHolds(request, call),
        }),
        refusals,
      );
    },

    async resolveSwitch(request, call) {
      const choice = CHOICES[request.resolution];
      if (!choice) throw invalid("resolution", "is required");
      const id = await switchIdOf(db, request.switch);
      const by = requesterOf(call);
      const resolved = await inTransaction(db, async (tx) => {
        const [record] = await lockSwitches(tx, [id]);
        if (!record) throw notFound(`the switch ${id} has been removed`);
        requireKnownState(record, "the switch");
        const movedOn = whyAnotherStep(seenSteps(request.expected).get(id), record);
        if (movedOn) throw refusalError(movedOn);
        const refusal = whyNotResolvable(
          record,
          choice,
          request.early || isOverdue(record, later(await nowMicros(tx), 0)),
        );
        if (refusal) throw failedPrecondition("wrongState", refusal);
        await editSwitches(tx, [{ id, resolution: { choice, by } }]);
        if (choice === "happened") await settleReset(tx, record);
        log.warn(
          { audit: true, id, state: switchStateLabel(record.state), choice, requester: by },
          "a step of decommissioning was resolved",
        );
        const found = await findOperations(tx, { targets: [id], onlyOpen: true });
        const slot = "decommission";
        const open = found.find((operation) => operation.slot === slot);
        const operationId = open?.id ?? randomUUID();
        // The operation was abandoned, so the rest of the decommissioning needs one of its own.
        if (!open)
          await openOperations(tx, [
            { id: operationId, target: id, slot, kind: slot, requester: by, state: "running" },
          ]);
        await recordWork(tx, [[id, operationId]]);
        return findOperations(tx, { ids: [operationId] });
      });
      const [operation] = await operationMessages(db, resolved);
      return { operation };
    },
  };
}

export function forgeDecommissionHandlers(context: ApiContext): ForgeHandlers {
  return {
    async decommissionSwitch({ switchId }, call) {
      const id = readSwitchId("switch_id", switchId?.id);
      const [outcome] = await decommission(context, [id], { requester: requesterOf(call), dryRun: false });
      if (!outcome) throw notFound(`no switch has the id ${id}`);
      if (outcome.refusal) throw refusalError(outcome.refusal);
      // NICo refuses whatever is not Ready, a switch that is already being decommissioned included.
      if (!isReadyOrRotating(outcome.record))
        throw failedPrecondition("notReady", `the switch is in ${switchStateLabel(outcome.record.state)}, not Ready`);
      return {};
    },
  };
}
