// Records requests for the switch controller. Each becomes an operation, and none replaces another (X09).

import { randomUUID } from "node:crypto";
import {
  type Action,
  type Claim,
  claimOn,
  cycleWillSetPassword,
  describeClaim,
  gate,
  isReadyOrRotating,
  isStuck,
  maintenanceRequest,
  type Obstacles,
  type OperationKind,
  type OperationSlot,
  obstaclesOn,
  passwordPlan,
  type Refusal,
  type RoutedKind,
  type SwitchRecord,
  switchStateLabel,
  whyUnrecognized,
} from "@signalbox/model";
import {
  type Database,
  editSwitches,
  findOperations,
  findPasswordSetters,
  inTransaction,
  lockSwitches,
  type NewDirectOperation,
  nowMicros,
  type OperationRecord,
  openDirectOperations,
  openOperations,
  type Queryable,
  readClaims,
  readObstacles,
  type SwitchEdit,
} from "@signalbox/store";
import { whyAnotherStep } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { findToBeAdopted } from "../storage/inventory.ts";
import { resumePlan } from "./explain.ts";

/** Who makes a request, and whether it is only a dry run. */
export interface CallerOptions {
  requester: string;
  dryRun: boolean;
  /** Only from an admin (X43). */
  overridesHolds?: boolean;
}

/** What became of a request for one switch. Without a refusal it was accepted, or in a dry run would be. */
export interface RequestOutcome {
  record: SwitchRecord;
  plan: string;
  refusal?: Refusal;
  operationId?: string;
  joined: boolean;
  isUnrecorded?: boolean;
}

interface RequestKind {
  slot: OperationSlot;
  kind: OperationKind;
  /** What the gate is asked about. A resume sends nothing of its own. */
  action?: Action;
  /** By switch id, why a BMC that was asked just now did not confirm which tray it is. */
  unconfirmed?: ReadonlyMap<string, string>;
  /** The kinds of claim that the request queues behind. Any other gets it refused. */
  waitsFor(claim: Claim): boolean;
  refusal(record: SwitchRecord): Refusal | undefined;
  plan(record: SwitchRecord): string;
  edit(micros: number): Omit<SwitchEdit, "id">;
}

/** Rows are locked this many at a time, so that a request for a whole site holds up no switch for long. */
const PER_TRANSACTION = 1_000;

function whyLeaving({ deleted, decommissionRequested, state }: SwitchRecord): Refusal | undefined {
  const leaving = (message: string): Refusal => ({ code: "leaving", message });
  if (decommissionRequested) return leaving("the switch is about to be decommissioned");
  if (deleted || state.state === "deleting") return leaving("the switch is being deleted");
  return state.state === "decommissioning" ? leaving(`the switch is in ${switchStateLabel(state)}`) : undefined;
}

const workOf = (results: RequestOutcome[]): [string, string][] =>
  results.flatMap(({ record, operationId }) => (operationId ? [[record.id, operationId]] : []));

const wrongState = (message: string): Refusal => ({ code: "wrongState", message });

function judge(
  request: RequestKind,
  record: SwitchRecord,
  obstacles: Obstacles,
  open: OperationRecord | undefined,
  overridesHolds: boolean,
): RequestOutcome {
  const refuse = (refusal: Refusal): RequestOutcome => ({ record, plan: "", refusal, joined: false });
  const unrecognized = whyUnrecognized(record.state, "the switch");
  if (unrecognized) return refuse(unrecognized);
  if (open?.kind === request.kind)
    return { record, plan: `join the open ${open.kind}`, operationId: open.id, joined: true };
  if (open) {
    const { id: operationId, kind, requester: person } = open;
    const message = `the ${kind} operation ${operationId} of ${person} is still open`;
    return refuse({
      code: "claimed",
      message,
      blocker: { operationId, person },
      nextAction: { kind: "wait", operationId },
    });
  }
  const refusal = request.refusal(record);
  if (refusal) return refuse(refusal);

  const { action } = request;
  // The request waits out a pause, which must not hide a reason to refuse it.
  const facts = {
    record: { ...record, pause: null },
    rackPause: null,
    unconfirmed: request.unconfirmed?.get(record.id),
    ...obstaclesOn(obstacles, record.bmcMac),
  };
  const stopped = action && gate({ route: "routed", action, overridesHolds }, facts);
  const behind = stopped?.code === "claimed" && facts.claim && request.waitsFor(facts.claim) ? facts.claim : undefined;
  if (stopped && !behind) return refuse(stopped);
  const isAtRest = isReadyOrRotating(record) || record.state.state === "error";
  const turn = behind && isAtRest ? `, after ${describeClaim(behind, facts.now)}` : "";
  return {
    record,
    plan: `${request.plan(record)}${turn}${record.pause ? ", once it is unpaused" : ""}`,
    joined: false,
  };
}

