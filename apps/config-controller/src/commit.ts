// What the config controller writes, for many passes at a time.
import { randomUUID } from "node:crypto";
import { type Drift, maintenanceRequest, type ResourceProgress, type RoutedKind } from "@signalbox/model";
import {
  commitAtRevision,
  type Database,
  editSwitches,
  insertRows,
  type LoadedRow,
  later,
  openOperations,
  type ResourceView,
  updateRows,
} from "@signalbox/store";
import { driftRepairs, resources, switches } from "@signalbox/store/site";

export interface ResourceWrite {
  /** As it was loaded. Nothing is written unless its revision still holds, and with a request its switch's too. */
  before: ResourceView;
  after: ResourceProgress;
  dueInMs: number | null;
  /** Maintenance to ask of a switch that has no request open. */
  request?: RoutedKind;
  repaired?: Drift;
}

function rowsOf({ before: { id, revision, device }, request }: ResourceWrite): LoadedRow[] {
  const own = { key: resources.id, id, revision };
  return request && device ? [own, { key: switches.id, id: device.id, revision: device.revision }] : [own];
}

export function commitResourceWrites(
  db: Database,
  writes: ResourceWrite[],
): Promise<(ResourceView | "stale" | "locked")[]> {
  return commitAtRevision(db, writes, rowsOf, async (tx, current, { now }) => {
    await updateRows(
      tx,
      resources,
      "id",
      current.map(({ before, after, dueInMs }) => ({
        ...after,
        id: before.id,
        revision: before.revision + 1,
        dueAt: dueInMs === null ? null : later(now, dueInMs),
      })),
    );

    await insertRows(
      tx,
      driftRepairs,
      current.flatMap(({ before: { bmcMac, owner, kind, name, generation }, repaired }) => {
        if (!repaired) return [];
        const times = { foundAt: new Date(repaired.foundAt), repairedAt: later(now, 0) };
        return {
          bmcMac,
          switchName: owner.name,
          rackId: owner.rackId,
          kind,
          name,
          generation,
          fields: repaired.fields,
          ...times,
        };
      }),
    );

    const requests = current.flatMap(({ before: { device, kind, name }, request }) =>
      request && device ? { target: device.id, kind: request, requester: `${kind}/${name}` } : [],
    );
    await openOperations(
      tx,
      requests.map((request) => ({ ...request, id: randomUUID(), slot: "maintenance", state: "pending" })),
    );
    await editSwitches(
      tx,
      requests.map(({ target, kind }) => ({ id: target, maintenanceRequested: maintenanceRequest(kind, now) })),
    );
    return current.map(({ before, after }) => ({
      ...before,
      ...after,
      revision: before.revision + 1,
      now: later(now, 0),
    }));
  });
}
