// The answers to requests whose first call died after its commit. They are made from the operation that it left.
import type { OperationSlot, Replacement, Retirement } from "@signalbox/model";
import type { DecommissionRackResponse, Operation, ReplaceSwitchResponse } from "@signalbox/proto/api";
import { findOperations } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { notFound } from "../refusals.ts";
import { operationMessages } from "../switches/messages.ts";

type Started = ReadonlyMap<string, string | null>;

async function startedIn(
  { db }: ApiContext,
  started: Started,
  slot: OperationSlot,
): Promise<{ plan: unknown; operation?: Operation }> {
  const all = await findOperations(db, { ids: [...started.values()].flatMap((id) => id ?? []) });
  const found = all.find((one) => one.slot === slot);
  if (!found) throw notFound("the operation that this request started is no longer on record");
  return { plan: found.plan, operation: (await operationMessages(db, [found]))[0] };
}

export const retirementRecoveries = {
  async replaceSwitch(context: ApiContext, started: Started): Promise<ReplaceSwitchResponse> {
    const { plan, operation } = await startedIn(context, started, "replacement");
    const { rackId, old, bmcMac } = plan as Replacement;
    return { operation, joined: false, plan: [], rackId, name: old.name, oldBmcMac: old.bmcMac, newBmcMac: bmcMac };
  },

  async decommissionRack(context: ApiContext, started: Started): Promise<DecommissionRackResponse> {
    const { plan, operation } = await startedIn(context, started, "retirement");
    const switches = (plan as Retirement).switches.map((one) => ({ ...one, operationId: one.operationId ?? "" }));
    return { operation, joined: false, switches };
  },
};
