import { type ResourceChange, ResourceFilter } from "@signalbox/proto/api";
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
}

export function filterOf({ args: [kind, name], options }: Session<ResourceOptions>): ResourceFilter {
  const { switch: switches, rack: rackId, selector, notReady } = options;
  return ResourceFilter.fromPartial({ kind, name, switches, rackId, labelSelector: selector?.join(","), notReady });
}

export function switchesText(switches: string[]): string {
  return switches.length === 1 ? `${switches[0]}` : `${count(switches.length, "switch")} (${someOf(switches, 3)})`;
}

/** One line for each name and action. */
export function printChanges(json: boolean, changes: ResourceChange[]): void {
  const groups = Map.groupBy(changes, ({ kind, name, action }) => `${kind}/${name} ${action}`);
  if (json) printJson(changes);
  else print([...groups].map(([what, group]) => `${what}: ${switchesText(group.flatMap(({ switches }) => switches))}`));
}
