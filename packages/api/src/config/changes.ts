// What a request does to resources, told as the few changes that many switches share. Pure.
import { type Declaration, type DeclaredResource, describeSelector } from "@signalbox/model";
import type { FieldChange, ResourceChange } from "@signalbox/proto/api";
import type { ResourceOwner } from "@signalbox/store";
import { ownerTitle } from "./documents.ts";

export interface SingleChange {
  owner: ResourceOwner;
  kind: string;
  name: string;
  /** The selector that keeps it. */
  declarationId: string | null;
  action: "created" | "changed" | "unchanged" | "deleted" | "paused" | "unpaused";
  fields?: FieldChange[];
}

export interface DeclarationChange extends Pick<SingleChange, "action" | "fields"> {
  declaration: Declaration;
}

export interface Changes {
  resources: SingleChange[];
  declarations: DeclarationChange[];
}

export const NO_CHANGES: Changes = { resources: [], declarations: [] };

type Declared = Pick<DeclaredResource, "spec" | "pause" | "isAnnotated">;

function jsonFields(declared: Declared | undefined): Map<string, string> {
  const entries = Object.entries(declared?.spec ?? {}).map(([key, value]): [string, unknown] => [`spec.${key}`, value]);
  if (declared?.isAnnotated) entries.push(["annotations.paused", declared.pause?.reason]);
  return new Map(entries.map(([path, value]) => [path, JSON.stringify(value, sortedKeys)]));
}

/** PostgreSQL does not keep the order of keys, so they are sorted before two values are compared as text. */
function sortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function fieldChanges(before: Declared | undefined, after: Declared): FieldChange[] {
  const [earlier, later] = [jsonFields(before), jsonFields(after)];
  return [...new Set([...later.keys(), ...earlier.keys()])]
    .map((path) => ({ path, beforeJson: earlier.get(path) ?? "", afterJson: later.get(path) ?? "" }))
    .filter(({ beforeJson, afterJson }) => beforeJson !== afterJson);
}

export function groupChanges(changes: SingleChange[]): ResourceChange[] {
  const groups = Map.groupBy(changes, ({ kind, name, action, fields }) => JSON.stringify([kind, name, action, fields]));
  return [...groups.values()].map((group) => {
    const { kind, name, action, fields = [] } = group[0] as SingleChange;
    return { kind, name, action, fields, switches: group.map(({ owner }) => ownerTitle(owner)) };
  });
}

/** A field that is not of the spec. An empty value is none. */
export function textChange(path: string, before: string | null, after: string | null): FieldChange[] {
  const [beforeJson = "", afterJson = ""] = [before, after].map((text) => (text ? JSON.stringify(text) : ""));
  return beforeJson === afterJson ? [] : [{ path, beforeJson, afterJson }];
}

export function declarationChanges({ resources, declarations }: Changes): ResourceChange[] {
  const keepers = new Set(resources.map(({ declarationId }) => declarationId));
  return declarations.map(({ declaration: { id, kind, name, selector }, action, fields = [] }) => ({
    kind,
    name,
    action,
    fields,
    switches: [],
    declarationId: id,
    selector: describeSelector(selector),
    hasResources: keepers.has(id) || undefined,
  }));
}
