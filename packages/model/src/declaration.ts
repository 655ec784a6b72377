// A document that is stored once: a selector, which keeps a resource on each switch that it matches (X46), or a kind that
// belongs to the site and to no switch.
import type { ResourceRecord } from "./resource.ts";

export interface LabelTerm {
  key: string;
  /** Absent to ask only whether the label is there. */
  value?: string;
  negated: boolean;
}

/** With neither a rack nor a term, it matches everything. */
export interface Selector {
  rack?: string;
  labels: LabelTerm[];
}

export interface Declaration
  extends Pick<
    ResourceRecord,
    "kind" | "name" | "spec" | "generation" | "changedBy" | "changedAt" | "pause" | "isAnnotated" | "applySet"
  > {
  /** A digest of what tells it from others: its kind and name, and for a kind of a switch's also its selector. */
  id: string;
  /** Only a kind of the site's may have none. */
  selector: Selector | null;
}

/** The switch goes without something that was declared for it, and nobody chose that. */
export const GAP_FAULTS = ["Conflict", "InvalidValue", "DuplicateValue"] as const;
export const GAP_REASONS = [...GAP_FAULTS, "Overridden", "Deleted"] as const;

/** Why a switch that a selector matches lacks its resource, or a field of it. */
export interface SelectorGap {
  bmcMac: string;
  declarationId: string;
  reason: (typeof GAP_REASONS)[number];
  message: string;
  since: Date;
}

export function selects(
  { rack, labels }: Selector,
  one: { rackId: string | null; labels: Record<string, string> },
): boolean {
  const has = ({ key, value }: LabelTerm): boolean =>
    Object.hasOwn(one.labels, key) && (value === undefined || one.labels[key] === value);
  return (rack === undefined || rack === one.rackId) && labels.every((term) => has(term) !== term.negated);
}

function termText({ key, value, negated }: LabelTerm): string {
  const not = negated ? "!" : "";
  return value === undefined ? `${not}${key}` : `${key}${not}=${value}`;
}

/** The one spelling of each: sorted, and without repeats. */
export function termTexts(terms: readonly LabelTerm[]): string[] {
  return [...new Set(terms.map(termText))].sort();
}

/** As a file has it. */
export function selectorFields({ rack, labels }: Selector): { rack?: string; labels?: string; all?: true } {
  if (labels.length > 0) return { ...(rack !== undefined && { rack }), labels: termTexts(labels).join(",") };
  return rack === undefined ? { all: true } : { rack };
}

export function describeSelector(selector: Selector | null): string {
  if (!selector) return "";
  const { rack, labels } = selectorFields(selector);
  return [rack && `rack:${rack}`, labels && `labels:${labels}`].filter(Boolean).join(";") || "all";
}
