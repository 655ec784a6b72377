// How what is stored must change to be what is wanted. Pure.
import {
  type Declaration,
  type DeclaredResource,
  describeSelector,
  findCondition,
  formatMicros,
  type ResourceRecord,
} from "@signalbox/model";
import type { FieldChange } from "@signalbox/proto/api";
import { declare, type Held, heldAfter, NOT_HELD, revised } from "@signalbox/resources";
import { type Changes, fieldChanges, type SingleChange, textChange } from "./changes.ts";
import { identity } from "./conflicts.ts";
import type { WantedDeclaration, Wants } from "./documents.ts";

export interface Stored {
  /** Those of the wanted resources' switches. */
  resources: ResourceRecord[];
  /** Those that are wanted, and those that keep one of `resources`. */
  declarations: Declaration[];
}

export interface Applier {
  by: string;
  now: Date;
  /** Without one, what is stored stays in the set that it is in. */
  applySet: string | undefined;
}

export interface Plan {
  changes: Changes;
  /** Every wanted resource, as it will be. */
  resources: DeclaredResource[];
  create: DeclaredResource[];
  edit: DeclaredResource[];
  /** Only their selector or set changes, so their switches are not even read. */
  takeOver: DeclaredResource[];
}

function annotated(reason: string | undefined, { by, now }: Applier): Held {
  if (reason === undefined) return NOT_HELD;
  return { pause: { by, reason, at: formatMicros(now.getTime() * 1000) }, isAnnotated: true };
}

function actionOf(before: object | undefined, fields: FieldChange[]): SingleChange["action"] {
  if (!before) return "created";
  return fields.length > 0 ? "changed" : "unchanged";
}

function planDeclaration(
  { id, kind, name, selector, spec, paused }: WantedDeclaration,
  before: Declaration | undefined,
  applier: Applier,
): Changes["declarations"][number] {
  const moved = textChange("selector", describeSelector(before?.selector ?? selector), describeSelector(selector));
  const declaration: Declaration = {
    id,
    kind,
    name,
    selector,
    applySet: applier.applySet ?? before?.applySet ?? null,
    // Other racks make a new generation, as another spec does.
    ...revised(before, spec, applier.by, applier.now, moved.length > 0),
    ...heldAfter(before, annotated(paused, applier)),
  };
  const fields = [
    ...moved,
    ...fieldChanges(before, declaration),
    ...(before ? textChange("set", before.applySet, declaration.applySet) : []),
  ];
  return { declaration, fields, action: actionOf(before, fields) };
}

/** A document takes the resources that it names, whatever declared them before. */
export function planApply(wants: Wants, stored: Stored, applier: Applier): Plan {
  const byIdentity = new Map(stored.resources.map((one) => [identity(one.bmcMac, one), one]));
  const selectors = new Map<string | null, Declaration>(stored.declarations.map((one) => [one.id, one]));
  const declarations = wants.declarations.map((one) => planDeclaration(one, selectors.get(one.id), applier));
  for (const { declaration } of declarations) selectors.set(declaration.id, declaration);
  const originOf = (id: string | null): string => describeSelector(selectors.get(id)?.selector ?? null) || "switch";

  const plan: Plan = { changes: { resources: [], declarations }, resources: [], create: [], edit: [], takeOver: [] };
  for (const one of wants.resources) {
    const { owner, kind, name, spec, declarationId } = one;
    const before = byIdentity.get(identity(owner.bmcMac, one));
    const selector = selectors.get(declarationId);
    const isOwn = before?.declarationId === declarationId;
    const { pause, isAnnotated } = selector && !isOwn ? selector : annotated(one.paused, applier);
    const applySet = selector ? selector.applySet : (applier.applySet ?? (isOwn ? before.applySet : null));
    const wanted = { bmcMac: owner.bmcMac, kind, name, spec, declarationId, applySet, pause, isAnnotated };
    const after = declare(wanted, before, applier.by, applier.now);
    const edits = fieldChanges(before, after);
    const fields = [
      ...edits,
      ...(before?.declarationId ? textChange("origin", originOf(before.declarationId), originOf(declarationId)) : []),
      ...(before && !selector ? textChange("set", before.applySet, applySet) : []),
    ];
    plan.resources.push(after);
    plan.changes.resources.push({ owner, kind, name, declarationId, fields, action: actionOf(before, fields) });

    // Applying a resource that has failed is how an operator has it tried again at once.
    const hasFailed = findCondition(before?.conditions ?? null, "Ready")?.status === "False";
    if (!before) plan.create.push(after);
    else if (edits.length > 0 || hasFailed || after.pause !== before.pause) plan.edit.push(after);
    else if (!isOwn || applySet !== before.applySet) plan.takeOver.push(after);
  }
  return plan;
}
