// Finds selectors and the other documents that are stored once, and how the selectors stand.
import type { Declaration, SelectorGap } from "@signalbox/model";
import { KIND_NAMES } from "@signalbox/resources";
import { anyOf, type Queryable, RESOURCE_OWNER } from "@signalbox/store";
import { declarations, expectedSwitches, IS_GAP_FAULT, resources, selectorGaps, switches } from "@signalbox/store/site";
import { and, count, eq, getTableColumns, gt, lte, sql } from "drizzle-orm";
import { matchingOwners, NOT_READY, type OwnerCriteria } from "./resources.ts";

const MAX_GAPS = 100;

/** Every part that is given must match. */
export interface DeclarationCriteria {
  ids?: string[];
  kind?: string;
  name?: string;
  applySet?: string;
  afterId?: string;
}

/** In order of id. */
export function findDeclarations(
  db: Queryable,
  { ids, kind, name, applySet, afterId }: DeclarationCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<Declaration[]> {
  return db
    .select()
    .from(declarations)
    .where(
      and(
        ids && anyOf(declarations.id, ids),
        kind === undefined ? undefined : eq(declarations.kind, kind),
        name === undefined ? undefined : eq(declarations.name, name),
        applySet === undefined ? undefined : eq(declarations.applySet, applySet),
        afterId === undefined ? undefined : gt(declarations.id, afterId),
      ),
    )
    .orderBy(declarations.id)
    .limit(limit);
}

/** The selectors that name no rack, and so are tried on every switch. */
export async function findSiteWideSelectors(db: Queryable): Promise<string[]> {
  const rows = await db
    .select({ id: declarations.id })
    .from(declarations)
    .where(and(sql`${declarations.selector}->>'rack' is null`, anyOf(declarations.kind, KIND_NAMES)));
  return rows.map(({ id }) => id);
}

export interface Coverage {
  resources: number;
  notReady: number;
  /** The first few, with faults first. */
  gaps: (SelectorGap & { switchName: string })[];
  gapCount: number;
}

/** How each of these selectors stands on the switches that meet the criteria. */
export async function readCoverage(db: Queryable, ids: string[], owners: OwnerCriteria): Promise<Coverage[]> {
  const counts = await db
    .select({
      id: resources.declarationId,
      resources: count(),
      notReady: sql<number>`count(*) filter (where ${NOT_READY} or ${resources.pause} is not null)`.mapWith(Number),
    })
    .from(resources)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, resources.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, resources.bmcMac))
    .where(and(anyOf(resources.declarationId, ids), matchingOwners(owners)))
    .groupBy(resources.declarationId);
  const { declarationId, bmcMac } = selectorGaps;
  const ranked = db
    .select({
      ...getTableColumns(selectorGaps),
      switchName: RESOURCE_OWNER.name.as("switch_name"),
      place: sql<number>`row_number() over (partition by ${declarationId} order by ${IS_GAP_FAULT} desc, ${bmcMac})`.as(
        "place",
      ),
      total: sql<number>`(count(*) over (partition by ${declarationId}))::int`.as("total"),
    })
    .from(selectorGaps)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, bmcMac))
    .where(and(anyOf(declarationId, ids), matchingOwners(owners)))
    .as("ranked");
  const rows = await db.select().from(ranked).where(lte(ranked.place, MAX_GAPS)).orderBy(sql`place`);
  const [countsOf, gapsOf] = [
    new Map(counts.map((row) => [row.id, row])),
    Map.groupBy(rows, (row) => row.declarationId),
  ];
  return ids.map((id) => {
    const gaps = gapsOf.get(id) ?? [];
    return { resources: 0, notReady: 0, ...countsOf.get(id), gaps, gapCount: gaps[0]?.total ?? 0 };
  });
}
