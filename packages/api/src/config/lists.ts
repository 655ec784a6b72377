// Resources and declarations as the API shows them.

import {
  type Declaration,
  describeSelector,
  GAP_FAULTS,
  type Readiness,
  resourceConditions,
  selectorFields,
} from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type {
  Declaration as DeclarationMessage,
  ListDeclarationsRequest,
  ListDeclarationsResponse,
  ListResourcesRequest,
  ListResourcesResponse,
  Resource,
} from "@signalbox/proto/api";
import type { Queryable, ResourceView } from "@signalbox/store";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { pauseMessage } from "../requests/expected.ts";
import { type Coverage, findDeclarations, readCoverage } from "../storage/declarations.ts";
import { findResources, type ResourceCriteria } from "../storage/resources.ts";
import { conditionMessage } from "../switches/messages.ts";
import { identity } from "./conflicts.ts";
import { covers, criteriaOf } from "./filter.ts";
import { type SiteKindStatus, siteKindStatuses } from "./site-kinds.ts";

/** The pause is judged afresh, since a held resource is not woken when one cause gives way to another. */
function resourceMessage(view: ResourceView, keeper: Declaration | undefined): Resource {
  const { kind, name, bmcMac, owner, generation, changedBy, changedAt } = view;
  return {
    kind,
    name,
    switchId: view.device?.id ?? "",
    switchName: owner.name,
    bmcMac,
    rackId: owner.rackId ?? "",
    specJson: JSON.stringify(view.spec),
    generation,
    changedBy,
    changedAt,
    pause: pauseMessage(view.pause),
    status: {
      appliedGeneration: view.appliedGeneration,
      conditions: resourceConditions(view, whyPaused(view), view.now).map(conditionMessage),
      checkedAt: view.checkedAt ?? undefined,
      detailsJson: JSON.stringify(view.details ?? {}),
    },
    declarationId: view.declarationId ?? "",
    selector: describeSelector(keeper?.selector ?? null),
    applySet: view.applySet ?? "",
  };
}

export async function listResources(db: Queryable, request: ListResourcesRequest): Promise<ListResourcesResponse> {
  const size = pageSize(request.pageSize);
  const after = readPageToken(request.pageToken, (key) => /^[\w:]+ \w+ [\w.-]+$/.test(key))?.split(" ");
  const criteria = { ...(await criteriaOf(db, request.filter)), after: after as ResourceCriteria["after"] };
  const views = await findResources(db, criteria, size + 1);
  const { page, nextPageToken } = pageOf(views, size, (view) => identity(view.bmcMac, view));
  const keepers = await findDeclarations(db, { ids: page.flatMap((view) => view.declarationId ?? []) });
  const byId = new Map<string | null, Declaration>(keepers.map((one) => [one.id, one]));
  return { resources: page.map((view) => resourceMessage(view, byId.get(view.declarationId))), nextPageToken };
}

function selectorReadiness({ resources, notReady, gaps: [gap], gapCount }: Coverage): Readiness {
  const more = gapCount > 1 ? ` (and ${gapCount - 1} more)` : "";
  const message = gap ? `${gap.switchName || gap.bmcMac}: ${gap.message}${more}` : "";
  if (gap && GAP_FAULTS.some((fault) => fault === gap.reason)) return { status: "False", reason: gap.reason, message };
  if (notReady > 0) return { status: "Unknown", reason: "ResourcesNotReady", message };
  return { status: "True", reason: resources > 0 ? "Applied" : "NoSwitches", message };
}

function declarationMessage(one: Declaration, coverage: Coverage, own: SiteKindStatus | undefined): DeclarationMessage {
  const { id, kind, name, selector, spec, generation, changedBy, changedAt, pause } = one;
  const { status, reason, message } = own ?? selectorReadiness(coverage);
  const annotations = one.isAnnotated ? { paused: pause?.reason } : undefined;
  const document = { kind, name, selector: selector ? selectorFields(selector) : undefined, annotations, spec };
  return {
    id,
    kind,
    name,
    selector: describeSelector(selector),
    documentJson: JSON.stringify(document),
    generation,
    changedBy,
    changedAt,
    pause: pauseMessage(pause),
    applySet: one.applySet ?? "",
    ready: status,
    reason,
    message,
    detailsJson: JSON.stringify(own?.details ?? {}),
    resources: coverage.resources,
    resourcesReady: coverage.resources - coverage.notReady,
    gaps: coverage.gaps,
    gapCount: coverage.gapCount,
  };
}

/** A page is narrowed after it is cut, so one that is not the last may be empty. */
export async function listDeclarations(
  db: Queryable,
  request: ListDeclarationsRequest,
): Promise<ListDeclarationsResponse> {
  const size = pageSize(request.pageSize);
  const afterId = readPageToken(request.pageToken, (key) => /^[\da-f]+$/.test(key));
  const { notReady, ...criteria } = await criteriaOf(db, request.filter);
  const found = await findDeclarations(db, { ...criteria, ids: criteria.declarationIds, afterId }, size + 1);
  const { page, nextPageToken } = pageOf(found, size, ({ id }) => id);
  const coverages = await readCoverage(
    db,
    page.map(({ id }) => id),
    criteria,
  );
  const statuses = await siteKindStatuses(db, page);
  const declarations = page.flatMap((one, at) => {
    const message = declarationMessage(one, coverages[at] as Coverage, statuses.get(one.id));
    const isChosen = covers(criteria, one) || message.resources + message.gapCount > 0;
    return isChosen && !(notReady && message.ready === "True") ? message : [];
  });
  return { declarations, nextPageToken };
}
