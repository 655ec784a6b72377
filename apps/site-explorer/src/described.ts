// What the inventory changes of a switch that exists. Pure: `commit-descriptions.ts` writes it.
import { isDeepStrictEqual } from "node:util";
import type { SwitchRecord } from "@signalbox/model";
import type { ExplorationSnapshot } from "./load.ts";

export type Description = Pick<SwitchRecord, "name" | "description" | "labels" | "rackId">;

/**
 * What the inventory says of the switch, where its record differs. Work under way may depend on the switch's rack, so
 * the rack changes only in a state that has none.
 */
export function described({ expected, record }: ExplorationSnapshot): Description | undefined {
  if (!record) return undefined;
  const mayChangeRack = ["created", "initializing", "ready", "error"].includes(record.state.state);
  const { name, description, labels, rackId } = record;
  const wanted = {
    name: expected.name || record.id,
    description: expected.description,
    labels: expected.labels,
    rackId: mayChangeRack ? expected.rackId : rackId,
  };
  return isDeepStrictEqual(wanted, { name, description, labels, rackId }) ? undefined : wanted;
}
