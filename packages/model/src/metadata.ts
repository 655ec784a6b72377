// A name, a description and labels come from the inventory, and an operator may edit them. The later change wins.
import type { Metadata } from "./switch-record.ts";

export function metadataOf({ name, description, labels }: Metadata): Metadata {
  return { name, description, labels };
}

/** What the inventory gives an object. One that has no name there goes by its id. */
export function declaredMetadata(id: string, expected: Metadata | null | undefined): Metadata {
  return { name: expected?.name || id, description: expected?.description ?? "", labels: expected?.labels ?? {} };
}

/** Takes over what the inventory has changed from `before` to `after`, label by label, and keeps the rest of `own`. */
export function followInventory(own: Metadata, before: Metadata, after: Metadata): Metadata {
  const labels = new Map(Object.entries(own.labels));
  const [was, is] = [new Map(Object.entries(before.labels)), new Map(Object.entries(after.labels))];
  for (const key of was.keys()) if (!is.has(key)) labels.delete(key);
  for (const [key, value] of is) if (was.get(key) !== value) labels.set(key, value);
  const pick = (field: "name" | "description"): string => (before[field] === after[field] ? own : after)[field];
  return { name: pick("name"), description: pick("description"), labels: Object.fromEntries(labels) };
}

/** What is absent stays as it is. */
export interface MetadataEdit {
  name?: string;
  description?: string;
  setLabels: Record<string, string>;
  removeLabels: string[];
}

export function withMetadataEdit(own: Metadata, edit: MetadataEdit): Metadata {
  const { name = own.name, description = own.description, setLabels, removeLabels } = edit;
  const kept = Object.entries(own.labels).filter(([key]) => !removeLabels.includes(key));
  return { name, description, labels: Object.fromEntries([...kept, ...Object.entries(setLabels)]) };
}
