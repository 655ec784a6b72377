import { needsRackToken } from "@signalbox/model";
import { DeletedFilter, type Rack, type RackSearchFilter } from "@signalbox/proto/forge";
import {
  editRacks,
  inTransaction,
  later,
  nowMicros,
  readHealth,
  readRacks,
  removeRacks,
  writeRackEffects,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { lockRack } from "../racks/requests.ts";
import { dropToken } from "../racks/tokens.ts";
import { invalid, requireKnownState } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { expectedByHeader, requireSeenOperations } from "../requests/expected.ts";
import { readRackHistories } from "../storage/history.ts";
import { findRackIds, type RackCriteria } from "../storage/racks.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { readRackIds } from "./id-lists.ts";
import { rackMessage } from "./rack-message.ts";
import { historyMessage } from "./switch-message.ts";

function criteriaOf({ label, deleted }: RackSearchFilter): RackCriteria {
  if (deleted === DeletedFilter.UNRECOGNIZED) throw invalid("deleted", "is not a known value");
  if (label && !label.key && label.value === undefined) throw invalid("label", "needs a key, a value or both");
  return {
    deleted: deleted === DeletedFilter.INCLUDE ? undefined : deleted === DeletedFilter.ONLY,
    labels: label?.key ? [{ key: label.key, value: label.value, negated: false }] : [],
    labelValue: label?.key ? undefined : label?.value,
  };
}

export function forgeRackHandlers(context: ApiContext): ForgeHandlers {
  const { db, settings, log } = context;

  async function messages(ids: string[]): Promise<Rack[]> {
    const health = await readHealth(db, "rack", ids);
    return (await readRacks(db, ids)).map((rack) => rackMessage(rack, health.get(rack.record.id)));
  }

  return {
    findRackIds: async (filter) => ({ rackIds: (await findRackIds(db, criteriaOf(filter))).map((id) => ({ id })) }),
    findRacksByIds: async ({ rackIds }) => ({ racks: await messages(readRackIds(settings, rackIds)) }),
    getRack: async ({ id }) => ({
      rack: await messages(id === undefined ? await findRackIds(db, {}) : [readRackId("id", id)]),
    }),

    async findRackStateHistories({ rackIds }) {
      const histories = await readRackHistories(db, readRackIds(settings, rackIds));
      return {
        histories: Object.fromEntries(
          [...histories].map(([id, records]) => [id, { records: records.map(historyMessage) }]),
        ),
      };
    },

    async deleteRack(request, call) {
      const id = readRackId("id", request.id);
      await inTransaction(db, async (tx) => {
        const record = await lockRack(tx, id);
        requireKnownState(record, "the rack");
        await requireSeenOperations(tx, expectedByHeader(call), [id]);
        if (!record.deleted) await editRacks(tx, [{ id, deleted: later(await nowMicros(tx), 0) }]);
      });
      log.info({ rackId: id, requester: requesterOf(call) }, "a rack was marked for deletion");
      return {};
    },

    async adminForceDeleteRack(request, call) {
      const rackId = readRackId("rack_id", request.rackId?.id);
      const removed = await inTransaction(db, async (tx) => {
        const rack = await lockRack(tx, rackId);
        await requireSeenOperations(tx, expectedByHeader(call), [rackId]);
        await writeRackEffects(tx, [{ rack, effects: { release: rack.cycle?.id } }]);
        await removeRacks(tx, [rack]);
        return rack;
      });
      if (needsRackToken(removed)) await dropToken(context, rackId);
      log.warn({ rackId, requester: requesterOf(call) }, "a rack was removed by force");
      return { rackId };
    },
  };
}
