import { parseMac, sourcesMatching } from "@signalbox/model";
import { DeletedFilter, type ForgeService, type SwitchList, type SwitchSearchFilter } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { type Queryable, readHealth } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId, readSwitchId } from "../fields.ts";
import { invalid } from "../refusals.ts";
import { readHistories } from "../storage/history.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { findSwitches, findSwitchIds, type SwitchCriteria, type SwitchView } from "../storage/switches.ts";
import { readSwitchIds } from "./id-lists.ts";
import { historyMessage, switchMessage } from "./switch-message.ts";

function criteriaOf(filter: SwitchSearchFilter): SwitchCriteria {
  const { rackId, deleted, controllerState, bmcMac, nvosMac, onlyWithHealthAlert: source } = filter;
  if (deleted === DeletedFilter.UNRECOGNIZED) throw invalid("deleted", "is not a known value");
  return {
    rackId: rackId && readRackId("rack_id", rackId.id),
    deleted: deleted === DeletedFilter.INCLUDE ? undefined : deleted === DeletedFilter.ONLY,
    states: controllerState === undefined ? undefined : [controllerState.toLowerCase()],
    alertingSources: source === undefined ? undefined : sourcesMatching(source),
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
  async function listOf(views: SwitchView[]): Promise<SwitchList> {
    const health = await readHealth(
      db,
      "switch",
      views.map(({ id }) => id),
    );
    return { switches: views.map((view) => switchMessage(view, health.get(view.id))) };
  }

  return {
    async findSwitchIds(filter) {
      return { ids: (await findSwitchIds(db, criteriaOf(filter))).map((id) => ({ id })) };
    },

    async findSwitchesByIds({ switchIds }) {
      return listOf(await findSwitches(db, { ids: readSwitchIds(settings, switchIds) }));
    },

    async findSwitches({ switchId, name }) {
      const ids = switchId && [readSwitchId("switch_id", switchId.id)];
      const views = ids || name === undefined ? await findSwitches(db, { ids }) : await findNamed(db, name);
      return listOf(views);
    },

    async findSwitchStateHistories({ switchIds }) {
      const histories = await readHistories(db, readSwitchIds(settings, switchIds));
      const entries = [...histories].map(([id, records]) => [id, { records: records.map(historyMessage) }]);
      return { histories: Object.fromEntries(entries) };
    },
  };
}
