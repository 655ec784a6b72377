import { type Client, listSwitches } from "@signalbox/client";
import { type Switch, SwitchFilter } from "@signalbox/proto/api";
import { CliError } from "./errors.ts";
import type { SelectionOptions } from "./options.ts";
import { count, naturalOrder, someOf } from "./text.ts";

export interface Selection {
  args: string[];
  options: SelectionOptions;
}

export const NO_MATCH = "no switch matches";

export function filterOf({ args, options }: Selection): SwitchFilter {
  if (args.some((word) => word.trim() === "")) throw new CliError("a switch's name is empty");
  const { rack, selector, state, phase } = options;
  return SwitchFilter.fromPartial({
    switches: args,
    rackId: rack,
    labelSelector: selector?.join(","),
    states: state,
    phases: phase,
  });
}

/** For a command that changes switches: a forgotten selection must not mean the whole site. */
export function narrowFilterOf(selection: Selection, { offersAll = false } = {}): SwitchFilter {
  const { args, options } = selection;
  const isNarrow = args.length > 0 || options.rack !== undefined || options.selector !== undefined;
  if (options.all && args.length > 0) throw new CliError("give either --all or switches by name");
  if (!isNarrow && !options.all) {
    throw new CliError(`name the switches, or choose them with ${offersAll ? "--all, " : ""}--rack or -l`);
  }
  return filterOf(selection);
}

export function byRackAndName(): (a: Switch, b: Switch) => number {
  const compare = naturalOrder();
  return (a, b) => compare(a.rackId, b.rackId) || compare(a.name, b.name);
}

export async function matchingSwitches(client: Client, filter: SwitchFilter): Promise<Switch[]> {
  return (await Array.fromAsync(listSwitches(client, filter))).sort(byRackAndName());
}

/** Throws if the filter matches no switch. */
export async function selectedSwitches(client: Client, filter: SwitchFilter): Promise<Switch[]> {
  const switches = await matchingSwitches(client, filter);
  if (switches.length === 0) throw new CliError(NO_MATCH);
  return switches;
}

/** Names switches in a question: one by its name, and several by their number and the first few names. */
export function switchesPhrase(names: readonly string[]): string {
  return names.length === 1 ? someOf(names) : `${count(names.length, "switch")} (${someOf(names)})`;
}
