import type { SelectorGap } from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import { anyOf, deleteResources, insertRows, type Queryable, requestMatching } from "@signalbox/store";
import { declarations, selectorGaps } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { changedError, idOf } from "../requests/expected.ts";
import { findDeclarations } from "../storage/declarations.ts";
import { findResources } from "../storage/resources.ts";
import type { Changes } from "./changes.ts";
import { identity } from "./conflicts.ts";
import type { Wants } from "./documents.ts";
import type { Selected } from "./filter.ts";
import { bySiteKind } from "./site-kinds.ts";

/** A selector that is not stored names those resources of its switches that no selector keeps, as 0.1.0 left them. */
export async function namedBy(db: Queryable, wants: Wants): Promise<Selected> {
  const stored = await findDeclarations(db, { ids: wants.declarations.map(({ id }) => id) });
  const isStored = new Set<string | null>(stored.map(({ id }) => id));
  const wanted = wants.resources.filter(({ declarationId }) => !isStored.has(declarationId));
  const named = Map.groupBy(wanted, (one) => identity(one.owner.bmcMac, one));
  const views = await findResources(db, { bmcMacs: [...new Set(wanted.map(({ owner }) => owner.bmcMac))] });
  const resources = views.filter((view) =>
    named.get(identity(view.bmcMac, view))?.some((one) => one.declarationId === null || view.declarationId === null),
  );
  return { resources, declarations: stored };
}

/** A selector takes its resources with it. */
export async function withKeptResources(db: Queryable, { resources, declarations }: Selected): Promise<Selected> {
  const kept = await findResources(db, { declarationIds: declarations.map(({ id }) => id) });
  return { declarations, resources: [...new Map([...resources, ...kept].map((one) => [one.id, one])).values()] };
}

export function deletions({ resources, declarations }: Selected): Changes {
  return {
    resources: resources.map((view) => ({ ...view, action: "deleted" })),
    declarations: declarations.map((declaration) => ({ declaration, action: "deleted" })),
  };
}

/** Gives the id by which a later request can name these, as they are now. */
export function checkedDeletion(gone: Selected, expected: Expected | undefined): string {
  const all = [...gone.resources, ...gone.declarations];
  const id = idOf(all.map((one) => `${one.id} ${one.generation}`).sort());
  if (expected?.deletionId === undefined || expected.deletionId === id) return id;
  const newest = all.reduce<(typeof all)[number] | undefined>(
    (a, b) => (a && a.changedAt > b.changedAt ? a : b),
    undefined,
  );
  const last = newest ? `; the newest is ${newest.kind} ${newest.name}, of ${newest.changedBy}` : "";
  throw changedError(
    `it would now delete ${gone.resources.length} of the resources and ${gone.declarations.length} of the declarations${last}`,
  );
}

/** A selector that stays leaves a switch out once its resource is deleted, until the selector is applied again. */
export async function remove(tx: Queryable, gone: Selected, by: string, now: Date): Promise<void> {
  const ids = new Set(gone.declarations.map(({ id }) => id));
  const gaps = gone.resources.flatMap(({ bmcMac, declarationId }): SelectorGap[] =>
    declarationId === null || ids.has(declarationId)
      ? []
      : [{ bmcMac, declarationId, reason: "Deleted", message: `deleted by ${by}`, since: now }],
  );
  await insertRows(
    tx,
    selectorGaps,
    gaps,
    sql`on conflict (bmc_mac, declaration_id) do update
      set reason = excluded.reason, message = excluded.message, since = excluded.since`,
  );
  await deleteResources(tx, { ids: gone.resources.map(({ id }) => id) });
  for (const [kind, own] of bySiteKind(gone.declarations)) await kind.deleting(tx, own);
  await tx.delete(declarations).where(anyOf(declarations.id, [...ids]));
  // Another selector may have been waiting for the place.
  await requestMatching(
    tx,
    gone.resources.map(({ bmcMac }) => bmcMac),
  );
}
