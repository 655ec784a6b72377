// From the filter of a request to resources and declarations.
import { type Declaration, termTexts } from "@signalbox/model";
import type { ResourceFilter } from "@signalbox/proto/api";
import { isSwitchKind, KIND_NAMES } from "@signalbox/resources";
import type { Queryable, ResourceView } from "@signalbox/store";
import { readText } from "../fields.ts";
import { invalid, notFound, quoted } from "../refusals.ts";
import { findDeclarations } from "../storage/declarations.ts";
import { findResources, matchOwnerNames, type ResourceCriteria } from "../storage/resources.ts";
import { chosen, parseLabelSelector } from "../switches/selection.ts";
import { whyNoOwner } from "./documents.ts";
import { SITE_KINDS } from "./site-kinds.ts";

const MAX_NAME_BYTES = 1024;

export interface Selected {
  resources: ResourceView[];
  declarations: Declaration[];
}

export function readApplySet(field: string, given: string | undefined): string | undefined {
  if (given === undefined || /^[a-z\d][a-z\d.-]{0,62}$/.test(given)) return given;
  throw invalid(field, `${quoted(given)} is not a name of at most 63 small letters, digits, hyphens and dots`);
}

export async function criteriaOf(db: Queryable, filter: ResourceFilter | undefined): Promise<ResourceCriteria> {
  if (!filter) return {};
  const names = filter.switches.map((name) => readText("filter.switches", name, MAX_NAME_BYTES));
  if (names.some((name) => name.trim() === "")) throw invalid("filter.switches", "has an empty name");
  const matches = await matchOwnerNames(db, names);
  for (const [index, bmcMacs] of matches.entries()) {
    const problem = whyNoOwner(names[index] ?? "", bmcMacs);
    if (problem) throw bmcMacs.length === 0 ? notFound(problem) : invalid("filter.switches", problem);
  }
  const labels = parseLabelSelector(filter.labelSelector);
  const { declarationId } = filter;
  return {
    bmcMacs: names.length > 0 ? matches.flat() : undefined,
    rackId: readText("filter.rack_id", filter.rackId, MAX_NAME_BYTES) || undefined,
    labels: labels.length > 0 ? labels : undefined,
    kind: chosen("filter.kind", filter.kind ? [filter.kind] : [], [...KIND_NAMES, ...Object.keys(SITE_KINDS)])?.[0],
    name: readText("filter.name", filter.name, MAX_NAME_BYTES) || undefined,
    notReady: filter.notReady || undefined,
    declarationIds:
      declarationId === undefined ? undefined : [readText("filter.declaration_id", declarationId, MAX_NAME_BYTES)],
    applySet: readApplySet("filter.apply_set", filter.applySet),
  };
}

/** Whether the criteria take in every switch that the declaration could ever match. */
export function covers({ bmcMacs, notReady, rackId, labels = [] }: ResourceCriteria, one: Declaration): boolean {
  if (bmcMacs || notReady) return false;
  const selector = isSwitchKind(one.kind) ? one.selector : null;
  const own = termTexts(selector?.labels ?? []);
  return (rackId === undefined || rackId === selector?.rack) && termTexts(labels).every((term) => own.includes(term));
}

/** An empty filter selects everything, so a change must set some part of it. */
export async function selected(db: Queryable, filter: ResourceFilter | undefined): Promise<Selected> {
  const criteria = await criteriaOf(db, filter);
  if (Object.values(criteria).every((part) => part === undefined))
    throw invalid("filter", "must name a kind, a name, switches, a rack or labels");
  const named = criteria.bmcMacs ? [] : await findDeclarations(db, { ...criteria, ids: criteria.declarationIds });
  return { resources: await findResources(db, criteria), declarations: named.filter((one) => covers(criteria, one)) };
}
