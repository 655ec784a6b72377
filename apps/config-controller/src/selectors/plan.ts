// How the resources of some switches must change to be what the selectors say (X46). Pure.
//
// Whoever has a resource or a setting keeps it, so planning again changes nothing. What cannot be given becomes a gap.
import { isDeepStrictEqual } from "node:util";
import {
  type Declaration,
  type DeclaredResource,
  describeSelector,
  foreignText,
  type ResourceSpec,
  type SelectorGap,
  selects,
} from "@signalbox/model";
import { declare, isSwitchKind, KINDS, type KindName, parseSpec } from "@signalbox/resources";
import type { ResourceOwner } from "@signalbox/store";

export interface Candidate {
  owner: ResourceOwner;
  resources: DeclaredResource[];
  gaps: SelectorGap[];
}

export interface Matches {
  create: DeclaredResource[];
  edit: DeclaredResource[];
  remove: string[];
  /** All that these switches now have. */
  gaps: SelectorGap[];
}

/** The BMC MAC of the switch that has each value that no two of a selector's may share, by `valueKey`. */
export type ValueHolders = Map<string, string>;

type Fault = Pick<SelectorGap, "reason" | "message">;
type SwitchSelector = Declaration & { kind: KindName };

export const valueKey = (declarationId: string | null, field: string, value: unknown): string =>
  `${declarationId} ${field} ${value}`;

/** The newest comes first, as if the documents had been applied again in their order. */
export function matching(selectors: Declaration[], owner: ResourceOwner): SwitchSelector[] {
  return selectors
    .filter(
      (one): one is SwitchSelector => isSwitchKind(one.kind) && one.selector !== null && selects(one.selector, owner),
    )
    .sort((a, b) => b.changedAt.getTime() - a.changedAt.getTime() || (a.id < b.id ? -1 : 1));
}

/** A field that cannot be filled in for this switch is left out, so that it still gets the rest. */
export function render(
  { id, kind, spec: template }: SwitchSelector,
  owner: ResourceOwner,
  holders: ValueHolders,
): { spec?: ResourceSpec; fault?: Fault } {
  const personal = (KINDS[kind].personal ?? []).filter((field) => field in template);
  if (personal.length === 0) return { spec: template };
  function without(fault: Fault): { spec?: ResourceSpec; fault: Fault } {
    const rest = parseSpec(
      kind,
      Object.fromEntries(Object.entries(template).filter(([key]) => !personal.includes(key))),
      owner,
    );
    return { spec: Array.isArray(rest) ? undefined : (rest.spec as ResourceSpec), fault };
  }

  const parsed = parseSpec(kind, template, owner);
  if (Array.isArray(parsed))
    return without({ reason: "InvalidValue", message: `${parsed[0]?.path.join(".")}: ${parsed[0]?.message}` });
  const spec = parsed.spec as ResourceSpec;
  for (const field of personal) {
    const holder = holders.get(valueKey(id, field, spec[field])) ?? owner.bmcMac;
    if (holder !== owner.bmcMac)
      return without({ reason: "DuplicateValue", message: `spec.${field}: ${holder} already has "${spec[field]}"` });
  }
  return { spec };
}

type Claim = Pick<DeclaredResource, "kind" | "name" | "spec" | "declarationId">;

function conflict(wanted: Claim & { kind: KindName }, claims: Claim[], selectors: Declaration[]): Fault | undefined {
  const { manages } = KINDS[wanted.kind];
  const others = claims.filter((one) => one.kind === wanted.kind && one.declarationId !== wanted.declarationId);
  const namesake = others.find(({ name }) => name === wanted.name);
  for (const other of namesake ? [namesake] : others) {
    const shared = manages(other.spec).find((thing) => manages(wanted.spec).includes(thing));
    if (!namesake && shared === undefined) continue;
    const keeper = selectors.find(({ id }) => id === other.declarationId);
    const origin = keeper ? `the selector ${describeSelector(keeper.selector)}` : "a document for this switch";
    const what = namesake ? "is already declared" : `already manages ${shared}`;
    // An exception for one switch is meant, and with an equal spec the switch lacks nothing.
    const isHarmless = namesake && (!keeper || isDeepStrictEqual(other.spec, wanted.spec));
    const reason = isHarmless ? "Overridden" : "Conflict";
    return { reason, message: `${other.kind}/${other.name} ${what}, by ${origin}` };
  }
  return undefined;
}

function planSwitch(
  { owner, resources, gaps }: Candidate,
  all: Declaration[],
  holders: ValueHolders,
  now: Date,
  plan: Matches,
): void {
  const { bmcMac } = owner;
  const selectors = matching(all, owner);
  const isStray = ({ declarationId }: DeclaredResource): boolean =>
    declarationId !== null && !selectors.some(({ id }) => id === declarationId);
  const claims = new Map(resources.filter((one) => !isStray(one)).map((one) => [one.id, one]));
  const leaving = new Set(resources.filter(isStray));

  for (const selector of selectors) {
    const { id: declarationId, kind, name, applySet } = selector;
    const earlier = gaps.find((gap) => gap.declarationId === declarationId);
    if (earlier?.reason === "Deleted") {
      plan.gaps.push(earlier);
      continue;
    }
    const { spec, fault } = render(selector, owner, holders);
    const clash = spec && conflict({ kind, name, spec, declarationId }, [...claims.values()], selectors);
    const gap = clash ?? fault;
    if (gap) {
      const since = earlier?.reason === gap.reason ? earlier.since : now;
      plan.gaps.push({ bmcMac, declarationId, reason: gap.reason, message: foreignText(gap.message), since });
    }
    const own = resources.find((one) => one.declarationId === declarationId);
    if (!spec && own) leaving.add(own);
    if (!spec || clash) continue;

    // A row that passes from one selector to another keeps its status, and an operator's pause.
    const before = own ?? [...leaving].find((one) => one.kind === kind && one.name === name);
    const { pause, isAnnotated } = own ?? selector;
    const wanted = { bmcMac, kind, name, spec, declarationId, applySet, pause, isAnnotated };
    const after = declare(wanted, before, selector.changedBy, now);
    claims.set(after.id, after);
    for (const field of KINDS[kind].personal ?? [])
      if (field in spec) holders.set(valueKey(declarationId, field, spec[field]), bmcMac);
    if (before) leaving.delete(before);
    if (!before) plan.create.push(after);
    else if (!own || !isDeepStrictEqual(own.spec, spec)) plan.edit.push(after);
  }
  // An operator's pause must outlast a label that goes and comes back.
  plan.remove.push(...[...leaving].filter(({ pause, isAnnotated }) => !pause || isAnnotated).map(({ id }) => id));
}

/** `selectorsOf` gives at least those that match the switch. */
export function planMatches(
  candidates: Candidate[],
  selectorsOf: (owner: ResourceOwner) => Declaration[],
  holders: ValueHolders,
  now: Date,
): Matches {
  const plan: Matches = { create: [], edit: [], remove: [], gaps: [] };
  const taken = new Map(holders);
  for (const one of candidates) planSwitch(one, selectorsOf(one.owner), taken, now, plan);
  return plan;
}
