// One request to apply documents. Unless it is a dry run, the caller holds `lockDeclarations` from before the switches are
// read, so that one which arrives meanwhile is matched against the new selectors afterwards (X46).
import { isDeepStrictEqual } from "node:util";
import { cannot, type Declaration, effectiveServices } from "@signalbox/model";
import type { ApplyResourcesRequest, Receipt, ResourceChange, ResourceProblem } from "@signalbox/proto/api";
import { isSwitchKind, KINDS } from "@signalbox/resources";
import {
  anyOf,
  createResources,
  editResources,
  type Queryable,
  requestMatching,
  updateRows,
  upsertRows,
} from "@signalbox/store";
import { declarations, resources, selectorGaps } from "@signalbox/store/site";
import type { ApiContext } from "../context.ts";
import { invalid } from "../refusals.ts";
import { findDeclarations, findSiteWideSelectors } from "../storage/declarations.ts";
import { findResources } from "../storage/resources.ts";
import { type Changes, declarationChanges, NO_CHANGES } from "./changes.ts";
import { foreignMembers, identity, repeatedDeclarations, resourceConflicts } from "./conflicts.ts";
import { checkedDeletion, deletions, remove, withKeptResources } from "./delete.ts";
import { MAX_PROBLEMS, MAX_SITE_WIDE_SELECTORS, readDocuments, type Wants } from "./documents.ts";
import { readApplySet, type Selected } from "./filter.ts";
import { type Plan, planApply, type Stored } from "./plan.ts";
import { bySiteKind } from "./site-kinds.ts";

const MAX_SELECTORS_LEFT = 100;

export interface Applied {
  changes: Changes;
  problems: ResourceProblem[];
  receipts: Receipt[];
  selectorsLeft: ResourceChange[];
  deletionId?: string;
}

function unsupported({ settings, hardware }: ApiContext, wants: Wants): ResourceProblem[] {
  const bindsNvue = effectiveServices(settings.switch_state_controller.switch_mtls_services).includes("nvue_api");
  const noCertificates =
    cannot(hardware.devices?.backend.name, "certificate") ??
    (bindsNvue ? undefined : "switch_mtls_services leaves out nvue_api");
  if (!noCertificates) return [];
  const needy = [...wants.declarations, ...wants.resources].filter(
    ({ kind }) => isSwitchKind(kind) && KINDS[kind].needsCertificates,
  );
  const message = `cannot work at this site: ${noCertificates}`;
  return [...new Set(needy.map((one) => one.document))].map((document) => ({ document, path: ["kind"], message }));
}

async function storedBeside(db: Queryable, wants: Wants): Promise<Stored> {
  const views = await findResources(db, { bmcMacs: [...new Set(wants.resources.map(({ owner }) => owner.bmcMac))] });
  const ids = new Set([...wants.declarations.map(({ id }) => id), ...views.flatMap((one) => one.declarationId ?? [])]);
  return { resources: views, declarations: await findDeclarations(db, { ids: [...ids] }) };
}

/** The members of the set that the documents do not name. Documents that name none of them are taken for a wrong path. */
async function leftOver(db: Queryable, wants: Wants, applySet: string): Promise<Selected> {
  const named = new Set<string | null>([
    ...wants.declarations.map(({ id }) => id),
    ...wants.resources.map((one) => identity(one.owner.bmcMac, one)),
  ]);
  // A resource that only its pause keeps is not in the set that its selector has joined since.
  const { resources: views, declarations: declared } = await withKeptResources(db, {
    resources: await findResources(db, { applySet }),
    declarations: await findDeclarations(db, { applySet }),
  });
  const left = {
    resources: views.filter((one) => !named.has(identity(one.bmcMac, one)) && !named.has(one.declarationId)),
    declarations: declared.filter(({ id }) => !named.has(id)),
  };
  const members = views.length + declared.length;
  if (members > 0 && left.resources.length + left.declarations.length === members)
    throw invalid("prune", `would delete all of the set ${applySet}; check the path, or delete the set first`);
  return left;
}

/** Nothing stored tells an edited selector from a further one, so the caller is shown those that it may have replaced. */
async function selectorsLeft(db: Queryable, { declarations: told }: Changes, applySet = ""): Promise<ResourceChange[]> {
  const created = told.flatMap(({ declaration, action }) =>
    action === "created" && isSwitchKind(declaration.kind) ? declaration : [],
  );
  const title = ({ kind, name }: Declaration): string => `${kind}/${name}`;
  const specs = new Map(created.map((one) => [title(one), one.spec]));
  const named = new Set(told.map(({ declaration }) => declaration.id));
  const stored: Declaration[][] = [];
  for (const kind of new Set(created.map((one) => one.kind))) stored.push(await findDeclarations(db, { kind }));
  const isForeign = (one: Declaration): boolean => Boolean(applySet && one.applySet && one.applySet !== applySet);
  const left = stored.flat().filter((one) => specs.has(title(one)) && !named.has(one.id) && !isForeign(one));
  const { alike = [], other = [] } = Object.groupBy(left, (one) =>
    isDeepStrictEqual(one.spec, specs.get(title(one))) ? "alike" : "other",
  );
  const first = [...alike, ...other].slice(0, MAX_SELECTORS_LEFT);
  return declarationChanges({
    resources: [],
    declarations: first.map((declaration) => ({ declaration, action: "unchanged" })),
  });
}

