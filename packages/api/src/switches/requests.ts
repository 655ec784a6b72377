// Records requests for the switch controller. Each becomes an operation, and none replaces another (X09).
import { randomUUID } from "node:crypto";
import {
  isStuck,
  maintenanceRequest,
  type OperationKind,
  type OperationSlot,
  type RoutedKind,
  type SwitchRecord,
  switchStateLabel,
} from "@signalbox/model";
import {
  type Database,
  editSwitches,
  findOperations,
  inTransaction,
  lockSwitches,
  nowMicros,
  type OperationRecord,
  openOperations,
  type SwitchEdit,
} from "@signalbox/store";
import { resumePlan } from "./explain.ts";

export interface Asker {
  requester: string;
  dryRun: boolean;
}

/** What became of a request for one switch. Without a refusal it was accepted, or in a dry run would be. */
export interface Filed {
  record: SwitchRecord;
  plan: string;
  refusal?: string;
  operationId?: string;
  joined: boolean;
}

interface RequestKind {
  slot: OperationSlot;
  kind: OperationKind;
  refusal(record: SwitchRecord): string | undefined;
  plan(record: SwitchRecord): string;
  edit(micros: number): Omit<SwitchEdit, "id">;
}

/** Rows are locked this many at a time, so that a request for a whole site holds up no switch for long. */
const PER_TRANSACTION = 1_000;

function whyLeaving({ deleted, decommissionRequested, state }: SwitchRecord): string | undefined {
  if (decommissionRequested) return "the switch is about to be decommissioned";
  if (deleted || state.state === "deleting") return "the switch is being deleted";
  return state.state === "decommissioning" ? `the switch is in ${switchStateLabel(state)}` : undefined;
}

function judge(request: RequestKind, record: SwitchRecord, open: OperationRecord | undefined): Filed {
  const refuse = (refusal: string): Filed => ({ record, plan: "", refusal, joined: false });
  if (open?.kind === request.kind)
    return { record, plan: `join the open ${open.kind}`, operationId: open.id, joined: true };
  if (open) return refuse(`the ${open.kind} operation ${open.id} of ${open.requester} is still open`);
  const refusal = request.refusal(record);
  if (refusal) return refuse(refusal);
  return { record, plan: `${request.plan(record)}${record.pause ? ", once it is unpaused" : ""}`, joined: false };
}

/** Switches that do not exist are left out. */
async function file(db: Database, ids: string[], request: RequestKind, { requester, dryRun }: Asker): Promise<Filed[]> {
  const { slot, kind } = request;
  const fileSome = (targets: string[]): Promise<Filed[]> =>
    inTransaction(db, async (tx) => {
      const records = await lockSwitches(tx, targets);
      const open = (await findOperations(tx, { targets, onlyOpen: true })).filter((found) => found.slot === slot);
      const byTarget = new Map(open.map((operation) => [operation.target, operation]));
      const results = records.map((record) => judge(request, record, byTarget.get(record.id)));
      if (dryRun) return results;

      const accepted = results.filter(({ refusal, joined }) => !refusal && !joined);
      const opened = accepted.map((result) => {
        result.operationId = randomUUID();
        return { id: result.operationId, target: result.record.id, slot, kind, requester, state: "pending" as const };
      });
      await openOperations(tx, opened);
      const edit = request.edit(await nowMicros(tx));
      await editSwitches(
        tx,
        accepted.map(({ record }) => ({ id: record.id, ...edit })),
      );
      return results;
    });

  const distinct = [...new Set(ids)];
  const results: Filed[] = [];
  for (let from = 0; from < distinct.length; from += PER_TRANSACTION) {
    results.push(...(await fileSome(distinct.slice(from, from + PER_TRANSACTION))));
  }
  return results;
}

export function requestMaintenance(db: Database, ids: string[], kind: RoutedKind, asker: Asker): Promise<Filed[]> {
  const request: RequestKind = {
    slot: "maintenance",
    kind,
    refusal: whyLeaving,
    plan({ state, rackId }) {
      if (!rackId) return "fail and go to Error, since the switch is in no rack";
      return ["ready", "error"].includes(state.state) ? kind : `${kind} when it is Ready or in Error`;
    },
    edit: (micros) => ({ maintenanceRequested: maintenanceRequest(kind, micros) }),
  };
  return file(db, ids, request, asker);
}

export function requestResume(db: Database, ids: string[], asker: Asker): Promise<Filed[]> {
  const request: RequestKind = {
    slot: "resume",
    kind: "resume",
    refusal(record) {
      if (record.state.state === "decommissioning") return "a switch in Decommissioning is resolved, not resumed";
      if (record.decommissionRequested) return whyLeaving(record);
      return isStuck(record) ? undefined : `the switch is not stuck: it is in ${switchStateLabel(record.state)}`;
    },
    plan: resumePlan,
    edit: () => ({ resumeRequested: { started: false } }),
  };
  return file(db, ids, request, asker);
}

export function requestDecommissioning(db: Database, ids: string[], asker: Asker): Promise<Filed[]> {
  const request: RequestKind = {
    slot: "decommission",
    kind: "decommission",
    refusal(record) {
      if (record.state.state !== "ready") return `the switch is in ${switchStateLabel(record.state)}, not Ready`;
      // Decommissioning would go first, and these would never run.
      if (record.maintenanceRequested || record.resumeRequested)
        return "the switch has an operation open; wait for it, or cancel it";
      return record.reprovisioningRequested ? "the switch's rack is starting maintenance" : whyLeaving(record);
    },
    plan: () => "reset NVOS and the BMC to factory defaults, and delete the switch's credentials",
    edit: () => ({ decommissionRequested: true }),
  };
  return file(db, ids, request, asker);
}
