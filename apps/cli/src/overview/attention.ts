// What needs a person, with one line for each cause.
import type { AttentionGroup, GetAttentionResponse } from "@signalbox/proto/api";
import { age, count, someOf } from "../kit/text.ts";

const NAMES_SHOWN = 3;

export function attentionTotals({ switches, racks, siteProblems }: GetAttentionResponse): string {
  const parts = [
    switches > 0 && count(switches, "switch"),
    racks > 0 && count(racks, "rack"),
    siteProblems > 0 && "the site",
  ];
  return parts.filter(Boolean).join(", ");
}

export function groupLine({ kind, cause, code, summary, since, examples, count: amount }: AttentionGroup): string {
  const lasting = since ? `, for ${age(since)}` : "";
  const why = `${summary} (${code === cause ? cause : `${cause}, ${code}`}${lasting})`;
  if (kind === "site") return `the site: ${why}`;
  const names = examples
    .slice(0, NAMES_SHOWN)
    .map(({ name, missingSwitches }) =>
      missingSwitches.length > 0 ? `${name} (lacks ${someOf(missingSwitches, NAMES_SHOWN)})` : name,
    );
  const more = amount > names.length ? ` and ${amount - names.length} more` : "";
  return `${count(amount, kind)}: ${why}: ${names.join(", ")}${more}`;
}

/** A screen's worth of groups, and how many objects those leave out. */
export function shownGroups(answer: GetAttentionResponse): { groups: AttentionGroup[]; leftOut: number } {
  const groups = answer.groups.slice(0, 20);
  const shown = groups.reduce((sum, group) => sum + group.count, 0);
  return { groups, leftOut: answer.switches + answer.racks + answer.siteProblems - shown };
}

export const WHERE_TO_LOOK = 'see "switch list --attention", "rack list --attention" and "expected list --missing"';