/** Judges the request for each switch, and opens an operation for those that accept it. Unknown ids are left out. */
export async function recordBatch(
  tx: Queryable,
  targets: string[],
  request: RequestKind,
  { requester, dryRun, overridesHolds = false }: CallerOptions,
): Promise<RequestOutcome[]> {
  const { slot, kind } = request;
  const records = await lockSwitches(tx, targets);
  const open = (await findOperations(tx, { targets, onlyOpen: true })).filter((found) => found.slot === slot);
  const byTarget = new Map(open.map((operation) => [operation.target, operation]));
  const obstacles = await readObstacles(
    tx,
    records.map(({ bmcMac }) => bmcMac),
  );
  const results = records.map((record) => judge(request, record, obstacles, byTarget.get(record.id), overridesHolds));
  if (dryRun) return results;

  const accepted = results.filter(({ refusal, joined }) => !refusal && !joined);
  const opened = accepted.map((result) => {
    result.operationId = randomUUID();
    return {
      id: result.operationId,
      target: result.record.id,
      slot,
      kind,
      requester,
      overridesHolds,
      state: "pending" as const,
    };
  });
  await openOperations(tx, opened);
  await recordWork(tx, workOf(results));
  const edit = request.edit(await nowMicros(tx));
  await editSwitches(
    tx,
    accepted.map(({ record }) => ({ id: record.id, ...edit })),
  );
  return results;
}

async function recordRequests(
  db: Database,
  ids: string[],
  request: RequestKind,
  caller: CallerOptions,
): Promise<RequestOutcome[]> {
  const distinct = [...new Set(ids)];
  const results: RequestOutcome[] = [];
  for (let from = 0; from < distinct.length; from += PER_TRANSACTION) {
    const targets = distinct.slice(from, from + PER_TRANSACTION);
    results.push(...(await inTransaction(db, (tx) => recordBatch(tx, targets, request, caller))));
  }
  return results;
}

export function requestMaintenance(
  db: Database,
  ids: string[],
  kind: RoutedKind,
  caller: CallerOptions,
): Promise<RequestOutcome[]> {
  const request: RequestKind = {
    slot: "maintenance",
    kind,
    action: kind === "certificate" ? { kind, services: [] } : { kind: "power", action: kind },
    // A restart that went out by itself after an update of unknown length would surprise whoever asked for it.
    waitsFor: ({ holder }) => holder.kind !== "firmware",
    refusal: whyLeaving,
    plan({ state, rackId }) {
      if (!rackId) return "fail and go to Error, since the switch is in no rack";
      return ["ready", "error"].includes(state.state) ? kind : `${kind} when it is Ready or in Error`;
    },
    edit: (micros) => ({ maintenanceRequested: maintenanceRequest(kind, micros) }),
  };
  return recordRequests(db, ids, request, caller);
}

