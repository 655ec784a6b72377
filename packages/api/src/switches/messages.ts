// Stored records as the messages of signalbox.v1.

import {
  type Condition,
  type Cycle,
  commandFor,
  type DirectPlan,
  isManualWait,
  isRackSlot,
  isUsable,
  switchConditions,
  switchStateLabel,
  unreachability,
} from "@signalbox/model";
import {
  type Condition as ConditionMessage,
  type Operation,
  OperationState,
  type Switch,
  type SwitchIdentity,
} from "@signalbox/proto/api";
import { type IdentityRecord, type OperationRecord, type Queryable, readRacks } from "@signalbox/store";
import { healthSummary } from "../health/messages.ts";
import { explainRackWork } from "../racks/explain.ts";
import { doubtId, pauseMessage } from "../requests/expected.ts";
import { replacementProgress, retirementProgress } from "../retirement/progress.ts";
import { findSwitches, type SwitchView } from "../storage/switches.ts";
import { plannedUpdates, storedUpdate, updateReport } from "../versions/reports.ts";
import { explainSwitch, explainSwitchWork } from "./explain.ts";

const OPERATION_STATES: Record<OperationRecord["state"], OperationState> = {
  pending: OperationState.PENDING,
  running: OperationState.RUNNING,
  succeeded: OperationState.SUCCEEDED,
  failed: OperationState.FAILED,
  cancelled: OperationState.CANCELLED,
};

export function conditionMessage({ last_transition_time, ...rest }: Condition): ConditionMessage {
  return { ...rest, lastTransitionTime: new Date(last_transition_time) };
}

export function identityMessage({ nvosSerial, nvosProblem, doubts, override }: IdentityRecord): SwitchIdentity {
  return {
    nvosSerialNumber: nvosSerial ?? "",
    nvosProblem: nvosProblem ?? "",
    doubts: doubts.map((doubt) => ({ ...doubt, id: doubtId(doubt), since: new Date(doubt.since) })),
    override: override ? { by: override.by, reason: override.reason, until: new Date(override.until) } : undefined,
  };
}

export function switchMessage(view: SwitchView): Switch {
  const { pause, reading } = view;
  const nvosMac = view.expected?.nvosMacs[0] ?? "";
  const addressOf = (mac: string | null): string => view.interfaces.find((port) => port.mac === mac)?.address ?? "";
  return {
    id: view.id,
    name: view.name,
    description: view.description,
    labels: view.labels,
    metadataVersion: view.metadataVersion,
    rackId: view.rackId ?? "",
    serialNumber: view.serialNumber,
    bmcMac: view.bmcMac ?? "",
    bmcIp: addressOf(view.bmcMac),
    nvosMac,
    nvosIp: addressOf(nvosMac),
    slotNumber: view.slotNumber ?? undefined,
    trayIndex: view.trayIndex ?? undefined,
    isPrimary: view.isPrimary,
    state: switchStateLabel(view.state),
    stateJson: JSON.stringify(view.state),
    stateVersion: view.stateVersion,
    phase: view.phase,
    usable: isUsable(view),
    markedForDeletion: view.deleted !== null,
    pause: pauseMessage(pause),
    explanation: explainSwitch(view),
    attention: view.attention?.cause,
    skippedSteps: view.skippedSteps,
    findings: view.findings,
    health: healthSummary(view),
    conditions: switchConditions(view, unreachability(reading)).map(conditionMessage),
    powerState: reading?.powerState ?? "",
    reachable: reading?.reachable ?? undefined,
    observedAt: reading?.observedAt ?? undefined,
    identity: view.identity && identityMessage(view.identity),
  };
}

type Wait = Pick<Operation, "message" | "needsOperator" | "code" | "nextAction">;

/**
 * An operation that a controller serves waits for whatever its switch does. A direct one stores its own message, and its
 * switch may have no record.
 */