async function checkSelectorCount(db: Queryable, wants: Wants, pruned: Selected): Promise<void> {
  const added = wants.declarations.filter(({ kind, selector }) => isSwitchKind(kind) && selector?.rack === undefined);
  const all = new Set([...(await findSiteWideSelectors(db)), ...added.map(({ id }) => id)]);
  for (const { id } of pruned.declarations) all.delete(id);
  if (all.size > MAX_SITE_WIDE_SELECTORS)
    throw invalid("documents", `a site may have at most ${MAX_SITE_WIDE_SELECTORS} selectors that name no rack`);
}

async function siteKindProblems(
  tx: Queryable,
  context: ApiContext,
  wants: Wants,
  planned: Declaration[],
  pruned: Selected,
): Promise<ResourceProblem[]> {
  const places = new Map(wants.declarations.map(({ id, document }) => [id, document]));
  const replaced = new Set([...planned, ...pruned.declarations].map(({ id }) => id));
  const problems: ResourceProblem[] = [];
  for (const [kind, wanted] of bySiteKind(planned)) {
    const others = (await findDeclarations(tx, { kind: wanted[0]?.kind })).filter(({ id }) => !replaced.has(id));
    const found = await kind.check(tx, wanted, others, context);
    for (const [at, { id }] of wanted.entries())
      problems.push(...(found[at] ?? []).map((problem) => ({ document: places.get(id) ?? 0, ...problem })));
  }
  return problems;
}

async function store(tx: Queryable, plan: Plan, planned: Declaration[]): Promise<void> {
  await upsertRows(tx, declarations, "id", planned);
  await createResources(tx, plan.create);
  await editResources(tx, plan.edit);
  await updateRows(
    tx,
    resources,
    "id",
    plan.takeOver.map(({ id, declarationId, applySet }) => ({ id, declarationId, applySet })),
  );
  // These selectors now have every switch that they match. Any other that has lost one is to say so.
  const closed = await tx
    .delete(selectorGaps)
    .where(
      anyOf(
        selectorGaps.declarationId,
        planned.map(({ id }) => id),
      ),
    )
    .returning({ bmcMac: selectorGaps.bmcMac });
  await requestMatching(
    tx,
    [...closed, ...plan.create, ...plan.edit, ...plan.takeOver].map(({ bmcMac }) => bmcMac),
  );
  for (const [kind, own] of bySiteKind(planned)) await kind.stored(tx, own);
}

export async function applyDocuments(
  tx: Queryable,
  context: ApiContext,
  request: ApplyResourcesRequest,
  { by, now }: { by: string; now: Date },
): Promise<Applied> {
  const refused = (problems: ResourceProblem[]): Applied => ({
    changes: NO_CHANGES,
    problems: problems.slice(0, MAX_PROBLEMS),
    receipts: [],
    selectorsLeft: [],
  });
  const applySet = readApplySet("apply_set", request.applySet);
  if (request.prune && applySet === undefined) throw invalid("prune", "needs apply_set");
  const wants = await readDocuments(tx, request.documents, { allowUnmatched: request.allowUnmatched });
  const faults = [...wants.problems, ...unsupported(context, wants)];
  if (faults.length > 0) return refused(faults);

  const stored = await storedBeside(tx, wants);
  const pruned = request.prune && applySet ? await leftOver(tx, wants, applySet) : { resources: [], declarations: [] };
  await checkSelectorCount(tx, wants, pruned);
  const gone = new Set(pruned.resources.map(({ id }) => id));
  const plan = planApply(wants, stored, { by, now, applySet });
  const planned = plan.changes.declarations.map(({ declaration }) => declaration);
  const clashes = resourceConflicts(
    wants.resources,
    stored.resources.filter(({ id }) => !gone.has(id)),
  );
  const problems = [
    ...(clashes.length > 0 ? clashes : repeatedDeclarations(wants.declarations)),
    ...foreignMembers(wants, stored, applySet),
    ...(await siteKindProblems(tx, context, wants, planned, pruned)),
  ];
  if (problems.length > 0) return refused(problems);

  const deletionId = checkedDeletion(pruned, request.expected);
  if (!request.dryRun) {
    await store(tx, plan, planned);
    await remove(tx, pruned, by, now);
  }
  const deleted = deletions(pruned);
  const awaited = request.withReceipts ? [...plan.resources, ...planned.filter(({ kind }) => !isSwitchKind(kind))] : [];
  const changes = {
    resources: [...plan.changes.resources, ...deleted.resources],
    declarations: [...plan.changes.declarations, ...deleted.declarations],
  };
  return {
    changes,
    selectorsLeft: await selectorsLeft(tx, changes, applySet),
    problems: [],
    deletionId: request.dryRun && request.prune ? deletionId : undefined,
    receipts: awaited.map(({ id, generation }) => ({ id, generation })),
  };
}
