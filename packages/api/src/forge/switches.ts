import { parseMac } from "@signalbox/model";
import type { SwitchId } from "@signalbox/proto/common";
import { DeletedFilter, type ForgeService, type SwitchSearchFilter } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { Queryable } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId, readSwitchId } from "../fields.ts";
import { invalid } from "../refusals.ts";
import { readHistories } from "../storage/history.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { findSwitches, findSwitchIds, type SwitchCriteria, type SwitchView } from "../storage/switches.ts";
import { historyMessage, switchMessage } from "./switch-message.ts";

function criteriaOf({ rackId, deleted, controllerState, bmcMac, nvosMac }: SwitchSearchFilter): SwitchCriteria {
  if (deleted === DeletedFilter.UNRECOGNIZED) throw invalid("deleted", "is not a known value");
  return {
    rackId: rackId && readRackId("rack_id", rackId.id),
    deleted: deleted === DeletedFilter.INCLUDE ? undefined : deleted === DeletedFilter.ONLY,
    states: controllerState === undefined ? undefined : [controllerState.toLowerCase()],
    // As in NICo, a MAC that does not parse filters nothing.
    bmcMac: parseMac(bmcMac ?? ""),
    nvosMac: parseMac(nvosMac ?? ""),
  };
}

/** By `metadata.name`, else by `config.name`, which for a switch without a name is its expected serial number. */
async function findNamed(db: Queryable, name: string): Promise<SwitchView[]> {
  const named = await findSwitches(db, { name });
  if (named.length > 0) return named;
  const candidates = await findExpectedSwitches(db, { named: { text: name } });
  const matches = candidates.filter((expected) => (expected.name || expected.serialNumber) === name);
  return findSwitches(db, { ids: matches.flatMap(({ switchId }) => switchId ?? []) });
}

export function switchHandlers({ settings, db }: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  function readIds(switchIds: SwitchId[]): string[] {
    if (switchIds.length < 1 || switchIds.length > settings.max_find_by_ids) {
      const limit = `${settings.max_find_by_ids} (max_find_by_ids)`;
      throw invalid("switch_ids", `has ${switchIds.length} ids; give from 1 to ${limit}`);
    }
    return switchIds.map(({ id }, index) => readSwitchId(`switch_ids[${index}]`, id));
  }

  return {
    async findSwitchIds(filter) {
      const criteria = criteriaOf(filter);
      // No health reports are kept, so no switch has an alert.
      const ids = filter.onlyWithHealthAlert === undefined ? await findSwitchIds(db, criteria) : [];
      return { ids: ids.map((id) => ({ id })) };
    },

    async findSwitchesByIds({ switchIds }) {
      return { switches: (await findSwitches(db, { ids: readIds(switchIds) })).map(switchMessage) };
    },

    async findSwitches({ switchId, name }) {
      const ids = switchId && [readSwitchId("switch_id", switchId.id)];
      const views = ids || name === undefined ? await findSwitches(db, { ids }) : await findNamed(db, name);
      return { switches: views.map(switchMessage) };
    },

    async findSwitchStateHistories({ switchIds }) {
      const histories = await readHistories(db, readIds(switchIds));
      const entries = [...histories].map(([id, records]) => [id, { records: records.map(historyMessage) }]);
      return { histories: Object.fromEntries(entries) };
    },
  };
}
