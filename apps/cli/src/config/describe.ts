import { type FieldChange, type ResourceChange, ResourceFilter } from "@signalbox/proto/api";
import { print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count, someOf } from "../kit/text.ts";

/** A whole site's resources are stored within the one call. */
export const longDeadline = (): { deadline: number } => ({ deadline: Date.now() + 10 * 60_000 });

export interface ResourceOptions {
  switch?: string[];
  rack?: string;
  selector?: string[];
  notReady?: boolean;
  origin?: string;
  set?: string;
}

export function filterOf({ args: [kind, name], options }: Session<ResourceOptions>): ResourceFilter {
  const { switch: switches, rack: rackId, selector, notReady, origin: declarationId, set: applySet } = options;
  return ResourceFilter.fromPartial({
    kind,
    name,
    switches,
    rackId,
    labelSelector: selector?.join(","),
    notReady,
    declarationId,
    applySet,
  });
}

export function switchesText(switches: string[]): string {
  return switches.length === 1 ? `${switches[0]}` : `${count(switches.length, "switch")} (${someOf(switches, 3)})`;
}

export interface Changed {
  changes: ResourceChange[];
  declarationChanges: ResourceChange[];
}

export function titleOf({ kind, name, selector }: Pick<ResourceChange, "kind" | "name" | "selector">): string {
  return `${kind}/${name}${selector ? ` for ${selector}` : ""}`;
}

export function totalOf({ changes, declarationChanges: { length } }: Changed): string {
  const resources = count(
    changes.reduce((sum, { switches }) => sum + switches.length, 0),
    "resource",
  );
  return length > 0 ? `${resources} and ${count(length, "declaration")}` : resources;
}

export function fieldLines(fields: FieldChange[]): string[] {
  return fields.flatMap(({ path, beforeJson, afterJson }) => [
    ...(beforeJson ? [`- ${path}: ${beforeJson}`] : []),
    ...(afterJson ? [`+ ${path}: ${afterJson}`] : []),
  ]);
}

/** One line for each name and action, and for each declaration whose resources do not already say the same. */
export function changeLines({ changes, declarationChanges }: Changed, mood = ""): string[] {
  const what = ({ kind, name, action }: ResourceChange): string => `${kind}/${name} ${mood}${action}`;
  const groups = Map.groupBy(changes, what);
  const declared = declarationChanges.filter((one) => one.action === "deleted" || !groups.has(what(one)));
  return [
    ...[...groups].map(([title, group]) => `${title}: ${switchesText(group.flatMap(({ switches }) => switches))}`),
    ...declared.map((one) => `${titleOf(one)} ${mood}${one.action}`),
  ];
}

/**
 * What a script counts. Scripts written for 0.1.0 know only resources, so a selector has an entry of its own only when
 * it has none of those here, or when the command works on a set.
 */
export function entriesOf({ changes, declarationChanges }: Changed, { set }: { set?: string }): ResourceChange[] {
  return [...changes, ...declarationChanges.filter(({ hasResources }) => set !== undefined || !hasResources)];
}

export function printChanges(options: { json: boolean; set?: string }, changed: Changed, mood = ""): void {
  if (options.json) printJson(entriesOf(changed, options));
  else print(changeLines(changed, mood));
}
