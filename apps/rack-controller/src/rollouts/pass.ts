// What the steps of one pass over a rollout share.
import type { RolloutWait } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import {
  loadRackSnapshots,
  type Queryable,
  type RackSnapshot,
  type RolloutRack,
  type RolloutRecord,
  readHealth,
  readVersions,
  type VersionsRecord,
} from "@signalbox/store";
import type { Health } from "./verdict.ts";

export const RACKS_PER_READ = 200;

export interface Pass {
  tx: Queryable;
  /** It is locked. Steps change it, and it is saved when the pass ends. */
  rollout: RolloutRecord;
  settings: Settings["signalbox"]["rollouts"];
  now: Date;
}

/** How a pass ends. */
export interface Rest {
  wait?: Omit<RolloutWait, "since">;
  /** The held racks that it would start now if they were free. */
  drain?: string[];
  /** How many racks it had to read. */
  looked?: number;
}

export interface Racks {
  /** In the order of the rows. */
  racks: (RackSnapshot | undefined)[];
  members: RackSnapshot["members"];
  read: Map<string, VersionsRecord>;
}

export async function loadRacks(tx: Queryable, rows: RolloutRack[]): Promise<Racks> {
  const racks = await loadRackSnapshots(
    tx,
    rows.map(({ rackId }) => rackId),
  );
  const members = racks.flatMap((rack) => rack?.members ?? []);
  return {
    racks,
    members,
    read: await readVersions(
      tx,
      members.map(({ id }) => id),
    ),
  };
}

export async function loadHealth(tx: Queryable, { racks, members }: Racks): Promise<Health> {
  return {
    ofRacks: await readHealth(
      tx,
      "rack",
      racks.flatMap((rack) => rack?.record.id ?? []),
    ),
    ofSwitches: await readHealth(
      tx,
      "switch",
      members.map(({ id }) => id),
    ),
  };
}

/** The first few racks with what is said of each. */
export function describeRacks(rows: Pick<RolloutRack, "rackId" | "message">[]): string {
  const shown = rows.slice(0, 3).map(({ rackId, message }) => `${rackId}: ${message}`);
  return [...shown, ...(rows.length > shown.length ? [`and ${rows.length - shown.length} more`] : [])].join("; ");
}
