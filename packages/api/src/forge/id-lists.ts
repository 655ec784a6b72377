// The ids of a request that finds records or histories by id.
import type { RackId, SwitchId } from "@signalbox/proto/common";
import type { Settings } from "@signalbox/service/settings";
import { readRackId, readSwitchId } from "../fields.ts";
import { invalid } from "../refusals.ts";

function idList(field: string, read: (field: string, id: string) => string) {
  return ({ max_find_by_ids: most }: Settings, ids: { id: string }[]): string[] => {
    if (ids.length < 1 || ids.length > most)
      throw invalid(field, `has ${ids.length} ids; give from 1 to ${most} (max_find_by_ids)`);
    return ids.map(({ id }, index) => read(`${field}[${index}]`, id));
  };
}

export const readSwitchIds: (settings: Settings, ids: SwitchId[]) => string[] = idList("switch_ids", readSwitchId);
export const readRackIds: (settings: Settings, ids: RackId[]) => string[] = idList("rack_ids", readRackId);