/** Sets a password that is owed, unless an operation that will set it is open already (X31). */
function requestPasswords(
  db: Database,
  ids: string[],
  { requester, dryRun }: CallerOptions,
): Promise<RequestOutcome[]> {
  return inTransaction(db, async (tx) => {
    const records = (await lockSwitches(tx, ids)).filter(({ passwordOwed }) => passwordOwed);
    const claims = await readClaims(
      tx,
      records.map(({ bmcMac }) => bmcMac),
    );
    const setters = await findPasswordSetters(tx, records);
    const opened: NewDirectOperation[] = [];
    const results = records.map((record): RequestOutcome => {
      const { claim } = claimOn(claims, record.bmcMac);
      const isLeftToRack = claim && cycleWillSetPassword(claim);
      const setter = setters.get(record.id) ?? (isLeftToRack ? claim.holder.id : undefined);
      if (setter)
        return { record, plan: "join the operation that sets its password", operationId: setter, joined: true };
      const plan = "set its NVOS password again";
      if (dryRun) return { record, plan, joined: false };
      const id = randomUUID();
      opened.push({ id, target: record.id, kind: "password", requester, plan: passwordPlan(record.bmcMac as string) });
      return { record, plan, operationId: id, joined: false };
    });
    await openDirectOperations(tx, opened, claims.now);
    if (!dryRun) await recordWork(tx, workOf(results));
    return results;
  });
}

export async function requestResume(
  db: Database,
  ids: string[],
  caller: CallerOptions,
  seenSteps?: ReadonlyMap<string, string | undefined>,
): Promise<RequestOutcome[]> {
  const toBeAdopted = await findToBeAdopted(db, ids);
  const request: RequestKind = {
    slot: "resume",
    kind: "resume",
    waitsFor: () => true,
    refusal(record) {
      const movedOn = whyAnotherStep(seenSteps?.get(record.id), record);
      if (movedOn) return movedOn;
      if (record.state.state === "decommissioning")
        return wrongState("a switch in Decommissioning is resolved, not resumed");
      if (record.decommissionRequested) return whyLeaving(record);
      return isStuck(record)
        ? undefined
        : wrongState(`the switch is not stuck: it is in ${switchStateLabel(record.state)}`);
    },
    plan: (record) => resumePlan(record, toBeAdopted.has(record.id)),
    edit: () => ({ resumeRequested: { started: false } }),
  };
  const outcomes = await recordRequests(db, ids, request, caller);
  const owing = outcomes
    .filter(({ refusal }) => refusal?.code !== "changed")
    .filter(({ record, refusal }) => record.passwordOwed && !whyLeaving(record) && refusal?.code !== "unknownState")
    .map(({ record }) => record.id);
  if (owing.length === 0) return outcomes;
  // The switch is usable only once its password is set, so that is the operation for its caller to follow.
  const passwords = new Map((await requestPasswords(db, owing, caller)).map((result) => [result.record.id, result]));
  return outcomes.map((result) => passwords.get(result.record.id) ?? result);
}

export function decommissioning(unconfirmed: RequestKind["unconfirmed"]): RequestKind {
  return {
    unconfirmed,
    slot: "decommission",
    kind: "decommission",
    action: { kind: "factory-reset" },
    waitsFor: ({ holder }) => holder.kind === "configuration" || holder.kind === "rotation",
    refusal(record) {
      if (!isReadyOrRotating(record))
        return { code: "notReady", message: `the switch is in ${switchStateLabel(record.state)}, not Ready` };
      // The controller takes decommissioning before other requests, so an open maintenance or resume would never run.
      if (record.maintenanceRequested || record.resumeRequested)
        return { code: "claimed", message: "the switch has an operation open; wait for it, or cancel it" };
      return whyLeaving(record);
    },
    plan: () => "reset NVOS and the BMC to factory defaults, and delete the switch's credentials",
    edit: () => ({ decommissionRequested: true }),
  };
}

export function requestDecommissioning(
  db: Database,
  ids: string[],
  caller: CallerOptions,
  unconfirmed?: RequestKind["unconfirmed"],
): Promise<RequestOutcome[]> {
  return recordRequests(db, ids, decommissioning(unconfirmed), caller);
}