function waitsFor(operation: OperationRecord, view: SwitchView | undefined): Wait {
  const { state, slot, plan, message } = operation;
  const blockedBy = slot === "direct" ? (plan as DirectPlan).blockedBy : undefined;
  if (blockedBy === "outcomeUnknown") {
    const abandon = { kind: "abandon-operation", operationId: operation.id } as const;
    const text = `${message}. To free it sooner: ${commandFor(abandon)}`;
    return { message: text, needsOperator: true, code: blockedBy, nextAction: abandon };
  }
  if (!view) return { message, needsOperator: false };
  const { summary, advice, command, code, nextAction } = explainSwitchWork(view);
  const blocked = (text: string): Wait => ({
    message: command ? `${text}. To go on: ${command}` : `${text}. ${advice}`,
    needsOperator: true,
    code,
    nextAction,
  });
  if (slot === "direct")
    return view.pause && blockedBy === "paused" ? blocked(message) : { message, needsOperator: false };
  const needsOperator =
    view.pause !== null || (isManualWait(view.outcome) && !view.resumeRequested && !view.resolution);
  // A switch at rest waits only when the gate has turned its request away for now.
  const isAtRest = !view.pause && (view.state.state === "ready" || view.state.state === "error");
  const whyPending = isAtRest && view.outcome?.outcome === "wait" ? view.outcome.reason : `the switch is in ${summary}`;
  const text = state === "pending" ? `not started; ${whyPending}` : summary;
  return needsOperator ? blocked(text) : { message: text, needsOperator };
}

function operationMessage(operation: OperationRecord, view: SwitchView | undefined): Operation {
  const { id, target, kind, slot, requester, state, message, notes, requestedAt, endedAt } = operation;
  return {
    id,
    switchId: isRackSlot(slot) ? "" : target,
    rackId: isRackSlot(slot) ? target : "",
    switchName: view?.name ?? "",
    kind,
    direct: slot === "direct",
    requester,
    state: OPERATION_STATES[state],
    code: state === "failed" ? (operation.code ?? "unclassified") : undefined,
    notes,
    overridesHolds: operation.overridesHolds || undefined,
    update: updateReport(storedUpdate(operation)),
    requestedAt,
    endedAt: endedAt ?? undefined,
    ...(endedAt
      ? { message: [message, ...notes].filter(Boolean).join("; "), needsOperator: false }
      : waitsFor(operation, view)),
  };
}

export async function operationMessages(db: Queryable, operations: OperationRecord[]): Promise<Operation[]> {
  if (operations.length === 0) return [];
  const views = await findSwitches(db, { ids: operations.map(({ target }) => target) });
  const byId = new Map(views.map((view) => [view.id, view]));
  const open = operations.filter(({ slot, endedAt }) => slot === "rack" && !endedAt).map(({ target }) => target);
  const racks = new Map((open.length > 0 ? await readRacks(db, open) : []).map((rack) => [rack.record.id, rack]));
  const unread = operations.filter(
    ({ target, plan, endedAt }) => !endedAt && racks.has(target) && !(plan as Cycle).versions,
  );
  const cycles = unread.map(({ target, plan }) => ({ ...(plan as Cycle), members: racks.get(target)?.members ?? [] }));
  const planned = new Map((await plannedUpdates(db, cycles)).map((updates, index) => [unread[index], updates]));
  const followed = new Map<OperationRecord, Partial<Operation>>();
  for (const one of operations) {
    if (one.slot === "replacement") followed.set(one, await replacementProgress(db, one));
    if (one.slot === "retirement")
      followed.set(one, await retirementProgress(db, one, (own) => operationMessages(db, own)));
  }
  return operations.map((operation) => {
    if (followed.has(operation)) return { ...operationMessage(operation, undefined), ...followed.get(operation) };
    if (operation.slot !== "rack") return operationMessage(operation, byId.get(operation.target));
    const rack = operation.endedAt ? undefined : racks.get(operation.target);
    const message = operationMessage(operation, undefined);
    if (!rack) return message;
    message.update = updateReport(planned.get(operation) ?? []) ?? message.update;
    const { summary, code, nextAction } = explainRackWork(rack);
    if (rack.record.pause) return { ...message, message: summary, needsOperator: true, code, nextAction };
    return { ...message, message: operation.state === "pending" ? "not started" : summary };
  });
}
