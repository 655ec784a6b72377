// Kinds that belong to the site, and to no switch. Each document is one row of `declarations`, known by its kind and name.
// Storing, diffs, sets, pruning, pausing, deleting and waiting are the same for all of them.

import type { Declaration, Readiness, Selector } from "@signalbox/model";
import type { Problem } from "@signalbox/resources";
import type { Queryable } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { firmwarePolicy } from "../policies/kind.ts";

export interface SiteKindStatus extends Readiness {
  /** It will not become Ready without a person, so `apply --wait` stops. */
  isFinal: boolean;
  details?: object;
}

export interface SiteKind {
  /** Gives the one spelling that is stored. A problem's path starts at the document, as in `["spec", "mode"]`. */
  parse(spec: unknown, selector: Selector | null): { spec: object } | Problem[];
  /** The problems of each of `wanted`. `others` are the kind's declarations that will be stored beside them. Also in a dry run. */
  check(tx: Queryable, wanted: Declaration[], others: Declaration[], context: ApiContext): Promise<Problem[][]>;
  /** Called once the rows are written: for those that were applied, changed or not, paused or unpaused. */
  stored(tx: Queryable, declarations: Declaration[]): Promise<void>;
  /** Called before the rows go. */
  deleting(tx: Queryable, declarations: Declaration[]): Promise<void>;
  /** In order. What was found of an earlier generation must not read as Ready. */
  statuses(db: Queryable, declarations: Declaration[]): Promise<SiteKindStatus[]>;
}

export const SITE_KINDS: Record<string, SiteKind> = { FirmwarePolicy: firmwarePolicy };

export function siteKind(name: string): SiteKind {
  const kind = SITE_KINDS[name];
  if (!kind) throw new Error(`this version does not know the kind ${name}`);
  return kind;
}

/** Selectors are left out. */
export function bySiteKind(declarations: Declaration[]): [SiteKind, Declaration[]][] {
  const own = declarations.filter(({ kind }) => Object.hasOwn(SITE_KINDS, kind));
  return [...Map.groupBy(own, ({ kind }) => siteKind(kind))];
}

/** By id. */
export async function siteKindStatuses(db: Queryable, all: Declaration[]): Promise<Map<string, SiteKindStatus>> {
  const found = new Map<string, SiteKindStatus>();
  for (const [kind, declarations] of bySiteKind(all)) {
    const statuses = await kind.statuses(db, declarations);
    for (const [at, { id }] of declarations.entries()) found.set(id, statuses[at] as SiteKindStatus);
  }
  return found;
}
