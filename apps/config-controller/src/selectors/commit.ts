// Matches some switches against the selectors, and writes the result, in one transaction.
import type { Declaration, SelectorGap } from "@signalbox/model";
import { KINDS } from "@signalbox/resources";
import {
  anyOf,
  createResources,
  type Database,
  deleteResources,
  editResources,
  insertRows,
  inTransaction,
  later,
  lockDeclarations,
  nowMicros,
  type Queryable,
  type ResourceOwner,
  readResourceOwners,
} from "@signalbox/store";
import { declarations, expectedSwitches, matchRequests, resources, selectorGaps } from "@signalbox/store/site";
import { type SQL, sql } from "drizzle-orm";
import { matching, planMatches, render, type ValueHolders, valueKey } from "./plan.ts";

/** Nothing happens to a switch when another gives up the value that it wants, so it asks again. */
const DUPLICATE_RETRY_MS = 15_000;

type SelectorsOf = (owner: ResourceOwner) => Declaration[];

/** Those of other racks are not read. */
async function readSelectors(tx: Queryable, owners: ResourceOwner[]): Promise<SelectorsOf> {
  const rack = sql`(${declarations.selector}->>'rack')`;
  const rackIds = [...new Set(owners.flatMap(({ rackId }) => rackId ?? []))];
  const read = (where: SQL): Promise<Declaration[]> => tx.select().from(declarations).where(where);
  // Joined by `or`, these two would not use the index.
  const siteWide = await read(sql`${rack} is null`);
  const byRack = Map.groupBy(await read(anyOf(rack, rackIds)), ({ selector }) => selector?.rack);
  return ({ rackId }) => [...siteWide, ...(byRack.get(rackId ?? undefined) ?? [])];
}

/** Who has the values that these switches would get. */
async function readHolders(tx: Queryable, owners: ResourceOwner[], selectorsOf: SelectorsOf): Promise<ValueHolders> {
  const wanted = owners.flatMap((owner) =>
    matching(selectorsOf(owner), owner).flatMap((selector) => {
      const { spec = {} } = render(selector, owner, new Map());
      const fields = (KINDS[selector.kind].personal ?? []).filter((field) => field in spec);
      return fields.map((field) => ({ field, value: String(spec[field]) }));
    }),
  );
  const holders: ValueHolders = new Map();
  for (const [field, group] of Map.groupBy(wanted, (one) => one.field)) {
    // The field's name is the kind's own, and must be a literal for the index to be used.
    const value = sql<string>`(${resources.spec}->>${sql.raw(`'${field}'`)})`;
    const rows = await tx
      .select({ bmcMac: resources.bmcMac, declarationId: resources.declarationId, value })
      .from(resources)
      .where(
        anyOf(
          value,
          group.map((one) => one.value),
        ),
      );
    for (const row of rows) holders.set(valueKey(row.declarationId, field, row.value), row.bmcMac);
  }
  return holders;
}

/** Returns the gaps that are new. */
export function matchSwitches(db: Database, bmcMacs: string[]): Promise<SelectorGap[]> {
  return inTransaction(db, async (tx) => {
    await lockDeclarations(tx);
    // The requests go before the facts are read, so a change that is not seen here leaves its request behind.
    await tx.delete(matchRequests).where(anyOf(matchRequests.bmcMac, bmcMacs));
    const owners = await readResourceOwners(tx, anyOf(expectedSwitches.bmcMac, bmcMacs));
    const selectorsOf = await readSelectors(tx, owners);
    const stored = await tx.select().from(resources).where(anyOf(resources.bmcMac, bmcMacs));
    const known = await tx.select().from(selectorGaps).where(anyOf(selectorGaps.bmcMac, bmcMacs));
    const [resourcesOf, gapsOf] = [Map.groupBy(stored, (one) => one.bmcMac), Map.groupBy(known, (one) => one.bmcMac)];
    const candidates = owners.map((owner) => ({
      owner,
      resources: resourcesOf.get(owner.bmcMac) ?? [],
      gaps: gapsOf.get(owner.bmcMac) ?? [],
    }));
    const [holders, micros] = [await readHolders(tx, owners, selectorsOf), await nowMicros(tx)];
    const now = later(micros, 0);
    const { create, edit, remove, gaps } = planMatches(candidates, selectorsOf, holders, now);

    await createResources(tx, create);
    await editResources(tx, edit);
    if (remove.length > 0) await deleteResources(tx, { ids: remove });
    if (known.length > 0) await tx.delete(selectorGaps).where(anyOf(selectorGaps.bmcMac, bmcMacs));
    await insertRows(tx, selectorGaps, gaps);
    const dueAt = later(micros, DUPLICATE_RETRY_MS);
    await insertRows(
      tx,
      matchRequests,
      gaps.filter(({ reason }) => reason === "DuplicateValue").map(({ bmcMac }) => ({ bmcMac, dueAt })),
    );
    return gaps.filter(({ since }) => since === now);
  });
}
