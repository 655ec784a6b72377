// What the config controller writes, for many passes at a time.
import { randomUUID } from "node:crypto";
import { maintenanceRequest, type ResourceProgress, type RoutedKind } from "@signalbox/model";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { anyOf, later, nowMicros, updateRows } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { openOperations } from "./operations.ts";
import type { ResourceView } from "./resource-queries.ts";
import { resources } from "./schema/resources.ts";
import { switches } from "./schema/site.ts";
import { editSwitches } from "./switches.ts";
import { type Timers, timersOf } from "./timers.ts";

export function resourceTimers(db: Queryable): Timers {
  return timersOf(db, resources, resources.id);
}

export interface ResourceWrite {
  /** As it was loaded. Nothing is written unless its revision still holds, and with a request its switch's too. */
  before: ResourceView;
  after: ResourceProgress;
  dueInMs: number | null;
  /** Maintenance to ask of a switch that has no request open. */
  request?: RoutedKind;
}

/** A row that another writer holds is left out, so that it does not hold up the rest. */
async function lockRevisions(
  tx: Queryable,
  table: PgTable & { id: PgColumn; revision: PgColumn },
  ids: string[],
): Promise<Map<unknown, unknown>> {
  if (ids.length === 0) return new Map();
  const rows = await tx
    .select({ id: table.id, revision: table.revision })
    .from(table)
    .where(anyOf(table.id, ids))
    .for("no key update", { skipLocked: true });
  return new Map(rows.map(({ id, revision }) => [id, revision]));
}

export function commitResourceWrites(db: Database, writes: ResourceWrite[]): Promise<(ResourceView | "stale")[]> {
  return inTransaction(db, async (tx) => {
    const askedOf = writes.flatMap(({ before, request }) => (request && before.device?.id) ?? []);
    const ids = writes.map(({ before }) => before.id);
    const switchRevisions = await lockRevisions(tx, switches, askedOf);
    const revisions = await lockRevisions(tx, resources, ids);
    const now = await nowMicros(tx);

    const current = new Set(
      writes.filter(({ before: { id, revision, device }, request }) => {
        if (revisions.get(id) !== revision) return false;
        return !request || (switchRevisions.get(device?.id) === device?.revision && switchRevisions.delete(device?.id));
      }),
    );
    await updateRows(
      tx,
      resources,
      "id",
      [...current].map(({ before, after, dueInMs }) => ({
        ...after,
        id: before.id,
        revision: before.revision + 1,
        dueAt: dueInMs === null ? null : later(now, dueInMs),
      })),
    );

    const requests = [...current].flatMap(({ before: { device, kind, name }, request }) =>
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
    return writes.map((write) => {
      const { before, after } = write;
      return current.has(write) ? { ...before, ...after, revision: before.revision + 1, now: later(now, 0) } : "stale";
    });
  });
}
