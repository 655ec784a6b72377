// Accepts the decommissioning of every switch of a rack, or of none.

import { randomUUID } from "node:crypto";
import { isReadyOrRotating, isRetired, type Retirement } from "@signalbox/model";
import type { DecommissionRackRequest, DecommissionRackResponse, Expected } from "@signalbox/proto/api";
import { findOperations, inTransaction, lockCycleMembers, openOperations, type RackView } from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { requireDevices } from "../hardware.ts";
import { readRack } from "../racks/requests.ts";
import { failedPrecondition, refusalError } from "../refusals.ts";
import { changedError, seenSteps } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { requireFactoryReset } from "../switches/decommission.ts";
import { operationMessages } from "../switches/messages.ts";
import { type CallerOptions, decommissioning, type RequestOutcome, recordBatch } from "../switches/requests.ts";

interface Accepted extends Retirement {
  id: string | undefined;
  joined: boolean;
}

function requireWhole(rack: RackView, expected: Expected | undefined): void {
  const { members, missing } = rack;
  if (isRetired(rack)) throw failedPrecondition("leaving", "the rack is retired already: it has no switch left");
  const [operationId] = rack.replacementIds;
  if (operationId) {
    const message = `a tray of the rack is being replaced, by the operation ${operationId}`;
    throw failedPrecondition("claimed", message, { kind: "cancel-operation", operationId });
  }
  const absent = missing.filter(({ isSuppressed }) => !isSuppressed).map(({ name, bmcMac }) => name || bmcMac);
  if (absent.length > 0) {
    const message = `expected switches have not appeared, so they cannot be wiped: ${absent.join(", ")}. Wipe them by other means, and remove them with: signalbox expected delete`;
    throw failedPrecondition("switchMissing", message);
  }
  const other = expected && members.find(({ id }) => !seenSteps(expected).has(id));
  if (other) throw changedError(`${other.name} has come into the rack`);
}

/** Switches that are refused alike are named together. */
function requireAllAccepted(outcomes: RequestOutcome[]): void {
  const refused = outcomes.filter(({ refusal }) => refusal);
  const [first] = refused;
  if (!first?.refusal) return;
  const causes = [...Map.groupBy(refused, ({ refusal }) => refusal?.message)].map(
    ([cause, same]) =>
      `${same
        .map(({ record }) => record.name)
        .sort()
        .join(", ")}: ${cause}`,
  );
  throw refusalError({ ...first.refusal, message: `no switch is decommissioned, because of ${causes.join("; ")}` });
}

export async function decommissionRack(
  context: ApiContext,
  { dryRun, expected, ...request }: DecommissionRackRequest,
  { requester, overridesHolds }: Omit<CallerOptions, "dryRun">,
): Promise<DecommissionRackResponse> {
  const { db, log, hardware } = context;
  const rackId = readRackId("rack_id", request.rackId);
  requireFactoryReset(context);
  // As for one switch, each is read now as well as before its reset (X34).
  const asked = (await readRack(db, rackId)).members.filter(isReadyOrRotating).map(({ id }) => id);
  const unconfirmed = await requireDevices(hardware).identify(asked);

  const accepted = await inTransaction(db, async (tx): Promise<Accepted> => {
    await lockCycleMembers(tx, [rackId]);
    const open = (await findOperations(tx, { targets: [rackId], onlyOpen: true })).find(
      ({ slot }) => slot === "retirement",
    );
    if (open && !dryRun) await recordWork(tx, [[rackId, open.id]]);
    if (open) return { ...(open.plan as Retirement), id: open.id, joined: true };
    const rack = await readRack(tx, rackId);
    requireWhole(rack, expected);
    const ids = rack.members.map(({ id }) => id);
    const recorded = await recordBatch(tx, ids, decommissioning(unconfirmed), { requester, dryRun, overridesHolds });
    // One that has begun goes on, even if its operation was abandoned. A refusal undoes the whole transaction.
    requireAllAccepted(recorded.filter(({ record }) => record.state.state !== "decommissioning"));
    const switches = recorded.map(({ record: { id, name }, operationId = null }) => ({ id, name, operationId }));
    if (dryRun) return { switches, id: undefined, joined: false };
    const id = randomUUID();
    const [slot, kind, state] = ["retirement", "rack-decommission", "running"] as const;
    await openOperations(tx, [
      { id, target: rackId, slot, kind, requester, state, plan: { switches }, dueAt: rack.now },
    ]);
    await recordWork(tx, [[rackId, id]]);
    return { switches, id, joined: false };
  });

  const { id, joined, switches } = accepted;
  noteTargets({
    racks: [rackId],
    operations: [id, ...switches.map((one) => one.operationId)].flatMap((one) => one ?? []),
  });
  if (id && !joined) log.warn({ audit: true, rackId, requester }, "a rack is to be decommissioned");
  const [operation] = await operationMessages(db, await findOperations(db, { ids: id ? [id] : [] }));
  return { operation, joined, switches: switches.map((one) => ({ ...one, operationId: one.operationId ?? "" })) };
}
