import type { ForgeService } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { Queryable } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { alreadyExists, notFound, quoted } from "../refusals.ts";
import { type ExpectedRackRecord, findExpectedRacks } from "../storage/inventory.ts";
import { type RackDeclaration, readRack } from "./declarations.ts";
import { editInventory, type InventoryEdit, type Planner } from "./edit.ts";
import { readRacks, type WithOrigin } from "./entries.ts";
import { expectedRackMessage } from "./messages.ts";

async function select(db: Queryable, rackId: string): Promise<ExpectedRackRecord> {
  const [record] = await findExpectedRacks(db, [readRackId("rack_id", rackId)]);
  if (!record) throw notFound(`no expected rack has the id ${quoted(rackId)}`);
  return record;
}

async function replacingAll(tx: Queryable, racks: WithOrigin<RackDeclaration>[]): Promise<InventoryEdit> {
  const kept = new Set(racks.map(({ rackId }) => rackId));
  const storedIds = (await findExpectedRacks(tx)).map(({ rackId }) => rackId);
  return { racks, removedRackIds: storedIds.filter((rackId) => !kept.has(rackId)) };
}

export function expectedRackHandlers(context: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  const { db, settings } = context;
  const edit = (plan: Planner): Promise<object> => editInventory(context, plan).then(() => ({}));

  return {
    addExpectedRack(request) {
      const rack = readRack(request, settings);
      return edit(async (tx) => {
        const [stored] = await findExpectedRacks(tx, [rack.rackId]);
        if (stored) throw alreadyExists(`rack_id: the expected rack ${quoted(rack.rackId)} is already on record`);
        return { racks: [rack] };
      });
    },

    updateExpectedRack(request) {
      const rack = readRack(request, settings);
      return edit(async (tx) => {
        await select(tx, rack.rackId);
        return { racks: [rack] };
      });
    },

    deleteExpectedRack: ({ rackId }) => edit(async (tx) => ({ removedRackIds: [(await select(tx, rackId)).rackId] })),

    replaceAllExpectedRacks({ expectedRacks }) {
      const given = expectedRacks.map((message) => ({ message }));
      const racks = readRacks("expected_racks", given, settings);
      return edit((tx) => replacingAll(tx, racks));
    },

    deleteAllExpectedRacks: () => edit((tx) => replacingAll(tx, [])),

    getExpectedRack: async ({ rackId }) => expectedRackMessage(await select(db, rackId)),

    getAllExpectedRacks: async () => ({ expectedRacks: (await findExpectedRacks(db)).map(expectedRackMessage) }),
  };
}
