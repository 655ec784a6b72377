// What the inventory changes of a switch that exists. Pure: `commit-descriptions.ts` writes it.
import { isDeepStrictEqual } from "node:util";
import { declaredMetadata, followInventory, metadataOf, type SwitchRecord } from "@signalbox/model";
import type { ExplorationSnapshot } from "./load.ts";

export type Description = Pick<SwitchRecord, "name" | "description" | "labels" | "declaredMetadata" | "rackId">;

/**
 * What the inventory has changed since the record last followed it, so that an operator's edits stay (H31). Work under
 * way may depend on the switch's rack, so the rack changes only in a state that has none.
 */
export function described({ expected, record }: ExplorationSnapshot): Description | undefined {
  if (!record) return undefined;
  const mayChangeRack = ["created", "initializing", "ready", "error"].includes(record.state.state);
  const rackId = mayChangeRack ? expected.rackId : record.rackId;
  const [before, after] = [record.declaredMetadata ?? metadataOf(record), declaredMetadata(record.id, expected)];
  if (rackId === record.rackId && isDeepStrictEqual(before, after)) return undefined;
  return { ...followInventory(record, before, after), declaredMetadata: record.declaredMetadata && after, rackId };
}
